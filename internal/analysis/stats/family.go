package stats

import (
	"math"
	"sort"
)

// A Family is tests that share one chance of a false alarm.
//
// The rule is Bonferroni's, in the form for discrete tests: each is charged only the
// chance that it could really fail with. An instruction that passed every run on both
// sides could not have failed at all, and so takes nothing from the others.
type Family struct {
	Chance float64 // that any test fails although nothing has changed, at most

	tests   []Test
	weights []float64
}

// Add adds a test and returns its index. One with twice the weight fails at twice the P.
func (f *Family) Add(t Test, weight float64) int {
	f.tests, f.weights = append(f.tests, t), append(f.weights, weight)
	return len(f.tests) - 1
}

// Failed reports for each test whether its result is beyond chance.
func (f *Family) Failed() []bool {
	// Find the highest level that the chance allows, by halving its logarithm's range.
	low, high := 1e-15, 1e3
	for range 40 {
		if level := math.Sqrt(low * high); f.spent(level) <= f.Chance {
			low = level
		} else {
			high = level
		}
	}
	failed := make([]bool, len(f.tests))
	for i, t := range f.tests {
		failed[i] = t.P <= min(low*f.weights[i], f.Chance)
	}
	return failed
}

// WouldFail reports whether test i would fail if p were its P, and the least that it could be.
func (f *Family) WouldFail(i int, p float64) bool {
	return f.spent(p/f.weights[i])-f.tests[i].size(p)+p <= f.Chance
}

// spent returns the sum of the tests' chances to fail, if each does up to a P of
// level times its weight.
func (f *Family) spent(level float64) (sum float64) {
	for i, t := range f.tests {
		sum += t.size(level * f.weights[i])
	}
	return sum
}

// size returns the chance that P is at most limit, if nothing has changed.
func (t Test) size(limit float64) float64 {
	n := sort.Search(len(t.possible), func(i int) bool { return t.possible[i] > limit })
	if n == 0 {
		return 0
	}
	return t.possible[n-1]
}
