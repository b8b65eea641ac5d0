package anthropic

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/provider/fault"
	"github.com/astray-eval/astray/internal/provider/wire"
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
	stream          func(string) error
	text, reasoning strings.Builder
	calls           []chat.ToolCall
	arguments       []*strings.Builder // as streamed, for each call
	inCall          bool
}

func readWhole(data []byte, stream func(string) error) (chat.Reply, error) {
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
		if err := a.add(b); err != nil {
			return chat.Reply{}, err
		}
	}
	return a.done(m.StopReason, m.Usage), nil
}

func readStream(resp *http.Response, stream func(string) error) (chat.Reply, error) {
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
			a.inCall = event.Block.Type == "tool_use"
			err = a.add(event.Block)
		case event.Type == "content_block_delta":
			err = a.add(event.Delta)
		case event.Type == "message_delta":
			reason = cmp.Or(event.Delta.StopReason, reason)
		case event.Type == "message_stop":
			wire.Finish(resp)
			return a.done(reason, total), nil
		}
		if err != nil {
			return chat.Reply{}, err
		}
	}
	return chat.Reply{}, cmp.Or(events.Err(), wire.Unfinished())
}

func (a *assembly) add(b block) error {
	switch {
	case b.Type == "tool_use":
		a.calls = append(a.calls, chat.ToolCall{ID: b.ID, Name: b.Name, Arguments: string(b.Input)})
		a.arguments = append(a.arguments, new(strings.Builder))
	case a.inCall:
		a.arguments[len(a.arguments)-1].WriteString(b.PartialJSON)
	}
	a.reasoning.WriteString(b.Thinking)
	a.text.WriteString(b.Text)
	return wire.Emit(a.stream, b.Text)
}

var finishes = map[string]chat.Finish{
	"": chat.Stopped, "end_turn": chat.Stopped, "stop_sequence": chat.Stopped,
	"max_tokens": chat.CutOff, "model_context_window_exceeded": chat.CutOff,
	"refusal": chat.Refused, "tool_use": chat.CalledTools,
}

func (a *assembly) done(reason string, u usage) chat.Reply {
	for i, streamed := range a.arguments {
		a.calls[i].Arguments = cmp.Or(streamed.String(), a.calls[i].Arguments, "{}")
	}
	return chat.Reply{
		Text: a.text.String(), Reasoning: a.reasoning.String(), ToolCalls: a.calls,
		Finish: cmp.Or(finishes[reason], chat.Finish(reason)),
		Usage:  wire.Metered(u.Input+u.Read+u.Written, u.Read, u.Written, u.Output),
	}
}
