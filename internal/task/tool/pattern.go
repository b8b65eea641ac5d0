package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Pattern is the values that a call's arguments must have. They may have others too.
type Pattern map[string]any

// ParsePattern reads a JSON object. Nothing at all is the pattern of any call.
func ParsePattern(raw json.RawMessage) (Pattern, error) {
	p := decodeArguments(string(raw))
	if p == nil {
		return nil, errors.New(`want the arguments by name, such as {"order": "5512"}`)
	}
	return p, nil
}

// Matches reports whether a call's arguments have the pattern's values.
func (p Pattern) Matches(arguments string) bool {
	return len(p) == 0 || matches(decodeArguments(arguments), map[string]any(p))
}

// IsGivenIn reports whether a text has each of the pattern's values, in any case.
func (p Pattern) IsGivenIn(text string) bool {
	text = strings.ToLower(text)
	for _, value := range p {
		if !strings.Contains(text, strings.ToLower(fmt.Sprint(value))) {
			return false
		}
	}
	return true
}

// matches lets an object have further keys, and wants an array item for item.
//
// YAML and tables make 5512 a number where a tool may want the text "5512". So a
// number or truth value equals the same text, and the schema alone decides on types.
func matches(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && matches(object[key], value)
		}
		return ok
	case []any:
		array, ok := got.([]any)
		return ok && slices.EqualFunc(array, want, matches)
	case nil:
		return got == nil
	}
	switch got := got.(type) {
	case nil, map[string]any, []any:
		return false
	case json.Number:
		if want, ok := want.(json.Number); ok && sameValue(got, want) {
			return true
		}
	}
	return fmt.Sprint(got) == fmt.Sprint(want)
}

// sameValue reports whether two spellings, such as 2 and 2.0, are of one number.
// Long ids that a float cannot tell apart are not.
func sameValue(a, b json.Number) bool {
	const exact = 1 << 53
	x, errX := strconv.ParseFloat(a.String(), 64)
	y, errY := strconv.ParseFloat(b.String(), 64)
	return errX == nil && errY == nil && x == y && -exact < x && x < exact
}
