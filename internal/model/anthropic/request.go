package anthropic

import (
	"encoding/json"
	"maps"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// thinkingOff is raw JSON, so that it replaces what it is merged with.
var thinkingOff = json.RawMessage(`{"type":"disabled"}`)

// params translates req, and takes out of unsent what it has translated.
func (c *client) params(req chat.Request, unsent *wire.Unsent) (p sdk.MessageNewParams, err error) {
	sampling := unsent.Sampling()
	p = sdk.MessageNewParams{Model: c.Name, MaxTokens: int64(req.MaxTokens), StopSequences: sampling.Stop}
	if p.System, p.Messages, err = c.encodeMessages(req.Messages); err != nil {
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
	if level, off := effortLevel(unsent.Effort(c.Config)); off {
		more["thinking"] = thinkingOff
	} else {
		p.OutputConfig.Effort = level
	}
	var thinking json.RawMessage // Anthropic's own imitation of OpenAI's API takes it too
	if c.Extra["thinking"] == nil && unsent.Take("thinking", &thinking) {
		more["thinking"] = thinking
	}
	p.SetExtraFields(more)
	return overlaid(p, c.Extra), nil
}

// effortLevel returns this API's word for an effort, or says that thinking is to be off.
func effortLevel(effort string) (level sdk.OutputConfigEffort, off bool) {
	switch effort {
	case "none":
		return "", true
	case "minimal":
		return sdk.OutputConfigEffortLow, false
	}
	return sdk.OutputConfigEffort(effort), false
}

// overlaid returns p with more fields, each merged with the one of its name as
// [wire.Merge] does. The result's typed fields are empty, unless there was nothing to add.
func overlaid(p sdk.MessageNewParams, more wire.Object) sdk.MessageNewParams {
	if len(more) == 0 {
		return p
	}
	typed, _ := json.Marshal(p) // if it fails, the server says what is missing
	o := wire.Object{}
	maps.Copy(o, members(typed))
	for name, value := range more {
		raw, _ := o[name].(json.RawMessage)
		if _, merges := value.(wire.Object); merges && members(raw) != nil {
			o[name] = members(raw)
		}
	}
	wire.Merge(o, more)
	return param.Override[sdk.MessageNewParams](o)
}

// members returns the fields of a JSON object as they are written, or nil if it is none.
func members(raw json.RawMessage) wire.Object {
	var fields chat.Fields
	if json.Unmarshal(raw, &fields) != nil || fields == nil {
		return nil
	}
	o := make(wire.Object, len(fields))
	for name, value := range fields {
		o[name] = value
	}
	return o
}

func encodeTools(tools []chat.ToolSpec, unsent *wire.Unsent) (encoded []sdk.ToolUnionParam) {
	unsent.Sent("tools.strict")
	for _, t := range wire.Functions(tools) {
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
		encoded = append(encoded, sdk.ToolUnionParam{OfTool: tool})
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
