package anthropic

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

type message struct {
	Content    []block
	StopReason string `json:"stop_reason"`
	Usage      usage
	Error      json.RawMessage
}

// A block is a piece of content, or in a stream an addition to one.
type block struct {
	Type, Text, Thinking string
	ID, Name             string
	Input                json.RawMessage
	PartialJSON          string `json:"partial_json"`
	StopReason           string `json:"stop_reason"`
}

type usage struct {
	Input   int `json:"input_tokens"` // without the next two
	Read    int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Output  int `json:"output_tokens"`
}

// An assembly builds a reply from blocks.
type assembly struct {
	stream          func(chat.Delta) error
	text, reasoning strings.Builder
	calls           []chat.ToolCall
	inCall          bool            // the last of calls is still open
	arguments       strings.Builder // of that call, as streamed
}

func readWhole(data []byte, stream func(chat.Delta) error) (chat.Reply, error) {
	var m message
	if err := wire.Decode(data, &m); err != nil {
		return chat.Reply{}, err
	}
	if wire.Present(m.Error) {
		return chat.Reply{}, fault.FromBody(data)
	}
	if len(m.Content) == 0 && m.StopReason == "" {
		return chat.Reply{}, fault.Garbled("the response holds no message", data)
	}
	a := assembly{stream: stream}
	for _, b := range m.Content {
		if err := a.begin(b); err != nil {
			return chat.Reply{}, err
		}
	}
	return a.done(m.StopReason, m.Usage)
}

func readStream(resp *http.Response, stream func(chat.Delta) error) (chat.Reply, error) {
	a := assembly{stream: stream}
	var total usage
	var reason string
	events := ssestream.NewDecoder(resp)
	for events.Next() {
		var event struct {
			Type    string
			Message message
			Block   block `json:"content_block"`
			Delta   block
			Usage   *usage
			Error   json.RawMessage
		}
		data := events.Event().Data
		if len(data) == 0 {
			continue
		}
		event.Usage = &total // a later count replaces an earlier one
		err := wire.Decode(data, &event)
		switch {
		case err != nil:
		case wire.Present(event.Error):
			err = fault.FromBody(data)
		case event.Type == "message_start":
			total = event.Message.Usage
		case event.Type == "content_block_start":
			err = a.begin(event.Block)
		case event.Type == "content_block_delta":
			err = a.add(event.Delta)
		case event.Type == "message_delta":
			reason = cmp.Or(event.Delta.StopReason, reason)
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

// begin ends the block before b, and starts b.
func (a *assembly) begin(b block) error {
	if err := a.endCall(); err != nil {
		return err
	}
	if a.inCall = b.Type == "tool_use"; !a.inCall {
		return a.add(b)
	}
	a.calls = append(a.calls, chat.ToolCall{ID: b.ID, Name: b.Name, Arguments: string(b.Input)})
	return a.emitCall(chat.ToolCall{ID: b.ID, Name: b.Name})
}

func (a *assembly) add(b block) error {
	if a.inCall && b.PartialJSON != "" {
		a.arguments.WriteString(b.PartialJSON)
		return a.emitCall(chat.ToolCall{Arguments: b.PartialJSON})
	}
	a.reasoning.WriteString(b.Thinking)
	a.text.WriteString(b.Text)
	return wire.Emit(a.stream, chat.Delta{Reasoning: b.Thinking}, chat.Delta{Text: b.Text})
}

// endCall settles the open call's arguments. Those that it began with count
// only if none followed.
func (a *assembly) endCall() (err error) {
	if !a.inCall {
		return nil
	}
	call := &a.calls[len(a.calls)-1]
	if a.arguments.Len() == 0 {
		err = a.add(block{PartialJSON: cmp.Or(call.Arguments, "{}")})
	}
	call.Arguments = a.arguments.String()
	a.arguments.Reset()
	return err
}

func (a *assembly) emitCall(piece chat.ToolCall) error {
	return wire.Emit(a.stream, chat.Delta{ToolCall: &piece, Index: len(a.calls) - 1})
}

var finishes = map[string]chat.Finish{
	"": chat.Stopped, "end_turn": chat.Stopped, "stop_sequence": chat.Stopped,
	"max_tokens": chat.CutOff, "model_context_window_exceeded": chat.CutOff,
	"refusal": chat.Refused, "tool_use": chat.CalledTools,
}

func (a *assembly) done(reason string, u usage) (chat.Reply, error) {
	if err := a.endCall(); err != nil {
		return chat.Reply{}, err
	}
	return chat.Reply{
		Text: a.text.String(), Reasoning: a.reasoning.String(), ToolCalls: a.calls,
		Finish: cmp.Or(finishes[reason], chat.Finish(reason)),
		Usage:  wire.Metered(u.Input+u.Read+u.Written, u.Read, u.Written, u.Output),
	}, nil
}
