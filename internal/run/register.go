package run

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/internal/store"
)

// register adds the run, and the instructions and cells of a round, to the store.
// From then on a report counts the round's conversations as unfinished.
func (r *runner) register(round []Slot) error {
	if err := r.saveNotes(); err != nil {
		return err
	}
	runs := make([][]int, len(r.plan.Conditions)) // by condition, then by problem
	for i := range runs {
		runs[i] = make([]int, len(r.plan.Problems))
	}
	wanted := make([]bool, len(r.plan.Problems))
	for _, s := range round {
		runs[s.Condition][s.Problem], wanted[s.Problem] = max(runs[s.Condition][s.Problem], s.Number), true
	}
	var instructions []*store.Instruction
	for i := range r.instructions {
		if wanted[i] && r.instructions[i].ID == 0 {
			instructions = append(instructions, &r.instructions[i])
		}
	}
	if err := r.w.AddInstructions(instructions...); err != nil {
		return err
	}
	for condition := range runs {
		if err := r.registerCells(condition, runs[condition]); err != nil {
			return err
		}
	}
	return nil
}

// review shows a finished round to the schedule, if that is a [Reviewer].
func (r *runner) review(ctx context.Context) (err error) {
	reviewer, ok := r.plan.Schedule.(Reviewer)
	if !ok {
		return nil
	}
	// An interrupt must not leave a run open whose last round is played.
	if r.tally.Review, err = reviewer.Review(context.WithoutCancel(ctx), r.w.Store, r.Results); err != nil {
		return err
	}
	return r.saveNotes()
}

// saveNotes stores the run's notes, and makes the run if it is new.
func (r *runner) saveNotes() (err error) {
	notes := r.plan.Notes
	if notes.Precision = r.notes.Precision; !r.plan.hasPrecision() {
		notes.Precision = r.plan.otherNotes(notes.Precision) // the plan's own cells now have its design
	}
	r.run, err = r.w.StartRun(r.plan.Name, notes)
	return err
}

// registerCells adds the cells of one condition, given the runs of each problem.
func (r *runner) registerCells(condition int, runs []int) error {
	var tasks []string
	members := make(map[string][]store.Member)
	for i, in := range r.instructions {
		if runs[i] == 0 {
			continue
		}
		if members[in.Task] == nil {
			tasks = append(tasks, in.Task)
		}
		members[in.Task] = append(members[in.Task], store.Member{Instruction: in.ID, Runs: runs[i]})
	}
	for _, name := range tasks {
		if err := r.w.AddCell(r.run, &r.cells[cellKey{condition, name}].Cell, members[name]); err != nil {
			return err
		}
	}
	return nil
}

// copyReused gives the slots of a registered round their own copies of the
// conversations that they reuse: from another run, or from before an [edit].
func (r *runner) copyReused(ctx context.Context, round []Slot) error {
	var g errgroup.Group
	g.SetLimit(64) // saves share a commit
	for _, s := range round {
		found := r.get(s)
		if found.reused == nil {
			continue
		}
		g.Go(func() error {
			c, err := r.open(ctx, r.w.Store, s)
			if err != nil {
				return err
			}
			if c.ID, c.Key = 0, r.key(s); !found.scored {
				c.Reopen()
			}
			if err := r.w.Save(c, 0); err != nil {
				return err
			}
			r.set(s, c)
			return nil
		})
	}
	return g.Wait()
}

func (r *runner) key(s Slot) store.Key {
	return store.Key{ConditionID: r.cell(s).ConditionID, Instruction: r.instructions[s.Problem].ID, Number: s.Number}
}
