package testkit

// This file reads requests and writes responses in the format of each API. Where an API signs
// its reasoning, a reply with calls is signed, and must come back so until the user speaks again.

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
)

type object = map[string]any

const signature = "c2lnbmVk"

// A history is read from a request, piece by piece.
type history struct {
	messages []chat.Message
	signed   bool // the assistant's last message
	unsigned bool // some calls since the user last spoke
}

// say adds text. Pieces of the assistant's that follow each other are one message.
func (h *history) say(role chat.Role, text string) *chat.Message {
	if n := len(h.messages); role != chat.Assistant || n == 0 || h.messages[n-1].Role != role {
		h.messages, h.signed = append(h.messages, chat.Message{Role: role}), false
	}
	h.unsigned = h.unsigned && role != chat.User
	last := &h.messages[len(h.messages)-1]
	last.Content += text
	return last
}

func (h *history) sign(with string) {
	h.say(chat.Assistant, "")
	h.signed = h.signed || with == signature
}

func (h *history) call(id, name, arguments string) {
	m := h.say(chat.Assistant, "")
	m.ToolCalls = append(m.ToolCalls, chat.ToolCall{ID: id, Name: name, Arguments: arguments})
	h.unsigned = h.unsigned || !h.signed
}

func (h *history) result(id, text string) { h.say(chat.Tool, text).ToolCallID = id }

// names reports whether the call with some id was of the named tool.
func (h *history) names(id, name string) bool {
	return slices.ContainsFunc(h.messages, func(m chat.Message) bool {
		return slices.ContainsFunc(m.ToolCalls, func(c chat.ToolCall) bool { return c.ID == id && c.Name == name })
	})
}

func (h *history) checkSigned() error {
	if h.unsigned {
		return errors.New("a call of this turn has lost its signed reasoning")
	}
	return nil
}

func specs(tools gjson.Result, schemaKey string) (specs []chat.ToolSpec) {
	for _, t := range tools.Array() {
		specs = append(specs, chat.ToolSpec{
			Name: t.Get("name").Str, Description: t.Get("description").Str, Parameters: []byte(t.Get(schemaKey).Raw),
		})
	}
	return specs
}

// parsed returns arguments for an API that sends them as an object, and so cannot send broken ones.
func parsed(arguments string) json.RawMessage {
	if gjson.Valid(arguments) && gjson.Parse(arguments).IsObject() {
		return json.RawMessage(arguments)
	}
	return json.RawMessage("{}")
}

func ending(calls []chat.ToolCall, with, without string) string {
	if len(calls) > 0 {
		return with
	}
	return without
}

func decodeChat(body gjson.Result) ([]chat.Message, []chat.ToolSpec, error) {
	var h history
	for _, m := range body.Get("messages").Array() {
		calls := m.Get("tool_calls").Array()
		if m.Get("content").Type != gjson.String && len(calls) == 0 {
			return nil, nil, errors.New("a message has no content")
		}
		h.say(chat.Role(m.Get("role").Str), m.Get("content").Str).ToolCallID = m.Get("tool_call_id").Str
		for _, c := range calls {
			if c.Get("type").Str != "function" {
				return nil, nil, errors.New("a call has no type")
			}
			h.call(c.Get("id").Str, c.Get("function.name").Str, c.Get("function.arguments").Str)
		}
	}
	return h.messages, specs(body.Get("tools.#.function"), "parameters"), nil
}

func encodeChat(text string, calls []chat.ToolCall) object {
	var encoded []object
	for _, c := range calls {
		function := object{"name": c.Name, "arguments": c.Arguments}
		encoded = append(encoded, object{"id": c.ID, "type": "function", "function": function})
	}
	message := object{"role": "assistant", "content": text, "tool_calls": encoded}
	return object{
		"choices": []object{{"finish_reason": ending(calls, "tool_calls", "stop"), "message": message}},
		"usage":   object{"prompt_tokens": 100, "completion_tokens": 10},
	}
}

func decodeResponses(body gjson.Result) ([]chat.Message, []chat.ToolSpec, error) {
	var h history
	for _, item := range body.Get("input").Array() {
		switch kind, content := item.Get("type").Str, item.Get("content"); {
		case kind == "message":
			h.say(chat.Role(item.Get("role").Str), content.Str+content.Get("0.text").Str)
		case kind == "reasoning" && item.Get("summary").IsArray():
			h.sign(item.Get("encrypted_content").Str)
		case kind == "function_call" && (h.signed || !item.Get("id").Exists()): // an id ties it to its reasoning
			h.call(item.Get("call_id").Str, item.Get("name").Str, item.Get("arguments").Str)
		case kind == "function_call_output" && item.Get("output").Type == gjson.String:
			h.result(item.Get("call_id").Str, item.Get("output").Str)
		default:
			return nil, nil, fmt.Errorf("the item %s is invalid", item.Raw)
		}
	}
	return h.messages, specs(body.Get("tools"), "parameters"), h.checkSigned()
}

func encodeResponses(text string, calls []chat.ToolCall) object {
	var output []object
	if len(calls) > 0 {
		output = []object{{"type": "reasoning", "id": "rs_1", "summary": []any{}, "encrypted_content": signature}}
	}
	if text != "" || len(calls) == 0 {
		content := []object{{"type": "output_text", "text": text}}
		output = append(output, object{"type": "message", "id": "msg_1", "role": "assistant", "content": content})
	}
	for i, c := range calls {
		output = append(output, object{
			"type": "function_call", "id": fmt.Sprint("fc_", i), "call_id": c.ID, "name": c.Name, "arguments": c.Arguments,
		})
	}
	return object{"status": "completed", "output": output, "usage": object{"input_tokens": 100, "output_tokens": 10}}
}

func decodeAnthropic(body gjson.Result) ([]chat.Message, []chat.ToolSpec, error) {
	var h history
	for _, b := range body.Get("system").Array() {
		h.say(chat.System, b.Get("text").Str)
	}
	previous := chat.Assistant
	for _, m := range body.Get("messages").Array() {
		role := chat.Role(m.Get("role").Str)
		if role == previous { // as when the results of parallel calls are not in one message
			return nil, nil, errors.New("roles must take turns")
		}
		previous = role
		for i, b := range m.Get("content").Array() {
			switch kind := b.Get("type").Str; {
			case kind == "text" && b.Get("text").Str != "":
				h.say(role, b.Get("text").Str)
			case kind == "thinking" && i == 0:
				h.sign(b.Get("signature").Str)
			case kind == "tool_use" && role == chat.Assistant:
				h.call(b.Get("id").Str, b.Get("name").Str, b.Get("input").Raw)
			case kind == "tool_result" && role == chat.User && !b.Get(`content.#(text=="")`).Exists():
				h.result(b.Get("tool_use_id").Str, b.Get("content.0.text").Str)
			default:
				return nil, nil, fmt.Errorf("the block %s is invalid", b.Raw)
			}
		}
	}
	return h.messages, specs(body.Get("tools"), "input_schema"), h.checkSigned()
}

func encodeAnthropic(text string, calls []chat.ToolCall) object {
	content := []object{}
	if len(calls) > 0 {
		content = append(content, object{"type": "thinking", "thinking": "I will act.", "signature": signature})
	}
	if text != "" {
		content = append(content, object{"type": "text", "text": text})
	}
	for _, c := range calls {
		content = append(content, object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": parsed(c.Arguments)})
	}
	return object{
		"type": "message", "role": "assistant", "content": content, "stop_reason": ending(calls, "tool_use", "end_turn"),
		"usage": object{"input_tokens": 100, "output_tokens": 10},
	}
}

func decodeGoogle(body gjson.Result) ([]chat.Message, []chat.ToolSpec, error) {
	var h history
	for _, p := range body.Get("systemInstruction.parts").Array() {
		h.say(chat.System, p.Get("text").Str)
	}
	previous := chat.Assistant
	for _, content := range body.Get("contents").Array() {
		role := map[string]chat.Role{"user": chat.User, "model": chat.Assistant}[content.Get("role").Str]
		if role == previous {
			return nil, nil, errors.New("roles must take turns")
		}
		previous = role
		for _, p := range content.Get("parts").Array() {
			call, result := p.Get("functionCall"), p.Get("functionResponse")
			switch {
			case p.Get("text").Str != "":
				h.say(role, p.Get("text").Str)
			case call.Exists() && role == chat.Assistant:
				h.sign(p.Get("thoughtSignature").Str)
				h.call(call.Get("id").Str, call.Get("name").Str, string(parsed(call.Get("args").Raw)))
			case result.Get("response").IsObject() && h.names(result.Get("id").Str, result.Get("name").Str):
				h.result(result.Get("id").Str, result.Get("response.output").Str)
			default:
				return nil, nil, fmt.Errorf("the part %s is invalid", p.Raw)
			}
		}
	}
	return h.messages, specs(body.Get("tools.0.functionDeclarations"), "parametersJsonSchema"), h.checkSigned()
}

func encodeGoogle(text string, calls []chat.ToolCall) object {
	var parts []object
	if text != "" {
		parts = append(parts, object{"text": text})
	}
	for i, c := range calls {
		part := object{"functionCall": object{"id": c.ID, "name": c.Name, "args": parsed(c.Arguments)}}
		if i == 0 {
			part["thoughtSignature"] = signature
		}
		parts = append(parts, part)
	}
	return object{
		"candidates":    []object{{"finishReason": "STOP", "content": object{"role": "model", "parts": parts}}},
		"usageMetadata": object{"promptTokenCount": 100, "candidatesTokenCount": 10 * len(parts)},
	}
}

func decodeOllama(body gjson.Result) ([]chat.Message, []chat.ToolSpec, error) {
	var h history
	for _, m := range body.Get("messages").Array() {
		role, id := chat.Role(m.Get("role").Str), m.Get("tool_call_id").Str
		if role == chat.Tool && !h.names(id, m.Get("tool_name").Str) {
			return nil, nil, errors.New("a result does not name the tool of its call")
		}
		h.say(role, m.Get("content").Str).ToolCallID = id
		for _, c := range m.Get("tool_calls").Array() {
			h.call(c.Get("id").Str, c.Get("function.name").Str, c.Get("function.arguments").Raw)
		}
	}
	return h.messages, specs(body.Get("tools.#.function"), "parameters"), nil
}

func encodeOllama(text string, calls []chat.ToolCall) object {
	var encoded []object
	for _, c := range calls {
		encoded = append(encoded, object{"id": c.ID, "function": object{"name": c.Name, "arguments": parsed(c.Arguments)}})
	}
	return object{
		"message": object{"role": "assistant", "content": text, "tool_calls": encoded},
		"done":    true, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 10,
	}
}
