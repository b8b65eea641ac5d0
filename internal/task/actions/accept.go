package actions

import (
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/task/actions/pycall"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// accept reports whether v is one of the choices. s describes v, and may be nil.
func (c choices) accept(v pycall.Value, s *schema) bool {
	return slices.ContainsFunc(c, func(choice any) bool {
		if isBlank(choice) { // an empty value of the right type is as good as none
			return v.Kind == pycall.String && v.Text == "" && s.is("string") ||
				v.Kind == pycall.List && len(v.Items) == 0 && s.is("array")
		}
		return equal(v, choice, s)
	})
}

func equal(v pycall.Value, choice any, s *schema) bool {
	switch c := choice.(type) {
	case string:
		return (v.Kind == pycall.String || v.Kind == pycall.Name) && sameString(v.Text, c)
	case json.Number:
		return sameNumber(v, exampleOf(c), s)
	case []any:
		return v.Kind == pycall.List && slices.EqualFunc(v.Items, c, func(item pycall.Value, want any) bool {
			return equal(item, want, s.item())
		})
	case map[string]any:
		return v.Kind == pycall.Dict && sameDict(v, c, s)
	}
	want := exampleOf(choice)
	return v.Kind == want.Kind && v.Text == want.Text
}

// sameNumber lets an integer serve for a float, but no float for an integer.
func sameNumber(v, want pycall.Value, s *schema) bool {
	switch {
	case v.Kind != pycall.Int && v.Kind != pycall.Float:
		return false
	case v.Kind == pycall.Int && want.Kind == pycall.Int:
		return v.Text == want.Text
	case want.Kind == pycall.Int && s.is("integer"):
		return false
	}
	a, errA := strconv.ParseFloat(v.Text, 64)
	b, errB := strconv.ParseFloat(want.Text, 64)
	return errA == nil && errB == nil && a == b
}

func sameDict(v pycall.Value, want map[string]any, s *schema) bool {
	given := map[string]bool{}
	for i, key := range v.Keys {
		accepted, ok := want[key.Text]
		if !ok || !choicesOf(accepted).accept(v.Items[i], s.property(key.Text)) {
			return false
		}
		given[key.Text] = true
	}
	for key, accepted := range want {
		if !given[key] && !choicesOf(accepted).optional() {
			return false
		}
	}
	return true
}

// sameString compares numbers as numbers, since dropping punctuation would
// make "-1.5" equal "15".
func sameString(a, b string) bool {
	if x, y := numberIn(a), numberIn(b); x != nil && y != nil {
		return x.Cmp(y) == 0
	}
	return fold(a) == fold(b)
}

var decimal = lazyre.New(`^[+-]?((\d+|\d{1,3}(,\d{3})+)(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?$`)

// numberIn returns the number that s spells, or nil.
func numberIn(s string) *big.Rat {
	const maxLen = 400
	if s = strings.TrimSpace(s); len(s) > maxLen || !decimal().MatchString(s) {
		return nil
	}
	n, _ := new(big.Rat).SetString(strings.ReplaceAll(s, ",", ""))
	return n
}

// fold drops the case, spaces, kind of quote and punctuation that do not count.
func fold(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r) || strings.ContainsRune(",./-_*^", r):
			return -1
		case strings.ContainsRune(`'‘’“”`, r):
			return '"'
		}
		return unicode.ToLower(r)
	}, s)
}

func (s *schema) is(kind string) bool { return s != nil && s.Type == kind }

func (s *schema) item() *schema {
	if s == nil {
		return nil
	}
	return s.Items
}

func (s *schema) property(name string) *schema {
	if s == nil {
		return nil
	}
	return s.Properties[name]
}
