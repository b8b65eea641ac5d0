package code

import (
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

func numbers(lo, hi int) []dialog.Value { return dialog.Numbers(lo, hi, 1) }

func tens(lo, hi int) []dialog.Value { return dialog.Numbers(lo, hi, 10) }

// quoted returns strings that are said in quotes.
func quoted(codes ...string) (values []dialog.Value) {
	for _, code := range codes {
		values = append(values, dialog.Value{Text: `"` + code + `"`, Code: code})
	}
	return values
}

// fixed is the one value of a fact that either holds or does not.
func fixed() []dialog.Value { return dialog.Choices("yes") }

// atMost returns n, lowered to a fact's number if that holds.
func atMost(v dialog.Values, name string, n int) int {
	if limit, ok := v[name]; ok {
		return min(n, limit.N)
	}
	return n
}

// atLeast returns n, raised to a fact's number if that holds.
func atLeast(v dialog.Values, name string, n int) int {
	if limit, ok := v[name]; ok {
		return max(n, limit.N)
	}
	return n
}

// above reports whether a fact holds and n is more than its number.
func above(v dialog.Values, name string, n int) bool { return atMost(v, name, n) != n }

// below reports whether a fact holds and n is less than its number.
func below(v dialog.Values, name string, n int) bool { return atLeast(v, name, n) != n }

// equals reports whether a fact holds and n is its number.
func equals(v dialog.Values, name string, n int) bool { return v.Has(name) && v.N(name) == n }

// divides reports whether a fact holds and n is a multiple of its number.
func divides(v dialog.Values, name string, n int) bool { return v.Has(name) && n%v.N(name) == 0 }

// contains reports whether a fact holds and the text contains its code.
func contains(v dialog.Values, name, text string) bool {
	return v.Has(name) && strings.Contains(text, v.Code(name))
}

// starts reports whether a fact holds and the text starts with its code.
func starts(v dialog.Values, name, text string) bool {
	return v.Has(name) && strings.HasPrefix(text, v.Code(name))
}

// cased applies the Python method that a fact names, if it holds, to ASCII text.
func cased(v dialog.Values, name, text string) string {
	switch v.Code(name) {
	case "upper":
		return strings.ToUpper(text)
	case "lower":
		return strings.ToLower(text)
	case "capitalize":
		return strings.ToUpper(text[:1]) + strings.ToLower(text[1:])
	}
	return text
}
