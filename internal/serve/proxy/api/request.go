package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// A Request is what a client asked for. Its Extra is in the format of Chat Completions.
type Request struct {
	chat.Request
	Body      chat.Fields // as it came
	Forwarded bool        // it goes to a server of its own API
	Streams   bool
	Stored    bool // the server has the history, and Messages are only the end of it

	dropped map[string]bool
	sources [][]string // see Add
}

// NewRequest returns a request with no messages yet, and its fields to take the rest from.
func NewRequest(body chat.Fields, forwarded bool) (*Request, *Fields) {
	req, f := &Request{Body: body, Forwarded: forwarded}, &Fields{Rest: maps.Clone(body)}
	f.Take("model", new(string), "a string") // the proxy has one model, whatever it is called
	f.Take("stream", &req.Streams, "true or false")
	f.Take("temperature", &req.Temperature, "a number")
	return req, f
}

// Set sets a field of Extra.
func (r *Request) Set(name string, value any) {
	if r.Extra == nil {
		r.Extra = chat.Fields{}
	}
	r.Extra[name] = Raw(value)
}

// Drop notes that a setting has no translation.
func (r *Request) Drop(name string) {
	if r.Forwarded {
		return
	}
	if r.dropped == nil {
		r.dropped = map[string]bool{}
	}
	r.dropped[name] = true
}

// DropOthers drops the fields of an object that are not null and not known.
func (r *Request) DropOthers(prefix string, object gjson.Result, known ...string) {
	if r.Forwarded || !object.IsObject() {
		return
	}
	for name, value := range object.ForEach {
		if value.Type != gjson.Null && !slices.Contains(known, name.Str) {
			r.Drop(prefix + name.Str)
		}
	}
}

// DropRest drops the fields that have not been taken.
func (r *Request) DropRest(f *Fields) {
	for name, value := range f.Rest {
		if wire.Present(value) {
			r.Drop(name)
		}
	}
}

// Dropped names the settings that have no translation.
func (r *Request) Dropped() []string { return slices.Collect(maps.Keys(r.dropped)) }

// Untranslatable returns the error for content that only a server of the request's own API takes.
func Untranslatable(what, kind string) error {
	return fmt.Errorf("%s of type %q cannot be translated for this proxy's model, which speaks another API", what, kind)
}

// AddFunction offers the model a function.
func (r *Request) AddFunction(name, description string, parameters, strict gjson.Result) {
	tool, function := chat.ToolSpec{Name: name, Description: description}, Object{"name": name}
	if description != "" {
		function["description"] = description
	}
	if parameters.Type != gjson.Null {
		tool.Parameters = json.RawMessage(parameters.Raw)
		function["parameters"] = tool.Parameters
	}
	if strict.Bool() {
		function["strict"] = true
	}
	tool.Raw = Raw(Object{"type": "function", "function": function})
	r.Tools = append(r.Tools, tool)
}

// RequireFunction makes the model call the named function.
func (r *Request) RequireFunction(name string) {
	r.Set("tool_choice", Object{"type": "function", "function": Object{"name": name}})
}

// Content returns a message whose content is a string, or a list that decode reads the parts of.
func (r *Request) Content(role chat.Role, content gjson.Result, decode func(gjson.Result) (chat.Part, error)) (
	m chat.Message, err error,
) {
	m = chat.Message{Role: role, Content: content.Str}
	if content.Type == gjson.String || content.Type == gjson.Null && role == chat.Tool {
		return m, nil
	}
	if !content.IsArray() {
		return m, errors.New("content must be a string or a list")
	}
	parts, err := Each("content", content.Array(), decode)
	return r.WithParts(m, parts), err
}

// WithParts returns m with parts as its content. Text alone is translated as a
// plain string, since that is all that some servers take.
func (r *Request) WithParts(m chat.Message, parts []chat.Part) chat.Message {
	if m.Content = TextOf(parts); r.Forwarded || slices.ContainsFunc(parts, isMedium) {
		m.Parts = parts
	}
	return m
}

func isMedium(p chat.Part) bool { return p.ImageURL != "" || len(p.Raw) > 0 }

// TextOf returns the text in parts.
func TextOf(parts []chat.Part) string {
	var texts []string
	for _, p := range parts {
		if p.Text != "" {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "\n")
}
