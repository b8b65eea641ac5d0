// Package replay makes the replays that package blame draws its verdict from.
package replay

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/internal/analysis/blame"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/interrupt"
)

// Options say how a trial is played.
type Options struct {
	Concurrency int
	Progress    func(done, all int) // may be nil
}

// maxFailures is the number of failed replays after which no more are begun.
const maxFailures = 10

// Play makes the trial's missing replays. A reply is stored before it is graded,
// so after an error the same trial goes on from there.
func Play(ctx context.Context, w *store.Writer, t *blame.Trial, engine *run.Local, o Options) error {
	spent := run.Spending{Work: "blame " + t.Key()}
	spent.Add(t.Condition, t.Spent())
	if err := engine.Models.Start(ctx, w, spent); err != nil {
		return err
	}
	if _, err := engine.Open(ctx, t.Condition); err != nil {
		return err
	}
	if err := t.SaveDesign(w); err != nil {
		return err
	}
	var (
		mu             sync.Mutex
		failures       int
		failure, fatal error
	)
	left, all := t.Left()
	note := func(err error) {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case fault.Stops(err):
			fatal = err
		case err != nil:
			failures, failure = failures+1, err
		default:
			if left--; o.Progress != nil {
				o.Progress(all-left, all)
			}
		}
	}
	stopped := func() bool {
		mu.Lock()
		defer mu.Unlock()
		return fatal != nil || failures >= maxFailures || ctx.Err() != nil
	}

	// Calls in flight are paid for, so a failure does not cancel them.
	calls, done := interrupt.Calls(ctx)
	defer done()
	var g errgroup.Group
	g.SetLimit(max(o.Concurrency, 1))
	for m := range t.Missing() {
		save := func(int) error {
			if err := m.Save(w); err != nil {
				return fault.Stop(err)
			}
			return nil
		}
		g.Go(func() error {
			if !stopped() {
				note(engine.Play(calls, run.Job{Setup: m.Setup, Conversation: m.Conversation, Hooks: sim.Hooks{Save: save}}))
			}
			return nil
		})
	}
	_ = g.Wait() // failures are noted
	switch {
	case left == 0:
		return nil
	case fatal != nil:
		return fatal
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fmt.Errorf("%d of %d replays are missing, and the same command makes them. The last error: %w", left, all, failure)
}
