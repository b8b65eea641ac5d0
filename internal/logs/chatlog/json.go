package chatlog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// An object is the fields of a JSON object. Looking one up does not scan the
// text again, as gjson's Get would.
type object []field

type field struct {
	name  string
	value gjson.Result
}

// objectOf returns nil if v is no object.
func objectOf(v gjson.Result) (o object) {
	if v.IsObject() {
		o = make(object, 0, 4)
		v.ForEach(func(name, value gjson.Result) bool {
			o = append(o, field{name.Str, value})
			return true
		})
	}
	return o
}

// get returns the value of the first of the names that has one other than null.
// If a name comes twice, the last counts, as it does for most readers of JSON.
func (o object) get(names ...string) gjson.Result {
	for _, name := range names {
		for i := len(o) - 1; i >= 0; i-- {
			if o[i].name == name && o[i].value.Type != gjson.Null {
				return o[i].value
			}
		}
	}
	return gjson.Result{}
}

// has reports whether any of the names is there, be it as null.
func (o object) has(names ...string) bool {
	for _, f := range o {
		if slices.Contains(names, f.name) {
			return true
		}
	}
	return false
}

// text returns the first string among the names' values that is not empty, or
// any other value as JSON.
func (o object) text(names ...string) string {
	for _, name := range names {
		if text := textOf(o.get(name)); text != "" {
			return text
		}
	}
	return ""
}

func textOf(v gjson.Result) string {
	switch {
	case v.Type == gjson.String || v.Type == gjson.Null:
		return v.Str
	case strings.Contains(v.Raw, "\n"): // the file's indentation is no part of the value
		return v.Get("@ugly").Raw
	}
	return v.Raw
}

// unquoted returns the object or array that a string holds as JSON, or else v.
func unquoted(v gjson.Result) gjson.Result {
	if text := strings.TrimSpace(v.Str); strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		if !data.TooDeep([]byte(text)) && gjson.Valid(text) {
			return gjson.Parse(text)
		}
	}
	return v
}

// notANumber matches what Python writes for a number that JSON lacks. gjson reads it.
var notANumber = lazyre.New(`([:,\[]\s*)(NaN|-?Infinity)`)

func checkSyntax(text string) error {
	if gjson.Valid(text) {
		return nil
	}
	text = notANumber().ReplaceAllString(text, "${1}0")
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return fmt.Errorf("invalid JSON: %w", err)
	}
	return nil
}

// brief shortens a value for a message.
func brief(v gjson.Result) string {
	return fmt.Sprintf("%.40q", cmp.Or(strings.TrimSpace(textOf(v)), "nothing"))
}
