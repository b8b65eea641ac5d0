package actions

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/task/actions/pycall"
)

// maxCalls bounds a reference, and with it the work of matching.
const maxCalls = 200

// An expectation is one call of the reference.
type expectation struct {
	name   string
	schema *schema
	params map[string]choices
}

// choices are the accepted values of a parameter or of a dict's key, as
// decoded JSON. An empty string among them means that it may be left out.
type choices []any

// choicesOf takes a bare value as the only choice.
func choicesOf(v any) choices {
	if list, ok := v.([]any); ok {
		return list
	}
	return choices{v}
}

func isBlank(v any) bool { return v == "" }

func (c choices) optional() bool { return slices.ContainsFunc(c, isBlank) }

// example returns the first real choice.
func (c choices) example() (pycall.Value, bool) {
	for _, v := range c {
		if !isBlank(v) {
			return exampleOf(v), true
		}
	}
	return pycall.Value{Kind: pycall.String}, false
}

func (c choices) String() string {
	var texts []string
	for _, v := range c {
		if !isBlank(v) {
			texts = append(texts, exampleOf(v).String())
		}
	}
	if c.optional() {
		texts = append(texts, "nothing")
	}
	return strings.Join(texts, " or ")
}

// exampleOf returns a value that the choice accepts.
func exampleOf(choice any) pycall.Value {
	switch c := choice.(type) {
	case bool:
		if c {
			return pycall.Value{Kind: pycall.Bool, Text: "True"}
		}
		return pycall.Value{Kind: pycall.Bool, Text: "False"}
	case json.Number:
		if strings.ContainsAny(c.String(), ".eE") {
			return pycall.Value{Kind: pycall.Float, Text: c.String()}
		}
		return pycall.Value{Kind: pycall.Int, Text: c.String()}
	case string:
		return pycall.Value{Kind: pycall.String, Text: c}
	case []any:
		v := pycall.Value{Kind: pycall.List}
		for _, item := range c {
			v.Items = append(v.Items, exampleOf(item))
		}
		return v
	case map[string]any:
		v := pycall.Value{Kind: pycall.Dict}
		for _, key := range slices.Sorted(maps.Keys(c)) {
			if item, ok := choicesOf(c[key]).example(); ok {
				v.Keys, v.Items = append(v.Keys, exampleOf(key)), append(v.Items, item)
			}
		}
		return v
	}
	return pycall.Value{Kind: pycall.None, Text: "None"}
}

// example returns a call that meets the expectation, if any can.
func (e expectation) example() pycall.Call {
	c := pycall.Call{Name: e.name}
	for _, name := range slices.Sorted(maps.Keys(e.params)) {
		if e.needs(name) {
			v, _ := e.params[name].example()
			c.Args = append(c.Args, pycall.Arg{Name: name, Value: v})
		}
	}
	return c
}

// needs reports whether a call must give the parameter.
func (e expectation) needs(name string) bool {
	return slices.Contains(e.schema.Required, name) || !e.params[name].optional()
}

func (p *problem) loadReference(calls []map[string]map[string]json.RawMessage) error {
	const field = "reference_answer"
	if len(calls) == 0 || len(calls) > maxCalls {
		return p.Rec.Errorf(field, "want a list of 1 to %d calls, each {name: {parameter: [accepted values]}}", maxCalls)
	}
	for i, call := range calls {
		if len(call) != 1 {
			return p.Rec.Errorf(field, "call %d names %d functions, want one", i+1, len(call))
		}
		for name, params := range call {
			e := expectation{name: name, schema: p.functions[name], params: map[string]choices{}}
			if e.schema == nil {
				return p.Rec.Errorf(field, `calls %q, which "function" does not describe`, name)
			}
			for param, raw := range params {
				dec := json.NewDecoder(bytes.NewReader(raw))
				dec.UseNumber()
				var v any
				if err := dec.Decode(&v); err != nil {
					return p.Rec.Errorf(field, "%w", err)
				}
				if e.params[param] = choicesOf(v); len(e.params[param]) == 0 {
					return p.Rec.Errorf(field, "call %d accepts no value for %q", i+1, param)
				}
			}
			p.reference = append(p.reference, e)
		}
	}
	return nil
}
