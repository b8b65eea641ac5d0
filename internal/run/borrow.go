package run

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// read notes which of the plan's conversations the run has begun, and which of
// the rest it can borrow.
func (l *ledger) read(ctx context.Context, st *store.Store) error {
	err := l.eachStored(ctx, st, l.Name, func(s slot, task string, r *store.Result) {
		l.spent = l.spent.Add(r.Spend)
		if s.condition >= 0 {
			l.addSample(sampleKey{s.condition, task}, r)
		}
		if s.known() {
			l.begun[s] = begun{id: r.ID, scored: r.State == transcript.Scored}
		}
	})
	if err != nil || l.Borrow == "" || l.Borrow == l.Name {
		return err
	}
	return l.eachStored(ctx, st, l.Borrow, func(s slot, _ string, r *store.Result) {
		if _, own := l.begun[s]; s.known() && !own && r.State == transcript.Scored && s.number <= l.Runs {
			l.begun[s] = begun{id: r.ID, scored: true}
			l.borrowed, l.spent = append(l.borrowed, s), l.spent.Add(r.Spend)
		}
	})
}

// eachStored visits each conversation of the named run, if there is such a run.
// Its slot has -1 for a condition or problem that the plan lacks.
func (l *ledger) eachStored(ctx context.Context, st *store.Store, name string, visit func(s slot, task string, r *store.Result)) error {
	run, err := st.Run(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	stored, err := st.Instructions(ctx, run.ID)
	if err != nil {
		return err
	}
	problems, conditions := make(map[string]int), make(map[string]int)
	for i, in := range l.instructions {
		problems[in.Hash] = i
	}
	for i, c := range l.Conditions {
		conditions[c.Hash()] = i
	}
	find := func(index map[string]int, hash string) int {
		if i, ok := index[hash]; ok {
			return i
		}
		return -1
	}
	return st.EachResult(ctx, run.ID, func(condition string, r *store.Result) {
		in := stored[r.Instruction]
		visit(slot{find(conditions, condition), find(problems, in.Hash), r.Number}, in.Task, r)
	})
}

// copyBorrowed gives the run, once it is registered, its own copy of each
// conversation that it borrows.
func (l *ledger) copyBorrowed(ctx context.Context, w *store.Writer) error {
	var g errgroup.Group
	g.SetLimit(64) // saves share a commit
	for _, s := range l.borrowed {
		g.Go(func() error {
			c, err := l.open(ctx, w.Store, s)
			if err != nil {
				return err
			}
			c.ID, c.ConditionID = 0, l.conditionIDs[s.condition]
			return w.Save(c, 0)
		})
	}
	return g.Wait()
}
