package task

import (
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/transcript"
)

// OverLimit returns the failed check of a turn that ran into the limit on tool calls,
// or nil. The turn's number is from 1.
func OverLimit(t transcript.Turn, number int) []transcript.Check {
	limit := t.Steps[len(t.Steps)-1].OverLimit
	if limit == 0 {
		return nil
	}
	why := fmt.Sprintf("it went on calling tools past the limit of %d calls in a turn", limit)
	return []transcript.Check{{Name: "max_tool_calls", Turn: number, Why: why}}
}

// AllOrNothing scores 1 if every check passes, and else 0. One sure failure makes it sure.
func AllOrNothing(verdicts []transcript.Check) *transcript.Score {
	score := &transcript.Score{Name: transcript.ChecksScore, Checks: verdicts}
	if score.Why = failures(verdicts); score.Why == "" {
		score.Value, score.Why = new(1.0), "all checks passed"
		score.Sure = !slices.ContainsFunc(verdicts, func(c transcript.Check) bool { return c.Unsure })
	} else {
		score.Value = new(0.0)
		score.Sure = slices.ContainsFunc(verdicts, func(c transcript.Check) bool { return !c.Passed && !c.Unsure })
	}
	return score
}

// failures names the first few failed checks, each with its turn, or returns "".
func failures(verdicts []transcript.Check) string {
	const most = 5
	var named []string
	for _, c := range verdicts {
		if c.Passed {
			continue
		}
		text := "at the end: failed " + c.Name
		if c.Turn > 0 {
			text = fmt.Sprintf("turn %d: failed %s", c.Turn, c.Name)
		}
		if c.Why != "" {
			text += " (" + c.Why + ")"
		}
		named = append(named, text)
	}
	if more := len(named) - most; more > 0 {
		named = append(named[:most], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(named, "; ")
}
