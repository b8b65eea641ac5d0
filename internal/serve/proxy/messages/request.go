package messages

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

type decoder struct{ *api.Request }

// Decode implements [api.Codec].
func (Codec) Decode(body chat.Fields, forwarded bool) (*api.Request, error) {
	req, f := api.NewRequest(body, forwarded)
	f.Take("max_tokens", &req.MaxTokens, "a whole number")
	d, system, messages := decoder{req}, f.Any("system"), f.List("messages")
	if f.Err != nil {
		return nil, f.Err
	}
	if len(messages) == 0 {
		return nil, errors.New("messages must hold at least one message")
	}
	if err := d.system(system); err != nil {
		return nil, fmt.Errorf("system: %w", err)
	}
	if err := api.Visit("messages", messages, d.message); err != nil || forwarded {
		return req, err
	}
	return req, d.settings(f)
}

// settings translates all but the conversation.
func (d decoder) settings(f *api.Fields) error {
	var stop []string
	var topP *float64
	if f.Take("stop_sequences", &stop, "a list of strings"); len(stop) > 0 {
		d.Set("stop", stop)
	}
	if f.Take("top_p", &topP, "a number"); topP != nil {
		d.Set("top_p", topP)
	}
	if topK := f.Any("top_k"); topK.Type != gjson.Null { // which some other providers have too
		d.Set("top_k", json.RawMessage(topK.Raw))
	}
	output := f.Object("output_config")
	d.DropOthers("output_config.", output, "effort", "format")
	d.effort(f.Object("thinking"), output.Get("effort").Str)
	d.format(f.Object("output_format")) // its place in earlier versions
	d.format(output.Get("format"))
	if len(f.List("mcp_servers")) > 0 {
		return api.Untranslatable("a tool", "mcp")
	}
	err := api.Visit("tools", f.List("tools"), d.tool)
	d.toolChoice(f.Object("tool_choice"))
	d.DropRest(f)
	return cmp.Or(f.Err, err)
}

// effort translates how much to think. Other APIs have levels in place of a budget.
func (d decoder) effort(thinking gjson.Result, effort string) {
	const lowBelow, mediumBelow = 4096, 16384
	switch kind, budget := thinking.Get("type").Str, thinking.Get("budget_tokens").Int(); {
	case kind == "" || kind == "adaptive": // left to the model
	case kind != "enabled":
		d.Drop("thinking")
	case effort != "":
		d.Drop("thinking.budget_tokens")
	case budget < lowBelow:
		effort = "low"
	case budget < mediumBelow:
		effort = "medium"
	default:
		effort = "high"
	}
	d.DropOthers("thinking.", thinking, "type", "budget_tokens", "display")
	if effort != "" {
		d.Set("reasoning_effort", effort)
	}
}

func (d decoder) format(format gjson.Result) {
	if schema := format.Get("schema"); schema.Exists() {
		wanted := wire.SchemaFormat(chat.Request{Schema: json.RawMessage(schema.Raw)})
		d.Set("response_format", object{"type": "json_schema", "json_schema": wanted})
	} else if format.Type != gjson.Null {
		d.Drop("output_config.format")
	}
}

func (d decoder) tool(tool gjson.Result) error {
	if kind := cmp.Or(tool.Get("type").Str, "custom"); kind != "custom" {
		return api.Untranslatable("a tool", kind)
	}
	name := tool.Get("name").Str
	if name == "" {
		return errors.New("a tool must be an object with a name")
	}
	d.AddFunction(name, tool.Get("description").Str, tool.Get("input_schema"), tool.Get("strict"))
	d.DropOthers("tools.", tool, "type", "name", "description", "input_schema", "strict")
	return nil
}

func (d decoder) toolChoice(choice gjson.Result) {
	if len(d.Tools) == 0 || choice.Type == gjson.Null { // with no tools it means nothing, and OpenAI refuses it
		return
	}
	switch kind := choice.Get("type").Str; kind {
	case "auto", "none":
		d.Set("tool_choice", kind)
	case "any":
		d.Set("tool_choice", "required")
	case "tool":
		d.RequireFunction(choice.Get("name").Str)
	default:
		d.Drop("tool_choice")
	}
	if choice.Get("disable_parallel_tool_use").Bool() {
		d.Set("parallel_tool_calls", false)
	}
}
