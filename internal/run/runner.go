// Package run turns what a user asks for into a plan, and plays the plan's
// conversations that a store lacks.
//
// A [Planner] makes the [Plan]. [Run] asks its [Schedule] for conversations, and
// has an [Engine] play each. [DryRun] forecasts that, and [Local.Regrade] scores
// a run again.
package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/interrupt"
	"github.com/astray-eval/astray/internal/transcript"
)

// An Engine plays conversations: on this machine, or on many.
type Engine interface {
	// Start is called once, if there is anything to play, with what the run has
	// spent so far.
	Start(ctx context.Context, w *store.Writer, plan *Plan, spent Spending) error
	// Play takes a conversation to its end, and saves it. An error for which
	// [fault.Stops] holds stops the run; any other fails the conversation.
	Play(ctx context.Context, job Job) error
}

// A Job is one conversation to play on from where it stands. Its BeforeCall
// returns an error once the run is stopping.
type Job struct {
	sim.Setup
	Conversation *transcript.Conversation
	sim.Hooks

	Run         store.Run
	Key         store.Key
	Instruction string // the hash of its problem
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

	// Conversations that another scoring had scored: those among the planned ones,
	// and the others of their cells, which are now unfinished.
	Rescored, LeftOut int

	LastError string

	Review // the latest, if the schedule is a [Reviewer]
}

// Err returns an error unless every conversation was scored, and the schedule met its aim.
func (t Tally) Err() error {
	if t.Failed == 0 {
		return t.Unmet
	}
	return fmt.Errorf("%d of %d scored: %d ended in an error, and the same command tries them again. The last error: %s",
		t.Scored, t.Planned, t.Failed, t.LastError)
}

// errStopping is how a job learns that something else has stopped the run.
var errStopping = errors.New("the run is stopping")

type runner struct {
	*Results
	w      *store.Writer
	run    store.Run
	engine Engine
	opts   Options

	started bool // the engine

	running context.Context // ends when no more calls are to start
	stop    context.CancelCauseFunc

	tallyMu sync.Mutex
	tally   Tally
}

// Run plays what the store lacks of the plan. The error says why it stopped
// early, if it did; conversations that failed are only counted. If the engine
// cannot start, the tally is zero and the round is not stored.
func Run(ctx context.Context, w *store.Writer, plan *Plan, engine Engine, opts Options) (Tally, error) {
	results, err := ReadResults(ctx, w.Store, plan)
	if err != nil {
		return Tally{}, err
	}
	r := &runner{Results: results, w: w, engine: engine, opts: opts}
	r.tally.LeftOut = r.outdated
	r.running, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	for round := r.nextRound(); len(round) > 0; round = r.nextRound() {
		if !r.started && r.tally.Scored < r.tally.Planned {
			if err := engine.Start(ctx, w, plan, r.spent); err != nil {
				return Tally{}, err
			}
			r.started = true
		}
		if err := r.register(round); err != nil {
			return r.tally, err
		}
		if err := r.copyReused(ctx, round); err != nil {
			return r.tally, err
		}
		r.playRound(ctx, round)
		if err := context.Cause(r.running); err != nil && r.tally.Scored < r.tally.Planned {
			return r.tally, err
		}
		if err := r.review(ctx); err != nil {
			return r.tally, err
		}
	}
	return r.tally, nil
}

// nextRound returns and counts the schedule's next conversations, with any that
// they extend, and without those of earlier rounds.
func (r *runner) nextRound() (round []Slot) {
	var add func(Slot)
	add = func(s Slot) {
		found := r.get(s)
		if found.named {
			return
		}
		if base, ok := r.base(s); ok {
			add(base)
		}
		found.named = true
		r.put(s, found)
		round = append(round, s)
		if r.tally.Planned++; found.scored {
			r.tally.Stored, r.tally.Scored = r.tally.Stored+1, r.tally.Scored+1
		} else if found.rescored {
			r.tally.Rescored++
			if found.reused == nil {
				r.tally.LeftOut--
			}
		}
		if found.reused != nil {
			r.spent.Add(r.plan.Conditions[s.Condition], *found.reused)
		}
	}
	next := r.plan.Schedule.Next(r.Results)
	round = slices.Grow(round, len(next))
	for _, s := range next {
		add(s)
	}
	return round
}

// playRound plays the round's conversations that have no score. One that extends
// another of them follows that one at once, in the same goroutine.
func (r *runner) playRound(ctx context.Context, round []Slot) {
	round = slices.DeleteFunc(round, func(s Slot) bool { return r.get(s).scored })
	if len(round) == 0 {
		return
	}
	r.count(func(*Tally) {})
	calls, done := interrupt.Calls(ctx)
	defer done()

	round, followers := r.chains(round)
	var playChain func(Slot)
	playChain = func(s Slot) {
		r.play(calls, s)
		for _, next := range followers[s] {
			playChain(next)
		}
	}
	queue := make(chan Slot)
	var workers sync.WaitGroup
	for range min(max(r.opts.Concurrency, 1), len(round)) {
		workers.Go(func() {
			for s := range queue {
				playChain(s)
			}
		})
	}
	for i := 0; i < len(round) && r.running.Err() == nil; i++ {
		queue <- round[i]
	}
	close(queue)
	workers.Wait()
}

// chains parts the slots into those that can begin at once, and those that must
// wait for another of them, by that other. It reuses the slots' array.
func (r *runner) chains(slots []Slot) (first []Slot, followers map[Slot][]Slot) {
	first, followers = slots[:0], make(map[Slot][]Slot)
	for _, s := range slots {
		if slices.Contains(r.bases, s.Condition) {
			followers[s] = nil
		}
	}
	for _, s := range slots {
		base, _ := r.base(s)
		if _, waits := followers[base]; waits {
			followers[base] = append(followers[base], s)
		} else {
			first = append(first, s)
		}
	}
	return first, followers
}

func (r *runner) stopped() error {
	if r.running.Err() != nil {
		return errStopping
	}
	return nil
}

// play plays one conversation and counts it.
func (r *runner) play(ctx context.Context, s Slot) {
	if r.stopped() != nil {
		return
	}
	c, err := r.open(ctx, r.w.Store, s)
	if err != nil {
		r.stop(err)
		return
	}
	c.Key = r.key(s)
	unchanged := len(c.Turns) // the first so many are in the store as they are here
	if base, ok := r.base(s); ok {
		unchanged, err = 0, r.extend(ctx, c, base)
	}
	save := func(from int) error {
		if err := r.w.Save(c, min(from, unchanged)); err != nil {
			return fault.Stop(err)
		}
		unchanged = len(c.Turns)
		return nil
	}
	if err == nil {
		err = r.engine.Play(ctx, Job{
			Setup: r.plan.setup(s), Conversation: &c.Conversation, Hooks: sim.Hooks{Save: save, BeforeCall: r.stopped},
			Run: r.run, Key: c.Key, Instruction: r.instructions[s.Problem].Hash,
		})
	}
	switch {
	case err == nil:
		r.set(s, c)
		r.count(func(t *Tally) { t.Scored++ })
	case fault.Stops(err):
		r.stop(err)
	case errors.Is(err, errStopping) || ctx.Err() != nil:
	default:
		c.Fail(err)
		if err := save(0); err != nil {
			r.stop(err)
		}
		r.set(s, c)
		r.count(func(t *Tally) { t.Failed, t.LastError = t.Failed+1, c.Error })
	}
}

// extend gives c the turns of the conversation that it goes on from.
func (r *runner) extend(ctx context.Context, c *store.Conversation, s Slot) error {
	base, err := r.open(ctx, r.w.Store, s)
	if err != nil {
		return fault.Stop(err)
	}
	if base.State != transcript.Scored {
		return fmt.Errorf("the %s conversation that it extends failed: %s", r.plan.Conditions[s.Condition].Setting, base.Error)
	}
	c.Turns = sim.Extend(&base.Conversation, c.Turns)
	return nil
}

func (r *runner) count(change func(*Tally)) {
	r.tallyMu.Lock()
	defer r.tallyMu.Unlock()
	change(&r.tally)
	if r.opts.Progress != nil {
		r.opts.Progress(r.tally)
	}
}
