package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

// A completion is a whole response, or one chunk of a stream.
type completion struct {
	Model   json.RawMessage
	Choices []struct {
		Index        int
		Message      chat.Fields
		Delta        chat.Fields
		FinishReason string `json:"finish_reason"`
		Error        json.RawMessage
	}
	Usage *struct {
		Prompt     int  `json:"prompt_tokens"`
		Completion *int `json:"completion_tokens"`
		Total      int  `json:"total_tokens"`
		CacheHits  int  `json:"prompt_cache_hit_tokens"` // DeepSeek's name
		Details    struct {
			Cached  int `json:"cached_tokens"`
			Written int `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
		OutputDetails struct {
			Reasoning int `json:"reasoning_tokens"`
		} `json:"completion_tokens_details"`
	}
	Error json.RawMessage
}

// An assembly builds a reply from one completion or from a stream of them.
type assembly struct {
	stream          func(chat.Delta) error
	reply           chat.Reply
	text, reasoning strings.Builder
	refusal         strings.Builder
	calls           toolCalls
	thoughts        thoughts
	reason          string // why it ended, in the server's words
	chosen          bool
	pieces          bool // of a stream
}

func (c *client) readWhole(data []byte, stream func(chat.Delta) error) (chat.Reply, error) {
	a := assembly{stream: stream}
	if err := a.add(data); err != nil {
		return chat.Reply{Usage: a.reply.Usage}, err
	}
	if !a.chosen {
		return chat.Reply{Usage: a.reply.Usage}, fault.Garbled("the response holds no choices", data)
	}
	return a.done(c.Config)
}

func (c *client) readStream(resp *http.Response, stream func(chat.Delta) error) (chat.Reply, error) {
	a := assembly{stream: stream, pieces: true}
	events := ssestream.NewDecoder(resp)
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if string(data) == "[DONE]" && a.chosen {
			wire.Finish(resp)
			return a.done(c.Config)
		}
		if len(data) == 0 {
			continue
		}
		if err := a.add(data); err != nil {
			return chat.Reply{}, err
		}
	}
	if a.reason == "" { // with a reason given, only the marker is missing
		return chat.Reply{}, cmp.Or(events.Err(), wire.Unfinished())
	}
	return a.done(c.Config)
}

func (a *assembly) add(data []byte) error {
	var c completion
	if err := wire.Decode(data, &c); err != nil {
		return err
	}
	if u := c.Usage; u != nil && u.Completion != nil {
		// Some servers count reasoning in the total alone.
		output := max(*u.Completion, u.Total-u.Prompt)
		a.reply.Usage = wire.Metered(u.Prompt, cmp.Or(u.Details.Cached, u.CacheHits), u.Details.Written, output)
		a.reply.ReasoningTokens = u.OutputDetails.Reasoning
	}
	if a.reply.Model == "" || !a.chosen { // a gateway's first chunks may not be the model's
		a.reply.Model = cmp.Or(str(c.Model), a.reply.Model)
	}
	if wire.Present(c.Error) {
		return fault.FromBody(data)
	}
	if !a.chosen || c.Usage != nil {
		a.addUnknown(data)
	}
	for i, choice := range c.Choices {
		if choice.Index != 0 && len(c.Choices) > 1 {
			continue
		}
		if wire.Present(choice.Error) {
			return fault.FromBody(choice.Error)
		}
		if choice.FinishReason != "" && !wire.Failed(a.reason) { // a gateway may close any stream with "stop"
			a.reason = choice.FinishReason
		}
		message := choice.Message
		if choice.Delta != nil && (message == nil || a.chosen) {
			message = choice.Delta
		}
		a.chosen = a.chosen || message != nil || choice.FinishReason != ""
		var extra chat.Fields
		if a.stream != nil {
			extra = unknownInChoice(gjson.GetBytes(data, "choices").Array()[i], message)
		}
		return a.addMessage(message, extra)
	}
	return nil
}

// addUnknown keeps the top-level fields that a Reply has no place for. A whole
// response's choices stay too, for the unknown fields inside them.
func (a *assembly) addUnknown(data []byte) {
	if a.reply.Extra == nil {
		a.reply.Extra = chat.Fields{}
	}
	for key, value := range gjson.ParseBytes(data).ForEach { // add has found it to be an object
		if !slices.Contains([]string{"id", "object", "created", "model", "usage", "error"}, key.Str) {
			a.reply.Extra[key.Str] = json.RawMessage(value.Raw)
		}
	}
	if a.pieces {
		delete(a.reply.Extra, "choices")
	}
}

// unknownInChoice returns the fields of a choice that a Delta has no place for,
// with those of its message under "delta".
func unknownInChoice(choice gjson.Result, message chat.Fields) chat.Fields {
	var extra, inMessage chat.Fields
	for key, value := range choice.ForEach {
		if !slices.Contains([]string{"index", "delta", "message", "finish_reason"}, key.Str) {
			keep(&extra, key.Str, json.RawMessage(value.Raw))
		}
	}
	for key, value := range message {
		if !slices.Contains([]string{"role", "content", "refusal", "tool_calls", "reasoning_content", "reasoning", "thinking"}, key) {
			keep(&inMessage, key, value)
		}
	}
	if inMessage != nil {
		encoded, _ := json.Marshal(inMessage) // they came from JSON
		keep(&extra, "delta", encoded)
	}
	return extra
}

// keep sets a field, unless its value is null.
func keep(fields *chat.Fields, key string, value json.RawMessage) {
	if !wire.Present(value) {
		return
	}
	if *fields == nil {
		*fields = chat.Fields{}
	}
	(*fields)[key] = value
}

func (a *assembly) addMessage(m, extra chat.Fields) error {
	text, thought := content(m["content"])
	refusal := str(m["refusal"])
	thought = cmp.Or(str(m["reasoning_content"]), str(m["reasoning"]), str(m["thinking"]), thought)
	a.text.WriteString(text)
	a.refusal.WriteString(refusal)
	a.reasoning.WriteString(thought)
	a.thoughts.add(m, a.pieces)
	deltas := []chat.Delta{{Reasoning: thought}, {Text: text, Extra: extra}}
	if refusal != "" {
		deltas = append(deltas, chat.Delta{Text: refusal, Refusal: true})
	}
	if wire.Present(m["tool_calls"]) {
		var pieces []chat.Fields
		if err := wire.Decode(m["tool_calls"], &pieces); err != nil {
			return err
		}
		for _, piece := range pieces {
			deltas = append(deltas, a.calls.add(piece, a.pieces))
		}
	}
	return wire.Emit(a.stream, deltas...)
}

func (a *assembly) done(c wire.Config) (chat.Reply, error) {
	r := a.reply
	r.Refusal = a.refusal.String()
	r.Text, r.Reasoning, r.Usage.Calls = a.text.String()+r.Refusal, a.reasoning.String(), 1
	for _, call := range a.calls {
		call.Arguments = call.arguments.String()
		r.ToolCalls = append(r.ToolCalls, call.ToolCall)
	}
	if len(r.Extra) == 0 {
		r.Extra = nil
	}
	if fields := a.thoughts.fields(len(r.ToolCalls) > 0); fields != nil {
		r.State = c.NewState(fields, r.Usage)
	}
	if r.Refusal != "" {
		return wire.Conclude(r, string(chat.Refused))
	}
	return wire.Conclude(r, a.reason)
}

// content reads a message's content: null, a string, or a list of parts.
func content(raw json.RawMessage) (text, reasoning string) {
	var parts []struct {
		Type, Text string
		Thinking   json.RawMessage
	}
	if !bytes.HasPrefix(raw, []byte("[")) || json.Unmarshal(raw, &parts) != nil {
		return str(raw), ""
	}
	var said, thought strings.Builder
	for _, p := range parts {
		if p.Type == "thinking" || p.Type == "reasoning" {
			inner, _ := content(p.Thinking)
			thought.WriteString(inner + p.Text)
		} else {
			said.WriteString(p.Text)
		}
	}
	return said.String(), thought.String()
}

// str returns a JSON string, or "" for any other value.
func str(raw json.RawMessage) (s string) {
	if len(raw) > 0 && raw[0] == '"' {
		_ = json.Unmarshal(raw, &s) // raw comes from a valid document
	}
	return s
}
