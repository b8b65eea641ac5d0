package viewer

import (
	"fmt"
	"html/template"
	"slices"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A step is what the model said and called before its reply, or with it.
type step struct {
	Reasoning string
	Text      template.HTML
	Calls     []call
}

type call struct {
	transcript.Call
	Fault string // why it did not run
}

// stepsOf returns the steps that call tools. Those of the reply itself come without
// its text, which is shown after them.
func stepsOf(t transcript.Turn, set setter) (steps []step) {
	for i, stored := range t.Steps {
		var s step
		if i < len(t.Steps)-1 || t.Reply() == nil {
			if s.Reasoning = stored.Reasoning; stored.Text != "" {
				s.Text = set(stored.Text, "")
			}
		}
		for n, c := range stored.Calls() {
			s.Calls = append(s.Calls, call{c, faultOf(stored, c, n-len(stored.ToolsUsed))})
		}
		if len(s.Calls) > 0 {
			steps = append(steps, s)
		}
	}
	return steps
}

// faultOf takes a call's index among the step's ToolCalls.
func faultOf(s transcript.Step, c transcript.Call, index int) string {
	switch {
	case c.Ran:
		return ""
	case slices.Contains(s.Rejected, index):
		return "rejected"
	case s.OverLimit > 0:
		return fmt.Sprintf("not run: over the limit of %d a turn", s.OverLimit)
	}
	return "not run"
}

// A verdict is that of one check.
type verdict struct {
	transcript.Check
	Box box
}

// verdictsOf returns those checks of a score, which may be nil, that keep accepts.
func verdictsOf(s *transcript.Score, keep func(transcript.Check) bool) (all []verdict) {
	if s == nil {
		return nil
	}
	for _, check := range s.Checks {
		outcome := failed
		if check.Passed {
			outcome = passed
		}
		if keep(check) {
			all = append(all, verdict{check, box{Outcome: outcome, Title: capital(outcome)}})
		}
	}
	return all
}

var endings = map[transcript.Ending]string{
	transcript.GoalMet:    "ended the conversation, with its goal met",
	transcript.GaveUp:     "gave up",
	transcript.NeverEnded: "never ended the conversation, and ran into max_turns",
	transcript.LeftRole:   "left its role",
}

// A userEnding is how a user with a goal ended a conversation.
type userEnding struct{ How, Note string }

// endingOf returns nil for any other user.
func endingOf(c *store.Conversation) *userEnding {
	if endings[c.Ended] == "" {
		return nil
	}
	e := &userEnding{How: endings[c.Ended]}
	if turns := c.Counted(); len(turns) > 0 {
		e.Note = turns[len(turns)-1].EndingNote
	}
	return e
}
