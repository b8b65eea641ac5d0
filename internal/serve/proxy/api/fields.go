package api

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
)

// maxValues bounds the JSON values in a request, each of which takes far more
// memory decoded than the two bytes that it can be written in.
const maxValues = 500_000

// Parse returns the fields of a request's body.
func Parse(body []byte) (fields chat.Fields, _ error) {
	if len(body) > maxValues && countValues(body) > maxValues {
		return nil, fmt.Errorf("the request holds over %d JSON values", maxValues)
	}
	if err := json.Unmarshal(body, &fields); err != nil {
		return nil, fmt.Errorf("the body must be a JSON object: %w", err)
	}
	return fields, nil
}

// countValues counts, near enough, the values in a JSON text.
func countValues(text []byte) (n int) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			n++
		}
	}
	return n
}

// Fields takes a JSON object apart, and remembers the first fault.
type Fields struct {
	Rest chat.Fields
	Err  error
}

// Take moves a field into v. One that is absent or null leaves v as it is.
func (f *Fields) Take(key string, v any, want string) {
	if raw, ok := f.Rest[key]; ok && json.Unmarshal(raw, v) != nil {
		f.want(key, want)
	}
	delete(f.Rest, key)
}

// Any takes a field of any type. One that is absent is null.
func (f *Fields) Any(key string) gjson.Result {
	defer delete(f.Rest, key)
	return gjson.ParseBytes(f.Rest[key])
}

// Object takes a field that is an object or null.
func (f *Fields) Object(key string) gjson.Result {
	v := f.Any(key)
	if v.Type != gjson.Null && !v.IsObject() {
		f.want(key, "an object")
	}
	return v
}

// List takes a field that is a list or null.
func (f *Fields) List(key string) []gjson.Result {
	v := f.Any(key)
	if v.Type != gjson.Null && !v.IsArray() {
		f.want(key, "a list")
	}
	return v.Array()
}

func (f *Fields) want(key, what string) {
	if f.Err == nil {
		f.Err = fmt.Errorf("%s must be %s", key, what)
	}
}

// Unknown returns the fields that were not taken, or nil.
func (f *Fields) Unknown() chat.Fields {
	if len(f.Rest) == 0 {
		return nil
	}
	return f.Rest
}

// Each decodes the items of the named list.
func Each[In, Out any](name string, items []In, decode func(In) (Out, error)) (decoded []Out, _ error) {
	err := Visit(name, items, func(item In) error {
		v, err := decode(item)
		decoded = append(decoded, v)
		return err
	})
	return decoded, err
}

// Visit calls visit for the items of the named list, and says which of them an error is about.
func Visit[In any](name string, items []In, visit func(In) error) error {
	for i, item := range items {
		if err := visit(item); err != nil {
			return fmt.Errorf("%s[%d]: %w", name, i, err)
		}
	}
	return nil
}
