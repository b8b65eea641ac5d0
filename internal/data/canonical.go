package data

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
)

// canonical returns the record as it is stored. Only a script, and a custom record
// whose checks are one object, are respelled.
func (r *Record) canonical() (*Record, error) {
	if r.Script != nil {
		return Parse(r.canonicalScript(), r.Pos)
	}
	if r.Task == "custom" && gjson.GetBytes(r.Raw, "checks").IsObject() {
		f, _ := parseFields(r.Raw) // it has been parsed before
		f["checks"] = asList(f["checks"])
		r.Raw = Encode(f)
	}
	return r, nil
}

// canonicalScript returns a script in the one spelling that all its forms share, so
// that its conversations are found again after a move from a table to YAML.
func (r *Record) canonicalScript() json.RawMessage {
	f, _ := parseFields(r.Raw) // it has been parsed before
	maps.DeleteFunc(f, func(_ string, v json.RawMessage) bool { return IsBlank(v) })
	if id, _ := f.text("id"); id == r.ID {
		delete(f, "id")
	}
	f["task_id"], f["task"] = Encode(r.ID), Encode(r.Task)
	if r.Group != "" {
		f["group"] = Encode(r.Group)
	}
	if delete(f, "must_pass"); r.MustPass {
		f["must_pass"] = Encode(true)
	}
	for _, name := range []string{"max_turns", "max_tool_calls"} {
		text, _ := f.text(name)
		if n, ok := wholeNumber(text); ok {
			f[name] = Encode(n)
		}
	}
	for _, name := range []string{"checks", "always", "tools"} {
		if f[name] != nil {
			f[name] = asList(f[name])
		}
	}
	var turns []fields
	for _, t := range r.Script.Turns {
		turn := fields{"user": Encode(t.User)}
		if t.Reply != "" {
			turn["reply"] = Encode(t.Reply)
		}
		if t.Checks != "" {
			turn["checks"] = asList(json.RawMessage(t.Checks))
		}
		turns = append(turns, turn)
	}
	if turns != nil {
		f["turns"] = Encode(turns)
	}
	return respell(nil, gjson.ParseBytes(Encode(f)))
}

// agentFields describe the agent under test, and how strictly it is gated. All other
// fields of a record describe its case.
var agentFields = []string{"system", "tools", "mcp", "max_tool_calls", "must_pass"}

// DifferOnlyInAgent reports whether two records are different, and yet the same case.
func DifferOnlyInAgent(a, b json.RawMessage) bool {
	caseOf := func(raw json.RawMessage) string {
		f, _ := parseFields(raw) // nil for a log that has no record
		maps.DeleteFunc(f, func(name string, _ json.RawMessage) bool { return slices.Contains(agentFields, name) })
		return string(Encode(f))
	}
	return a != nil && b != nil && !bytes.Equal(a, b) && caseOf(a) == caseOf(b)
}
