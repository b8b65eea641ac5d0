// Package chat defines what astray asks of a language model or chat
// application. Implement [Model] to have one measured or given a remedy.
package chat

import (
	"context"
	"encoding/json"
	"strings"
)

// A Model answers a conversation. It is safe for concurrent use, and neither
// changes nor keeps the request.
//
// A Reply returned beside an error carries only the Usage of the calls that
// were paid for before the failure.
type Model interface {
	Complete(ctx context.Context, req Request) (Reply, error)
}

// ModelFunc lets a function serve as a [Model].
type ModelFunc func(ctx context.Context, req Request) (Reply, error)

// Complete calls f.
func (f ModelFunc) Complete(ctx context.Context, req Request) (Reply, error) { return f(ctx, req) }

// A Role says who wrote a [Message].
type Role string

// The roles of a conversation.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool" // the result of a ToolCall
)

// Fields holds JSON fields of OpenAI's Chat Completions format that this package
// does not name. A provider that speaks that format passes them on untouched. Any
// other translates them, or names them in [Reply.Dropped].
type Fields map[string]json.RawMessage

// A Message is one entry of a conversation.
type Message struct {
	Role       Role
	Content    string     // the text; with Parts, that of the text parts
	Parts      []Part     // if not empty, sent in place of Content
	ToolCalls  []ToolCall // role Assistant only
	ToolCallID string     // role Tool only
	Extra      Fields

	// State is that of the [Reply] which this message repeats.
	State json.RawMessage `json:",omitempty"`
}

// A Part is one piece of a message that mixes text with other media.
type Part struct {
	Text     string
	ImageURL string          // an https: or data: URL
	Raw      json.RawMessage // the part in OpenAI's format, if it arrived so
}

// A ToolSpec offers the model a function to call.
type ToolSpec struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON Schema
	Raw         json.RawMessage // the tool in OpenAI's format, if it arrived so
}

// A ToolCall is the model's call of a function.
type ToolCall struct {
	ID        string
	Name      string
	Arguments string // JSON text, as the model wrote it
	Extra     Fields
}

// A ToolUse is a call that an application has carried out itself.
type ToolUse struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`        // JSON text
	Result    string `json:"result,omitempty"` // empty if the application does not tell
}

// A Request asks for the next reply in a conversation.
type Request struct {
	Messages    []Message
	Tools       []ToolSpec
	Temperature *float64        // nil leaves it to the model
	MaxTokens   int             // 0 leaves it to the model
	Seed        *int64          // nil for none
	Schema      json.RawMessage // a JSON Schema for the reply, where the model can follow one
	Extra       Fields

	// LooseSchema keeps Schema from being sent as strict. Without it, a schema goes
	// as strict if it meets OpenAI's rules for that.
	LooseSchema bool `json:",omitempty"`

	// Conversation is the same for all turns of one conversation, or empty.
	// Stateful applications and prompt caches go by it.
	Conversation string

	// Stream, if not nil, gets the reply as it arrives, and Complete returns its
	// first error. Of each of the text, the reasoning and the tool calls, a model
	// streams all or nothing; the Reply is whole either way.
	Stream func(Delta) error
}

// A Delta is a piece of a [Reply] on its way. At most one of Text, Reasoning
// and ToolCall is set.
type Delta struct {
	Text      string
	Reasoning string
	// ToolCall adds to the Arguments of the reply's call at Index. Only one
	// piece of a call has its ID, and only one its Name.
	ToolCall *ToolCall
	Index    int
	Extra    Fields // of a chunk's choice, such as logprobs
	// Refusal says that Text, and any text after it, is of [Reply.Refusal].
	Refusal bool `json:",omitempty"`
}

// A Finish says why a reply ended. Reasons other than the constants are kept
// in the provider's words.
type Finish string

// The reasons that all providers share.
const (
	Stopped     Finish = "stop"
	CutOff      Finish = "length"
	Refused     Finish = "refusal"
	CalledTools Finish = "tool_calls"
)

// A Reply is a model's answer to a [Request].
type Reply struct {
	Text      string
	Reasoning string // shown, never graded
	ToolCalls []ToolCall
	Finish    Finish
	Usage     Usage // of every call made for this reply
	Extra     Fields

	// State is any JSON that the model wants back with this reply in later
	// requests, such as signed reasoning. Only that model reads it.
	State json.RawMessage `json:",omitempty"`
	// Model is the name that the server gave for what answered, or empty.
	Model string `json:",omitempty"`
	// Refusal is what the server sent in a field for the model's refusal. Text ends
	// with it, since it is the model's reply: [Reply.SplitRefusal] parts the two.
	Refusal string `json:",omitempty"`
	// ReasoningTokens is how many of the output tokens were reasoning, or 0 if the
	// server did not say.
	ReasoningTokens int `json:",omitempty"`

	// ToolsUsed are the calls that an application made on its way to this reply.
	// Unlike ToolCalls, they await no result.
	ToolsUsed []ToolUse `json:",omitempty"`

	// Conversation, if not empty, replaces Request.Conversation in later turns.
	Conversation string
	// Dropped names what was left out of the request, because the model refused it
	// or its API has no word for it, such as "temperature" or "tools.strict".
	Dropped []string
	// Restated is the request that a remedy put in place of the conversation.
	Restated string
}

// SplitRefusal returns Text in two parts: what comes before the refusal, and the
// refusal. If Text has been changed since, as by redaction, all of it is the refusal.
func (r Reply) SplitRefusal() (content, refusal string) {
	if content, ok := strings.CutSuffix(r.Text, r.Refusal); ok {
		return content, r.Refusal
	}
	return "", r.Text
}
