package app

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
)

// The keys under which apps and their frameworks put the parts of a call.
var (
	idKeys       = []string{"tool_call_id", "toolCallId", "call_id", "id"}
	nameKeys     = []string{"function.name", "name", "tool", "tool_name", "toolName", "function"}
	argumentKeys = []string{"function.arguments", "arguments", "args", "input", "parameters", "params", "tool_input"}
	resultKeys   = []string{"result", "output"}
)

// A toolUse is what one item of a response says of a call. In a stream, that may be only a part.
type toolUse struct {
	chat.ToolUse
	id, index string
	raw       string // the item, to show in an error
}

// parseUses returns the items in v, which is one, a list, or lists within a list.
func parseUses(v gjson.Result) (uses []toolUse, _ error) {
	items := flatten(nil, v)
	for _, item := range items {
		if item.Type != items[0].Type { // or a result beside its call would pass for a name
			return nil, fmt.Errorf("%s is not of the same form as the call before it", item.Raw)
		}
		use, err := parseUse(item)
		if err != nil {
			return nil, err
		}
		uses = append(uses, use)
	}
	return uses, nil
}

func flatten(items []gjson.Result, v gjson.Result) []gjson.Result {
	if v.Type == gjson.Null {
		return items
	}
	if !v.IsArray() {
		return append(items, v)
	}
	for _, item := range v.ForEach {
		items = flatten(items, item)
	}
	return items
}

func parseUse(item gjson.Result) (toolUse, error) {
	if isName(item.Str) {
		return toolUse{ToolUse: chat.ToolUse{Name: item.Str}}, nil
	}
	if !item.IsObject() {
		return toolUse{}, fmt.Errorf("%s is neither a call nor a tool's name", item.Raw)
	}
	use := toolUse{id: first(item, idKeys).String(), index: item.Get("index").String(), raw: item.Raw}
	arguments := first(item, argumentKeys)
	use.Name, use.Arguments, use.Result = first(item, nameKeys).Str, arguments.String(), first(item, resultKeys).String()
	if use.Name == "" || arguments.Exists() {
		return use, nil
	}
	// Arguments under an unknown key must not pass for none.
	for _, object := range []gjson.Result{item, item.Get("function")} {
		for key, value := range object.Map() {
			if value.IsObject() && len(value.Map()) > 0 && key != "function" && !slices.Contains(resultKeys, key) {
				return use, fmt.Errorf(`the call of %s has %q but no "arguments"`, use.Name, key)
			}
		}
	}
	return use, nil
}

// first returns the value of the first of keys that is there and not null.
func first(item gjson.Result, keys []string) gjson.Result {
	for _, key := range keys {
		if v := item.Get(key); v.Type != gjson.Null {
			return v
		}
	}
	return gjson.Result{}
}

// isName tells a tool's name from prose, code and JSON.
func isName(s string) bool {
	const longest = 128
	return strings.TrimSpace(s) != "" && len(s) <= longest && !strings.ContainsAny(s, "\n,!?\"(){}[]")
}

// whole returns the call, once all of it has come. Arguments that are one plain
// value are given the name "input".
func (u toolUse) whole() (chat.ToolUse, error) {
	text := cmp.Or(strings.TrimSpace(u.Arguments), "{}")
	switch {
	case text[0] != '{':
		encoded, _ := json.Marshal(map[string]string{"input": u.Arguments}) // strings always encode
		text = string(encoded)
	case !json.Valid([]byte(text)):
		return chat.ToolUse{}, fmt.Errorf("the arguments of %s are not JSON: %s", u.Name, text)
	}
	u.Arguments = text
	return u.ToolUse, nil
}
