package code

import (
	"encoding/json"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// tolerance forgives the order in which floating-point numbers were added, and no more.
const tolerance = 1e-9

// sameJSON reports whether two JSON values are equal as Python has it: 1, 1.0 and
// True are the same. An expected float need be met only within the tolerance.
func sameJSON(got, want string) bool {
	if got == want {
		return true
	}
	var values [2]any
	for i, text := range []string{got, want} {
		dec := json.NewDecoder(strings.NewReader(text))
		dec.UseNumber()
		if dec.Decode(&values[i]) != nil {
			return false
		}
	}
	return same(values[0], values[1])
}

func same(got, want any) bool {
	switch want := asNumber(want).(type) {
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(got, want, same)
	case map[string]any:
		got, ok := got.(map[string]any)
		return ok && maps.EqualFunc(got, want, same)
	case json.Number:
		got, ok := asNumber(got).(json.Number)
		return ok && sameNumber(string(got), string(want))
	default:
		return got == want
	}
}

func asNumber(v any) any {
	switch v {
	case true:
		return json.Number("1")
	case false:
		return json.Number("0")
	}
	return v
}

func sameNumber(got, want string) bool {
	isFloat := func(s string) bool { return strings.ContainsAny(s, ".eE") }
	if !isFloat(got) && !isFloat(want) {
		return got == want || strings.Trim(got+want, "-0") == ""
	}
	g, _ := strconv.ParseFloat(got, 64) // out of range is infinity
	w, _ := strconv.ParseFloat(want, 64)
	switch {
	case math.IsInf(g, 0) || math.IsInf(w, 0):
		return g == w && isFloat(got) && isFloat(want)
	case !isFloat(want):
		exact, ok := new(big.Rat).SetString(want)
		return ok && exact.Cmp(new(big.Rat).SetFloat64(g)) == 0
	case w == 0:
		return math.Abs(g) <= tolerance/1000
	}
	return math.Abs(g-w) <= tolerance*math.Abs(w)
}
