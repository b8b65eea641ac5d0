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
	"github.com/astray-eval/astray/internal/provider/fault"
	"github.com/astray-eval/astray/internal/provider/wire"
)

// A completion is a whole response, or one chunk of a stream.
type completion struct {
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
	}
	Error json.RawMessage
}

// An assembly builds a reply from one completion or from a stream of them.
type assembly struct {
	stream          func(string) error
	reply           chat.Reply
	text, reasoning strings.Builder
	calls           []*partialCall
	refused, chosen bool
	pieces          bool // of a stream
}

type partialCall struct {
	chat.ToolCall
	index     int
	arguments strings.Builder
}

func readWhole(data []byte, stream func(string) error) (chat.Reply, error) {
	a := assembly{stream: stream}
	if err := a.add(data); err != nil {
		return chat.Reply{}, err
	}
	if !a.chosen {
		return chat.Reply{}, fault.Garbled("the response holds no choices", data)
	}
	return a.done(), nil
}

func readStream(resp *http.Response, stream func(string) error) (chat.Reply, error) {
	a := assembly{stream: stream, pieces: true}
	events := ssestream.NewDecoder(resp)
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if string(data) == "[DONE]" && a.chosen {
			wire.Finish(resp)
			return a.done(), nil
		}
		if len(data) == 0 {
			continue
		}
		if err := a.add(data); err != nil {
			return chat.Reply{}, err
		}
	}
	if a.reply.Finish == "" { // with a reason given, only the marker is missing
		return chat.Reply{}, cmp.Or(events.Err(), wire.Unfinished())
	}
	return a.done(), nil
}

func (a *assembly) add(data []byte) error {
	var c completion
	if err := wire.Decode(data, &c); err != nil {
		return err
	}
	if wire.Present(c.Error) {
		return fault.FromBody(data)
	}
	if u := c.Usage; u != nil && u.Completion != nil {
		// Some servers count reasoning in the total alone.
		output := max(*u.Completion, u.Total-u.Prompt)
		a.reply.Usage = wire.Metered(u.Prompt, cmp.Or(u.Details.Cached, u.CacheHits), u.Details.Written, output)
	}
	if !a.chosen || c.Usage != nil {
		a.addUnknown(data)
	}
	for _, choice := range c.Choices {
		if choice.Index != 0 && len(c.Choices) > 1 {
			continue
		}
		if wire.Present(choice.Error) {
			return fault.FromBody(choice.Error)
		}
		if choice.FinishReason == "error" {
			return fault.Garbled("the model failed in mid-reply", data)
		}
		a.reply.Finish = cmp.Or(chat.Finish(choice.FinishReason), a.reply.Finish)
		message := choice.Message
		if choice.Delta != nil && (message == nil || a.chosen) {
			message = choice.Delta
		}
		a.chosen = a.chosen || message != nil || choice.FinishReason != ""
		return a.addMessage(message)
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

func (a *assembly) addMessage(m chat.Fields) error {
	text, thought := content(m["content"])
	if refusal := str(m["refusal"]); refusal != "" {
		text, a.refused = text+refusal, true
	}
	a.text.WriteString(text)
	a.reasoning.WriteString(cmp.Or(str(m["reasoning_content"]), str(m["reasoning"]), str(m["thinking"]), thought))
	if wire.Present(m["tool_calls"]) {
		var calls []chat.Fields
		if err := wire.Decode(m["tool_calls"], &calls); err != nil {
			return err
		}
		for _, call := range calls {
			a.addCall(call)
		}
	}
	return wire.Emit(a.stream, text)
}

// addCall adds a tool call, or a streamed piece of one.
func (a *assembly) addCall(piece chat.Fields) {
	var function struct {
		Name      string
		Arguments json.RawMessage
	}
	index := -1
	_ = json.Unmarshal(piece["function"], &function) // either may be absent
	_ = json.Unmarshal(piece["index"], &index)
	id := str(piece["id"])

	var call *partialCall
	for _, c := range slices.Backward(a.calls) {
		// Some servers give every call the same index, or none.
		if c.index == index && (id == c.ID && id != "" || id == "" && (function.Name == "" || index >= 0)) {
			call = c
			break
		}
	}
	if call == nil {
		call = &partialCall{ToolCall: chat.ToolCall{ID: id}, index: index}
		a.calls = append(a.calls, call)
	}
	call.Name = cmp.Or(call.Name, function.Name)
	if bytes.HasPrefix(function.Arguments, []byte("{")) {
		call.arguments.Write(function.Arguments)
	} else {
		call.arguments.WriteString(str(function.Arguments))
	}
	for key, value := range piece {
		if key == "id" || key == "index" || key == "function" || key == "type" && str(value) == "function" || !wire.Present(value) {
			continue
		}
		if call.Extra == nil {
			call.Extra = chat.Fields{}
		}
		call.Extra[key] = value
	}
}

func (a *assembly) done() chat.Reply {
	r := a.reply
	r.Text, r.Reasoning, r.Usage.Calls = a.text.String(), a.reasoning.String(), 1
	for _, call := range a.calls {
		call.Arguments = call.arguments.String()
		r.ToolCalls = append(r.ToolCalls, call.ToolCall)
	}
	switch {
	case a.refused, r.Finish == "content_filter":
		r.Finish = chat.Refused
	case r.Finish == "max_tokens", r.Finish == "model_length":
		r.Finish = chat.CutOff
	case r.Finish == "" && len(r.ToolCalls) > 0:
		r.Finish = chat.CalledTools
	case r.Finish == "":
		r.Finish = chat.Stopped
	}
	if len(r.Extra) == 0 {
		r.Extra = nil
	}
	return r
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
