package transcript

import (
	"slices"
	"strings"
)

// A Call is one call of a tool in a turn, whether astray ran it or an app did.
type Call struct {
	Name      string
	Arguments string // JSON text, as the model wrote it
	Result    string // empty if there is none, or an app does not tell
	Ran       bool   // it reached the tool, which may still have answered with an error
}

// Calls returns the step's calls, in order.
func (s Step) Calls() []Call {
	var calls []Call
	for _, used := range s.ToolsUsed {
		calls = append(calls, Call{Name: used.Name, Arguments: used.Arguments, Result: used.Result, Ran: true})
	}
	for i, asked := range s.ToolCalls {
		call := Call{Name: asked.Name, Arguments: asked.Arguments}
		if i < len(s.Results) {
			call.Result, call.Ran = s.Results[i], !slices.Contains(s.Rejected, i)
		}
		calls = append(calls, call)
	}
	return calls
}

// Calls returns the calls of all the turn's steps, in order.
func (t Turn) Calls() []Call {
	var calls []Call
	for _, step := range t.Steps {
		calls = append(calls, step.Calls()...)
	}
	return calls
}

// Said returns all that the user was shown in the turn: the reply, and any text
// that came with the calls before it.
func (t Turn) Said() string {
	var texts []string
	for _, step := range t.Steps {
		if strings.TrimSpace(step.Text) != "" {
			texts = append(texts, step.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// HasSideEffects reports whether a call in the turns may have changed a tool's state.
func HasSideEffects(turns []Turn) bool {
	return slices.ContainsFunc(turns, func(t Turn) bool {
		return slices.ContainsFunc(t.Steps, func(s Step) bool { return s.SideEffects })
	})
}
