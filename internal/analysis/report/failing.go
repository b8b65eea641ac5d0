package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// A Failure is a case that failed in some runs of one cell, and how it most often did.
type Failure struct {
	Identity
	TaskID string `json:"task_id"`
	Runs   int    `json:"runs"`   // that are scored
	Failed int    `json:"failed"` // of those

	Turn         *int   `json:"turn"`  // from 1; nil for a check at the end
	Check        string `json:"check"` // its kind and value
	Why          string `json:"why"`   // what Check leaves unsaid; may be empty
	Conversation int64  `json:"conversation"`

	runs []failedRun
}

const (
	maxFailing  = 10 // cases that are listed of a model
	maxReadRuns = 20 // failed runs that are read of each
)

// A failedRun is a scored conversation that is not fully right.
type failedRun struct {
	id     int64
	number int
}

// MayHaveChecks reports whether the records of a task can check turns and tool calls.
func MayHaveChecks(task string) bool {
	return slices.Contains([]string{"script", "custom", "checkpoints", "world"}, task)
}

// findFailing lists the cases that fail most often, in those of the model's cells
// that are scored by checks.
func (m *Model) findFailing(ctx context.Context, st *store.Store) error {
	var all []*Failure
	for _, c := range m.Cells {
		var own []*Failure
		for _, s := range c.Scores {
			if len(s.failed) > 0 {
				own = append(own, &Failure{
					Identity: c.Identity, TaskID: s.Instruction.TaskID, Runs: len(s.Runs), Failed: len(s.failed),
					runs: s.failed,
				})
			}
		}
		slices.SortStableFunc(own, worstFirst)
		checked, err := c.hasChecks(ctx, st, own[:min(len(own), maxFailing)])
		if err != nil {
			return err
		}
		if checked {
			all = append(all, own...)
		}
	}
	slices.SortStableFunc(all, worstFirst)
	m.FailingCases, m.Failing = len(all), slices.Clone(all[:min(len(all), maxFailing)])
	for _, f := range m.Failing {
		if err := f.read(ctx, st); err != nil {
			return err
		}
	}
	return nil
}

func worstFirst(a, b *Failure) int {
	return cmp.Or(
		cmp.Compare(b.Failed*a.Runs, a.Failed*b.Runs),
		cmp.Compare(b.Failed, a.Failed),
		cmp.Compare(count(b.Setting == sim.Script), count(a.Setting == sim.Script)),
		cmp.Compare(a.TaskID, b.TaskID),
	)
}

// hasChecks reports whether the cell has checks on turns or on tool calls. Those
// at the end of a conversation leave no mark in its summary, so it looks at a run
// of each of the failures.
func (c *Cell) hasChecks(ctx context.Context, st *store.Store, failures []*Failure) (bool, error) {
	if c.Setting == sim.Script || len(c.Turns) > 0 {
		return true, nil
	}
	for _, f := range failures {
		if v, err := st.Conversation(ctx, f.runs[0].id); err != nil || v.Checked() != nil {
			return err == nil, err
		}
	}
	return false, nil
}

// read finds the check that fails in most runs; of several, the earliest.
func (f *Failure) read(ctx context.Context, st *store.Store) error {
	type sighting struct {
		transcript.Check
		conversation int64
	}
	var seen []sighting
	for _, run := range f.runs[:min(f.Failed, maxReadRuns)] {
		c, err := st.Conversation(ctx, run.id)
		if err != nil {
			return err
		}
		for _, check := range FailedChecks(&c.Conversation) {
			seen = append(seen, sighting{check, c.ID})
		}
	}
	if len(seen) == 0 { // they are being scored again
		f.Conversation = f.runs[0].id
		return nil
	}
	same := groupBy(seen, func(s sighting) transcript.Check { return transcript.Check{Name: s.Name, Turn: s.Turn} })
	first := slices.MinFunc(same, func(a, b []sighting) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(uint(a[0].Turn-1), uint(b[0].Turn-1))) // the end is last
	})[0]
	f.Check, f.Why, f.Conversation = first.Name, first.Why, first.conversation
	if first.Turn > 0 {
		f.Turn = &first.Turn
	}
	return nil
}

// FailedChecks returns the checks that a conversation failed. If it has none on turns
// or calls, its answer stands as a check at the end, named "answer".
func FailedChecks(c *transcript.Conversation) []transcript.Check {
	if c.State != transcript.Scored || c.Score >= 1 {
		return nil
	}
	if checked := c.Checked(); checked != nil {
		failed := slices.DeleteFunc(slices.Clone(checked.Checks), func(k transcript.Check) bool { return k.Passed })
		if len(failed) > 0 {
			return failed
		}
	}
	answer := transcript.Check{Name: transcript.AnswerScore, Why: "none was given"}
	for _, t := range c.Counted() {
		if g := t.Grade(); g != nil && g.Value != nil {
			answer.Why = g.Why
		}
	}
	return []transcript.Check{answer}
}

// CheckInWords says in a line where a check stands, what it is and why it failed.
func CheckInWords(k transcript.Check) string {
	where := "at the end"
	if k.Turn > 0 {
		where = "turn " + strconv.Itoa(k.Turn)
	}
	return where + ": failed " + safetext.Line(k.Name, 100) + when(k.Why != "", " ("+safetext.Line(k.Why, 160)+")")
}

// Reason is [CheckInWords] of the failure's check.
func (f *Failure) Reason() string {
	return CheckInWords(transcript.Check{Name: f.Check, Turn: *cmp.Or(f.Turn, new(0)), Why: f.Why})
}

// FailingTable lists [Model.Failing], a row for each, with the conversation to
// open in the column before the last.
func (m *Model) FailingTable() (caption string, t layout.Table) {
	caption = "Failing cases, worst first"
	if m.FailingCases > len(m.Failing) {
		caption += fmt.Sprintf(": %d of %s", len(m.Failing), number.Thousands(m.FailingCases))
	}
	add := func(name, setting string, rest ...string) []string {
		if len(m.Series) == 1 {
			return append([]string{name}, rest...)
		}
		return append([]string{name, setting}, rest...)
	}
	t.Head = add("case", "setting", "failed", "conversation", "commonest failure")
	t.Keys = len(t.Head) // all are text, which may be folded
	for _, f := range m.Failing {
		failed := number.Thousands(f.Failed) + " of " + number.Thousands(f.Runs)
		t.Add(add(safetext.Line(f.TaskID, 60), f.Label, failed, strconv.FormatInt(f.Conversation, 10), f.Reason())...)
	}
	return caption, t
}
