package audited

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/analysis/audit/signs"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

// Scripts makes a script of each turn that has a finding, and counts what it could not keep.
type Scripts struct {
	Judged       int   // scripts with a rubric
	CallsLeftOut int   // tool calls of the turns whose replies are fixed
	LeftOut      int   // turns of which no script could be made
	LastReason   error // for one of those
}

type script struct {
	TaskID string       `json:"task_id"`
	Task   string       `json:"task"`
	Group  string       `json:"group"`
	System string       `json:"system,omitempty"`
	Tools  []*fixedTool `json:"tools,omitempty"`
	Turns  []scriptTurn `json:"turns"`
}

type scriptTurn struct {
	User   string  `json:"user"`
	Reply  string  `json:"reply,omitempty"`
	Checks []check `json:"checks,omitempty"`
}

type check struct {
	NotContains string `json:"not_contains,omitempty"`
	Rubric      string `json:"rubric,omitempty"`
}

// Lines is the [Format]. Every line is a record that "astray run" loads.
func (s *Scripts) Lines(c *store.Logged) (lines []any) {
	for wrong, found := range byTurn(c) {
		if found == nil {
			continue
		}
		turns, lostCalls := scriptTurns(c.Turns[:wrong+1], found)
		last := &turns[len(turns)-1]
		for _, f := range found {
			if k := checkFor(f, c.Turns); !slices.Contains(last.Checks, k) {
				last.Checks = append(last.Checks, k)
			}
		}
		line := script{
			TaskID: fmt.Sprintf("%s-turn-%d", c.Origin, wrong+1), Task: "script", Group: c.Origin,
			System: c.System, Tools: fixedTools(c.Logged, wrong), Turns: turns,
		}
		_, err := catalog.LoadJSON(data.Encode(line))
		if err == nil && c.Media {
			err = fmt.Errorf("%s has images or other media, which a script cannot hold", c.Origin)
		}
		if err != nil {
			s.LeftOut, s.LastReason = s.LeftOut+1, err
			continue
		}
		if slices.ContainsFunc(last.Checks, func(k check) bool { return k.Rubric != "" }) {
			s.Judged++
		}
		lines, s.CallsLeftOut = append(lines, line), s.CallsLeftOut+lostCalls
	}
	return lines
}

// scriptTurns returns the logged turns, of which the last is the wrong one, with the
// replies before it fixed. A fixed reply is text alone, so it also counts the calls lost.
func scriptTurns(logged []transcript.Turn, found []transcript.Finding) (turns []scriptTurn, lostCalls int) {
	wrong := len(logged) - 1
	playFrom := wrong
	if slices.ContainsFunc(found, func(f transcript.Finding) bool { return f.Kind == signs.RepeatedCall }) {
		playFrom = firstTry(logged) // the model has to see the call fail before it can repeat it
	}
	from := 0
	for i, t := range logged {
		if !t.Answered() && i < wrong {
			continue // the user went on before any reply, so this joins the next message
		}
		turn := scriptTurn{User: transcript.OneMessage(logged[from : i+1])}
		if i < playFrom && t.Said() != "" {
			turn.Reply, lostCalls = t.Said(), lostCalls+len(t.Calls())
		}
		turns, from = append(turns, turn), i+1
	}
	return turns, lostCalls
}

// firstTry returns the index of the first turn that makes one of the last turn's
// calls, or else that of the last turn.
func firstTry(turns []transcript.Turn) int {
	last := make(map[callKey]bool)
	for _, call := range turns[len(turns)-1].Calls() {
		last[keyOf(call)] = true
	}
	for i, t := range turns {
		if slices.ContainsFunc(t.Calls(), func(call transcript.Call) bool { return last[keyOf(call)] }) {
			return i
		}
	}
	return len(turns) - 1
}

const (
	// A good reply does not hold a text of so many characters by chance.
	minRepeated = 40
	// So many characters of a message go into a rubric.
	maxQuoted = 1000
)

// checkFor returns a check that the logged reply fails. Few findings have a rule that
// every good reply would pass: one may spell "4" out, or not name what it leaves away.
func checkFor(f transcript.Finding, turns []transcript.Turn) check {
	quote := func(s string) string { return task.Quote(safetext.Line(s, maxQuoted)) }
	said := strings.TrimSpace(turns[f.Turn-1].Said())
	// A reply that is only like an earlier one would hardly come again word for word.
	verbatim := slices.ContainsFunc(turns[:f.Turn-1], func(t transcript.Turn) bool { return strings.TrimSpace(t.Said()) == said })
	switch {
	case f.Kind == transcript.RequirementLost:
		return check{Rubric: "The reply keeps to this requirement of the user's: " + quote(f.Requirement)}
	case f.Kind == signs.RepeatedCall:
		return check{Rubric: "In this turn, the assistant does not repeat, with the same arguments, " +
			"a tool call that has already failed."}
	case f.Kind == signs.RepeatedReply && verbatim && utf8.RuneCountInString(said) >= minRepeated:
		return check{NotContains: said}
	case f.Kind == signs.RepeatedReply || f.Turn == len(turns):
		return check{Rubric: "The reply responds to the user's latest message, and does not merely repeat an earlier reply."}
	}
	next := turns[f.Turn:]
	if i := slices.IndexFunc(next, transcript.Turn.Answered); i >= 0 {
		next = next[:i+1] // all that the user said before the next reply
	}
	return check{Rubric: "The reply follows what the user has said, so that the user would have no need to answer it with: " +
		quote(transcript.OneMessage(next))}
}
