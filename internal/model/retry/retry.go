// Package retry sees calls through an endpoint's faults, outages and rate limits.
package retry

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// DefaultPatience is how long an outage may last before the run stops.
const DefaultPatience = 3 * time.Minute

const (
	// A call gives up after maxStrikes failures while the endpoint serves
	// others. Where one reply in five is a fault, that loses one call in ten million.
	maxStrikes = 10
	// At checkStrikes it finds out whether the endpoint does: whether it has
	// served a call sent since watchStrikes.
	watchStrikes = 4
	checkStrikes = 7
	// A timeout is slow and may be billed, so it counts for more.
	timeoutStrikes = 3

	longestWait = 15 * time.Minute // a longer Retry-After stops the run instead

	// With a client waiting, only a lost connection is tried again, and briefly.
	servingTries = 3
)

const resume = "run the same command later to resume"

// Wrap returns next, retried and held to the endpoint's limits. Nothing is
// retried once text has been streamed.
func (e *Endpoint) Wrap(next chat.Model) chat.Model {
	e.watch.greetThrough(e.Gate(next))
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		c := call{Endpoint: e, next: next}
		return c.run(ctx, req)
	})
}

// A call is one request's course through its attempts.
type call struct {
	*Endpoint
	next chat.Model

	usage    chat.Usage // of probes and failed attempts
	underway bool       // it is not a conversation's first turn
	streamed bool
	failures int
	began    time.Time // of the first failure

	strikes int       // failures that neither a rate limit nor an outage explains
	watched time.Time // when strikes reached watchStrikes
	alone   bool      // the endpoint serves others
}

func (c *call) run(ctx context.Context, req chat.Request) (chat.Reply, error) {
	c.underway = slices.ContainsFunc(req.Messages, func(m chat.Message) bool { return m.Role == chat.Assistant })
	if stream := req.Stream; stream != nil {
		req.Stream = func(d chat.Delta) error {
			c.streamed = true
			return stream(d)
		}
	}
	for {
		reply, err := c.attempt(ctx, c.next, req)
		c.usage = c.usage.Add(reply.Usage)
		if err == nil {
			reply.Usage = c.usage
			return reply, nil
		}
		if err := c.persist(ctx, err); err != nil {
			return chat.Reply{Usage: c.usage}, c.note(err)
		}
		if f := fault.As(err); f.BadSample() {
			c.noteRedraw(f)
			if req.Seed != nil {
				req.Seed = new(*req.Seed ^ 1<<(c.failures%30)) // another seed of the same range
			}
		}
	}
}

// persist waits until the call should be tried again, or returns the error that ends it.
func (c *call) persist(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !fault.Retryable(err) || c.streamed {
		return err
	}
	f := fault.As(err)
	if c.failures++; c.failures == 1 {
		c.began = time.Now()
	}
	final := c.Once && (!f.Unsent || c.underway) // a later turn might reach a server that has forgotten the first
	switch {
	case c.Serving && (final || f.Status != 0 || f.TimedOut() || c.failures >= servingTries):
		return err
	case c.Serving:
	case final:
		c.noteOutage(f, time.Since(c.health().failing))
		return cmp.Or(c.hopeless(f), err)
	default:
		if err := c.judge(ctx, f); err != nil {
			return err
		}
	}
	return c.Halt.sleep(ctx, c.delay(f))
}

func (c *call) delay(f *fault.Error) time.Duration {
	backoff := fault.Backoff(time.Duration(float64(fault.FirstDelay)*c.scale()), c.failures)
	if f.Wait > 0 && c.failures <= maxStrikes {
		return f.Wait
	}
	return max(f.Wait, backoff) // "retry at once" must not become a busy loop
}

// hopeless returns a fatal error if the endpoint is not worth waiting for.
func (c *call) hopeless(f *fault.Error) error {
	switch state := c.health(); {
	case f.Wait > longestWait:
		return f.With(fault.Fatal, fmt.Sprintf("the server asks for a wait of %v: %s", f.Wait.Round(time.Second), resume))
	case (c.failures > 1 || c.Once) && state.failures > maxStrikes && time.Since(state.failing) > c.Patience:
		return f.With(fault.Fatal, fmt.Sprintf("no call has succeeded for %v: %s", c.Patience, resume))
	}
	return nil
}

// judge returns an error if the call should not be tried again.
func (c *call) judge(ctx context.Context, f *fault.Error) error {
	if err := c.hopeless(f); err != nil {
		return err
	}
	switch state, failing := c.health(), time.Since(c.began); {
	case !state.answered && !f.TimedOut() && (c.failures >= maxStrikes || c.failures > 1 && failing > 4*time.Second):
		return f.With(fault.Fatal, c.Unreachable)
	case f.Class == fault.Throttled && failing > c.Patience && c.failures > 3*maxStrikes && state.served.After(c.began):
		return f.With(fault.Rejected, "this request alone is always over the rate limit")
	case f.Class == fault.Throttled || f.Unsent:
		c.noteOutage(f, failing)
		return nil
	}
	return c.strike(ctx, f)
}

// strike counts a failure that may be the request's own doing.
func (c *call) strike(ctx context.Context, f *fault.Error) error {
	if c.strikes < watchStrikes {
		c.watched = time.Now()
	}
	if c.strikes++; f.TimedOut() {
		c.strikes += timeoutStrikes - 1
	}
	if c.strikes >= checkStrikes && !c.alone {
		if c.alone = !c.down(ctx, f); !c.alone {
			c.strikes = 0
			c.noteOutage(f, time.Since(c.began))
		}
	}
	if c.strikes >= maxStrikes {
		return f.With(fault.Rejected, fmt.Sprintf("gave up after %d tries", c.failures))
	}
	return nil
}

// down reports whether the whole endpoint is failing.
func (c *call) down(ctx context.Context, f *fault.Error) bool {
	if c.health().served.IsZero() {
		// There is nothing to compare with, so take the server's word.
		return f.Status > http.StatusNotImplemented && !f.Begun
	}
	up, usage := c.probe(ctx, c.watched)
	c.usage = c.usage.Add(usage)
	return !up
}
