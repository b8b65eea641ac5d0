package model

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// requireTools stops the run if a request's tools cannot reach the model.
func requireTools(next chat.Model, t target) chat.Model {
	_, replaced := t.Extra["tools"]
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		if len(req.Tools) == 0 {
			return next.Complete(ctx, req)
		}
		if replaced {
			return chat.Reply{}, &fault.Error{Class: fault.Fatal, Unsent: true, Advice: "remove that from astray.yaml",
				Message: `its "extra" sets tools, which would replace the conversation's`}
		}
		reply, err := next.Complete(ctx, req)
		if f := fault.As(err); f != nil && f.RefusesTools() {
			err = f.With(fault.Fatal, "the conversation has tools: use a model and a server that take them")
		}
		return reply, err
	})
}

// mendToolUse lets a conversation go on whatever calls its model has written.
// Servers hand out calls that they then refuse in a history: with no id or a
// repeated one, with broken arguments, or of a name that no tool can have.
//
// Of a reply, only ids are changed. A history is mended in the same way each
// time, so that prompt caches and signed reasoning still fit it.
func mendToolUse(next chat.Model) chat.Model {
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		ids := callIDs{}
		req.Messages, req.Tools = mendHistory(req, ids), mendTools(req.Tools)
		reply, err := next.Complete(ctx, req)
		if req.Stream == nil { // or the caller has had the ids already
			for i, call := range reply.ToolCalls {
				reply.ToolCalls[i].ID = ids.claim(call.ID)
			}
		}
		return reply, err
	})
}

// callIDs are those that a conversation has used.
type callIDs map[string]bool

// claim returns id, or another if it is empty or used.
func (used callIDs) claim(id string) string {
	for n := len(used); id == "" || used[id]; n++ {
		id = fmt.Sprintf("call%05d", n) // Mistral's models take just nine letters or digits
	}
	used[id] = true
	return id
}

func mendHistory(req chat.Request, ids callIDs) []chat.Message {
	if !slices.ContainsFunc(req.Messages, func(m chat.Message) bool { return len(m.ToolCalls) > 0 }) {
		return req.Messages
	}
	messages := slices.Clone(req.Messages)
	var awaited map[string][]string // the new ids of calls with no result yet, by the old
	for i, m := range messages {
		if waiting := awaited[m.ToolCallID]; m.Role == chat.Tool && len(waiting) > 0 {
			messages[i].ToolCallID, awaited[m.ToolCallID] = waiting[0], waiting[1:]
		}
		if len(m.ToolCalls) == 0 {
			continue
		}
		messages[i].ToolCalls, awaited = make([]chat.ToolCall, len(m.ToolCalls)), map[string][]string{}
		for j, call := range m.ToolCalls {
			id := ids.claim(call.ID)
			call.ID, awaited[call.ID] = id, append(awaited[call.ID], id)
			messages[i].ToolCalls[j] = mendCall(call, req.Tools)
		}
	}
	return messages
}

var notInAName = lazyre.New(`[^a-zA-Z0-9_-]|^$`)

func mendCall(call chat.ToolCall, tools []chat.ToolSpec) chat.ToolCall {
	const longestName = 64
	if call.Name == "" && wire.Present(call.Extra["type"]) { // it is not of a function
		return call
	}
	if !slices.ContainsFunc(tools, func(t chat.ToolSpec) bool { return t.Name == call.Name }) {
		name := notInAName().ReplaceAllString(call.Name, "_")
		call.Name = name[:min(len(name), longestName)]
	}
	if _, err := wire.Arguments(call); err != nil {
		shown, _ := json.Marshal(map[string]string{"INVALID_JSON": call.Arguments}) // strings always encode
		call.Arguments = string(shown)
	} else if strings.TrimSpace(call.Arguments) == "" {
		call.Arguments = "{}"
	}
	return call
}

// mendTools has each tool's schema say that it is of an object with properties.
// Some APIs refuse one that does not, even for a tool with no parameters.
func mendTools(tools []chat.ToolSpec) []chat.ToolSpec {
	tools = slices.Clone(tools)
	for i, t := range tools {
		schema := bytes.TrimSpace(t.Parameters)
		if !wire.Present(schema) {
			schema = []byte("{}")
		}
		if schema[0] == '{' {
			tools[i].Parameters = withDefault(withDefault(schema, "properties", "{}"), "type", `"object"`)
		}
	}
	return tools
}

// withDefault puts a field at the start of a JSON object that lacks it. The others keep their order.
func withDefault(object []byte, key, value string) []byte {
	if gjson.GetBytes(object, key).Exists() {
		return object
	}
	rest := bytes.TrimSpace(object[1:])
	if !bytes.HasPrefix(rest, []byte("}")) {
		value += ","
	}
	return fmt.Appendf(nil, "{%q:%s%s", key, value, rest)
}
