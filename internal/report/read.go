package report

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// read returns the run's cells, measured and in order, and sets its totals.
func (run *Run) read(ctx context.Context, st *store.Store, id int64, o Options) ([]*Cell, error) {
	// Cells come first: a run that is being written adds them after their instructions.
	stored, err := st.Cells(ctx, id)
	if err != nil {
		return nil, err
	}
	instructions, err := readInstructions(ctx, st, id)
	if err != nil {
		return nil, err
	}
	var cells []*Cell
	for _, c := range stored {
		if o.Keep == nil || o.Keep(c) {
			cells = append(cells, newCell(c))
		}
	}
	slices.SortFunc(cells, compareCells)

	// Only cells of one condition and task can hold the same conversation.
	type family struct {
		condition int64
		task      string
	}
	families := groupBy(cells, func(c *Cell) family { return family{c.Stored.ConditionID, c.Task} })
	totals := make([]tally, len(families))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for i, cells := range families {
		g.Go(func() (err error) {
			totals[i], err = readFamily(ctx, st, cells, instructions, o)
			cells[0].spend = totals[i].spend
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	for _, t := range totals {
		run.Counts, run.Spend = run.Counts.Add(t.Counts), run.Spend.Add(t.spend)
	}
	return cells, nil
}

// maxReaders bounds the cells that are read at once, each with a cache of its own.
const maxReaders = 4

func readInstructions(ctx context.Context, st *store.Store, run int64) (map[int64]*store.Instruction, error) {
	stored, err := st.Instructions(ctx, run)
	byID := make(map[int64]*store.Instruction, len(stored))
	for id, in := range stored {
		byID[id] = &in
	}
	return byID, err
}

// readFamily fills the cells, and tallies each of their conversations once.
func readFamily(ctx context.Context, st *store.Store, cells []*Cell, instructions map[int64]*store.Instruction, o Options) (tally, error) {
	var total tally
	seen := make(map[int64]bool)
	for _, c := range cells {
		var own tally
		err := st.EachInCell(ctx, c.Stored, func(r *store.Result) {
			in := instructions[r.Instruction]
			if in == nil { // it joined the cell after the reading began
				return
			}
			own.add(r)
			c.add(r, in)
			if o.Visit != nil {
				o.Visit(c, r)
			}
			if !seen[r.ID] {
				total.add(r)
			}
			if len(cells) > 1 {
				seen[r.ID] = true
			}
		})
		if err != nil {
			return total, err
		}
		c.finish(own)
		total.Unfinished = max(total.Unfinished, c.Unfinished) // what has not begun may be shared too
	}
	return total, nil
}

// add notes a result. An instruction's results must come together.
func (c *Cell) add(r *store.Result, in *store.Instruction) {
	switch r.State {
	case transcript.Scored:
		if n := len(c.Scores); n == 0 || c.Scores[n-1].Instruction != in {
			c.Scores = append(c.Scores, Scores{Instruction: in})
		}
		last := &c.Scores[len(c.Scores)-1]
		last.Runs = append(last.Runs, 100*r.Score)
	case transcript.Failed:
		c.anError = min(cmp.Or(c.anError, r.Error), r.Error)
	}
}

// finish measures the cell, once all its results are added and tallied.
func (c *Cell) finish(t tally) {
	t.Unfinished = max(c.Stored.Planned-t.Conversations-t.Errors, 0)
	c.Counts, c.effort, c.Usage = t.Counts, t.effort, billOf(t.spend)
	for _, s := range c.Scores {
		slices.Sort(s.Runs)
	}
	slices.SortFunc(c.Scores, func(a, b Scores) int {
		x, y := a.Instruction, b.Instruction
		if order := UnitOf(x).Compare(UnitOf(y)); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(x.TaskID, y.TaskID), strings.Compare(x.Hash, y.Hash))
	})
	c.measure()
}

// A tally adds up conversations.
type tally struct {
	Counts
	spend  transcript.Spend
	effort effort
}

func (t *tally) add(r *store.Result) {
	t.spend = t.spend.Add(r.Spend)
	t.Errors += count(r.State == transcript.Failed)
	if r.State != transcript.Scored {
		return
	}
	t.Conversations++
	t.Unsure += count(r.Unsure)
	t.effort.usage = t.effort.usage.Add(r.Spend.Model)
	for _, m := range r.Marks {
		t.Replies += count(!m.Fixed)
		t.CutOff += count(m.CutOff)
		t.Refused += count(m.Dropped)
		t.Replaced += count(m.UserFault)
		t.effort.millis += int(m.Millis)
	}
	t.effort.turns = t.Replies
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
