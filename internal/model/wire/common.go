package wire

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
)

// This file reads the fields of a request that several APIs have a word for.
// Whatever a method of Unsent returns here counts as sent.

// Sampling holds settings that Anthropic's, Google's and Ollama's APIs all have.
type Sampling struct {
	TopP *float64
	TopK *int
	Stop []string
}

// Sampling takes top_p, top_k and stop.
func (u *Unsent) Sampling() (s Sampling) {
	var (
		topP float64
		topK int
		list []string
		one  string
	)
	if u.Take("top_p", &topP) {
		s.TopP = new(topP)
	}
	if u.Take("top_k", &topK) {
		s.TopK = new(topK)
	}
	if u.Take("stop", &list) {
		s.Stop = list
	} else if u.Take("stop", &one) {
		s.Stop = []string{one}
	}
	return s
}

// ToolChoice takes tool_choice, if it is one of modes: "auto", "none" or "required".
// The choice of one tool is "required", with that tool's name.
func (u *Unsent) ToolChoice(modes ...string) (mode, tool string) {
	choice := gjson.ParseBytes(u.fields["tool_choice"])
	if mode, tool = choice.Str, choice.Get("function.name").Str; tool != "" {
		mode = "required"
	}
	if !slices.Contains(modes, mode) {
		return "", ""
	}
	u.Sent("tool_choice")
	return mode, tool
}

// Effort returns the reasoning effort to ask for. The model's config overrules the request.
func (u *Unsent) Effort(c Config) string {
	asked := gjson.ParseBytes(u.fields["reasoning_effort"]).Str
	effort := cmp.Or(c.ReasoningEffort, asked)
	if asked != "" && asked == effort {
		u.Sent("reasoning_effort")
	}
	return effort
}

// Format takes response_format, if it asks for plain text or for the schema that is
// in req.Schema. These APIs always hold a reply to its schema, as strict asks. If the
// API has a JSON mode, Format also takes json_object, and reports that it did.
func (u *Unsent) Format(req chat.Request, hasJSONMode bool) (wantsJSON bool) {
	const name = "response_format"
	format := u.fields[name]
	switch kind := gjson.GetBytes(format, "type").Str; {
	case kind == "json_schema" && len(req.Schema) > 0:
		u.addMembers(name+".json_schema.", member(format, "json_schema"), "name", "schema", "strict")
	case kind == "json_object" && hasJSONMode:
		wantsJSON = true
	case kind != "text":
		return false
	}
	u.Sent(name)
	return wantsJSON
}

// Functions returns the tools that are plain functions. [UnsentOf] names the others.
func Functions(tools []chat.ToolSpec) []chat.ToolSpec {
	return slices.DeleteFunc(slices.Clone(tools), func(t chat.ToolSpec) bool { return t.Name == "" })
}

// StrictTool reports whether a tool in OpenAI's format asks that its calls be held to its schema.
func StrictTool(t chat.ToolSpec) bool {
	return gjson.GetBytes(t.Raw, "function.strict").Type == gjson.True
}

// StandInSignature is what Gemini takes for the lost signature of a tool call.
const StandInSignature = "skip_thought_signature_validator"

// Without returns a JSON object without the field at a path. Other values keep their text.
func Without(object json.RawMessage, path ...string) json.RawMessage {
	var fields chat.Fields
	if json.Unmarshal(object, &fields) != nil || fields[path[0]] == nil {
		return object
	}
	if len(path) == 1 {
		delete(fields, path[0])
	} else {
		fields[path[0]] = Without(fields[path[0]], path[1:]...)
	}
	encoded, _ := json.Marshal(fields) // they came from JSON
	return encoded
}
