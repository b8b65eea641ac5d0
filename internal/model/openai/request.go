package openai

import (
	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

func (c *client) body(req chat.Request, d dialect) wire.Object {
	messages := make([]any, len(req.Messages))
	for i, m := range req.Messages {
		messages[i] = encodeMessage(m, wire.StateOf[chat.Fields](c.Config, m))
	}
	body := wire.Object{"model": c.Name, "messages": messages}
	if req.Temperature != nil {
		body["temperature"] = *req.Temperature
	}
	if req.MaxTokens > 0 {
		body[d.limit] = req.MaxTokens
	}
	if req.Seed != nil {
		body["seed"] = *req.Seed
	}
	if len(req.Tools) > 0 {
		body["tools"] = wire.Tools(req.Tools)
	}
	if len(req.Schema) > 0 && !wire.Present(req.Extra["response_format"]) { // the caller's own says more
		body["response_format"] = wire.Object{"type": "json_schema", "json_schema": wire.SchemaFormat(req)}
	}
	if req.Stream != nil {
		body["stream"] = true
		if d.streamUsage {
			body["stream_options"] = wire.Object{"include_usage": true}
		}
	}
	addUnknown(body, req.Extra)
	if req.Stream == nil {
		delete(body, "stream")
		delete(body, "stream_options")
	}
	if c.ReasoningEffort != "" {
		body["reasoning_effort"] = c.ReasoningEffort
	}
	wire.Merge(body, c.Extra)
	return body
}

// dropped names what body leaves out of req.
func (c *client) dropped(req chat.Request) []string {
	asked := str(req.Extra["reasoning_effort"])
	if asked != "" && c.ReasoningEffort != "" && asked != c.ReasoningEffort {
		return []string{"reasoning_effort"}
	}
	return nil
}

// addUnknown adds the fields that o lacks.
func addUnknown(o wire.Object, extra chat.Fields) wire.Object {
	for key, value := range extra {
		if _, ok := o[key]; !ok {
			o[key] = value
		}
	}
	return o
}

type plainMessage struct {
	Role    chat.Role `json:"role"`
	Content string    `json:"content"`
}

// encodeMessage encodes m, with the fields in which the server sent its reasoning.
func encodeMessage(m chat.Message, reasoning chat.Fields) any {
	if len(m.Parts)+len(m.ToolCalls)+len(m.ToolCallID)+len(m.Extra)+len(reasoning) == 0 {
		return plainMessage{m.Role, m.Content}
	}
	o := wire.Object{"role": m.Role, "content": m.Content}
	if parts := encodeParts(m); len(parts) > 0 {
		o["content"] = parts
	} else if m.Content == "" && len(m.ToolCalls) > 0 {
		o["content"] = nil
	}
	if m.ToolCallID != "" {
		o["tool_call_id"] = m.ToolCallID
	}
	var calls []any
	for _, call := range m.ToolCalls {
		encoded := wire.Object{"id": call.ID}
		if call.Name != "" { // other kinds of call are all in Extra
			encoded["type"], encoded["function"] = "function", wire.Object{"name": call.Name, "arguments": call.Arguments}
		}
		calls = append(calls, addUnknown(encoded, call.Extra))
	}
	if calls != nil {
		o["tool_calls"] = calls
	}
	return addUnknown(addUnknown(o, m.Extra), reasoning)
}

func encodeParts(m chat.Message) (encoded []any) {
	for _, p := range m.Parts {
		switch {
		case len(p.Raw) > 0:
			encoded = append(encoded, p.Raw)
		case p.ImageURL != "":
			encoded = append(encoded, wire.Object{"type": "image_url", "image_url": wire.Object{"url": p.ImageURL}})
		default:
			encoded = append(encoded, wire.Object{"type": "text", "text": p.Text})
		}
	}
	return encoded
}
