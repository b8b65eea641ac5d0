package suite

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// An exercise is a request for a Python function of one argument. It is solved
// twice: rule gives the tests' outputs, and python is a solution that must pass them.
type exercise[T any] struct {
	name   string
	shards []string
	python string // starts with "def NAME("

	// input draws an argument. It stays within what the shards specify, and
	// often falls on or beside their limits.
	input func(v *values, r *gen.Random) T
	rule  func(v *values, input T) any
}

func exercises(l level) []*template {
	return templatesOf(l, slices.Concat(textExercises(), numberExercises()))
}

func (e exercise[T]) template(l level) *template {
	t := newTemplate(e.name, l.cutAll(e.shards))
	python := l.cut(e.python)
	function, _, _ := strings.Cut(strings.TrimPrefix(python, "def "), "(")
	t.solve = func(v *values) string { return v.fill(python) }
	t.finish = func(v *values, record object) {
		var tests []object
		for _, input := range e.inputs(v) {
			tests = append(tests, object{"input": jsonText(input), "output": jsonText(e.rule(v, input))})
		}
		record["prompt"] = v.request()
		record["metadata"] = object{"func_name": function}
		record["public_test_cases"] = jsonText(tests)
		record["reference_solution"] = v.gold
	}
	return t
}

const (
	plainTests = 12   // drawn with no mistake in mind
	maxProbes  = 3000 // for an input that exposes one mistake
)

// inputs returns random inputs, and for each mistaken fact that those do not
// expose, one that does.
func (e exercise[T]) inputs(v *values) []T {
	r := v.random()
	var inputs []T
	for range plainTests {
		input := e.input(v, r)
		if !slices.ContainsFunc(inputs, func(old T) bool { return reflect.DeepEqual(old, input) }) {
			inputs = append(inputs, input)
		}
	}
	for _, mistake := range v.mistakes() {
		exposes := func(input T) bool { return !reflect.DeepEqual(e.rule(v, input), e.rule(mistake, input)) }
		if slices.ContainsFunc(inputs, exposes) {
			continue
		}
		for range maxProbes {
			if input := e.input(v, r); exposes(input) {
				inputs = append(inputs, input)
				break
			}
		}
	}
	return inputs
}

// mistakes returns the instance with each fact in turn misread: a number as
// one more or less, and any fact as each of its other options.
func (v *values) mistakes() []*values {
	var mistakes []*values
	for i, b := range v.template.blanks {
		right := b.options[v.picks[i]]
		if right.text == strconv.Itoa(right.number) {
			b.options = append(parseOptions(fmt.Sprintf("%d|%d", right.number-1, right.number+1)), b.options...)
		}
		t := *v.template
		t.blanks = slices.Clone(t.blanks)
		t.blanks[i] = b
		for pick, o := range b.options {
			if o != right {
				w := &values{template: &t, picks: slices.Clone(v.picks)}
				w.picks[i] = pick
				mistakes = append(mistakes, w)
			}
		}
	}
	return mistakes
}

func jsonText(value any) string {
	text, err := marshal(value)
	if err != nil {
		panic(err) // tests hold only numbers, strings, lists and maps
	}
	return string(text)
}

// near returns a number from lo to hi or, half the time, one on or beside a
// limit that one of the named blanks sets.
func (v *values) near(r *gen.Random, lo, hi int, limits ...string) int {
	if name := gen.OneOf(r, limits); r.Below(2) == 0 && v.has(name) {
		return v.n(name) + r.Between(-1, 1)
	}
	return r.Between(lo, hi)
}

// first returns at most n items.
func first[T any](n int, items []T) []T { return items[:min(n, len(items))] }

// where returns the items that pass a test. It is never nil, which JSON would
// write as null.
func where[T any](items []T, keep func(T) bool) []T {
	kept := []T{}
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
