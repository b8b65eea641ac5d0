package custom

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// jsonTest returns the test that a reply's JSON has the wanted values. A table
// can only give those as text.
func jsonTest(raw json.RawMessage) (func(sample) result, error) {
	text := string(raw)
	_ = json.Unmarshal(raw, &text) // anything but a string stays as it is
	text = strings.TrimSpace(text)
	want, length := decodeJSON(text)
	if length == 0 || length < len(text) {
		return nil, errors.New(`want an object or array, such as {"city": "Oslo"}`)
	}
	return func(s sample) result { return checkJSON(s.text, want) }, nil
}

// checkJSON compares the JSON value that a reply gives as its answer with want. It
// is unsure if the reply has another, with keys in common, that would fare otherwise.
func checkJSON(reply string, want any) result {
	_, wantObject := want.(map[string]any)
	all := slices.DeleteFunc(findJSON(reply), func(v jsonValue) bool { return v.isObject != wantObject })
	if len(all) == 0 {
		return result{note: "no such JSON in the reply"}
	}
	best := 0
	for i, v := range all {
		if v.prominence >= all[best].prominence {
			best = i
		}
	}
	r := result{note: "the JSON is broken", rival: all[best].prominence > aside}
	if got := all[best].value; got != nil {
		r.note = differ("$", got, want)
		r.pass = r.note == ""
	}
	for _, other := range all {
		passes := other.value != nil && differ("$", other.value, want) == ""
		similar := other.value != nil && sharesKey(other.value, want)
		level := other.prominence == all[best].prominence
		competes := level && (similar || other.value == nil) || similar && other.prominence > aside
		r.unsure = r.unsure || competes && passes != r.pass
	}
	return r
}

func sharesKey(got, want any) bool {
	object, _ := got.(map[string]any)
	wanted, isObject := want.(map[string]any)
	for key := range wanted {
		if _, ok := object[key]; ok {
			return true
		}
	}
	return !isObject
}

// A jsonValue is an outermost object or array in a reply.
type jsonValue struct {
	value      any // nil if it is broken
	isObject   bool
	prominence int
}

// How a value stands in a reply. Of the most prominent ones, the last is the answer.
const (
	aside  = iota // in a sentence, and broken, empty or like the citation [1]
	inline        // in a sentence
	block         // on lines of its own
)

var (
	jsonStart = lazyre.New(`^(\{\s*["'}\w]|\[\s*([\]\[{"\d-]|true|false|null))`)
	emptyJSON = lazyre.New(`^(\{\s*\}|\[\s*\d{0,2}\s*\])$`)
)

// findJSON returns the outermost values in a text. Nothing inside a broken one counts.
func findJSON(text string) (all []jsonValue) {
	for from := 0; ; {
		i := strings.IndexAny(text[from:], "{[")
		if i < 0 {
			return all
		}
		start := from + i
		if from = start + 1; !jsonStart().MatchString(text[start:min(len(text), start+200)]) {
			continue
		}
		from = start + bracketed(text[start:])
		v := jsonValue{isObject: text[start] == '{', prominence: inline}
		v.value, _ = decodeJSON(text[start:from])
		before, after := strings.TrimRight(text[:start], " \t`"), strings.TrimLeft(text[from:], " \t\r`")
		startsLine := before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "`json")
		switch {
		case startsLine && (after == "" || after[0] == '\n'):
			v.prominence = block
		case v.value == nil, emptyJSON().MatchString(text[start:from]):
			v.prominence = aside
		}
		all = append(all, v)
	}
}

// bracketed returns the length of the brackets that text starts with. Brackets
// that are never closed end at a fence, or at a blank line before a word.
func bracketed(text string) int {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			rest := text[i+1:]
			inString = false
			if strings.HasPrefix(rest, "```") || len(rest) > 1 && rest[0] == '\n' && inWord(rune(rest[1])) {
				return i
			}
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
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
