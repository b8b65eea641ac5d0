package retry

import (
	"context"
	"net/http"
	"sync"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// So many refusals in a row, other than 403s, are put down to their conversations
// on trust: before the endpoint has served a call, and after.
const (
	trustedAtFirst = 3
	trustedLater   = 16
)

// Blame returns next, which stops the run at a refusal that every call would
// meet, as for a bad setting or a key without rights. Servers word that just as
// they do their objection to one conversation. So Blame sends a greeting with
// the same settings, and blames the conversation if that is served.
//
// It belongs outside of whatever can mend a refused request.
func (e *Endpoint) Blame(next chat.Model) chat.Model {
	if e.Serving {
		return next
	}
	return &blamer{endpoint: e, next: next, asking: make(chan struct{}, 1)}
}

type blamer struct {
	endpoint *Endpoint
	next     chat.Model

	mu       sync.Mutex
	sent     int // calls so far, which numbers them
	served   int // the highest number that was served; 0 if none was
	highest  int // output limit that was served
	refusals int // since a call was served

	asking  chan struct{} // held while a refusal is looked into; it guards the rest
	tooHigh int           // an output limit that the server is known to refuse, or 0
	overs   int           // requests that had it
}

func (b *blamer) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	reply, number, err := b.send(ctx, req)
	f := fault.As(err)
	if f == nil || !f.Refused() || fault.Stops(err) {
		return reply, err
	}
	select {
	case b.asking <- struct{}{}:
		defer func() { <-b.asking }()
	case <-ctx.Done():
		return reply, ctx.Err()
	}
	if b.inDoubt(f, req, number) {
		usage, stop := b.lookInto(ctx, f, req)
		if reply.Usage = reply.Usage.Add(usage); stop != nil {
			return reply, b.endpoint.note(stop)
		}
	}
	if f.Class == fault.Rejected && f.Status == http.StatusForbidden {
		err = b.endpoint.note(f.With(fault.Rejected, "the server refuses this request, and not the key"))
	}
	return reply, err
}

// send makes a call, and returns its number too.
func (b *blamer) send(ctx context.Context, req chat.Request) (chat.Reply, int, error) {
	b.mu.Lock()
	b.sent++
	number := b.sent
	b.mu.Unlock()
	reply, err := b.next.Complete(ctx, req)
	if err == nil {
		b.mu.Lock()
		b.served, b.highest, b.refusals = max(b.served, number), max(b.highest, req.MaxTokens), 0
		b.mu.Unlock()
	}
	return reply, number, err
}

// inDoubt counts a refusal, and reports whether other calls leave its cause open.
func (b *blamer) inDoubt(f *fault.Error, req chat.Request, number int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	trusted := trustedAtFirst
	if b.served > 0 {
		if b.served > number || req.MaxTokens > b.highest || f.Class == fault.Overflow {
			return false
		}
		trusted = trustedLater
	}
	b.refusals++
	return f.Status == http.StatusForbidden || b.refusals > trusted // a key can lose its rights at any time
}

// lookInto returns an error if f, the refusal of req, calls for the run to stop.
func (b *blamer) lookInto(ctx context.Context, f *fault.Error, req chat.Request) (usage chat.Usage, stop error) {
	if b.tooHigh == 0 || req.MaxTokens < b.tooHigh {
		hello := greeting(req.MaxTokens)
		hello.Temperature = req.Temperature
		reply, _, err := b.send(ctx, hello)
		if usage = reply.Usage; refusal(err) && req.MaxTokens > ProbeTokens {
			hello.MaxTokens = ProbeTokens
			reply, err = b.next.Complete(ctx, hello)
			if usage = usage.Add(reply.Usage); err == nil {
				b.tooHigh = req.MaxTokens
			}
		}
		switch again := fault.As(err); {
		case fault.Stops(err), err != nil && ctx.Err() != nil:
			return usage, err
		case refusal(err) && again.Status == http.StatusForbidden && again.Class == fault.Rejected:
			return usage, again.With(fault.Fatal, again.Advice)
		case refusal(err) && again.Class == fault.Rejected:
			return usage, again.With(fault.Fatal,
				"the server refuses even a greeting: check the model's settings, in the flags and in astray.yaml")
		case b.tooHigh == 0 || req.MaxTokens < b.tooHigh:
			return usage, nil
		}
	}
	// The limit is to blame. When a run resumes, each worker may begin by asking again, with a
	// higher limit, for a reply that was cut off. More refusals than that show a bad setting.
	if b.overs++; b.overs > max(b.endpoint.Concurrency, 1) {
		return usage, f.With(fault.Fatal, "the server refuses this output limit: lower --max-tokens")
	}
	return usage, nil
}

func refusal(err error) bool {
	f := fault.As(err)
	return f != nil && f.Refused()
}
