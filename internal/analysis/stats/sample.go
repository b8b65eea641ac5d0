package stats

import (
	"cmp"
	"slices"
)

// A Sample gathers observations for their mean. Those of one unit that come in
// a row take the space of one. The zero value is empty.
type Sample struct{ sums []sum }

type sum struct {
	unit  Unit
	total float64
	count int
}

// Add records one observation.
func (s *Sample) Add(unit Unit, value float64) {
	if n := len(s.sums); n == 0 || s.sums[n-1].unit != unit {
		s.sums = append(s.sums, sum{unit: unit})
	}
	last := &s.sums[len(s.sums)-1]
	last.total, last.count = last.total+value, last.count+1
}

// Merge records all the observations of t.
func (s *Sample) Merge(t *Sample) { s.sums = append(s.sums, t.sums...) }

// Mean estimates the mean of the observations, each with the same weight.
func (s *Sample) Mean() Estimate {
	if len(s.sums) == 0 {
		return unknown()
	}
	byUnit := func(a, b sum) int { return a.unit.Compare(b.unit) }
	if !slices.IsSortedFunc(s.sums, byUnit) {
		slices.SortFunc(s.sums, func(a, b sum) int { return cmp.Or(byUnit(a, b), cmp.Compare(a.total, b.total)) })
	}
	all := add(s.sums)
	e := Estimate{Value: all.total / float64(all.count), terms: make([]term, 0, len(s.sums))}
	for sums := range stretches(s.sums, func(a, b *sum) bool { return a.unit == b.unit }) {
		own := add(sums)
		// Without this unit, the mean would be lower by err.
		err := (own.total - e.Value*float64(own.count)) / float64(max(all.count-own.count, 1))
		e.terms = append(e.terms, term{unit: sums[0].unit, value: own.total / float64(own.count), err: err})
	}
	e.reach = reachOf(e.terms)
	shrink := 1 - 1/float64(len(e.terms))
	for stratum := range e.strata() {
		centre(stratum, shrink)
	}
	return e
}

func add(sums []sum) (all sum) {
	for _, s := range sums {
		all.total, all.count = all.total+s.total, all.count+s.count
	}
	return all
}
