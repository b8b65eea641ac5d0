package suite

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// An errand is a request that function calls fulfil.
type errand struct {
	name      string
	shards    []string
	functions []function
	calls     []string // each `name: "parameter": value, ...`, the values in JSON
}

// A function is a schema. Each parameter is written "name type: description",
// where the type may be a|b for one of several words or []type for a list.
// All are required.
type function struct {
	name, description string
	parameters        []string
}

func (f function) schema(l level) object {
	properties, required := object{}, []string{}
	for _, p := range l.cutAll(f.parameters) {
		head, description, _ := strings.Cut(p, ": ")
		name, kind, _ := strings.Cut(head, " ")
		property := object{"type": kind, "description": description}
		if item, isList := strings.CutPrefix(kind, "[]"); isList {
			property["type"], property["items"] = "array", object{"type": item}
		} else if strings.Contains(kind, "|") {
			property["type"], property["enum"] = "string", strings.Split(kind, "|")
		}
		properties[name], required = property, append(required, name)
	}
	return object{
		"name": f.name, "description": f.description,
		"parameters": object{"type": "dict", "properties": properties, "required": required},
	}
}

// errands gives each template one function that it does not need, or two at
// the standard level.
func errands(l level) []*template {
	all := allErrands()
	templates := make([]*template, len(all))
	for i, e := range all {
		var schemas []object
		for _, f := range e.functions {
			schemas = append(schemas, f.schema(l))
		}
		for step := 1; step <= 1+int(l); step++ {
			schemas = append(schemas, all[(i+step)%len(all)].functions[0].schema(l))
		}
		templates[i] = e.template(l, schemas)
	}
	return templates
}

func (e errand) template(l level, schemas []object) *template {
	t := newTemplate(e.name, l.cutAll(e.shards))
	calls := l.cutAll(e.calls)
	t.solve = func(v *values) string { return v.fill(strings.Join(calls, "\n")) }
	t.finish = func(v *values, record object) {
		var reference []object
		for _, call := range calls {
			reference = append(reference, referenceCall(v.fill(call)))
		}
		record["function"] = gen.Shuffled(v.random(), schemas)
		record["fully_specified_question"] = [][]object{{{"role": "user", "content": v.request()}}}
		record["reference_answer"] = reference
	}
	return t
}

// referenceCall turns a filled call into the form that lists accepted values.
func referenceCall(call string) object {
	name, list, _ := strings.Cut(call, ": ")
	var arguments map[string]json.RawMessage
	if err := json.Unmarshal([]byte("{"+list+"}"), &arguments); err != nil {
		panic(fmt.Sprintf("call %s: %v", call, err))
	}
	accepted := object{}
	for parameter, value := range arguments {
		accepted[parameter] = []json.RawMessage{value}
	}
	return object{name: accepted}
}
