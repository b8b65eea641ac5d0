package benchmark

import (
	"cmp"
	"maps"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/stats"
)

// A metric is one of a benchmark's own figures.
type metric struct {
	name    string
	scale   scale
	formula formula
}

// A scale is the range in which a benchmark's authors give a figure.
type scale struct {
	low, high float64
	decimals  int
}

var (
	percent  = scale{0, 100, 1}
	fraction = scale{0, 1, 3}
	rating   = scale{1, bestRating, 2}
	points   = scale{0, bestRating, 2} // ratings beside rules that score 0 or 10
)

// A formula estimates a figure of some turns, as a percentage of the best that it can be.
type formula func([]outcome) stats.Estimate

// An outcome is a scored turn.
type outcome struct {
	*record
	run           int
	number        int // in its dialogue, from 1
	turn          *turn
	score         float64   // from 0 to 1
	strict, loose []float64 // 1 or 0 for each check
}

// unit is what is resampled as a whole.
func (o outcome) unit() stats.Unit { return stats.Unit{Name: cmp.Or(o.Group, o.ID)} }

// meanOf returns the formula that averages a value, from 0 to 1, over turns.
func meanOf(value func(outcome) float64) formula {
	return pooled(func(o outcome) []float64 { return []float64{value(o)} })
}

// pooled is [meanOf] where a turn has any number of values, each of the same weight.
func pooled(values func(outcome) []float64) formula {
	return func(turns []outcome) stats.Estimate {
		var sample stats.Sample
		for _, o := range turns {
			for _, v := range values(o) {
				sample.Add(o.unit(), 100*v)
			}
		}
		return sample.Mean()
	}
}

// The formulas that several benchmarks share.
var (
	meanScore    = meanOf(func(o outcome) float64 { return o.score })
	allStrictly  = meanOf(func(o outcome) float64 { return allOf(o.strict) })
	allLoosely   = meanOf(func(o outcome) float64 { return allOf(o.loose) })
	eachStrictly = pooled(func(o outcome) []float64 { return o.strict })
	eachLoosely  = pooled(func(o outcome) []float64 { return o.loose })
)

// averageOver returns the formula that applies f to each class of turns, and gives
// each class the same weight.
func averageOver[K cmp.Ordered](class func(outcome) K, f formula) formula {
	return func(turns []outcome) stats.Estimate {
		var parts []stats.Estimate
		for _, own := range split(turns, class) {
			parts = append(parts, f(own))
		}
		return stats.Average(parts...)
	}
}

func category(o outcome) string { return o.Category }
func turnNumber(o outcome) int  { return o.number }

// split parts turns by class, in the order of the classes.
func split[K cmp.Ordered](turns []outcome, class func(outcome) K) (parts [][]outcome) {
	classes := make(map[K][]outcome)
	for _, o := range turns {
		classes[class(o)] = append(classes[class(o)], o)
	}
	for _, k := range slices.Sorted(maps.Keys(classes)) {
		parts = append(parts, classes[k])
	}
	return parts
}

// allOf returns 1 if no check failed, and else 0.
func allOf(checks []float64) float64 { return oneIf(!slices.Contains(checks, 0)) }

func mean(values ...float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func byScore(a, b outcome) int { return cmp.Compare(a.score, b.score) }
