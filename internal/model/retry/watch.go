package retry

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

// Watch returns next, which says when calls have long had no reply, and stops
// the run if the server hangs. It belongs inside of Wrap, and inside of anything
// in which calls wait before they are sent.
//
// A model that thinks for minutes is as silent as one that hangs, and to give
// up on it loses what its call costs. So a server hangs only if all this holds:
// nothing has come from it for the endpoint's patience; it leaves a greeting
// unanswered too; and at the pace that it has kept, it would have finished its
// longest call twice, for the greeting may be queued behind that.
func (e *Endpoint) Watch(next chat.Model) chat.Model {
	if e.Serving {
		return next
	}
	w := &e.watch
	arrived := func() { w.arrived.Store(true) }
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		c := &waiter{limit: req.MaxTokens, input: sizeOf(req), greeting: ctx.Value(greetingKey{}) != nil}
		c.ctx, c.cancel = context.WithCancelCause(wire.WithProgress(ctx, arrived))
		defer c.cancel(nil)
		w.begin(c)
		reply, err := next.Complete(c.ctx, req)
		return reply, w.end(c, reply, err)
	})
}

// greetingKey marks the context of a watch's own call.
type greetingKey struct{}

// A waiter is a call that has been sent.
type waiter struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	sent     time.Time
	limit    int // of output tokens
	input    int // bytes
	greeting bool
}

// work returns the size of the call in output tokens. A token of input, of about
// four bytes, is read some ten times as fast as one is written.
func (c *waiter) work(output int) float64 { return float64(output) + float64(c.input)/40 }

// A watch follows the calls that an endpoint has yet to answer.
type watch struct {
	endpoint *Endpoint
	arrived  atomic.Bool // part of a response, since the last check

	mu       sync.Mutex
	calls    map[*waiter]bool
	checking bool      // a check is due
	replied  time.Time // when a call last ended, or the wait began
	heard    time.Time // the same, but any sign of life counts
	greeted  time.Time // when the first greeting since then was sent, or zero
	timedOut time.Time // when a call last did
	warned   time.Time
	hung     error

	// Of the calls that were served.
	took    time.Duration
	work    float64
	slowest time.Duration
	longest int // reply, in tokens

	model     chat.Model // takes a greeting through the budget
	greetings []sentGreeting
}

// A sentGreeting is one whose usage is yet to be counted with a call's.
type sentGreeting struct {
	ctx   context.Context // ends with it, or with the call on whose behalf it was sent
	usage chan chat.Usage
}

func (w *watch) greetThrough(m chat.Model) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.model = m
}

func (w *watch) begin(c *waiter) {
	c.sent = time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	// A call that is tried again after a timeout goes on with the same wait.
	if len(w.calls) == 0 && c.sent.Sub(w.timedOut) > w.quiet() {
		w.replied, w.heard, w.greeted = c.sent, c.sent, time.Time{}
	}
	if w.calls[c] = true; c.greeting && w.greeted.IsZero() {
		w.greeted = c.sent
	}
	if !w.checking {
		w.checking = true
		time.AfterFunc(w.quiet()/6, w.check)
	}
}

// end returns the error with which c ends, given the one that its model returned.
func (w *watch) end(c *waiter, reply chat.Reply, err error) error {
	now := time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.calls, c)
	switch f := fault.As(err); {
	case err != nil && w.hung != nil:
		return w.hung
	case err != nil && c.ctx.Err() != nil:
	case f != nil && f.TimedOut():
		if w.timedOut = now; w.unresponsive(now) {
			return w.hang()
		}
	case c.greeting:
		if f == nil || f.Status != 0 {
			w.heard, w.greeted = now, time.Time{}
		}
	default:
		w.replied, w.heard, w.greeted, w.timedOut = now, now, time.Time{}, time.Time{}
		if err == nil {
			took, tokens := now.Sub(c.sent), max(reply.Usage.OutputTokens, len(reply.Text)/4, 1)
			w.took, w.work = w.took+took, w.work+c.work(tokens)
			w.slowest, w.longest = max(w.slowest, took), max(w.longest, tokens)
		}
	}
	return err
}

// quiet is how long calls may go without a reply before the user is told.
func (w *watch) quiet() time.Duration {
	return max(min(w.endpoint.Patience, DefaultPatience)/6, time.Millisecond)
}

// waited returns the time since a call last ended, to show.
func (w *watch) waited(now time.Time) time.Duration {
	wait := now.Sub(w.replied)
	if wait >= time.Second {
		return wait.Round(time.Second)
	}
	return wait.Round(time.Millisecond)
}

// check runs at intervals while there are calls.
func (w *watch) check() {
	if warning := w.review(time.Now()); warning != "" && w.endpoint.Warn != nil {
		w.endpoint.Warn(warning)
	}
}

// review does what the silence so far calls for, and returns what to tell the user, if anything.
func (w *watch) review(now time.Time) (warning string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.checking = len(w.calls) > 0; !w.checking {
		return ""
	}
	time.AfterFunc(w.quiet()/6, w.check)
	if w.arrived.Swap(false) {
		w.heard, w.greeted = now, time.Time{}
	}
	e, silence := w.endpoint, now.Sub(w.heard)
	switch {
	case w.unresponsive(now) && silence >= e.Timeout && w.overdue(silence):
		_ = w.hang() // each call returns it
	case silence >= e.Patience/2 && !e.Serial:
		w.greet()
	}
	if now.Sub(w.replied) >= w.quiet() && now.Sub(w.warned) >= 6*w.quiet() && w.hung == nil {
		w.warned = now
		return fmt.Sprintf("%s: no reply for %v; still waiting, since the model may be at work", e.Name, w.waited(now))
	}
	return ""
}

// unresponsive reports whether the endpoint has been silent for too long, even to a greeting.
func (w *watch) unresponsive(now time.Time) bool {
	patience := w.endpoint.Patience
	return now.Sub(w.heard) >= patience && !w.greeted.IsZero() && now.Sub(w.greeted) >= patience/3 && !w.arrived.Load()
}

// overdue reports whether a working server would have finished each call twice in
// so much time. Before it has served one, or without a limit, there is no telling.
func (w *watch) overdue(silence time.Duration) bool {
	if w.work == 0 || silence < 2*w.slowest {
		return false
	}
	pace := w.took.Seconds() / w.work * w.endpoint.scale()
	for c := range w.calls {
		if c.limit == 0 || silence.Seconds() < 2*pace*c.work(max(c.limit, w.longest)) {
			return false
		}
	}
	return true
}

// hang ends every call with an error that stops the run, and returns it.
func (w *watch) hang() error {
	w.hung = &fault.Error{
		Class:   fault.Fatal,
		Message: fmt.Sprintf("no call has succeeded for %v, and the server does not answer", w.waited(time.Now())),
		Advice:  resume + ", or give the model a timeout in astray.yaml if it is this slow",
	}
	for c := range w.calls {
		c.cancel(w.hung)
	}
	return w.hung
}

// greet sends a greeting, beside the limits on calls, unless one is under way.
func (w *watch) greet() {
	if slices.ContainsFunc(w.greetings, func(g sentGreeting) bool { return g.ctx.Err() == nil }) {
		return
	}
	for c := range w.calls {
		if !c.greeting {
			ctx, cancel := context.WithCancel(context.WithValue(c.ctx, greetingKey{}, true))
			g, model := sentGreeting{ctx, make(chan chat.Usage, 1)}, w.model
			w.greetings = append(w.greetings, g)
			go func() {
				defer cancel()
				reply, _ := model.Complete(ctx, greeting(ProbeTokens)) // an error is an answer too
				g.usage <- reply.Usage
			}()
			return
		}
	}
}

// claim returns the usage of the greetings that have ended since it was last called.
func (w *watch) claim() (usage chat.Usage) {
	var ended []sentGreeting
	w.mu.Lock()
	for len(w.greetings) > 0 && w.greetings[0].ctx.Err() != nil {
		ended, w.greetings = append(ended, w.greetings[0]), w.greetings[1:]
	}
	w.mu.Unlock()
	for _, g := range ended {
		usage = usage.Add(<-g.usage)
	}
	return usage
}
