package google

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/genai"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// encode translates req, and takes out of unsent what it has translated.
func (c *client) encode(req chat.Request, unsent *wire.Unsent) (
	[]*genai.Content, *genai.GenerateContentConfig, error,
) {
	sampling := unsent.Sampling()
	config := &genai.GenerateContentConfig{
		Temperature: narrow(req.Temperature), TopP: narrow(sampling.TopP), TopK: narrow(sampling.TopK),
		StopSequences: sampling.Stop, MaxOutputTokens: int32(min(req.MaxTokens, math.MaxInt32)),
		ThinkingConfig: thinking(unsent.Effort(c.Config)),
		HTTPOptions: &genai.HTTPOptions{ExtrasRequestProvider: func(body map[string]any) map[string]any {
			signCalls(body)
			wire.Merge(body, c.Extra)
			return body
		}},
	}
	unsent.Sent("messages.tool_calls." + signatureField)
	if unsent.Format(req, true) {
		config.ResponseMIMEType = "application/json"
	}
	if req.Seed != nil {
		config.Seed = new(wire.Seed32(*req.Seed))
	}
	if len(req.Schema) > 0 {
		config.ResponseMIMEType, config.ResponseJsonSchema = "application/json", req.Schema
	}
	if functions := wire.Functions(req.Tools); len(functions) > 0 {
		addTools(config, functions, unsent)
	}
	var contents []*genai.Content
	var err error
	config.SystemInstruction, contents, err = c.encodeMessages(req.Messages)
	return contents, config, err
}

func narrow[T int | float64](f *T) *float32 {
	if f == nil {
		return nil
	}
	return new(float32(*f))
}

// thinking reads an effort: a level, a budget in tokens, or "none".
func thinking(effort string) *genai.ThinkingConfig {
	if effort == "" {
		return nil
	}
	if budget, err := strconv.ParseInt(effort, 10, 32); err == nil || effort == "none" {
		return &genai.ThinkingConfig{ThinkingBudget: new(int32(budget)), IncludeThoughts: budget != 0}
	}
	return &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevel(strings.ToUpper(effort)), IncludeThoughts: true}
}

var toolModes = map[string]genai.FunctionCallingConfigMode{
	"auto": genai.FunctionCallingConfigModeAuto, "none": genai.FunctionCallingConfigModeNone,
	"required": genai.FunctionCallingConfigModeAny,
}

func addTools(config *genai.GenerateContentConfig, tools []chat.ToolSpec, unsent *wire.Unsent) {
	functions := make([]*genai.FunctionDeclaration, len(tools))
	for i, t := range tools {
		functions[i] = &genai.FunctionDeclaration{Name: t.Name, Description: t.Description}
		if wire.Present(t.Parameters) {
			functions[i].ParametersJsonSchema = t.Parameters
		}
	}
	config.Tools = []*genai.Tool{{FunctionDeclarations: functions}}
	if mode, tool := unsent.ToolChoice("auto", "none", "required"); mode != "" {
		calling := &genai.FunctionCallingConfig{Mode: toolModes[mode]}
		if tool != "" {
			calling.AllowedFunctionNames = []string{tool}
		}
		config.ToolConfig = &genai.ToolConfig{FunctionCallingConfig: calling}
	}
}

// encodeMessages lifts out the system messages, and joins neighbours of one role.
func (c *client) encodeMessages(messages []chat.Message) (system *genai.Content, contents []*genai.Content, _ error) {
	names := wire.ToolNames(messages)
	for _, m := range messages {
		parts, err := c.encodeParts(m, names)
		if err != nil {
			return nil, nil, err
		}
		if len(parts) == 0 && !wire.IsSystem(m.Role) {
			parts = []*genai.Part{{Text: wire.Placeholder}}
		}
		role := genai.RoleUser
		if m.Role == chat.Assistant {
			role = genai.RoleModel
		}
		switch last := len(contents) - 1; {
		case len(parts) == 0:
		case wire.IsSystem(m.Role) && system == nil:
			system = &genai.Content{Parts: parts}
		case wire.IsSystem(m.Role):
			system.Parts = append(system.Parts, parts...)
		case last >= 0 && contents[last].Role == role:
			contents[last].Parts = append(contents[last].Parts, parts...)
		default:
			contents = append(contents, &genai.Content{Role: role, Parts: parts})
		}
	}
	return system, contents, nil
}

func (c *client) encodeParts(m chat.Message, toolNames map[string]string) ([]*genai.Part, error) {
	if state := wire.StateOf[layout](c.Config, m); state != nil {
		return state.restore(m)
	}
	given, err := wire.Parts(m)
	if err != nil {
		return nil, err
	}
	var parts []*genai.Part
	if m.Role == chat.Tool { // its images follow it, as not every model takes them within
		parts = append(parts, &genai.Part{FunctionResponse: &genai.FunctionResponse{
			ID: m.ToolCallID, Name: toolNames[m.ToolCallID], Response: map[string]any{"output": m.Content},
		}})
	}
	for _, p := range given {
		if mediaType, encoded, ok := wire.DataURL(p.ImageURL); ok {
			data, err := base64.StdEncoding.DecodeString(encoded)
			if err != nil {
				return nil, wire.Unsendable("an image's data: URL is not valid base64")
			}
			parts = append(parts, genai.NewPartFromBytes(data, mediaType))
		} else if p.ImageURL != "" {
			parts = append(parts, genai.NewPartFromURI(p.ImageURL, ""))
		} else if p.Text != "" && m.Role != chat.Tool {
			parts = append(parts, genai.NewPartFromText(p.Text))
		}
	}
	calls, err := encodeCalls(m.ToolCalls)
	return append(parts, calls...), err
}

func encodeCalls(calls []chat.ToolCall) (parts []*genai.Part, _ error) {
	for _, call := range calls {
		arguments, err := wire.Arguments(call)
		if err != nil {
			return nil, err
		}
		var signed signature
		part := &genai.Part{FunctionCall: &genai.FunctionCall{ID: call.ID, Name: call.Name}}
		_ = json.Unmarshal(arguments, &part.FunctionCall.Args) // Arguments has checked it
		if json.Unmarshal(call.Extra[signatureField], &signed) == nil {
			part.ThoughtSignature = signed.Google.Signature
		}
		parts = append(parts, part)
	}
	return parts, nil
}

// A signature must come back with the tool call that it came with. It travels
// where Google's own imitation of OpenAI's API puts it.
type signature struct {
	Google struct {
		Signature []byte `json:"thought_signature"`
	} `json:"google"`
}

const signatureField = "extra_content"

// signCalls gives the stand-in to each step whose first tool call has no signature, which
// Gemini would refuse. Later calls of a step never have one. It works on the request's body,
// since the SDK would put the stand-in in base64.
func signCalls(body wire.Object) {
	for _, content := range objects(body["contents"]) {
		parts := objects(content["parts"])
		first := slices.IndexFunc(parts, func(p wire.Object) bool { return p["functionCall"] != nil })
		if first >= 0 && parts[first]["thoughtSignature"] == nil {
			parts[first]["thoughtSignature"] = wire.StandInSignature
		}
	}
}

// objects returns a list of objects, in either form that the SDK gives one.
func objects(list any) []wire.Object {
	all, _ := list.([]wire.Object)
	items, _ := list.([]any)
	for _, item := range items {
		if o, ok := item.(wire.Object); ok {
			all = append(all, o)
		}
	}
	return all
}
