package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// Regraded counts what regrading did to a run's conversations.
type Regraded struct {
	Total      int // read again
	Changed    int // of those, now with another score
	Unfinished int // ended early on a verdict that no longer holds
	NoRecord   int // imported without their instruction
	Failed     int // could not be graded, and were left as they were
	LastError  error
}

// Regrade reads and grades a run's scored conversations again, by today's
// rules. It calls no model but the judge that each was played with.
func (s *Stage) Regrade(ctx context.Context, w *store.Writer, run store.Run, concurrency int) (Regraded, error) {
	cells, err := w.Cells(ctx, run.ID)
	if err != nil {
		return Regraded{}, err
	}
	conditions := make(map[int64]transcript.Condition)
	for _, c := range cells {
		conditions[c.ConditionID] = c.Condition
	}
	var spent transcript.Spend
	scored := make(map[int64][]int64) // by instruction
	err = w.EachResult(ctx, run.ID, func(_ string, r *store.Result) {
		if spent = spent.Add(r.Spend); r.State == transcript.Scored {
			scored[r.Instruction] = append(scored[r.Instruction], r.ID)
		}
	})
	if err != nil {
		return Regraded{}, err
	}
	s.models(spent.Charged())

	r := &regrader{stage: s, w: w, conditions: conditions}
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(concurrency)
	for instruction, ids := range scored {
		problem, err := StoredProblem(ctx, w.Store, instruction)
		for _, id := range ids {
			switch {
			case ctx.Err() != nil:
			case err != nil:
				r.count(func(n *Regraded) { n.Failed, n.LastError = n.Failed+1, err })
			case problem == nil:
				r.count(func(n *Regraded) { n.NoRecord++ })
			default:
				g.Go(func() error { return r.regrade(ctx, problem, id) })
			}
		}
	}
	g.Go(ctx.Err)
	err = g.Wait()
	imported := slices.ContainsFunc(cells, func(c store.Cell) bool { return c.Condition.Imported })
	if imported && r.counts.Total > 0 && !run.Notes.Regraded {
		run.Notes.Regraded = true
		_, noted := w.StartRun(run.Name, run.Notes)
		err = errors.Join(err, noted)
	}
	return r.counts, err
}

// StoredProblem makes a stored instruction playable. It returns nil if the
// store lacks its record.
func StoredProblem(ctx context.Context, st *store.Store, instruction int64) (task.Problem, error) {
	in, err := st.Instruction(ctx, instruction)
	if err != nil {
		return nil, err
	}
	rec, err := in.Parse()
	if rec == nil || err != nil {
		return nil, err
	}
	return catalog.Load(rec)
}

type regrader struct {
	stage      *Stage
	w          *store.Writer
	conditions map[int64]transcript.Condition

	mu     sync.Mutex
	counts Regraded
}

func (r *regrader) regrade(ctx context.Context, problem task.Problem, id int64) error {
	c, err := r.w.Conversation(ctx, id)
	if err != nil {
		return err
	}
	scene := sim.Scene{Problem: problem, Condition: r.conditions[c.ConditionID], Number: c.Number}
	if scene.Env = r.stage.Env; !scene.Condition.Imported {
		scene.Env.Judge = r.stage.lazy(scene.Condition.Judge)
	}
	before := c.Score
	failure := scene.Regrade(ctx, &c.Conversation)
	if err := r.w.Save(c, 0); err != nil {
		return err
	}
	if fault.Stops(failure) || ctx.Err() != nil {
		return failure
	}
	r.count(func(n *Regraded) {
		switch {
		case failure != nil:
			n.Failed, n.LastError = n.Failed+1, fmt.Errorf("conversation %d: %w", id, failure)
			return
		case c.State != transcript.Scored:
			n.Unfinished++
		case c.Score != before:
			n.Changed++
		}
		n.Total++
	})
	return nil
}

func (r *regrader) count(change func(*Regraded)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.counts)
}
