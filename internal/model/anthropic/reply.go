package anthropic

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

// decode fills v from a response or one of its events, unless that is an error.
func decode(data []byte, v any) error {
	var failure struct{ Error json.RawMessage }
	if err := wire.Decode(data, &failure); err != nil {
		return err
	}
	if wire.Present(failure.Error) {
		return fault.FromBody(data)
	}
	return wire.Decode(data, v)
}

// An assembly builds a reply from blocks.
type assembly struct {
	wire.Config
	early           wire.EarlyState
	stream          func(chat.Delta) error
	text, reasoning strings.Builder
	calls           []chat.ToolCall
	inCall          bool            // the last of calls is still open
	arguments       strings.Builder // of that call, as streamed
	layout          layout
	model           string
}

func (a *assembly) readWhole(data []byte) (chat.Reply, error) {
	var m sdk.Message
	if err := decode(data, &m); err != nil {
		return chat.Reply{}, err
	}
	if len(m.Content) == 0 && m.StopReason == "" && m.Usage.InputTokens == 0 {
		return chat.Reply{}, fault.Garbled("the response holds no message", data)
	}
	a.model = m.Model
	for _, b := range m.Content {
		if b.Type == "text" && !strings.HasPrefix(b.JSON.Text.Raw(), `"`) { // the SDK would let it pass
			return chat.Reply{}, fault.Garbled("a text block holds no text", data)
		}
		if err := a.begin(b); err != nil {
			return chat.Reply{}, err
		}
	}
	return a.done(m.StopReason, m.Usage)
}

func (a *assembly) readStream(resp *http.Response) (chat.Reply, error) {
	var total sdk.Usage
	var reason sdk.StopReason
	events := ssestream.NewDecoder(resp)
	for events.Next() {
		data := events.Event().Data
		if len(data) == 0 {
			continue
		}
		var event sdk.MessageStreamEventUnion
		err := decode(data, &event)
		switch {
		case err != nil:
		case event.Type == "message_start":
			total, a.model = event.Message.Usage, event.Message.Model
		case event.Type == "content_block_start":
			var b sdk.ContentBlockUnion
			if err = wire.Decode([]byte(event.ContentBlock.RawJSON()), &b); err == nil {
				err = a.begin(b)
			}
		case event.Type == "content_block_delta":
			a.layout.add(event.Delta.Text, event.Delta.Thinking, event.Delta.Signature)
			err = a.add(event.Delta.Text, event.Delta.Thinking, event.Delta.PartialJSON)
		case event.Type == "message_delta":
			reason, total = cmp.Or(event.Delta.StopReason, reason), recount(total, event.Usage)
		case event.Type == "message_stop":
			wire.Finish(resp)
			return a.done(reason, total)
		}
		if err != nil {
			return chat.Reply{}, err
		}
	}
	return chat.Reply{}, cmp.Or(events.Err(), wire.Unfinished())
}

// recount returns the usage with the counts that a later event gives.
func recount(u sdk.Usage, later sdk.MessageDeltaUsage) sdk.Usage {
	u.InputTokens, u.OutputTokens = cmp.Or(later.InputTokens, u.InputTokens), cmp.Or(later.OutputTokens, u.OutputTokens)
	u.CacheReadInputTokens = cmp.Or(later.CacheReadInputTokens, u.CacheReadInputTokens)
	u.CacheCreationInputTokens = cmp.Or(later.CacheCreationInputTokens, u.CacheCreationInputTokens)
	thinking := &u.OutputTokensDetails.ThinkingTokens
	*thinking = cmp.Or(later.OutputTokensDetails.ThinkingTokens, *thinking)
	return u
}

// begin ends the block before b, and starts b.
func (a *assembly) begin(b sdk.ContentBlockUnion) error {
	if err := a.endCall(); err != nil {
		return err
	}
	a.layout.begin(b)
	a.layout.add(b.Text, b.Thinking, b.Signature)
	if a.inCall = b.Type == "tool_use"; !a.inCall {
		return a.add(b.Text, b.Thinking, "")
	}
	a.calls = append(a.calls, chat.ToolCall{ID: b.ID, Name: b.Name, Arguments: string(b.Input)})
	a.tellState()
	return a.emitCall(chat.ToolCall{ID: b.ID, Name: b.Name})
}

// add adds to the open block.
func (a *assembly) add(text, thinking, arguments string) error {
	if a.inCall && arguments != "" {
		a.arguments.WriteString(arguments)
		return a.emitCall(chat.ToolCall{Arguments: arguments})
	}
	a.reasoning.WriteString(thinking)
	a.text.WriteString(text)
	return wire.Emit(a.stream, chat.Delta{Reasoning: thinking}, chat.Delta{Text: text})
}

// endCall settles the open call's arguments. Those that it began with count
// only if none followed.
func (a *assembly) endCall() (err error) {
	if !a.inCall {
		return nil
	}
	call := &a.calls[len(a.calls)-1]
	if a.arguments.Len() == 0 {
		err = a.add("", "", cmp.Or(call.Arguments, "{}"))
	}
	call.Arguments = a.arguments.String()
	a.arguments.Reset()
	return err
}

func (a *assembly) emitCall(piece chat.ToolCall) error {
	return wire.Emit(a.stream, chat.Delta{ToolCall: &piece, Index: len(a.calls) - 1})
}

func (a *assembly) state(u chat.Usage) json.RawMessage {
	if blocks := a.layout.state(); blocks != nil {
		return a.NewState(blocks, u)
	}
	return nil
}

func (a *assembly) tellState() {
	a.early.Tell(a.layout.thoughts, func() json.RawMessage { return a.state(chat.Usage{}) })
}

func (a *assembly) done(reason sdk.StopReason, u sdk.Usage) (chat.Reply, error) {
	if err := a.endCall(); err != nil {
		return chat.Reply{}, err
	}
	read, written := int(u.CacheReadInputTokens), int(u.CacheCreationInputTokens) // neither is in InputTokens
	reply := chat.Reply{
		Text: a.text.String(), Reasoning: a.reasoning.String(), ToolCalls: a.calls,
		Model: a.model, ReasoningTokens: int(u.OutputTokensDetails.ThinkingTokens),
		Usage: wire.Metered(int(u.InputTokens)+read+written, read, written, int(u.OutputTokens)),
	}
	if reply.State = a.state(reply.Usage); len(a.calls) > 0 {
		a.tellState()
	}
	return wire.Conclude(reply, string(reason))
}
