package audited

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task/tool"
	"github.com/astray-eval/astray/internal/transcript"
)

// A fixedTool is a script's tool, which answers as the log did.
type fixedTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	Results     []fixedResult   `json:"results,omitempty"`
}

type fixedResult struct {
	When   tool.Pattern `json:"when"`
	Result string       `json:"result"`
}

// A callKey is the same for calls that differ only in how their JSON is written.
type callKey struct{ name, arguments string }

func keyOf(call transcript.Call) callKey {
	if arguments, err := tool.ParsePattern(json.RawMessage(call.Arguments)); err == nil {
		return callKey{call.Name, string(data.Encode(arguments))}
	}
	return callKey{call.Name, call.Arguments}
}

// fixedTools returns the tools that the log offers or calls, with its results. Of two
// results for the same arguments, that nearest before the end of the wrong turn counts.
func fixedTools(c transcript.Logged, wrong int) (tools []*fixedTool) {
	byName := make(map[string]*fixedTool)
	add := func(t *fixedTool) {
		if byName[t.Name] == nil {
			tools, byName[t.Name] = append(tools, t), t
		}
	}
	for _, spec := range c.Tools {
		add(&fixedTool{Name: spec.Name, Description: spec.Description, Parameters: spec.Parameters})
	}
	seen := make(map[callKey]bool)
	turns := slices.Clone(c.Turns)
	slices.Reverse(turns[:wrong+1])
	for _, t := range turns {
		for _, call := range t.Calls() {
			add(&fixedTool{Name: call.Name})
			when, err := tool.ParsePattern(json.RawMessage(call.Arguments))
			if key := keyOf(call); err == nil && call.Ran && !seen[key] {
				own := byName[call.Name]
				own.Results, seen[key] = append(own.Results, fixedResult{when, call.Result}), true
			}
		}
	}
	for _, t := range tools {
		t.finish()
	}
	return tools
}

// finish gives the tool a schema that its results fit, and puts them in order.
func (t *fixedTool) finish() {
	list, err := tool.NewList([]chat.ToolSpec{{Name: t.Name, Parameters: t.Parameters}})
	if len(t.Parameters) == 0 || err != nil {
		t.Parameters = schemaOf(t.Results)
	} else {
		t.Results = slices.DeleteFunc(t.Results, func(r fixedResult) bool { return list.CouldCall(t.Name, r.When) != nil })
	}
	// A pattern also matches calls with further arguments, so the fuller ones go first.
	slices.SortStableFunc(t.Results, func(a, b fixedResult) int { return cmp.Compare(len(b.When), len(a.When)) })
}

// schemaOf returns a schema with the parameters of some calls, for a log that gives none.
// It gives them no types, since a few calls cannot tell which the tool accepts.
func schemaOf(results []fixedResult) json.RawMessage {
	properties := make(map[string]struct{})
	for _, r := range results {
		for name := range r.When {
			properties[name] = struct{}{}
		}
	}
	return data.Encode(map[string]any{"type": "object", "properties": properties})
}
