package world

import (
	"context"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task/tool"
	"github.com/astray-eval/astray/internal/transcript"
)

// A session is the [task.Tools] of one conversation, with a world of its own.
type session struct {
	tool.List
	state     state
	functions []function
}

func (p *problem) open() *session {
	s, _ := p.initialState() // Load has read it
	return &session{p.tools, s, s.functions()}
}

// HasSideEffects is false, since a world is restored by replaying its calls.
func (*session) HasSideEffects(string) bool { return false }

func (*session) Close() {}

func (s *session) Call(_ context.Context, call chat.ToolCall) (string, error) {
	result, err := s.run(call)
	if err != nil {
		return tool.ErrorResult(err.Error()), nil
	}
	return result, nil
}

// run carries out a call that has no rejection. After an error nothing has changed.
func (s *session) run(call chat.ToolCall) (string, error) {
	f := s.functions[slices.IndexFunc(s.functions, func(f function) bool { return f.name == call.Name })]
	return f.run(f.arguments(call.Arguments))
}

// replay makes the calls that ran in a turn again. Those of an imported
// conversation may never have been validated.
func (s *session) replay(t transcript.Turn) {
	for _, c := range t.Calls() {
		if call := (chat.ToolCall{Name: c.Name, Arguments: c.Arguments}); c.Ran && s.Rejection(call) == "" {
			_, _ = s.run(call) // if it fails, it failed then too
		}
	}
}
