package responses

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

type decoder struct {
	*api.Request
	text *strings.Builder // of the last message, if that is the assistant's
}

// Decode implements [api.Codec].
func (Codec) Decode(body chat.Fields, forwarded bool) (*api.Request, error) {
	req, f := api.NewRequest(body, forwarded)
	d := decoder{req, new(strings.Builder)}
	var background bool
	if f.Take("background", &background, "true or false"); background && !req.Streams {
		return nil, errors.New("background needs stream: this proxy has no route from which to fetch a response later")
	} else if background {
		d.Drop("background")
	}
	for _, field := range []string{"previous_response_id", "conversation", "prompt"} {
		if f.Any(field).String() != "" {
			return req, d.relyOnServer(field)
		}
	}
	var instructions string
	f.Take("instructions", &instructions, "a string")
	f.Take("max_output_tokens", &req.MaxTokens, "a whole number")
	if f.Err != nil {
		return nil, f.Err
	}
	if instructions != "" {
		d.Add(chat.Message{Role: chat.System, Content: instructions})
	}
	if err := d.input(f.Any("input")); err != nil || forwarded {
		return req, err
	}
	return req, d.settings(f)
}

// relyOnServer notes that the request refers to what the server has stored.
func (d decoder) relyOnServer(what string) error {
	if d.Stored = true; d.Forwarded {
		return nil
	}
	return fmt.Errorf("%s relies on what the model's server has stored, and this proxy's model is not served through "+
		"the Responses API: send the whole conversation as input, or, if its server has that API, "+
		"give the model `api: responses` in astray.yaml", what)
}

// settings translates all but the conversation.
func (d decoder) settings(f *api.Fields) error {
	err := api.Visit("tools", f.List("tools"), d.tool)
	choice, parallel := f.Any("tool_choice"), f.Any("parallel_tool_calls")
	if len(d.Tools) > 0 { // without any, these mean nothing, and Chat Completions refuses them
		d.toolChoice(choice)
		d.keep("parallel_tool_calls", parallel)
	}
	for _, name := range []string{"top_p", "user", "safety_identifier", "prompt_cache_key", "service_tier"} {
		d.keep(name, f.Any(name))
	}
	text, reasoning := f.Object("text"), f.Object("reasoning")
	d.format(text.Get("format"))
	d.keep("verbosity", text.Get("verbosity"))
	d.keep("reasoning_effort", reasoning.Get("effort"))
	d.DropOthers("text.", text, "format", "verbosity")
	d.DropOthers("reasoning.", reasoning, "effort", "summary") // any reasoning is given as the summary

	if f.Any("store").Bool() {
		d.Drop("store")
	}
	if f.Any("truncation").Str == "auto" {
		d.Drop("truncation")
	}
	for _, wanted := range f.List("include") {
		if wanted.Str != "reasoning.encrypted_content" { // which travels in the ids of calls
			d.Drop("include")
		}
	}
	d.DropRest(f)
	return cmp.Or(f.Err, err)
}

// keep passes on a setting that Chat Completions has too.
func (d decoder) keep(name string, value gjson.Result) {
	if value.Type != gjson.Null {
		d.Set(name, json.RawMessage(value.Raw))
	}
}

func (d decoder) format(format gjson.Result) {
	switch kind := format.Get("type").Str; {
	case format.Type == gjson.Null || kind == "text":
	case kind == "json_object":
		d.Set("response_format", object{"type": kind})
	case kind == "json_schema":
		d.Set("response_format", object{"type": kind, kind: pick(format, "name", "description", "schema", "strict")})
	default:
		d.Drop("text.format")
	}
}

// pick returns those of an object's named fields that are not null.
func pick(from gjson.Result, names ...string) object {
	picked := object{}
	for _, name := range names {
		if value := from.Get(name); value.Type != gjson.Null {
			picked[name] = json.RawMessage(value.Raw)
		}
	}
	return picked
}

func (d decoder) tool(tool gjson.Result) error {
	kind, name := tool.Get("type").Str, tool.Get("name").Str
	switch {
	case kind != "" && kind != "function":
		return api.Untranslatable("a tool", kind)
	case name == "":
		return errors.New("a tool must be an object with a type and a name")
	}
	d.AddFunction(name, tool.Get("description").Str, tool.Get("parameters"), tool.Get("strict"))
	d.DropOthers("tools.", tool, "type", "name", "description", "parameters", "strict")
	return nil
}

func (d decoder) toolChoice(choice gjson.Result) {
	switch {
	case !choice.IsObject():
		d.keep("tool_choice", choice)
	case choice.Get("type").Str == "function":
		d.RequireFunction(choice.Get("name").Str)
	default:
		d.Drop("tool_choice")
	}
}
