package ifeval

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/text/safetext"
)

// arguments are an instruction's kwargs. A reader returns a zero value for a bad
// one, and finish reports it.
type arguments struct {
	given  map[string]json.RawMessage
	wanted []string // the names that were read
	err    error    // the first
}

func newArguments(raw json.RawMessage) (*arguments, error) {
	a := &arguments{}
	if len(raw) > 0 && json.Unmarshal(raw, &a.given) != nil {
		return nil, errors.New(`kwargs must be an object, such as {"num_bullets": 3}`)
	}
	maps.DeleteFunc(a.given, func(_ string, v json.RawMessage) bool { return string(v) == "null" })
	return a, nil
}

// finish reports an unknown name first, as a misspelt one is also missing.
func (a *arguments) finish() error {
	for _, name := range slices.Sorted(maps.Keys(a.given)) {
		switch {
		case a.wanted == nil:
			return fmt.Errorf("unknown kwarg %s; it takes none", quote(name))
		case !slices.Contains(a.wanted, name):
			return fmt.Errorf("unknown kwarg %s; it takes %s", quote(name), strings.Join(a.wanted, ", "))
		}
	}
	return a.err
}

// read returns the named argument if it is a T and valid. want describes such a one.
func read[T any](a *arguments, name, want string, valid func(T) bool) (zero T) {
	a.wanted = append(a.wanted, name)
	raw, ok := a.given[name]
	var value T
	switch {
	case ok && json.Unmarshal(raw, &value) == nil && valid(value):
		return value
	case a.err != nil:
	case ok:
		a.err = fmt.Errorf("kwarg %s is %s; want %s", name, safetext.Line(string(raw), 60), want)
	default:
		a.err = fmt.Errorf("kwarg %s is missing; want %s", name, want)
	}
	return zero
}

// number accepts 3.0 too, which is how data frames write a column with gaps.
func (a *arguments) number(name string, least, most int) int {
	want := fmt.Sprintf("a whole number from %d to %d", least, most)
	return int(read(a, name, want, func(f float64) bool {
		return f == math.Trunc(f) && f >= float64(least) && f <= float64(most)
	}))
}

const maxCount = 1_000_000

func (a *arguments) count(name string) int { return a.number(name, 0, maxCount) }

func (a *arguments) text(name string) string {
	return strings.TrimSpace(read(a, name, "a text that is not blank", func(s string) bool { return !isBlank(s) }))
}

func (a *arguments) character(name string) string {
	return read(a, name, "one character", func(s string) bool { return utf8.RuneCountInString(s) == 1 })
}

func (a *arguments) texts(name string) []string {
	return read(a, name, `a list of texts, such as ["tea", "milk"]`, func(list []string) bool {
		return len(list) > 0 && !slices.ContainsFunc(list, isBlank)
	})
}

// bound reads a count and the relation in which another must stand to it.
func (a *arguments) bound(count, relation string) bound {
	return bound{n: a.count(count), relation: read(a, relation, `"less than" or "at least"`, func(s string) bool {
		return s == lessThan || s == atLeast
	})}
}

const (
	lessThan = "less than"
	atLeast  = "at least"
	exactly  = "exactly"
)

// A bound is what a count must be.
type bound struct {
	relation string
	n        int
}

// check compares the number of things found, which noun names in the singular.
func (b bound) check(found int, noun string) Result {
	if found != 1 {
		noun += "s"
	}
	why := fmt.Sprintf("%d %s", found, noun)
	switch {
	case b.relation == lessThan && found < b.n,
		b.relation == atLeast && found >= b.n,
		b.relation == exactly && found == b.n:
		return Result{Passed: true, Why: why}
	case b.relation == exactly:
		return Result{Why: fmt.Sprintf("%s, not %d", why, b.n)}
	}
	return Result{Why: fmt.Sprintf("%s, not %s %d", why, b.relation, b.n)}
}

// on returns the test that count's result is within the bound.
func (b bound) on(count func(string) int, noun string) test {
	return func(text string) Result { return b.check(count(text), noun) }
}
