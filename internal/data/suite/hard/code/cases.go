package code

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// An effort says how hard to look for tests.
type effort struct {
	plain  int // tests that are kept whatever they expose
	probes int // inputs to try on the mistakes that need not be exposed
	bytes  int // of tests, beyond which only what must be exposed gains one
}

// maxProbes is how many inputs are tried on the mistakes that must be exposed.
const maxProbes = 600

// finalTests returns tests that expose every mistake, or nil if it finds none.
// Where it can, it also exposes each number taken as one more or one less.
func (e exercise[T]) finalTests(r *gen.Random, v dialog.Values, mistakes []dialog.Values) []gen.Object {
	var offByOne []dialog.Values
	for _, f := range e.facts {
		if n := v.N(f.Name); n != 0 {
			for _, m := range []int{n - 1, n + 1} {
				offByOne = append(offByOne, v.With(f.Name, dialog.Value{Code: strconv.Itoa(m), N: m}))
			}
		}
	}
	tests, sound := e.search(r, v, mistakes, offByOne, effort{plain: 8, probes: 150, bytes: 10_000})
	if !sound {
		return nil
	}
	return tests
}

// testsSoFar returns a few tests of an unfinished request. As far as their size
// allows, they expose each optional fact missed and each needed one misread.
func (e exercise[T]) testsSoFar(r *gen.Random, v dialog.Values) []gen.Object {
	var mistakes []dialog.Values
	for _, f := range e.facts {
		if !f.Optional {
			other := slices.IndexFunc(f.Values, func(value dialog.Value) bool { return value != v[f.Name] })
			mistakes = append(mistakes, v.With(f.Name, f.Values[other]))
		} else if v.Has(f.Name) {
			missed := maps.Clone(v)
			delete(missed, f.Name)
			mistakes = append(mistakes, missed)
		}
	}
	tests, _ := e.search(r, v, nil, mistakes, effort{plain: 2, probes: 40, bytes: 1000})
	return tests
}

// search draws inputs, and keeps as tests those that expose a mistake that no earlier
// one did. The tests are sound if they expose all of must, and no constant passes them.
func (e exercise[T]) search(
	r *gen.Random, v dialog.Values, must, may []dialog.Values, limit effort,
) (tests []gen.Object, sound bool) {
	must = slices.Clone(must)
	var first any
	varied, size, tried := false, 0, map[any]bool{}
	for probe := range maxProbes {
		if probe >= limit.probes || size >= limit.bytes {
			may = nil
		}
		if varied && len(must)+len(may) == 0 && len(tests) >= limit.plain {
			break
		}
		input := e.input(v, r)
		if reflect.TypeFor[T]().Comparable() { // the other inputs hold lists, which hardly ever recur
			if tried[input] {
				continue
			}
			tried[input] = true
		}
		want := e.rule(v, input)
		if want == nil {
			continue
		}
		exposed := func(mistake dialog.Values) bool {
			got := e.rule(mistake, input)
			return got != nil && !reflect.DeepEqual(got, want)
		}
		if first == nil {
			first = want
		}
		before, varies := len(must)+len(may), !varied && !reflect.DeepEqual(first, want)
		must, may = slices.DeleteFunc(must, exposed), slices.DeleteFunc(may, exposed)
		if !varies && len(must)+len(may) == before && len(tests) >= limit.plain {
			continue
		}
		in, out := arguments(input), jsonText(want)
		tests = append(tests, gen.Object{"input": in, "output": out})
		varied, size = varied || varies, size+len(in)+len(out)
	}
	return tests, varied && len(must) == 0
}

// A tuple is the input of a function that has several arguments.
type tuple interface{ items() []any }

// arguments returns an input as a test has it: one JSON value a line.
func arguments(input any) string {
	t, ok := input.(tuple)
	if !ok {
		return jsonText(input)
	}
	var lines []string
	for _, item := range t.items() {
		lines = append(lines, jsonText(item))
	}
	return strings.Join(lines, "\n")
}

func jsonText(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // tests hold only numbers, strings, lists and maps
	}
	return string(text)
}

// near returns a number from lo to hi or, a third of the time, one on or beside the
// number of one of the named facts.
func near(v dialog.Values, r *gen.Random, lo, hi int, names ...string) int {
	if name := gen.OneOf(r, names); r.Below(3) == 0 && v.Has(name) {
		return v.N(name) + r.Between(-1, 1)
	}
	return r.Between(lo, hi)
}

func pick(r *gen.Random, words ...string) string { return gen.OneOf(r, words) }
