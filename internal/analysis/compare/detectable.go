package compare

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/astray-eval/astray/internal/analysis/stats"
)

// detectable returns the smallest true fall that the test over a difference's
// instructions would catch 4 times in 5, or unknown if there is none. The fall is
// taken to be even: each run of NEW has the same chance to drop to 0.
//
// It is a forecast by the normal approximation; the gate itself is exact.
func (t *tests) detectable(d *Difference) stats.Number {
	var noises []noise
	for _, p := range d.pairs {
		for _, row := range p.rows {
			noises = append(noises, noiseOf(row[0].Runs, row[1].Runs, 1/float64(len(d.pairs)*len(p.rows))))
		}
	}
	alarm := distuv.UnitNormal.Quantile(1 - overallChance/float64(len(t.findings)))
	margin := distuv.UnitNormal.Quantile(power)
	const steps = 1000
	base := float64(d.Base.Value)
	least := sort.Search(steps+1, func(step int) bool {
		lost := float64(step) / steps
		var actual, permuted float64
		for _, n := range noises {
			a, p := n.variances(lost)
			actual, permuted = actual+a, permuted+p
		}
		return lost*base > max(t.limit, alarm*math.Sqrt(permuted))+margin*math.Sqrt(actual)
	})
	if least > steps {
		return stats.Unknown
	}
	return stats.Round(base * float64(least) / steps)
}

// A noise describes how the runs of one instruction vary.
type noise struct {
	n, m       float64 // runs of BASE and of NEW
	weight     float64
	variance   float64 // of one run
	meanSquare float64 // the square of BASE's true mean
}

func noiseOf(base, next []float64, weight float64) noise {
	x := noise{n: float64(len(base)), m: float64(len(next)), weight: weight}
	for _, runs := range [][]float64{base, next} {
		centre := mean(runs)
		for _, v := range runs {
			x.variance += (v - centre) * (v - centre) / max(x.n+x.m-2, 1)
		}
	}
	if x.n+x.m == 2 { // the two sides are all that shows how a run varies
		x.variance = (base[0] - next[0]) * (base[0] - next[0]) / 2
	}
	x.meanSquare = mean(base)*mean(base) - x.variance/x.n
	return x
}

// variances returns those of the instruction's part in the difference, if a share of
// NEW's runs were lost: as it would vary, and as it would with its runs permuted.
func (x noise) variances(lost float64) (actual, permuted float64) {
	next := (1 - lost) * (x.variance + lost*x.meanSquare)
	actual = x.variance/x.n + next/x.m
	scale := 1/x.n + 1/x.m
	pooled := ((x.n-1)*x.variance + (x.m-1)*next + (actual+lost*lost*x.meanSquare)/scale) / (x.n + x.m - 1)
	return x.weight * x.weight * max(actual, 0), x.weight * x.weight * max(scale*pooled, 0)
}
