package world

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// A function is one tool of a world.
type function struct {
	name, description string
	params            []param
	// run gets arguments that fit the params. Its error is for the model to read.
	run func(args) (string, error)
}

// A param is one parameter of a function.
type param struct {
	name     string
	schema   string // the members of its JSON Schema
	optional bool
	fallback any // its value if it is left out, or nil
}

func text(name string) param { return param{name: name, schema: `"type":"string"`} }

func texts(name string) param {
	return param{name: name, schema: `"type":"array","items":{"type":"string"}`, optional: true}
}

func number(name string, least, most int) param {
	return param{name: name, schema: fmt.Sprintf(`"type":"integer","minimum":%d,"maximum":%d`, least, most)}
}

func oneOf(name string, choices ...string) param {
	return param{name: name, schema: fmt.Sprintf(`"type":"string","enum":%s`, data.Encode(choices))}
}

func flag(name string) param { return param{name: name, schema: `"type":"boolean"`} }

// or returns p as optional. A fallback that is not nil is its default.
func (p param) or(fallback any) param {
	if p.optional, p.fallback = true, fallback; fallback != nil {
		p.schema += `,"default":` + string(data.Encode(fallback))
	}
	return p
}

// spec forbids other arguments, so that a misnamed one is never silently dropped.
func (f function) spec() chat.ToolSpec {
	var properties []string
	required := []string{}
	for _, p := range f.params {
		if properties = append(properties, fmt.Sprintf("%q:{%s}", p.name, p.schema)); !p.optional {
			required = append(required, p.name)
		}
	}
	return chat.ToolSpec{Name: f.name, Description: f.description, Parameters: fmt.Appendf(nil,
		`{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`,
		strings.Join(properties, ","), data.Encode(required))}
}

// args are the arguments of a call, by name. One that is absent reads as zero.
type args map[string]any

// arguments reads valid arguments, and fills in the defaults.
func (f function) arguments(valid string) args {
	a := args{}
	for _, p := range f.params {
		if p.fallback != nil {
			a[p.name] = p.fallback
		}
	}
	_ = json.Unmarshal([]byte(valid), &a) // only empty text fails, and that means none
	return a
}

func (a args) has(name string) bool { return a[name] != nil }

func (a args) flag(name string) bool { return a[name] == true }

func (a args) text(name string) string {
	s, _ := a[name].(string)
	return strings.TrimSpace(s)
}

func (a args) number(name string) int {
	n, _ := a[name].(float64)
	return int(n)
}

func (a args) texts(name string) (all []string) {
	items, _ := a[name].([]any)
	for _, item := range items {
		all = append(all, strings.TrimSpace(item.(string)))
	}
	return all
}

// keyed is a thing that calls name by an id.
type keyed interface{ key() string }

// find returns the item with an id, in any case.
func find[T keyed](items []T, what, id string) (*T, error) {
	if i := slices.IndexFunc(items, func(item T) bool { return strings.EqualFold(item.key(), id) }); i >= 0 {
		return &items[i], nil
	}
	return nil, fmt.Errorf("there is no %s with the id %q", what, safetext.Line(id, 40))
}

// among returns a name as the list spells it.
func among(names []string, what, name string) (string, error) {
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 {
		return names[i], nil
	}
	return "", fmt.Errorf("unknown %s %q; there are: %s", what, safetext.Line(name, 40), strings.Join(names, ", "))
}

// lines describes each item on a line of its own, but for those described as "".
// That takes fewer tokens than JSON would.
func lines[T any](items []T, describe func(T) string) string {
	var all []string
	for _, item := range items {
		if line := describe(item); line != "" {
			all = append(all, line)
		}
	}
	return cmp.Or(strings.Join(all, "\n"), "none")
}

// when returns the text if the condition holds, and else "".
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
