package anthropic

import (
	"encoding/json"
	"maps"
	"slices"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// reserved lists the fields that a request's Anthropic cannot set: chat.Request has its own place for them.
var reserved = []string{"model", "messages", "system", "tools", "max_tokens", "stream"}

var thinkingOff = wire.Object{"type": "disabled"}

// params translates req, and takes out of unsent what it has translated.
func (c *client) params(req chat.Request, unsent *wire.Unsent) (p sdk.MessageNewParams, err error) {
	sampling := unsent.Sampling()
	p = sdk.MessageNewParams{Model: c.Name, MaxTokens: int64(req.MaxTokens), StopSequences: sampling.Stop}
	if p.System, p.Messages, err = c.encodeMessages(req, unsent); err != nil {
		return p, err
	}
	if req.Seed != nil {
		unsent.Add("seed")
	}
	unsent.Format(req, false)
	if len(req.Schema) > 0 {
		p.OutputConfig.Format.Schema = members(req.Schema)
	}
	if p.Tools = encodeTools(req.Tools, unsent); len(p.Tools) > 0 {
		p.ToolChoice = toolChoice(unsent)
	}

	// The SDK's type has no sampling settings, which many models and imitators still take.
	more := wire.Object{}
	if req.Temperature != nil {
		more["temperature"] = *req.Temperature
	}
	if sampling.TopP != nil {
		more["top_p"] = *sampling.TopP
	}
	if sampling.TopK != nil {
		more["top_k"] = *sampling.TopK
	}
	if req.Stream != nil || req.MaxTokens > maxUnstreamed {
		more["stream"] = true
	}
	switch effort := unsent.Effort(c.Config); effort {
	case "none":
		more["thinking"] = thinkingOff
	case "minimal":
		p.OutputConfig.Effort = sdk.OutputConfigEffortLow
	default:
		p.OutputConfig.Effort = sdk.OutputConfigEffort(effort)
	}
	var thinking json.RawMessage // Anthropic's own imitation of OpenAI's API takes it too
	if c.Extra["thinking"] == nil && unsent.Take("thinking", &thinking) {
		more["thinking"] = thinking
	}
	p.SetExtraFields(more)
	return overlaid(p, c.passedOn(req, unsent), c.Extra), nil
}

// passedOn returns the request's own top-level fields.
func (c *client) passedOn(req chat.Request, unsent *wire.Unsent) wire.Object {
	if len(req.Anthropic) == 0 {
		return nil
	}
	fields := wire.Object{}
	for name, value := range req.Anthropic {
		switch {
		case name == "output_config" && members(value) != nil: // shared with the schema and the effort
			output := members(value)
			if c.ReasoningEffort != "" && output["effort"] != nil {
				delete(output, "effort")
				unsent.Add("output_config.effort")
			}
			fields[name] = output
		case slices.Contains(reserved, name), c.Extra[name] != nil: // the model's config overrules the request
			unsent.Add(name)
		case wire.Present(value):
			fields[name] = value
		}
	}
	return fields
}

// overlaid returns v with more fields, each merged with the one of its name as
// [wire.Merge] does. The result's typed fields are empty, unless there was nothing to add.
func overlaid[T param.ParamStruct, P param.InferPtr[T]](v T, layers ...wire.Object) T {
	var o wire.Object
	for _, layer := range layers {
		if o == nil && len(layer) > 0 {
			typed, _ := json.Marshal(v) // if it fails, the server says what is missing
			o = wire.Object{}
			maps.Copy(o, members(typed))
		}
		for name, value := range layer {
			raw, _ := o[name].(json.RawMessage)
			if _, merges := value.(wire.Object); merges && members(raw) != nil {
				o[name] = members(raw)
			}
		}
		wire.Merge(o, layer)
	}
	if o == nil {
		return v
	}
	return param.Override[T, P](o)
}

// extended returns v with the given fields set.
func extended[T param.ParamStruct, P param.InferPtr[T]](v T, fields chat.Fields) T {
	if len(fields) == 0 {
		return v
	}
	return overlaid[T, P](v, object(fields))
}

// members returns the fields of a JSON object as they are written, or nil if it is none.
func members(raw json.RawMessage) wire.Object {
	var fields chat.Fields
	if json.Unmarshal(raw, &fields) != nil || fields == nil {
		return nil
	}
	return object(fields)
}

func object(fields chat.Fields) wire.Object {
	o := make(wire.Object, len(fields))
	for name, value := range fields {
		o[name] = value
	}
	return o
}

func encodeTools(tools []chat.ToolSpec, unsent *wire.Unsent) (encoded []sdk.ToolUnionParam) {
	unsent.Sent("tools.strict")
	for _, t := range tools {
		if wire.AnthropicTool(t) != "" {
			fields := object(t.Anthropic)
			if t.Name != "" {
				fields["name"] = t.Name
			}
			encoded = append(encoded, param.Override[sdk.ToolUnionParam](fields))
			continue
		}
		if t.Name == "" { // not a function, and named in unsent
			continue
		}
		if !wire.Present(t.Parameters) {
			t.Parameters = json.RawMessage(`{"type":"object"}`)
		}
		tool := &sdk.ToolParam{
			Name: t.Name, Description: sdk.String(t.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](t.Parameters),
		}
		if wire.StrictTool(t) {
			tool.Strict = sdk.Bool(true)
		}
		encoded = append(encoded, extended(sdk.ToolUnionParam{OfTool: tool}, t.Anthropic))
	}
	return encoded
}

func toolChoice(unsent *wire.Unsent) (choice sdk.ToolChoiceUnionParam) {
	var single param.Opt[bool]
	if parallel := true; unsent.Take("parallel_tool_calls", &parallel) {
		single = sdk.Bool(!parallel)
	}
	switch mode, tool := unsent.ToolChoice("auto", "none", "required"); {
	case tool != "":
		choice.OfTool = &sdk.ToolChoiceToolParam{Name: tool, DisableParallelToolUse: single}
	case mode == "required":
		choice.OfAny = &sdk.ToolChoiceAnyParam{DisableParallelToolUse: single}
	case mode == "none":
		choice.OfNone = new(sdk.NewToolChoiceNoneParam())
	case mode == "auto" || single.Valid():
		choice.OfAuto = &sdk.ToolChoiceAutoParam{DisableParallelToolUse: single}
	}
	return choice
}
