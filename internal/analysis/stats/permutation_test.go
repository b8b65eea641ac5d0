package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

// deals returns the total of each way to pick so many of the values.
func deals(values []float64, picks int) (totals []float64) {
	for _, picked := range combin.Combinations(len(values), picks) {
		var total float64
		for _, i := range picked {
			total += values[i]
		}
		totals = append(totals, total)
	}
	return totals
}

func TestFallOfOneCaseAgreesWithCountingEveryDeal(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		parts := []int{1, 2, 4, 5}[r.IntN(4)]
		values := []float64{0, 100}
		for range r.IntN(9) {
			values = append(values, 100*float64(r.IntN(parts+1))/float64(parts))
		}
		r.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		cut := 1 + r.IntN(len(values)-1)
		before, after := values[:cut], values[cut:]
		all := deals(values, len(after))
		want := float64(floats.Count(func(total float64) bool { return total <= floats.Sum(after) }, all)) / float64(len(all))
		if got := Fall(NewCase(before, after)).P; math.Abs(got-want) > 1e-9 {
			t.Fatalf("%v to %v: got %v, want %v", before, after, got, want)
		}
		collapse := Fall(NewCase(before, make([]float64, len(after)))).P
		if got := CollapseChance(before, len(after)); math.Abs(got-collapse) > 1e-9 {
			t.Fatalf("%v to zeros: got %v, want %v", before, got, collapse)
		}
	}
}

func TestFallWithOneRunIsTheSignTest(t *testing.T) {
	pass, fail := []float64{100}, []float64{0}
	for _, c := range [][2]int{{6, 0}, {9, 2}, {3, 3}, {30, 18}} {
		fell, rose := c[0], c[1]
		var want float64
		for k := range rose + 1 {
			want += float64(combin.Binomial(fell+rose, k)) / math.Pow(2, float64(fell+rose))
		}
		got := Fall(slices.Concat(
			slices.Repeat([]Case{NewCase(pass, fail)}, fell),
			slices.Repeat([]Case{NewCase(fail, pass)}, rose),
			slices.Repeat([]Case{NewCase(pass, pass)}, 50))...).P
		if math.Abs(got-want) > 1e-9 {
			t.Errorf("%d fell and %d rose: got %v, want %v", fell, rose, got, want)
		}
	}
}

func TestFallKeepsItsChanceWithUnevenRunsAndWeights(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	const trials = 2000
	var alarms int
	for range trials {
		cases := make([]Case, 2+r.IntN(6))
		for i := range cases {
			values, skew := make([]float64, 2+r.IntN(12)), 5*r.Float64()
			for n := range values {
				values[n] = 100 * math.Pow(r.Float64(), skew)
			}
			cut := 1 + r.IntN(len(values)-1)
			cases[i] = NewCase(values[:cut], values[cut:]).Weighted(r.Float64())
		}
		if Fall(cases...).P <= 0.1 {
			alarms++
		}
	}
	if share := float64(alarms) / trials; share < 0.07 || share > 0.115 {
		t.Errorf("P is at most 0.1 in a share of %v", share)
	}
}

func TestFallSeesALargeTaskBesideASmallOne(t *testing.T) {
	cases := slices.Repeat([]Case{NewCase([]float64{100, 100}, []float64{0, 0}).Weighted(1.0 / 500)}, 500)
	cases = append(cases, NewCase([]float64{0, 100}, []float64{0, 100}))
	if p := Fall(cases...).P; p > 0.2 {
		t.Errorf("P is %v, as if only the small task counted", p)
	}
}

func TestFamilyChargesOnlyTestsThatCouldFail(t *testing.T) {
	passes, fails := slices.Repeat([]float64{100}, 4), make([]float64, 4)
	for _, c := range []struct {
		others Case
		want   bool
	}{
		{NewCase(passes, passes), true},
		{NewCase([]float64{100, 100, 0, 0}, []float64{100, 100, 0, 0}), false},
	} {
		f := Family{Chance: 0.02}
		broken := Fall(NewCase(passes, fails))
		f.Add(broken, 1)
		for range 100 {
			f.Add(Fall(c.others), 1)
		}
		if failed := f.Failed(); failed[0] != c.want || slices.Contains(failed[1:], true) || f.WouldFail(0, broken.P) != c.want {
			t.Errorf("got %v, want only the first to be %v", failed, c.want)
		}
	}
}
