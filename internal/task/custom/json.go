package custom

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// jsonTest returns the test that a reply's JSON has the wanted values. A table
// can only give those as text.
func jsonTest(raw json.RawMessage) (func(string) result, error) {
	text := string(raw)
	_ = json.Unmarshal(raw, &text) // anything but a string stays as it is
	text = strings.TrimSpace(text)
	want, length := decodeJSON(text)
	if length == 0 || length < len(text) {
		return nil, errors.New(`want an object or array, such as {"city": "Oslo"}`)
	}
	return func(answer string) result {
		got := lastJSON(answer, want)
		if got == nil {
			return result{note: "no such JSON in the reply"}
		}
		note := differ("$", got, want)
		return result{pass: note == "", note: note}
	}, nil
}

// decodeJSON returns the object or array that text starts with, and its length, or 0.
func decodeJSON(text string) (value any, length int) {
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	if strings.IndexAny(text, "{[") != 0 || dec.Decode(&value) != nil {
		return nil, 0
	}
	return value, int(dec.InputOffset())
}

// lastJSON returns the last outermost value in text that is an object, or an
// array, as like is.
func lastJSON(text string, like any) (last any) {
	const maxFailures = 100 // bounds the work on a reply that is all brackets
	_, wantObject := like.(map[string]any)
	for failures := 0; failures < maxFailures; {
		start := strings.IndexAny(text, "{[")
		if start < 0 {
			break
		}
		value, length := decodeJSON(text[start:])
		if length == 0 {
			failures++
		} else if _, isObject := value.(map[string]any); isObject == wantObject {
			last = value
		}
		text = text[start+max(length, 1):]
	}
	return last
}

// differ says where got first lacks a value of want, or returns "". Objects
// may have more keys; arrays must match item for item.
func differ(path string, got, want any) string {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			return differObjects(path, got, want)
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			return differArrays(path, got, want)
		}
	case json.Number:
		if got, ok := got.(json.Number); ok && sameNumber(got, want) {
			return ""
		}
	default:
		if got == want {
			return ""
		}
	}
	shown, _ := json.Marshal(got) // it came from a decoder
	return path + " is " + safetext.Line(string(shown), 80)
}

func differObjects(path string, got, want map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		value, ok := got[key]
		if !ok {
			return path + "." + key + " is missing"
		}
		if note := differ(path+"."+key, value, want[key]); note != "" {
			return note
		}
	}
	return ""
}

func differArrays(path string, got, want []any) string {
	for i := range want {
		if note := differ(fmt.Sprintf("%s[%d]", path, i), got[i], want[i]); note != "" {
			return note
		}
	}
	return ""
}

func sameNumber(a, b json.Number) bool {
	x, okX := number.Parse(a.String())
	y, okY := number.Parse(b.String())
	return a == b || okX && okY && x.Cmp(y) == 0
}
