package chatlog

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/transcript"
)

// The forms differ little in how they write a message, and logs mix them. So
// one reader takes the field names of all.

var contentFields = []string{"content", "parts", "value", "text"}

// functionCall is ShareGPT's speaker for a message that holds calls as JSON.
const functionCall chat.Role = "function_call"

func roleOf(name string) chat.Role {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "system", "developer":
		return chat.System
	case "user", "human":
		return chat.User
	case "assistant", "gpt", "model", "ai", "bot", "chatgpt", "bing", "bard":
		return chat.Assistant
	case "tool", "function", "observation", "function_response":
		return chat.Tool
	case "function_call":
		return functionCall
	}
	return ""
}

// addMessages adds a list of messages or one message. Mere content, such as a
// string or a list of parts, is one message of the given role.
func (b *builder) addMessages(v gjson.Result, role chat.Role) error {
	switch {
	case v.Type == gjson.Null:
		return nil
	case v.IsObject():
		return b.addMessage(objectOf(v), role)
	case !v.IsArray() || role == chat.System:
		return b.addMessage(object{{"content", v}}, role)
	}
	if role == chat.User {
		role = "" // in a history, each message must say whose it is
	}
	var err error
	n := 0
	v.ForEach(func(_, message gjson.Result) bool {
		n++
		if o := objectOf(unquoted(message)); o != nil {
			err = b.addMessage(o, role)
		} else {
			err = fmt.Errorf("is %s, want an object", brief(message))
		}
		return err == nil
	})
	if err != nil {
		return fmt.Errorf("message %d: %w", n, err)
	}
	return nil
}

// addMessage adds a message. It has the given role if it names none.
func (b *builder) addMessage(m object, role chat.Role) error {
	b.beginMessage()
	kind := m.get("type").Str
	switch speaker := m.get("role", "from"); {
	case speaker.Exists():
		if role = roleOf(speaker.Str); role == "" {
			return fmt.Errorf("has the role %s; want system, user, assistant or tool", brief(speaker))
		}
	case roleOf(kind) != "" && roleOf(kind) != functionCall:
		role = roleOf(kind)
	case kind != "" && kind != "message" && (role != "" || kind != "text"):
		// The Responses API lists calls, results and reasoning among the messages.
		var text []string
		err := b.addPart(m, &text, chat.Assistant)
		b.sayAll(text)
		return err
	case role == "":
		return errors.New(`has no "role"`)
	}

	content, calls := m.get(contentFields...), unquoted(m.get("tool_calls", "function_call"))
	if !content.Exists() && !calls.Exists() && !m.has("refusal") && (role == chat.User || !m.has(contentFields...)) {
		return errors.New(`has no "content"`)
	}
	if role == functionCall {
		return b.addCalls(unquoted(content))
	}
	if role == chat.Tool && !isResult(firstType(content)) {
		b.addResult(m.text("tool_call_id"), m.text("name"), b.resultText(content))
		return nil
	}

	var text []string
	if err := b.addContent(content, &text, role); err != nil {
		return err
	}
	switch role {
	case chat.System:
		b.system = append(b.system, text...)
	case chat.Assistant:
		if refusal := m.get("refusal").Str; refusal != "" {
			text = append(text, refusal)
		}
		if reasoning := m.get("reasoning_content", "reasoning").Str; reasoning != "" {
			b.think(reasoning)
		}
		b.sayAll(text)
		return b.addCalls(calls)
	default:
		// A message of tool results alone is not the user's, whatever its role.
		if said := strings.Join(text, "\n"); !b.hadResult || strings.TrimSpace(said) != "" {
			b.addUser(said)
		}
	}
	return nil
}

// firstType returns the type of the first part, if content is a list of parts.
func firstType(content gjson.Result) string {
	if !content.IsArray() {
		return ""
	}
	return content.Get("0.type").Str
}

// addContent adds the calls and results in a message's content, and appends its text.
func (b *builder) addContent(content gjson.Result, text *[]string, role chat.Role) (err error) {
	switch {
	case content.IsArray():
		content.ForEach(func(_, part gjson.Result) bool {
			err = b.addContent(part, text, role)
			return err == nil
		})
	case content.IsObject():
		err = b.addPart(objectOf(content), text, role)
	case content.Type == gjson.Number && strings.ContainsAny(content.Raw, "NI"):
		err = fmt.Errorf("has %s in place of its text", content.Raw)
	case content.Type != gjson.Null:
		*text = append(*text, textOf(content))
	}
	return err
}

func (b *builder) addPart(p object, text *[]string, role chat.Role) error {
	switch kind := p.get("type", "content_type").Str; {
	case kind == "" || kind == "refusal" || kind == "audio_transcription" || strings.HasSuffix(kind, "text"):
		said := p.get("text", "content", "refusal")
		if said.Type != gjson.String {
			return errors.New(`has a part with no "text"`)
		}
		*text = append(*text, said.Str)
	case kind == "thinking" || kind == "redacted_thinking" || kind == "reasoning":
		b.think(p.get("thinking", "content", "text").Str)
	case isResult(kind):
		result := b.resultText(p.get("content", "response", "result", "output"))
		if p.get("is_error").Bool() && !strings.HasPrefix(strings.ToLower(result), "error") {
			result = "Error: " + result // a transcript has no other place for the flag
		}
		b.addResult(p.text("tool_use_id", "call_id", "tool_call_id", "id"), p.text("name"), result)
	case strings.HasSuffix(kind, "tool_use") || strings.HasSuffix(kind, "tool_call") || kind == "function_call":
		if role != chat.Assistant {
			return errors.New("has a tool call, but is not the assistant's")
		}
		if len(*text) > 0 {
			b.sayAll(*text) // a result may follow in the same message, and more text after that
			*text = nil
		}
		return b.addCall(p)
	case strings.HasSuffix(kind, "_call"): // a tool that the provider runs, such as web_search_call
		b.addResult("", strings.TrimSuffix(kind, "_call"), "")
	default:
		mark := markOf(kind + " " + p.get("modality").Str)
		if mark == "" {
			return fmt.Errorf("has a part of the unknown type %.40q", kind)
		}
		*text, b.Media = append(*text, mark), true
	}
	return nil
}

func isResult(kind string) bool {
	return strings.HasSuffix(kind, "tool_result") || strings.HasSuffix(kind, "tool_call_response") ||
		strings.HasSuffix(kind, "call_output")
}

// markOf returns what stands for a part that is not text, or "" if its kind is unknown.
func markOf(kind string) string {
	for _, word := range []string{"image", "audio"} {
		if strings.Contains(kind, word) {
			return "[" + word + "]"
		}
	}
	for _, word := range []string{"file", "document", "video", "blob", "uri", "upload", "search_result"} {
		if strings.Contains(kind, word) {
			return "[file]"
		}
	}
	return ""
}

// resultText returns what a tool answered: the text of a list of parts, or any
// other value as it is written.
func (b *builder) resultText(v gjson.Result) string {
	if firstType(v) == "" {
		return textOf(v)
	}
	var texts []string
	media := false
	for _, part := range v.Array() {
		p := objectOf(part)
		switch kind := p.get("type").Str; {
		case strings.HasSuffix(kind, "text") && p.get("text", "content").Type == gjson.String:
			texts = append(texts, p.get("text", "content").Str)
		case strings.Contains(kind, "image") && p.has("source", "image_url", "data"):
			texts, media = append(texts, "[image]"), true
		default:
			return textOf(v) // the tool's own data, which happens to have a "type"
		}
	}
	b.Media = b.Media || media
	return strings.Join(texts, "\n")
}

// addCalls adds one call or a list of them.
func (b *builder) addCalls(calls gjson.Result) error {
	if textOf(calls) == "" {
		return nil
	}
	for _, call := range calls.Array() {
		if err := b.addCall(objectOf(call)); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addCall(c object) error {
	id := c.text("call_id", "tool_call_id", "id")
	if function := objectOf(unquoted(c.get("function", "custom"))); function != nil {
		c = function
	}
	if c.text("name") == "" {
		return errors.New(`has a tool call with no "name"`)
	}
	arguments := cmp.Or(c.text("arguments", "input", "args", "parameters"), "{}")
	b.call(transcript.ToolCall{ID: id, Name: c.text("name"), Arguments: arguments})
	return nil
}
