package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
)

// maxTools is above what any provider takes in one request.
const maxTools = 1000

// defaultResult answers every call of a tool for which the record gives none.
const defaultResult = `{"ok":true}`

// Parse reads a record's fields "tools" and "mcp". It starts nothing.
func Parse(rec *data.Record) (*Set, error) {
	var f struct{ Tools, MCP json.RawMessage }
	if err := rec.Decode(&f); err != nil {
		return nil, err
	}
	s := new(Set)
	var err error
	if s.Server, err = parseCommand(f.MCP); err != nil {
		return nil, rec.Errorf("mcp", "%w", err)
	}
	list, err := data.Objects(f.Tools)
	if err != nil {
		return nil, rec.Errorf("tools", "%w", err)
	}
	if len(list) > maxTools {
		return nil, rec.Errorf("tools", "has %d entries; the limit is %d", len(list), maxTools)
	}
	for i, raw := range list {
		t, err := parseTool(raw)
		if err == nil && List(s.fixed).find(t.spec.Name) != nil {
			err = fmt.Errorf("an earlier one is named %q too", t.spec.Name)
		}
		if err != nil {
			return nil, rec.Errorf("tools", "tool %d: %w", i+1, err)
		}
		s.fixed = append(s.fixed, t)
	}
	return s, nil
}

type object map[string]json.RawMessage

// parseObject reads an object that has none but the given keys. Null is as good as absent.
func parseObject(raw json.RawMessage, keys ...string) (object, error) {
	var o object
	if json.Unmarshal(raw, &o) != nil || o == nil {
		return nil, fmt.Errorf("found %s, want an object with %q", data.Describe(raw), keys[0])
	}
	maps.DeleteFunc(o, func(_ string, v json.RawMessage) bool { return string(v) == "null" })
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if !slices.Contains(keys, key) {
			return nil, fmt.Errorf("has the key %q; use only %s", key, strings.Join(keys, ", "))
		}
	}
	return o, nil
}

// toolKeys are ours and OpenAI's, with Anthropic's and MCP's names for the parameters.
var toolKeys = []string{
	"name", "description", "parameters", "result", "results", "type", "function", "strict", "input_schema", "inputSchema",
}

func parseTool(raw json.RawMessage) (*tool, error) {
	o, err := parseObject(raw, toolKeys...)
	if err == nil && o["function"] != nil {
		var inner object
		inner, err = parseObject(o["function"], toolKeys...)
		maps.Copy(o, inner)
	}
	if err != nil {
		return nil, err
	}
	t := new(tool)
	switch {
	case o["type"] != nil && string(o["type"]) != `"function"`:
		return nil, fmt.Errorf(`has the type %s; only "function" is supported`, o["type"])
	case json.Unmarshal(o["name"], &t.spec.Name) != nil || len(strings.Fields(t.spec.Name)) != 1:
		return nil, errors.New(`want a "name" of one word, such as find_order`)
	case o["description"] != nil && json.Unmarshal(o["description"], &t.spec.Description) != nil:
		return nil, errors.New(`"description" must be text`)
	}
	t.spec.Parameters = json.RawMessage(cmp.Or(string(o["parameters"]), string(o["input_schema"]), string(o["inputSchema"]), noParameters))
	if t.schema, err = compile(t.spec.Parameters); err != nil {
		return nil, fmt.Errorf("parameters: %w", err)
	}
	if string(o["strict"]) == "true" {
		t.spec.Raw = data.Encode(map[string]any{"type": "function", "function": map[string]any{
			"name": t.spec.Name, "description": t.spec.Description, "parameters": t.spec.Parameters, "strict": true,
		}})
	}
	return t, t.parseResults(o)
}

// parseResults reads the cases under "results", then "result" as the one for any other call.
func (t *tool) parseResults(o object) error {
	list, err := data.Objects(o["results"])
	if err != nil {
		return fmt.Errorf("results: %w", err)
	}
	for i, raw := range list {
		c, err := t.parseCase(raw)
		if err != nil {
			return fmt.Errorf("results: entry %d: %w", i+1, err)
		}
		t.cases = append(t.cases, c)
	}
	switch {
	case o["result"] != nil:
		t.cases = append(t.cases, fixedResult{result: resultText(o["result"])})
	case t.cases == nil:
		t.cases = []fixedResult{{result: defaultResult}}
	}
	return nil
}

func (t *tool) parseCase(raw json.RawMessage) (c fixedResult, err error) {
	o, err := parseObject(raw, "result", "when")
	if err != nil {
		return c, err
	}
	if o["result"] == nil {
		return c, errors.New(`has no "result"`)
	}
	if c.when, err = ParsePattern(o["when"]); err == nil {
		err = t.schema.hasKeys(c.when)
	}
	if err != nil {
		return c, fmt.Errorf("when: %w", err)
	}
	c.result = resultText(o["result"])
	return c, nil
}

// resultText returns a string as it is, and any other value as JSON.
func resultText(raw json.RawMessage) (text string) {
	if json.Unmarshal(raw, &text) == nil {
		return text
	}
	var b bytes.Buffer
	_ = json.Compact(&b, raw) // it came from a decoder
	return b.String()
}

// parseCommand reads a list of words, or "command" and "args" as MCP clients have them.
func parseCommand(raw json.RawMessage) ([]string, error) {
	if data.IsBlank(raw) {
		return nil, nil
	}
	errForm := errors.New(`want a list such as ["python3", "server.py"]; no shell is involved`)
	parts := []json.RawMessage{raw}
	if raw[0] == '{' {
		o, err := parseObject(raw, "command", "args")
		if err != nil {
			return nil, fmt.Errorf("%w. The server is reached over its standard input, and inherits astray's environment", err)
		}
		if parts = []json.RawMessage{o["command"]}; o["args"] != nil {
			parts = append(parts, o["args"])
		}
	} else if raw[0] != '[' {
		return nil, errForm
	}
	var words []string
	for _, part := range parts {
		var items []json.RawMessage
		if json.Unmarshal(part, &items) != nil {
			items = []json.RawMessage{part}
		}
		for _, item := range items {
			if len(item) == 0 || strings.ContainsRune("{[n", rune(item[0])) {
				return nil, errForm
			}
			words = append(words, resultText(item))
		}
	}
	if len(words) == 0 || words[0] == "" {
		return nil, errForm
	}
	return words, nil
}
