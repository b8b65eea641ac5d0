package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

// negligible is a chance too small to matter to any test.
const negligible = 1e-14

// A Case is the runs of one instruction before and after a change, ready for a
// permutation test. If the change did nothing, every way to deal the runs out to
// the two sides was as likely as the one that happened.
type Case struct {
	chances  []float64 // of each total that the runs after may have, in levels
	observed int       // the total that they have
	unit     float64   // what one level more adds to the difference of the means
}

// NewCase takes one or more runs of each side.
//
// Values are rounded to at most 21 levels between the least and the greatest, and to
// fewer above 20 runs, which bounds the work. Both sides are rounded alike, so the
// test stays exact.
func NewCase(before, after []float64) Case {
	all := slices.Concat(before, after)
	least, most := slices.Min(all), slices.Max(all)
	if most-least < tiny {
		return Case{}
	}
	top := min(max(800/len(all), 1), 20)
	if !slices.ContainsFunc(all, func(v float64) bool { return least < v && v < most }) {
		top = 1
	}
	step := (most - least) / float64(top)
	c := Case{unit: step * (1/float64(len(before)) + 1/float64(len(after)))}
	counts := make([]int, top+1)
	for i, v := range all {
		level := int(math.Round((v - least) / step))
		if counts[level]++; i >= len(before) {
			c.observed += level
		}
	}
	c.chances = totals(counts, len(all), len(after))
	return c
}

// totals returns the chance of each total of so many draws, without replacement,
// from size values of which counts[v] are v.
func totals(counts []int, size, draws int) []float64 {
	width := draws*(len(counts)-1) + 1
	if len(counts) == 2 {
		chances := make([]float64, width)
		for ones := range chances {
			chances[ones] = hypergeometric(ones, draws, counts[1], size)
		}
		return chances
	}
	// ways[k][t] counts the sets of k of the values so far whose total is t.
	// At most 400 values come here, so a float64 holds every count.
	ways := make([][]float64, draws+1)
	for k := range ways {
		ways[k] = make([]float64, width)
	}
	ways[0][0] = 1
	for value, count := range counts {
		for range count {
			for k := draws; k > 0; k-- {
				n := (k-1)*value + 1
				floats.Add(ways[k][value:value+n], ways[k-1][:n])
			}
		}
	}
	floats.Scale(1/floats.Sum(ways[draws]), ways[draws])
	return ways[draws]
}

// hypergeometric returns the chance of so many hits in so many draws, without
// replacement, from size things of which marked are hits.
func hypergeometric(hits, draws, marked, size int) float64 {
	if hits > marked || draws-hits > size-marked {
		return 0
	}
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	return math.Exp(choose(marked, hits) + choose(size-marked, draws-hits) - choose(size, draws))
}

// deviation returns the standard deviation of the difference of the means.
func (c Case) deviation() float64 {
	var mean, square float64
	for total, chance := range c.chances {
		mean += chance * float64(total)
		square += chance * float64(total) * float64(total)
	}
	return c.unit * math.Sqrt(max(square-mean*mean, 0))
}

// Weighted returns the case with its part in a sum multiplied by weight.
func (c Case) Weighted(weight float64) Case {
	c.unit *= weight
	return c
}

// A Test is the result of a one-sided test.
type Test struct {
	P float64 // the chance of a result as extreme as this one, if nothing has changed

	possible []float64 // the values that P could have had, ascending
}

// Fall tests whether the sum of the cases' means fell. Runs are permuted within
// each case, so the finding is about these cases and no others. It takes no random
// numbers, and holds for any number of cases and runs.
func Fall(cases ...Case) Test {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return c.chances == nil })
	if len(cases) == 0 {
		return Test{P: 1}
	}
	chances, observed := cases[0].chances, cases[0].observed
	if len(cases) > 1 {
		chances, observed = convolve(cases)
	}
	var t Test
	var sum float64
	for total, chance := range chances {
		if sum += chance; chance > 0 {
			t.possible = append(t.possible, sum)
		}
		if total <= observed {
			t.P = sum
		}
	}
	return t
}

// convolve returns the chance of each sum of the cases' parts, and the sum that was
// observed, which may lie beyond the chances worth keeping. Each part is rounded to
// a grid, and the observed ones likewise.
func convolve(cases []Case) (chances []float64, observed int) {
	deviations := make([]float64, len(cases))
	for i, c := range cases {
		deviations[i] = c.deviation()
	}
	// The grid is fine enough to show the median case, within limits on its size.
	whole := floats.Norm(deviations, 2)
	slices.Sort(deviations)
	step := min(max(deviations[(len(cases)-1)/2]/2, whole/1024), whole/32)

	chances = []float64{1}
	for _, c := range cases {
		place := func(total int) int { return int(math.Round(float64(total) * c.unit / step)) }
		part := make([]float64, place(len(c.chances)-1)+1)
		for total, chance := range c.chances {
			part[place(total)] += chance
		}
		part, skipped := trim(part)
		sums := make([]float64, len(chances)+len(part)-1)
		for shift, chance := range part {
			if chance > 0 {
				floats.AddScaled(sums[shift:shift+len(chances)], chance, chances)
			}
		}
		observed += place(c.observed) - skipped
		chances, skipped = trim(sums)
		observed -= skipped
	}
	return chances, observed
}

// trim drops negligible chances from both ends, and counts those from the start.
func trim(chances []float64) (rest []float64, skipped int) {
	skipped = slices.IndexFunc(chances, func(chance float64) bool { return chance > negligible })
	end := len(chances)
	for chances[end-1] <= negligible {
		end--
	}
	return chances[skipped:end], skipped
}

// CollapseChance returns the P that [Fall] would give a case if so many runs after
// the change had all scored 0. That of several cases is the product of theirs.
func CollapseChance(before []float64, runs int) float64 {
	zeros := runs
	for _, v := range before {
		if v < tiny {
			zeros++
		}
	}
	return hypergeometric(runs, runs, zeros, len(before)+runs)
}
