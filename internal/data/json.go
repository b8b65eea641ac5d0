package data

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// MaxDepth is the deepest nesting in a record. The paper's are nested 10 deep.
const MaxDepth = 100

var ErrTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)

// TooDeep reports whether the object or array that text starts with nests past the limit.
func TooDeep(text []byte) bool {
	depth, inString := 0, false
	for i := 0; i < len(text) && depth <= MaxDepth; i++ {
		switch b := text[i]; {
		case inString && b == '\\':
			i++
		case b == '"':
			inString = !inString
		case inString:
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			depth--
		}
		if depth <= 0 {
			return false
		}
	}
	return depth > MaxDepth
}

// Describe names the type of a JSON value.
func Describe(value []byte) string {
	switch value[0] {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "text"
	case 't', 'f', 'n':
		return string(value)
	}
	return "a number"
}

// Encode returns v as compact JSON that leaves <, > and & as they are.
func Encode(v any) json.RawMessage {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // callers pass nothing that JSON lacks, such as NaN
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

// IsBlank reports whether a JSON value is absent, null, or an empty text, list or object.
func IsBlank(value json.RawMessage) bool {
	text := string(bytes.Join(bytes.Fields(value[:min(len(value), 64)]), nil))
	return len(value) <= 64 && slices.Contains([]string{"", "null", `""`, "[]", "{}"}, text)
}

// Objects returns the items of a list, or one object as a list of one.
func Objects(value json.RawMessage) (list []json.RawMessage, err error) {
	switch {
	case IsBlank(value):
		return nil, nil
	case value[0] == '{':
		return []json.RawMessage{value}, nil
	case json.Unmarshal(value, &list) != nil:
		return nil, fmt.Errorf("found %s, want a list", Describe(value))
	}
	return list, nil
}

// asList returns an object as a list of one, and any other value as it is.
func asList(value json.RawMessage) json.RawMessage {
	if bytes.HasPrefix(value, []byte("{")) {
		return Encode([]json.RawMessage{value})
	}
	return value
}

// respell appends v with its strings escaped as [Encode] does it. Keys keep their
// order, which a model sees in a tool's parameters and results.
func respell(out []byte, v gjson.Result) []byte {
	switch v.Type {
	case gjson.String:
		return append(out, Encode(v.Str)...)
	case gjson.JSON:
	default:
		return append(out, v.Raw...)
	}
	brackets := "[]"
	if v.IsObject() {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for key, item := range v.ForEach {
		if v.IsObject() {
			out = append(respell(out, key), ':')
		}
		out = append(respell(out, item), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), brackets[1])
}
