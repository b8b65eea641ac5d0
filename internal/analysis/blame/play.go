package blame

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
)

// Options say how a trial is played.
type Options struct {
	Concurrency int
	Progress    func(done, all int) // may be nil
}

const (
	maxFailures    = 10              // after so many failed replays, no more are begun
	interruptGrace = 2 * time.Second // for calls in flight, once the trial is cancelled
)

// Play makes the missing replays, the cuts in step. A reply is stored before it
// is graded, so after an error the same trial goes on from there.
func (t *Trial) Play(ctx context.Context, w *store.Writer, cast sim.Cast, o Options) error {
	if err := w.PutMemo(designKind, t.subject(), t.Design); err != nil {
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
	calls, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(interruptGrace, abandon) })()
	var g errgroup.Group
	g.SetLimit(max(o.Concurrency, 1))
	key, cuts := t.keys(), t.cuts()
	for number := range t.Samples {
		for i, kept := range cuts {
			g.Go(func() error {
				if r := &t.replays[i][number]; r.Grade == nil && !stopped() {
					scene := t.scene(kept, number)
					scene.Cast = cast
					note(t.replay(calls, scene, kept, r, func() error { return w.PutMemo(replayKind, key(kept, number), r) }))
				}
				return nil
			})
		}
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

// replay takes one replay from where it stands to its grade.
func (t *Trial) replay(ctx context.Context, scene sim.Scene, kept int, r *Replay, save func() error) error {
	for r.Grade == nil {
		turns := t.history(kept, *r)
		out, err := scene.Do(ctx, sim.Next(turns), turns)
		if r.Spend = r.Spend.Add(out.Spend); err == nil {
			r.Reply, r.Grade = out.Turn.Reply, out.Turn.Grade
		}
		if unsaved := save(); unsaved != nil {
			return fault.Stop(errors.Join(err, unsaved))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
