package runner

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
	err := l.eachPlanned(ctx, st, l.Name, func(r store.Result) { l.spent = l.spent.Add(r.Spend) }, func(s slot, r store.Result) {
		l.begun[s] = begun{id: r.ID, scored: r.State == transcript.Scored}
	})
	if err != nil || l.Borrow == "" || l.Borrow == l.Name {
		return err
	}
	return l.eachPlanned(ctx, st, l.Borrow, func(store.Result) {}, func(s slot, r store.Result) {
		if _, own := l.begun[s]; !own && r.State == transcript.Scored && s.number <= l.Runs {
			l.begun[s] = begun{id: r.ID, scored: true}
			l.borrowed, l.spent = append(l.borrowed, s), l.spent.Add(r.Spend)
		}
	})
}

// eachPlanned calls every for each conversation of the named run, if there is
// such a run, and planned for those whose problem and condition the plan has.
func (l *ledger) eachPlanned(ctx context.Context, st *store.Store, name string, every func(store.Result), planned func(slot, store.Result)) error {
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
	return st.EachResult(ctx, run.ID, func(condition string, r store.Result) {
		every(r)
		c, known := conditions[condition]
		if p, chosen := problems[stored[r.Instruction].Hash]; known && chosen {
			planned(slot{c, p, r.Number}, r)
		}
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
