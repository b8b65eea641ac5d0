package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

// maxReason is the most characters of a grader's or a server's reason in a message.
const maxReason = 400

// MinScore checks that a series' performance over its tasks is at least so high.
// It is the figure itself that counts, and not its interval.
func MinScore(s *report.Series, least float64) Check {
	check := Check{Model: s.Model, Name: "--min-score in " + s.Label, Outcome: Failed}
	score := s.Performance.Value
	switch why := tooVoid(s.Label, report.Total(s.Cells)); {
	case why != "":
		check.Why = "--min-score cannot be met. " + why
	case !score.Known():
		check.Why = fmt.Sprintf("--min-score cannot be met: a task has no score in %s.", s.Label)
	case float64(score) < least:
		text := score.Text(1)
		if least-float64(score) < 0.05 { // or it would be rounded up to the minimum
			text = fmt.Sprint(score)
		}
		check.Why = fmt.Sprintf("Performance in %s is %s, below --min-score %g.", s.Label, text, least)
	default:
		check.Outcome = Passed
	}
	return check
}

// MustPass checks each must_pass record in each of the cells, which are of one run.
// It needs a scored conversation, and full marks in all that are scored. Of a record
// that was edited and played again, only the last version counts.
func MustPass(ctx context.Context, st *store.Store, run int64, cells []*report.Cell) ([]Check, error) {
	required := make(map[int64]bool)
	err := st.EachRecordWith(ctx, run, "must_pass", func(id int64, raw []byte) error {
		record, err := data.Parse(raw, data.Position{})
		if err == nil && record.MustPass {
			required[id] = true
		}
		return err
	})
	if err != nil || len(required) == 0 {
		return nil, err
	}
	instructions, err := st.Instructions(ctx, run)
	if err != nil {
		return nil, err
	}
	type slot struct {
		condition int64
		task, id  string
	}
	seen := make(map[slot]bool)
	var checks []Check
	newestFirst := func(a, b *report.Cell) int { return cmp.Compare(b.Stored.ID, a.Stored.ID) }
	for _, c := range slices.SortedFunc(slices.Values(cells), newestFirst) {
		members, err := st.Members(ctx, c.Stored)
		if err != nil {
			return nil, err
		}
		var own []store.Instruction
		for _, id := range members {
			in := instructions[id]
			at := slot{c.Stored.ConditionID, in.Task, in.TaskID}
			if required[id] && !seen[at] {
				own = append(own, in)
			}
			seen[at] = true
		}
		more, err := mustPassIn(ctx, st, c, own)
		if err != nil {
			return nil, err
		}
		checks = append(more, checks...)
	}
	return checks, nil
}

// A history is what became of an instruction's conversations in a cell.
type history struct {
	scored, failed int
	firstFailed    int64  // its id
	unscored       string // why one has no score
}

func mustPassIn(ctx context.Context, st *store.Store, c *report.Cell, required []store.Instruction) ([]Check, error) {
	if len(required) == 0 {
		return nil, nil
	}
	histories := make(map[int64]*history)
	for _, in := range required {
		histories[in.ID] = new(history)
	}
	err := st.EachInCell(ctx, c.Stored, func(r *store.Result) {
		switch h := histories[r.Instruction]; {
		case h == nil:
		case r.State != transcript.Scored:
			h.unscored = cmp.Or(h.unscored, r.Error)
		case r.Score < 1:
			h.scored, h.failed, h.firstFailed = h.scored+1, h.failed+1, cmp.Or(h.firstFailed, r.ID)
		default:
			h.scored++
		}
	})
	if err != nil {
		return nil, err
	}
	var checks []Check
	for _, in := range required {
		id, h := safetext.Line(in.TaskID, maxID), histories[in.ID]
		check := Check{
			Model: c.Model, Name: fmt.Sprintf("must_pass %s in %s", id, c.Label), Outcome: Failed, Task: in.Task, TaskID: in.TaskID,
		}
		switch runs := number.Plural(h.scored, "run"); {
		case h.scored == 0:
			check.Why = fmt.Sprintf("The must_pass record %s has no scored run in %s: %s",
				id, c.Label, safetext.Line(cmp.Or(h.unscored, "none has finished."), maxReason))
		case h.failed > 0:
			failed, err := st.Conversation(ctx, h.firstFailed)
			if err != nil {
				return nil, err
			}
			check.Why = fmt.Sprintf("The must_pass record %s failed %d of %s in %s. %s",
				id, h.failed, runs, c.Label, whyFailed(failed))
		default:
			check.Outcome, check.Why = Passed, fmt.Sprintf("The must_pass record %s passed %d of %s in %s.",
				id, h.scored, runs, c.Label)
		}
		checks = append(checks, check)
	}
	return checks, nil
}

// whyFailed gives a scored conversation's score, with its own reason or that of its last answer.
func whyFailed(c *store.Conversation) string {
	text := fmt.Sprintf("Conversation %d scored %.4g", c.ID, 100*c.Score)
	if c.Unsure || transcript.RestsOnCutOff(c.Summaries()) {
		text += ", which is in doubt"
	}
	why := "it gave no answer."
	for _, t := range c.Counted() {
		if g := t.Grade(); g != nil && g.Value != nil {
			why = cmp.Or(g.Why, fmt.Sprintf("its answer was %q.", g.Answer))
		}
	}
	return text + ": " + safetext.Line(cmp.Or(c.Scores[0].Why, why), maxReason)
}
