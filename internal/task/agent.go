package task

import (
	"context"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/transcript"
)

// ToolTraits say what a problem has to do with tools.
type ToolTraits struct {
	Offered bool // it is a [ToolUser] that has some
	Server  bool // some come from a program, which keeps state for one conversation
	Checked bool // a check looks at the calls
	World   bool // it is graded by the state that they are left in, so no others can stand in

	MaxCalls int // in a turn; 0 if no tool is offered or checked

	// For forecasts: the bytes of all the tools' descriptions, and of the longest result.
	SpecBytes, ResultBytes int
}

// A ToolUser is a Problem that may offer the model tools.
type ToolUser interface {
	// OpenTools returns the tools of one conversation, which the caller must close.
	// They are as the calls that ran in its turns so far have left them, given that
	// none of those had side effects.
	OpenTools(ctx context.Context, env Env, turns []transcript.Turn) (Tools, error)
	// Rejects reports whether a call could reach no tool, as far as the record tells.
	Rejects(call chat.ToolCall) bool
}

// Tools are the functions that the model may call in one conversation.
type Tools interface {
	Specs() []chat.ToolSpec
	// Rejection returns the error that the model is shown for a call to an unknown
	// tool, or with arguments that break its schema. It is "" for any other call.
	Rejection(call chat.ToolCall) string
	// HasSideEffects reports whether a call of the named tool may change anything
	// that OpenTools cannot restore.
	HasSideEffects(name string) bool
	// Call returns the result of a call that has no rejection, be it one of failure.
	// An error means that the conversation cannot go on.
	Call(ctx context.Context, call chat.ToolCall) (result string, err error)
	Close()
}

// A Checker is a Problem that may have checks on turns and on tool calls. Its
// methods return a [transcript.ChecksScore], or nil if no such check applies.
type Checker interface {
	// CheckTurn scores the last of the turns, whose reply is the model's.
	CheckTurn(ctx context.Context, env Env, turns []transcript.Turn) (*transcript.Score, error)
	// CheckEnd scores a whole conversation, whose turns are scored. The score has no
	// value if the verdict would rest on a fault of the simulated user.
	CheckEnd(ctx context.Context, env Env, turns []transcript.Turn, why transcript.Ending) (*transcript.Score, error)
}
