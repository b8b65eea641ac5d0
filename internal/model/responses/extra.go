package responses

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// stateless holds the fields that every request has, with their only values.
var stateless = wire.Object{"store": false, "truncation": "disabled"}

// reserved gives the reason why a model's config may not set each of some fields.
var reserved = func() map[string]string {
	const (
		data    = "it comes from the data"
		history = "astray keeps each conversation itself, and sends all of it"
		whole   = "a server that shortens a history would pass for the model's own loss"
	)
	return map[string]string{
		"input": data, "instructions": data, "prompt": data, "tools": data,
		"previous_response_id": history, "conversation": history, "store": history,
		"truncation": whole, "context_management": whole,
		"max_output_tokens": "it comes from --max-tokens",
		"include":           "astray uses it to ask for the model's reasoning",
		"background":        "astray waits for each reply",
	}
}()

// CheckExtra returns an error if a model's extra fields set one on which the
// budget or the reading of replies depends.
func CheckExtra(extra map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		if only, ok := stateless[name]; ok && extra[name] == only {
			continue
		}
		if reason, ok := reserved[name]; ok {
			return fmt.Errorf("extra may not set %s for the Responses API: %s", name, reason)
		}
	}
	return nil
}

// translateConfig returns a model's extra fields in this API's format. They may
// have been written for Chat Completions. The server judges those that have no
// translation.
func translateConfig(extra map[string]any) wire.Object {
	translated := maps.Clone(extra)
	for name, value := range extra {
		raw, _ := json.Marshal(value) // the config's check has encoded it
		if fields := moved(name, raw); fields != nil && value != nil {
			delete(translated, name)
			wire.Merge(translated, fields)
		}
	}
	return translated
}

// shared lists the fields that Chat Completions has in the same form.
var shared = []string{
	"metadata", "moderation", "parallel_tool_calls", "prompt_cache_key", "prompt_cache_options",
	"prompt_cache_retention", "safety_identifier", "service_tier", "top_p", "user",
}

// translateRequest takes out of unsent the top-level fields that this API has, and
// returns them in its format.
func translateRequest(extra chat.Fields, unsent *wire.Unsent) wire.Object {
	body := wire.Object{}
	for name, value := range extra {
		switch fields := moved(name, value); {
		case name == "reasoning_effort": // the model's config may overrule it
			continue
		case !wire.Present(value), name == "store" && string(value) == "false":
		case fields != nil:
			wire.Merge(body, fields)
		case slices.Contains(shared, name):
			body[name] = value
		default:
			continue
		}
		unsent.Sent(name)
	}
	return body
}

// moved translates a field of Chat Completions that this API has in another
// place or form. For any other it returns nil.
func moved(name string, value json.RawMessage) wire.Object {
	switch name {
	case "reasoning_effort":
		return wire.Object{"reasoning": wire.Object{"effort": value}}
	case "verbosity":
		return wire.Object{"text": wire.Object{"verbosity": value}}
	case "response_format":
		return wire.Object{"text": wire.Object{"format": flatten(value)}}
	case "tool_choice":
		return wire.Object{name: toolChoice(value)}
	}
	return nil
}

func toolChoice(value json.RawMessage) any {
	choice := flatten(value)
	if choice == nil {
		return value // a word, such as "auto"
	}
	var allowed []json.RawMessage
	if json.Unmarshal(choice["tools"], &allowed) == nil {
		tools := make([]chat.Fields, len(allowed))
		for i, tool := range allowed {
			tools[i] = flatten(tool)
		}
		choice["tools"], _ = json.Marshal(tools) // they came from JSON
	}
	return choice
}

// flatten turns {"type": "T", "T": {"a": 1}}, as Chat Completions nests things,
// into this API's {"type": "T", "a": 1}. It returns nil if value is no object.
func flatten(value json.RawMessage) chat.Fields {
	var fields, inner chat.Fields
	var kind string
	if json.Unmarshal(value, &fields) != nil {
		return nil
	}
	if json.Unmarshal(fields["type"], &kind) == nil && json.Unmarshal(fields[kind], &inner) == nil {
		delete(fields, kind)
		maps.Copy(fields, inner)
	}
	return fields
}
