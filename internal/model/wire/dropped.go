package wire

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
)

// Unsent holds the fields of a request that [chat.Request] has no name for. A client
// takes out those that it translates, and the rest are its [chat.Reply.Dropped].
// So a field that no one has thought of is reported too.
//
// A field is named by its path in OpenAI's format, such as "top_p" or
// "messages.name". Where messages or tools repeat one, it holds any one of the values.
type Unsent struct{ fields chat.Fields }

// UnsentOf returns all such fields of req.
func UnsentOf(req chat.Request) *Unsent {
	var u Unsent
	u.addAll("", req.Extra)
	for _, t := range req.Tools {
		if t.Name == "" { // it is not a function
			u.Add("tools." + cmp.Or(gjson.GetBytes(t.Raw, "type").Str, "function"))
			continue
		}
		u.addMembers("tools.", t.Raw, "type", "function")
		u.addMembers("tools.", member(t.Raw, "function"), "name", "description", "parameters")
	}
	for _, m := range req.Messages {
		u.addAll("messages.", m.Extra)
		for _, p := range m.Parts {
			u.addMembers("messages.content.", p.Raw, "type", "text", "image_url")
			u.addMembers("messages.content.image_url.", member(p.Raw, "image_url"), "url")
		}
		for _, call := range m.ToolCalls {
			u.addAll("messages.tool_calls.", call.Extra)
		}
	}
	return &u
}

// Add notes something else that is left out.
func (u *Unsent) Add(name string) { u.set(name, nil) }

// Take decodes a field into v, and counts it as sent. It reports false, and leaves
// the field in place, if it is absent or is not of v's type.
func (u *Unsent) Take(name string, v any) bool {
	if raw := u.fields[name]; raw == nil || json.Unmarshal(raw, v) != nil {
		return false
	}
	u.Sent(name)
	return true
}

// Sent counts a field as sent, in every message or tool that has it.
func (u *Unsent) Sent(name string) { delete(u.fields, name) }

// Names returns the names of what is left, in order.
func (u *Unsent) Names() []string {
	if len(u.fields) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(u.fields))
}

func (u *Unsent) set(name string, value json.RawMessage) {
	if u.fields == nil {
		u.fields = chat.Fields{}
	}
	u.fields[name] = value
}

func (u *Unsent) addAll(prefix string, fields chat.Fields, except ...string) {
	for name, value := range fields {
		if !slices.Contains(except, name) && asksSomething(name, value) {
			u.set(prefix+name, value)
		}
	}
}

func (u *Unsent) addMembers(prefix string, object json.RawMessage, except ...string) {
	var fields chat.Fields
	if len(object) > 0 && json.Unmarshal(object, &fields) == nil {
		u.addAll(prefix, fields, except...)
	}
}

// defaults holds the values that clients commonly spell out, and that change nothing.
var defaults = map[string]string{
	"strict": "false", "logprobs": "false", "parallel_tool_calls": "true", "detail": `"auto"`,
	"frequency_penalty": "0", "presence_penalty": "0",
}

func asksSomething(name string, value json.RawMessage) bool {
	return Present(value) && string(value) != "[]" && string(value) != defaults[name]
}

// member returns a field of a JSON object, or nothing.
func member(object json.RawMessage, name string) json.RawMessage {
	return json.RawMessage(gjson.GetBytes(object, name).Raw)
}
