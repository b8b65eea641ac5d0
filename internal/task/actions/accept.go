package actions

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/internal/task/actions/pycall"
)

// accept reports whether v is one of the choices. s describes v, and may be nil.
// Strings must have at least the given likeness.
func (c choices) accept(v pycall.Value, s *schema, least likeness) bool {
	return slices.ContainsFunc(c, func(choice any) bool {
		if isBlank(choice) { // an empty value of the right type is as good as none
			return v.Kind == pycall.String && v.Text == "" && s.is("string") ||
				v.Kind == pycall.List && len(v.Items) == 0 && s.is("array")
		}
		return equal(v, choice, s, least)
	})
}

func equal(v pycall.Value, choice any, s *schema, least likeness) bool {
	switch c := choice.(type) {
	case string:
		return (v.Kind == pycall.String || v.Kind == pycall.Name) && compareStrings(v.Text, c) >= least
	case json.Number:
		return sameNumber(v, exampleOf(c), s)
	case []any:
		return v.Kind == pycall.List && slices.EqualFunc(v.Items, c, func(item pycall.Value, want any) bool {
			return equal(item, want, s.item(), least)
		})
	case map[string]any:
		return v.Kind == pycall.Dict && sameDict(v, c, s, least)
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

func sameDict(v pycall.Value, want map[string]any, s *schema, least likeness) bool {
	given := map[string]bool{}
	for i, key := range v.Keys {
		accepted, ok := want[key.Text]
		if !ok || !choicesOf(accepted).accept(v.Items[i], s.property(key.Text), least) {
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
