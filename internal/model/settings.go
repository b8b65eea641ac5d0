package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

// A setting is a part of a request that a model may refuse, and can do without.
type setting struct {
	name    string // as in Reply.Dropped
	warning string
	// value tells apart the uses that a model may treat differently, as one
	// that takes temperature 1 alone does. It is empty if req makes no use of the setting.
	value   func(req chat.Request) string
	refused func(*fault.Error) bool
	drop    func(*chat.Request)
	alone   bool   // a refusal says nothing of later requests
	partOf  string // the name of a setting which, if it is dropped too, says all
}

// settings are in the order in which they are blamed.
var settings = []setting{{
	name:    "reasoning_effort",
	warning: "refuses a request's reasoning_effort, so it reasons as it sees fit",
	value:   func(req chat.Request) string { return string(req.Extra["reasoning_effort"]) },
	refused: blames("effort", "thinking level", "thinking_level", "budget", "support thinking", "think value",
		"thinking.type"),
	drop: func(req *chat.Request) { req.Extra = edited(req.Extra, "reasoning_effort", nil) },
}, {
	// For Gemini behind Chat Completions. Its own API's client signs calls unasked.
	name:    "thought_signature",
	warning: "wants the signature of an earlier tool call, which is lost, so it gets a stand-in",
	value:   func(req chat.Request) string { return used(slices.ContainsFunc(req.Messages, hasUnsignedCall)) },
	refused: blames("missing a thought_signature"),
	drop:    signCalls,
}, {
	// Before the common words below, since the refusal may quote the reasoning.
	name:    "reasoning",
	warning: "refuses its own earlier reasoning, so later turns go without it",
	value:   usesState,
	refused: refusesReasoning,
	drop:    dropState,
}, {
	name:    "temperature",
	warning: "refuses this temperature, so it samples at its own",
	value: func(req chat.Request) string {
		if req.Temperature == nil {
			return ""
		}
		return fmt.Sprint(*req.Temperature)
	},
	refused: blames("temperature"),
	drop:    func(req *chat.Request) { req.Temperature = nil },
}, {
	name:    "seed",
	warning: "refuses a seed, so it gets none",
	value:   func(req chat.Request) string { return used(req.Seed != nil) },
	refused: blames("seed"),
	drop:    func(req *chat.Request) { req.Seed = nil },
}, {
	name:    "tools.strict",
	warning: "refuses a strict tool, so its calls may stray from their schemas",
	value:   func(req chat.Request) string { return used(slices.ContainsFunc(req.Tools, wire.StrictTool)) },
	refused: func(e *fault.Error) bool {
		return e.Invalid() && e.Says("strict", "schema", "grammar", "tools.") &&
			!e.Says("response_format", "output_config")
	},
	drop:  loosenTools,
	alone: true,
}, {
	name:    "strict",
	warning: looseWarning,
	value:   strictSchema,
	refused: blames(append([]string{"strict"}, schemaWords...)...),
	drop:    loosenSchema,
	partOf:  "schema",
}, {
	name:    "schema",
	warning: "refuses a JSON schema for its reply, so it goes by the prompt alone",
	value:   func(req chat.Request) string { return string(req.Schema) },
	refused: blames(schemaWords...),
	drop:    func(req *chat.Request) { req.Schema, req.Extra = nil, edited(req.Extra, "response_format", nil) },
}, {
	name:    "roles",
	warning: "takes only user and assistant messages by turns, so neighbouring system and user messages are joined",
	value: func(req chat.Request) string {
		for i, m := range req.Messages {
			if m.Role == chat.System || i > 0 && joinable(req.Messages[i-1], m) {
				return used(true)
			}
		}
		return ""
	},
	refused: (*fault.Error).RefusesRoles,
	drop:    func(req *chat.Request) { req.Messages = byTurns(req.Messages) },
}, {
	// The rest are for a server that does not say what it dislikes, and this for a signature that is no longer valid.
	name:    "reasoning",
	warning: "refused a request with its earlier reasoning and took it without, so such requests go without it",
	value:   usesState,
	refused: (*fault.Error).Invalid,
	drop:    dropState,
	alone:   true,
}, {
	name:    "strict",
	warning: looseWarning,
	value:   strictSchema,
	refused: (*fault.Error).Invalid,
	drop:    loosenSchema,
	partOf:  "schema",
}}

const looseWarning = "refuses a strict JSON schema, so the schema goes without `strict`"

var schemaWords = []string{"schema", "response_format", "output_config", "format", "json mode", "grammar"}

// strictSchema returns the schema of req, if it goes as strict.
func strictSchema(req chat.Request) string {
	format := req.Extra["response_format"]
	switch {
	case gjson.GetBytes(format, "json_schema.strict").Bool():
		return string(format)
	case !wire.Present(format) && wire.SendsStrict(req):
		return string(req.Schema)
	}
	return ""
}

func loosenSchema(req *chat.Request) {
	req.LooseSchema = true
	req.Extra = edited(req.Extra, "response_format", wire.Without(req.Extra["response_format"], "json_schema", "strict"))
}

func loosenTools(req *chat.Request) {
	req.Tools = slices.Clone(req.Tools)
	for i, t := range req.Tools {
		req.Tools[i].Raw = wire.Without(t.Raw, "function", "strict")
	}
}

// hasUnsignedCall looks at the first call alone, as Gemini signs no other.
func hasUnsignedCall(m chat.Message) bool {
	return len(m.ToolCalls) > 0 && !wire.Present(m.ToolCalls[0].Extra["extra_content"])
}

func signCalls(req *chat.Request) {
	standIn := json.RawMessage(`{"google":{"thought_signature":"` + wire.StandInSignature + `"}}`)
	req.Messages = slices.Clone(req.Messages)
	for i, m := range req.Messages {
		if hasUnsignedCall(m) {
			calls := slices.Clone(m.ToolCalls)
			calls[0].Extra = edited(calls[0].Extra, "extra_content", standIn)
			req.Messages[i].ToolCalls = calls
		}
	}
}

// edited returns a copy of fields with one of them set, or removed if value is nil.
func edited(fields chat.Fields, name string, value json.RawMessage) chat.Fields {
	changed := chat.Fields{}
	maps.Copy(changed, fields)
	if changed[name] = value; value == nil {
		delete(changed, name)
	}
	return changed
}

// refusesReasoning reports whether the server takes no reasoning in any history.
func refusesReasoning(e *fault.Error) bool {
	return e.Invalid() && !e.Says("signature") && (e.Says("reasoning_content", "reasoning_details") ||
		e.Unsupported("reasoning", "thinking") && !e.Says("temperature", "seed"))
}

func usesState(req chat.Request) string {
	return used(slices.ContainsFunc(req.Messages, func(m chat.Message) bool { return len(m.State) > 0 }))
}

func dropState(req *chat.Request) { req.Messages = wire.WithoutReasoning(req.Messages) }

func used(is bool) string {
	if is {
		return "any"
	}
	return ""
}

func blames(words ...string) func(*fault.Error) bool {
	return func(e *fault.Error) bool { return e.Invalid() && e.Says(words...) }
}

func joinable(a, b chat.Message) bool {
	return a.Role == chat.User && b.Role == chat.User && len(a.Parts)+len(b.Parts) == 0
}

func byTurns(messages []chat.Message) []chat.Message {
	var turns []chat.Message
	for _, m := range messages {
		if m.Role == chat.System {
			m.Role = chat.User
		}
		if last := len(turns) - 1; last >= 0 && joinable(turns[last], m) {
			turns[last].Content += "\n\n" + m.Content
		} else {
			turns = append(turns, m)
		}
	}
	return turns
}
