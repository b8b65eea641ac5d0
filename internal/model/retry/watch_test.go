package retry

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

const (
	forever = 1000 * time.Hour
	timeout = 10 * time.Minute
)

// A watched endpoint is in front of a model whose replies have 200 tokens.
type watched struct {
	chat.Model
	calls, greetings, counted atomic.Int64

	mu       sync.Mutex
	warnings []time.Duration // when each came
}

// newWatched returns an endpoint whose nth call, counted from 1, takes as long as
// takes says. A greeting is call 0. With queues set, it works on one call at a time.
func newWatched(opts Options, queues bool, takes func(n int64) time.Duration) *watched {
	w, start, turn := new(watched), time.Now(), make(chan struct{}, 1)
	opts.Halt, opts.Warn = NewHalt(), func(text string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if strings.Contains(text, "still waiting") {
			w.warnings = append(w.warnings, time.Since(start))
		}
	}
	e := New(opts)
	w.Model = e.Wrap(e.Watch(chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		ctx, cancel := context.WithTimeout(ctx, max(timeout, opts.Timeout))
		defer cancel()
		var n int64
		if req.MaxTokens != ProbeTokens {
			n = w.calls.Add(1)
		}
		if queues {
			select {
			case turn <- struct{}{}:
				defer func() { <-turn }()
			case <-ctx.Done():
			}
		}
		if err := fault.Sleep(ctx, takes(n)); err != nil {
			return chat.Reply{}, fault.Lost(ctx.Err())
		}
		if n == 0 {
			w.greetings.Add(1)
		}
		return chat.Reply{Usage: chat.Usage{Calls: 1, OutputTokens: 200}}, nil
	})))
	return w
}

// play has each of some workers make some calls, and returns the errors that stopped them.
func (w *watched) play(ctx context.Context, workers, calls, limit int) []error {
	errs := make([]error, workers)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			for n := 0; n < calls && errs[i] == nil; n++ {
				var reply chat.Reply
				reply, errs[i] = w.Complete(ctx, chat.Request{MaxTokens: limit})
				w.counted.Add(int64(reply.Usage.Calls))
			}
		})
	}
	wg.Wait()
	synctest.Wait() // for a timer that is writing a warning
	return errs
}

// quickFor returns a model's pace: its first calls take 4 s, and the others and greetings as given.
func quickFor(first int64, later, greeting time.Duration) func(int64) time.Duration {
	return func(n int64) time.Duration {
		switch {
		case n == 0:
			return greeting
		case n <= first:
			return 4 * time.Second
		}
		return later
	}
}

func TestHangIsToldOfAndStopsTheRun(t *testing.T) {
	for _, c := range []struct {
		workers int
		served  int64
		silence time.Duration // after which it stops
	}{{1, 10, DefaultPatience}, {16, 10, DefaultPatience}, {1, 0, timeout}, {16, 0, timeout}} {
		synctest.Test(t, func(t *testing.T) {
			w, start := newWatched(Options{Concurrency: c.workers}, false, quickFor(c.served, forever, forever)), time.Now()
			for _, err := range w.play(t.Context(), c.workers, 20, 1000) {
				if !fault.Stops(err) || !strings.Contains(err.Error(), "resume") {
					t.Fatalf("%+v: got %v", c, err)
				}
			}
			began := 4 * time.Second * time.Duration((int(c.served)+c.workers-1)/c.workers)
			if took := time.Since(start) - began; took < c.silence || took > c.silence+5*time.Second {
				t.Errorf("%+v: stopped after %v", c, took)
			}
			if len(w.warnings) == 0 || w.warnings[0]-began > 35*time.Second || len(w.warnings) > 4 {
				t.Errorf("%+v: warned at %v", c, w.warnings)
			}
			if calls := w.calls.Load(); calls != c.served+int64(c.workers) {
				t.Errorf("%+v: %d calls", c, calls)
			}
		})
	}
}

func TestSlowModelIsHeardOutAndPaidOnce(t *testing.T) {
	const slow = 9 * time.Minute
	for name, c := range map[string]struct {
		opts           Options
		queues         bool
		workers, limit int
		takes          func(int64) time.Duration
	}{
		"it answers a greeting":        {Options{}, false, 16, 1000, quickFor(16, slow, time.Second)},
		"it is slow from the start":    {Options{}, false, 16, 1000, quickFor(0, slow, slow)},
		"its limit allows for it":      {Options{}, true, 1, 30_000, quickFor(2, slow, time.Second)},
		"it takes one call at a time":  {Options{Serial: true}, true, 1, 1000, quickFor(2, slow, time.Second)},
		"the user says it can be slow": {Options{Timeout: time.Hour}, true, 1, 1000, quickFor(2, 5*slow, time.Second)},
	} {
		synctest.Test(t, func(t *testing.T) {
			c.opts.Concurrency = c.workers
			w := newWatched(c.opts, c.queues, c.takes)
			if err := errors.Join(w.play(t.Context(), c.workers, 4, c.limit)...); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if calls := w.calls.Load(); calls != int64(4*c.workers) || w.counted.Load() != calls+w.greetings.Load() {
				t.Errorf("%s: %d calls and %d greetings, counted as %d", name, calls, w.greetings.Load(), w.counted.Load())
			}
			if len(w.warnings) == 0 || c.opts.Serial && w.greetings.Load() > 0 {
				t.Errorf("%s: %d warnings, %d greetings", name, len(w.warnings), w.greetings.Load())
			}
		})
	}
}

func TestCallsThatWaitToBeSentAreNoHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := New(Options{Halt: NewHalt(), Warn: func(text string) { t.Error(text) }})
		watched := e.Watch(chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
			return chat.Reply{}, nil
		}))
		m := e.Wrap(chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
			time.Sleep(time.Hour) // as for the budget
			return watched.Complete(ctx, req)
		}))
		for range 2 {
			if _, err := m.Complete(t.Context(), chat.Request{MaxTokens: 1000}); err != nil {
				t.Error(err)
			}
		}
	})
}
