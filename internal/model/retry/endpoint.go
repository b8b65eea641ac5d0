package retry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// Options describe an [Endpoint].
type Options struct {
	Name              string // for errors and warnings
	Unreachable       string // what to try if it never answers
	Concurrency       int    // the most calls in flight; 0 for any number
	RequestsPerSecond float64
	Patience          time.Duration // 0 for DefaultPatience
	Halt              *Halt         // nil lets calls go on after a fatal error
	Warn              func(string)

	// Timeout is how long the user has said that a call may take, or 0. No hang is declared sooner.
	Timeout time.Duration

	Serial  bool // it takes one call at a time, so no second call can tell whether it hangs
	Once    bool // the server keeps the history, so it must never get a turn twice
	Serving bool // a client is waiting: leave to it whatever the server answers
}

// An Endpoint is one model at one server, and what calls have shown of its
// health and limits. It is safe for concurrent use.
type Endpoint struct {
	Options
	slots chan struct{}
	pacer *pacer
	watch watch

	mu     sync.Mutex
	state  health
	canary canary
	warned time.Time

	redrawn sync.Once

	probing     chan struct{} // held during a probe
	probeFailed time.Time     // guarded by probing
}

type health struct {
	answered bool      // with any status
	served   time.Time // when the latest call that succeeded was sent
	failures int       // since the last success
	failing  time.Time // when the first of those was
}

// ProbeTokens is the output limit of a call that only tests an endpoint: the least that every API accepts.
const ProbeTokens = 16

// greeting returns a request that no filter objects to, and that any model answers at once.
func greeting(limit int) chat.Request {
	return chat.Request{Messages: []chat.Message{{Role: chat.User, Content: "Reply with OK."}}, MaxTokens: limit}
}

// A canary is the shortest request that the endpoint has served.
type canary struct {
	model chat.Model
	req   chat.Request
	size  int
}

// New returns an endpoint of which nothing is known yet.
func New(opts Options) *Endpoint {
	opts.Patience = cmp.Or(opts.Patience, DefaultPatience)
	e := &Endpoint{Options: opts, probing: make(chan struct{}, 1)}
	e.watch.endpoint, e.watch.calls = e, make(map[*waiter]bool)
	e.pacer = newPacer(opts.RequestsPerSecond, e.scale())
	if opts.Concurrency > 0 {
		e.slots = make(chan struct{}, opts.Concurrency)
	}
	return e
}

// scale is the factor by which a short patience shortens every back-off.
func (e *Endpoint) scale() float64 { return min(1, float64(e.Patience)/float64(DefaultPatience)) }

func (e *Endpoint) health() health {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.state
}

// attempt sends req once, when the limits allow.
func (e *Endpoint) attempt(ctx context.Context, m chat.Model, req chat.Request) (chat.Reply, error) {
	if e.slots != nil {
		select {
		case e.slots <- struct{}{}:
			defer func() { <-e.slots }()
		case <-ctx.Done():
			return chat.Reply{}, ctx.Err()
		}
	}
	sent, err := e.pacer.wait(ctx, e.Halt)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return chat.Reply{}, err
	}
	reply, err := e.Gate(m).Complete(ctx, req)
	reply.Usage = reply.Usage.Add(e.watch.claim())
	switch f := fault.As(err); {
	case err == nil:
		e.noteServed(sent.at, m, req)
	case f != nil:
		e.noteFailed(f)
		if f.Class == fault.Throttled && !e.Serving {
			e.pacer.refused(sent, min(f.Wait, longestWait))
		}
	}
	return reply, err
}

func (e *Endpoint) noteFailed(f *fault.Error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.state.answered = e.state.answered || f.Status != 0
	if e.state.failures++; e.state.failures == 1 {
		e.state.failing = time.Now()
	}
}

func (e *Endpoint) noteServed(sent time.Time, m chat.Model, req chat.Request) {
	size := sizeOf(req)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.state.answered, e.state.failures = true, 0
	if sent.After(e.state.served) {
		e.state.served = sent
	}
	if !e.Serving && !e.Once && (e.canary.model == nil || size < e.canary.size) {
		e.canary = canary{m, chat.Request{Messages: slices.Clone(req.Messages), MaxTokens: ProbeTokens}, size}
	}
}

// sizeOf returns the bytes of text in req.
func sizeOf(req chat.Request) (size int) {
	for _, message := range req.Messages {
		size += len(message.Content)
	}
	return size
}

// probe reports whether the endpoint has served a call sent since a time. If
// there has been none to tell by, it sends the canary: nothing else can tell
// an outage from a few requests that the server chokes on.
func (e *Endpoint) probe(ctx context.Context, since time.Time) (up bool, _ chat.Usage) {
	select {
	case e.probing <- struct{}{}:
		defer func() { <-e.probing }()
	case <-ctx.Done():
		return false, chat.Usage{}
	}
	e.mu.Lock()
	served, canary := e.state.served, e.canary
	e.mu.Unlock()
	if served.After(since) || e.probeFailed.After(since) {
		return served.After(since), chat.Usage{}
	}
	reply, err := e.attempt(ctx, canary.model, canary.req)
	if fault.Retryable(err) {
		e.probeFailed = time.Now()
	}
	return !fault.Retryable(err), reply.Usage
}

// noteOutage says, once an outage, why nothing is happening.
func (e *Endpoint) noteOutage(f *fault.Error, failing time.Duration) {
	const quiet = 5 * time.Second
	e.mu.Lock()
	news := failing > quiet && time.Since(e.state.served) > failing && (e.warned.IsZero() || e.state.served.After(e.warned))
	if news {
		e.warned = time.Now()
	}
	e.mu.Unlock()
	if news && e.Warn != nil {
		e.Warn(fmt.Sprintf("%s: %v; trying again for up to %v", e.Name, f, e.Patience))
	}
}

// noteRedraw warns, the first time, that a reply is drawn again for what the model wrote.
func (e *Endpoint) noteRedraw(f *fault.Error) {
	e.redrawn.Do(func() {
		if e.Warn != nil {
			e.Warn(fmt.Sprintf("%s wrote a reply that its server could not use (%v). "+
				"Such replies are drawn again and not scored, which flatters a model that writes many", e.Name, f))
		}
	})
}
