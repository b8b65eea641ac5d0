// Package stats gives figures their 95% intervals.
//
// The runs of an instruction are not independent, nor are the instructions of
// a template, so the sample is resampled by whole units, within each task.
// The resampling is the jackknife: an [Estimate] records how far it would move
// if each unit in turn were left out. That takes no random numbers and linear
// time, and estimates that share units are paired when they are combined.
package stats

import (
	"iter"
	"math"
	"slices"
	"strings"
)

// A Unit is what is resampled as a whole.
type Unit struct {
	Stratum string // the task
	Name    string // the instruction's group, or its id if it has none
}

// Compare orders units by stratum, then by name.
func (u Unit) Compare(v Unit) int {
	if u.Stratum != v.Stratum {
		return strings.Compare(u.Stratum, v.Stratum)
	}
	return strings.Compare(u.Name, v.Name)
}

// An Obs is one observation. A unit may have any number.
type Obs struct {
	Unit  Unit
	Value float64
}

// An Estimate is a figure, and what each unit contributes to its error.
// Its Value is NaN if it is unknown, as is that of all that derives from it.
type Estimate struct {
	Value float64
	terms []term  // ordered by unit
	reach float64 // see [reachOf]
	added int     // units that it is supposed to have besides; see [Estimate.Suppose]
}

// A term is a unit's part in an estimate's error: the squares of err sum to
// the variance. In a ratio, den is its part in the denominator's relative error.
type term struct {
	unit     Unit
	value    float64 // the unit's own figure, for [reachOf]
	err, den float64
}

// reachOf returns how far from the rest a unit may lie that the sample has missed.
// That is all 100 points if half of the units or more have a figure of 0 or ±100,
// and less with fewer: where units differ by degrees, their variance tells enough.
func reachOf(terms []term) float64 {
	var whole float64
	for _, t := range terms {
		if size := math.Abs(t.value); size < tiny || math.Abs(size-100) < tiny {
			whole++
		}
	}
	return min(200*whole/float64(len(terms)), 100)
}

func unknown() Estimate { return Estimate{Value: math.NaN()} }

// Known reports whether the estimate has a value.
func (e Estimate) Known() bool { return !math.IsNaN(e.Value) }

// Units returns the number of units that the estimate rests on.
func (e Estimate) Units() int { return len(e.terms) + e.added }

// Variance returns the square of the estimate's standard error.
func (e Estimate) Variance() (variance float64) {
	for _, t := range e.terms {
		variance += t.err * t.err
	}
	return variance
}

// Suppose returns the estimate as it would be with so many units like its own, and
// with the given variance. It serves to forecast an interval, and cannot be
// combined with other estimates. Units that all agree go on agreeing.
func (e Estimate) Suppose(units int, variance float64) Estimate {
	e.added = units - len(e.terms)
	if now := e.Variance(); now > tiny*tiny {
		scale := math.Sqrt(variance / now)
		e.terms = slices.Clone(e.terms)
		for i := range e.terms {
			e.terms[i].err *= scale
		}
	}
	return e
}

// Mean estimates the mean of the observations, each with the same weight.
// Their order does not matter, but it is quickest if they are ordered by unit.
func Mean(obs []Obs) Estimate {
	s := Sample{sums: make([]sum, 0, len(obs))}
	for _, o := range obs {
		s.sums = append(s.sums, sum{o.Unit, o.Value, 1})
	}
	return s.Mean()
}

// centre turns the shifts of a stratum into terms. A unit that is alone in its
// stratum keeps its distance from the overall mean, which errs on the wide side.
func centre(stratum []term, shrink float64) {
	n, mean := float64(len(stratum)), 0.0
	if n > 1 {
		for _, t := range stratum {
			mean += t.err / n
		}
		shrink *= math.Sqrt(n / (n - 1))
	}
	for i := range stratum {
		stratum[i].err = (stratum[i].err - mean) * shrink
	}
}

// Sub estimates e − f, paired on the units that they share.
func (e Estimate) Sub(f Estimate) Estimate {
	terms := merge(e.terms, f.terms, func(a, b term) term { return term{value: a.value - b.value, err: a.err - b.err} })
	return Estimate{Value: e.Value - f.Value, terms: terms, reach: reachOf(terms)}
}

// Percent estimates e as a percentage of whole, paired on the units that they
// share. It is unknown if whole cannot be told from 0; with too few units for
// that test, only if whole is 0.
func (e Estimate) Percent(whole Estimate) Estimate {
	if !whole.Known() || math.Abs(whole.Value) < tiny {
		return unknown()
	}
	if s := whole.spread(); whole.Units() >= MinUnits && math.Abs(whole.Value) <= s.margin() {
		return unknown()
	}
	ratio := e.Value / whole.Value
	terms := merge(e.terms, whole.terms, func(a, b term) term {
		return term{value: a.value, err: 100 * (a.err - ratio*b.err) / whole.Value, den: b.err / whole.Value}
	})
	return Estimate{Value: 100 * ratio, terms: terms, reach: min(100*e.reach/math.Abs(whole.Value), 100)}
}

// Average estimates the mean of the known parts, each with the same weight:
// a figure over all tasks, from that of each.
func Average(parts ...Estimate) Estimate {
	parts = slices.DeleteFunc(slices.Clone(parts), func(p Estimate) bool { return !p.Known() })
	if len(parts) == 0 {
		return unknown()
	}
	var e Estimate
	n := float64(len(parts))
	for _, p := range parts {
		e.Value += p.Value
		e.reach += p.reach / n
	}
	e.Value /= n
	for _, p := range parts {
		if p.Units() == 1 { // it shows no spread of its own: see centre
			p.terms = []term{{unit: p.terms[0].unit, value: p.Value, err: p.Value - e.Value}}
		}
		e.terms = merge(e.terms, p.terms, func(a, b term) term {
			return term{value: a.value + b.value, err: a.err + b.err/n, den: a.den + b.den/n}
		})
	}
	return e
}

// merge combines the terms of each unit. One that a side lacks is zero there.
func merge(as, bs []term, combine func(a, b term) term) []term {
	merged := make([]term, 0, max(len(as), len(bs)))
	for len(as) > 0 || len(bs) > 0 {
		var order int
		switch {
		case len(bs) == 0:
			order = -1
		case len(as) == 0:
			order = 1
		default:
			order = as[0].unit.Compare(bs[0].unit)
		}
		var a, b term
		var unit Unit
		if order <= 0 {
			a, unit, as = as[0], as[0].unit, as[1:]
		}
		if order >= 0 {
			b, unit, bs = bs[0], bs[0].unit, bs[1:]
		}
		t := combine(a, b)
		t.unit = unit
		merged = append(merged, t)
	}
	return merged
}

func (e Estimate) strata() iter.Seq[[]term] {
	return stretches(e.terms, func(a, b *term) bool { return a.unit.Stratum == b.unit.Stratum })
}

// stretches yields the longest stretches of s whose elements are the same.
func stretches[T any](s []T, same func(a, b *T) bool) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 0; start < len(s); start = end {
			for end = start + 1; end < len(s) && same(&s[start], &s[end]); {
				end++
			}
			if !yield(s[start:end]) {
				return
			}
		}
	}
}
