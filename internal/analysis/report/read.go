package report

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/astray-eval/astray/internal/sim"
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
			cell := newCell(c)
			if i := slices.IndexFunc(run.Notes.Precision, func(p store.Precision) bool { return p.Covers(c) }); i >= 0 {
				cell.precision = &run.Notes.Precision[i]
			}
			cells = append(cells, cell)
		}
	}
	slices.SortFunc(cells, compareCells)

	readings := make([]reading, len(cells))
	stored = stored[:len(cells)]
	for i, c := range cells {
		readings[i], stored[i] = reading{cell: c, scores: make(map[*store.Instruction]*Scores)}, c.Stored
	}
	err = st.EachInCells(ctx, stored, func(r *store.Result, holders []int) {
		in := instructions[r.Instruction]
		if in == nil { // it joined the cell after the reading began
			return
		}
		readings[holders[0]].first.add(r, in)
		for _, i := range holders {
			readings[i].add(r, in)
			if o.Visit != nil {
				o.Visit(cells[i], r)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	var measured sync.WaitGroup
	for i := range readings {
		measured.Go(readings[i].finish)
	}
	measured.Wait()
	if err := measureBenchmarks(ctx, st, id, cells); err != nil {
		return nil, err
	}

	// Cells of one condition and task may also share what has not begun.
	type family struct {
		condition int64
		task      string
	}
	for _, sharing := range groupBy(readings, func(r reading) family { return family{r.cell.Stored.ConditionID, r.cell.Task} }) {
		var unfinished int
		for _, r := range sharing {
			run.Counts, run.Spend = run.Counts.Add(r.first.Counts), run.Spend.Add(r.first.spend)
			unfinished = max(unfinished, r.cell.Unfinished)
		}
		run.Counts.Unfinished += unfinished
	}
	return cells, nil
}

func readInstructions(ctx context.Context, st *store.Store, run int64) (map[int64]*store.Instruction, error) {
	stored, err := st.Instructions(ctx, run)
	byID := make(map[int64]*store.Instruction, len(stored))
	for id, in := range stored {
		byID[id] = &in
	}
	return byID, err
}

// A reading gathers a cell's results, which come in any order.
type reading struct {
	cell   *Cell
	scores map[*store.Instruction]*Scores
	all    tally
	first  tally // of the conversations that no earlier cell holds

	begun map[*store.Instruction]int // conversations; only of a cell that was stopped at a precision
}

func (rd *reading) add(r *store.Result, in *store.Instruction) {
	rd.all.add(r, in)
	if rd.cell.stopped() {
		if rd.begun == nil {
			rd.begun = make(map[*store.Instruction]int)
		}
		rd.begun[in]++
	}
	switch r.State {
	case transcript.Scored:
		rd.scoresOf(in).add(r, in)
		if rd.cell.Setting == sim.Benchmark {
			rd.scoresOf(in).keepTurns(r)
		}
		for _, name := range r.AnsweredBy {
			if rd.cell.AnsweredBy == nil {
				rd.cell.AnsweredBy = make(map[string]int)
			}
			rd.cell.AnsweredBy[name]++
		}
	case transcript.Void:
		rd.scoresOf(in).Void++
	case transcript.Failed:
		rd.cell.anError = min(cmp.Or(rd.cell.anError, r.Error), r.Error)
	}
}

func (rd *reading) scoresOf(in *store.Instruction) *Scores {
	s := rd.scores[in]
	if s == nil {
		s = &Scores{Instruction: in}
		rd.scores[in] = s
	}
	return s
}

func (s *Scores) add(r *store.Result, in *store.Instruction) {
	score := 100 * r.Score
	s.Runs = append(s.Runs, score)
	s.addTurns(r.Summaries)
	s.addDispute(r)
	if r.Score < 1 && MayHaveChecks(in.Task) {
		s.failed = append(s.failed, failedRun{r.ID, r.Number})
	}
	doubtful := InDoubt(r)
	if doubtful {
		s.doubtful, s.upside = s.doubtful+1, s.upside+100-score
	}
	if doubtful || rightEarly(r, in) {
		s.downside += score
	}
}

// InDoubt reports whether a conversation's score rests on an unsure reading, or
// on a reply that was cut off.
func InDoubt(r *store.Result) bool {
	return r.State == transcript.Scored && (r.Unsure || transcript.RestsOnCutOff(r.Summaries))
}

// rightEarly reports whether a conversation ended right while shards were still hidden.
func rightEarly(r *store.Result, in *store.Instruction) bool {
	revealed := 0
	for _, t := range r.Summaries {
		revealed += int(t.Shards)
	}
	return r.Score >= 1 && 0 < revealed && revealed < in.Shards
}

// finish measures the cell, once all its results are added.
func (rd *reading) finish() {
	c, t := rd.cell, rd.all
	planned := c.Stored.Planned
	if c.stopped() { // what a fixed design once asked for, and never began, is no longer wanted
		planned, c.Runs, c.Instructions = 0, 0, len(rd.begun)
		for _, runs := range rd.begun {
			planned, c.Runs = planned+runs, max(c.Runs, runs)
		}
	}
	t.Unfinished = max(planned-t.Conversations-t.Errors-t.Void, 0)
	c.Counts, c.effort, c.Usage, c.spend = t.Counts, t.effort, billOf(t.spend), rd.first.spend
	for _, s := range rd.scores {
		slices.Sort(s.Runs)
		slices.SortFunc(s.failed, func(a, b failedRun) int { return a.number - b.number })
		if len(s.Runs) > 0 {
			c.Scores = append(c.Scores, *s)
		} else {
			c.AllVoid = append(c.AllVoid, *s)
		}
	}
	slices.SortFunc(c.Scores, compareInstructions)
	slices.SortFunc(c.AllVoid, compareInstructions)
	c.measure()
}

func compareInstructions(a, b Scores) int {
	x, y := a.Instruction, b.Instruction
	if order := UnitOf(x).Compare(UnitOf(y)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(x.TaskID, y.TaskID), strings.Compare(x.Hash, y.Hash))
}

// A tally adds up conversations.
type tally struct {
	Counts
	spend  transcript.Spend
	effort effort
}

func (t *tally) add(r *store.Result, in *store.Instruction) {
	t.spend = t.spend.Add(r.Spend)
	t.Errors += count(r.State == transcript.Failed)
	t.Void += count(r.State == transcript.Void)
	t.NeverEnded += count(r.Ended == transcript.NeverEnded)
	t.LeftRole += count(r.Ended == transcript.LeftRole)
	for i := range r.Summaries {
		t.OverLimit += count(r.Summaries[i].OverLimit && r.State.Over())
	}
	if r.State != transcript.Scored {
		return
	}
	t.Conversations++
	t.Doubtful += count(InDoubt(r))
	t.Unsure += count(r.Unsure)
	t.CutOffConversations += count(transcript.RestsOnCutOff(r.Summaries))
	t.RightEarly += count(rightEarly(r, in))
	t.WithFixedReplies += count(slices.ContainsFunc(r.Summaries, func(s transcript.TurnSummary) bool { return s.Fixed }))
	t.effort.usage = t.effort.usage.Add(r.Spend.Model)
	for _, m := range r.Summaries {
		t.Replies += count(!m.Fixed)
		t.CutOff += count(m.CutOff)
		t.MoreRoom += count(m.MoreRoom)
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
