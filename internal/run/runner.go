// Package run plays the conversations of a plan that a store lacks.
package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// interruptGrace is how long calls in flight, which are paid for either way,
// may go on after the run is cancelled.
const interruptGrace = 2 * time.Second

// An Engine plays conversations: on this machine, or on many.
type Engine interface {
	// Start is called once, if there is anything to play, with what the run has
	// spent so far.
	Start(ctx context.Context, plan *Plan, spent transcript.Spend) error
	// Play takes a conversation to its end, and saves it. An error for which
	// [fault.Stops] holds stops the run; any other fails the conversation.
	Play(ctx context.Context, job Job) error
}

// A Job is one conversation to play on from where it stands.
type Job struct {
	Run          store.Run
	Key          store.Key
	Scene        sim.Scene // with no cast
	Instruction  string    // the hash of its problem
	Conversation *transcript.Conversation
	Save         func(from int) error // as [sim.Driver.Save]

	// Stopped returns an error once the run is stopping. Play then starts no
	// further call, and returns that error.
	Stopped func() error
}

// Options say how to run a plan.
type Options struct {
	Concurrency int         // conversations open at once
	Progress    func(Tally) // if not nil, called at the start and after each conversation, never concurrently
}

// A Tally counts the conversations of a plan.
type Tally struct {
	Planned int
	Stored  int // scored before this start
	Scored  int // in all
	Failed  int

	LastError string
}

// Err returns an error unless every conversation was scored.
func (t Tally) Err() error {
	if t.Failed == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d scored: %d ended in an error, and the same command tries them again. The last error: %s", t.Scored, t.Planned, t.Failed, t.LastError)
}

// errStopping is how a job learns that something else has stopped the run.
var errStopping = errors.New("the run is stopping")

type runner struct {
	*ledger
	w      *store.Writer
	run    store.Run
	engine Engine
	opts   Options

	stopped func() error
	stop    context.CancelCauseFunc

	mu    sync.Mutex
	tally Tally
}

// Run plays what the store lacks of the plan. The error says why it stopped
// early, if it did; conversations that failed are only counted. If the engine
// cannot start, the tally is zero and the store is unchanged.
func Run(ctx context.Context, w *store.Writer, plan *Plan, engine Engine, opts Options) (Tally, error) {
	r := &runner{ledger: newLedger(plan), w: w, engine: engine, opts: opts}
	err := r.read(ctx, w.Store)
	if err != nil {
		return Tally{}, err
	}
	for s := range r.slots() {
		r.tally.Planned++
		if r.begun[s].scored {
			r.tally.Stored++
		}
	}
	r.tally.Scored = r.tally.Stored
	complete := r.tally.Scored == r.tally.Planned
	if !complete {
		if err := engine.Start(ctx, plan, r.spent); err != nil {
			return Tally{}, err
		}
	}
	if r.run, err = r.register(w); err != nil {
		return r.tally, err
	}
	if err := r.copyBorrowed(ctx, w); err != nil || complete {
		return r.tally, err
	}
	r.count(func(*Tally) {})
	err = r.playAll(ctx)
	if r.tally.Scored == r.tally.Planned {
		err = nil
	}
	return r.tally, err
}

func (r *runner) playAll(ctx context.Context) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r.stop = stop
	r.stopped = func() error {
		if running.Err() != nil {
			return errStopping
		}
		return nil
	}
	calls, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(interruptGrace, abandon) })()

	queue := make(chan slot)
	var workers sync.WaitGroup
	for range min(max(r.opts.Concurrency, 1), r.tally.Planned) {
		workers.Go(func() {
			for s := range queue {
				r.playWithRecap(calls, s)
			}
		})
	}
	for s := range r.slots() {
		if running.Err() != nil {
			break
		}
		if _, isRecap := r.base(s); !isRecap {
			queue <- s
		}
	}
	close(queue)
	workers.Wait()
	return context.Cause(running)
}

// playWithRecap plays a conversation, and then the recap that extends it.
func (r *runner) playWithRecap(ctx context.Context, s slot) {
	var played *store.Conversation
	if !r.begun[s].scored {
		played = r.play(ctx, s, nil)
	}
	recap := slot{slices.Index(r.bases, s.condition), s.problem, s.number}
	if recap.condition < 0 || r.begun[recap].scored {
		return
	}
	r.play(ctx, recap, func() (base *store.Conversation, err error) {
		if base = played; base == nil {
			base, err = r.open(ctx, r.w.Store, s)
		}
		return base, err
	})
}

// play plays one conversation and counts it. Base, if not nil, gives the one
// that it extends.
func (r *runner) play(ctx context.Context, s slot, base func() (*store.Conversation, error)) *store.Conversation {
	if r.stopped() != nil {
		return nil
	}
	c, err := r.open(ctx, r.w.Store, s)
	if err != nil {
		r.stop(err)
		return nil
	}
	c.Key = store.Key{ConditionID: r.conditionIDs[s.condition], Instruction: r.instructions[s.problem].ID, Number: s.number}
	stored := len(c.Turns)
	save := func(from int) error {
		if err := r.w.Save(c, min(from, stored)); err != nil {
			return fault.Stop(err)
		}
		stored = len(c.Turns)
		return nil
	}
	if base != nil && len(c.Turns) == 0 {
		err = extend(c, base)
	}
	if err == nil {
		err = r.engine.Play(ctx, Job{r.run, c.Key, r.scene(s), r.instructions[s.problem].Hash, &c.Conversation, save, r.stopped})
	}
	switch {
	case err == nil:
		r.count(func(t *Tally) { t.Scored++ })
	case fault.Stops(err):
		r.stop(err)
	case errors.Is(err, errStopping) || ctx.Err() != nil:
	default:
		c.Fail(err)
		if err := save(0); err != nil {
			r.stop(err)
		}
		r.count(func(t *Tally) { t.Failed, t.LastError = t.Failed+1, c.Error })
	}
	return c
}

func extend(c *store.Conversation, base func() (*store.Conversation, error)) error {
	sharded, err := base()
	if err != nil {
		return fault.Stop(err)
	}
	if sharded.State != transcript.Scored {
		return fmt.Errorf("the sharded conversation that it extends failed: %s", sharded.Error)
	}
	c.Turns = sim.Extend(&sharded.Conversation)
	return nil
}

func (r *runner) count(change func(*Tally)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.tally)
	if r.opts.Progress != nil {
		r.opts.Progress(r.tally)
	}
}
