package actions

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// A function is one that the model is offered.
type function struct {
	name, description string
	parameters        []parameter
}

type parameter struct {
	name, kind, description string
	enum                    []string
	preset                  any // its default, or nil if it is required
}

// A call is one that a request needs.
type call struct {
	name string
	args args
}

// args are strings, ints and bools, by parameter. An optional parameter with no value
// or a zero one was not asked for. A value that the function does not take is left out.
type args map[string]any

// with returns a copy of a, with more arguments or other ones.
func (a args) with(more args) args {
	a = maps.Clone(a)
	maps.Copy(a, more)
	return a
}

// define returns a function. A parameter is written "name type: Description." or, if it
// is optional, "name type=default: Description.". The type is string, integer, boolean,
// date, time, or words joined by |.
func define(name, description string, parameters ...string) function {
	f := function{name: name, description: description}
	for _, text := range parameters {
		f.parameters = append(f.parameters, parseParameter(text))
	}
	return f
}

func parseParameter(text string) (p parameter) {
	head, description, _ := strings.Cut(text, ": ")
	head, preset, optional := strings.Cut(head, "=")
	p.name, p.kind, _ = strings.Cut(head, " ")
	switch p.description = description; {
	case p.kind == "date":
		p.kind, p.description = "string", description+" Written YYYY-MM-DD."
	case p.kind == "time":
		p.kind, p.description = "string", description+" Written HH:MM, on the 24-hour clock."
	case strings.Contains(p.kind, "|"):
		p.kind, p.enum = "string", strings.Split(p.kind, "|")
	}
	if !optional {
		return p
	}
	switch p.kind {
	case "integer":
		p.preset, _ = strconv.Atoi(preset)
	case "boolean":
		p.preset = false // always, since args cannot ask for false
	default:
		p.preset = preset
	}
	p.description += " Default: " + literal(p.preset) + "."
	return p
}

// small returns f with only its first sentence and its required parameters.
func (f function) small() function {
	if first, _, more := strings.Cut(f.description, ". "); more {
		f.description = first + "."
	}
	f.parameters = slices.DeleteFunc(slices.Clone(f.parameters), func(p parameter) bool { return p.preset != nil })
	return f
}

func (f function) schema() gen.Object {
	properties, required := gen.Object{}, []string{}
	for _, p := range f.parameters {
		property := gen.Object{"type": p.kind, "description": p.description}
		if p.enum != nil {
			property["enum"] = p.enum
		}
		if p.preset == nil {
			required = append(required, p.name)
		}
		properties[p.name] = property
	}
	return gen.Object{
		"name": f.name, "description": f.description,
		"parameters": gen.Object{"type": "dict", "properties": properties, "required": required},
	}
}

// isDefault reports whether a call with these arguments may leave p out.
func (p parameter) isDefault(a args) bool {
	value := a[p.name]
	return p.preset != nil && (value == p.preset || value == nil || value == 0 || value == "")
}

// accepted returns the accepted values of each parameter, as a reference lists them.
func (f function) accepted(a args) gen.Object {
	accepted := gen.Object{}
	for _, p := range f.parameters {
		if p.isDefault(a) {
			accepted[p.name] = []any{p.preset, ""}
		} else {
			accepted[p.name] = []any{a[p.name]}
		}
	}
	return accepted
}

// python returns the shortest right call.
func (f function) python(a args) string {
	var given []string
	for _, p := range f.parameters {
		if !p.isDefault(a) {
			given = append(given, p.name+"="+literal(a[p.name]))
		}
	}
	return f.name + "(" + strings.Join(given, ", ") + ")"
}

// literal returns a value in Python's syntax.
func literal(value any) string {
	switch value := value.(type) {
	case string:
		return strconv.Quote(value)
	case int:
		return strconv.Itoa(value)
	case bool:
		return either(value, "True", "False")
	}
	panic(fmt.Sprintf("an argument is %v, not a string, an int or a bool", value))
}
