package precision

import (
	"math"

	"github.com/astray-eval/astray/internal/store"
)

// An outlook is how far a study's variance can still fall.
type outlook struct {
	*Study
	model *model
	seen  int // units so far

	// The variance with all units, each sampled as those so far; with all their
	// instructions too; with all runs too; and if there were no limit on runs.
	allUnits, allInstructions, last, unlimited float64

	// share is that of all conversations which has been asked for, in the task that has least.
	share float64
	now   float64 // the variance
}

func (s *Study) outlook(f *model, samples []*sample) outlook {
	o := outlook{Study: s, model: f, seen: max(unitsIn(samples), 1), now: f.variance(samples), share: 1}
	with := func(runs int) (all []*sample) {
		for _, m := range samples {
			all = append(all, m.with(runs))
		}
		return all
	}
	whole := with(s.MaxRuns)
	for k, m := range samples {
		o.share = min(o.share, m.spent()/whole[k].spent())
	}
	o.allUnits = o.now * float64(o.seen) / float64(s.units)
	o.allInstructions, o.last, o.unlimited = f.variance(with(1)), f.variance(whole), f.variance(with(math.MaxInt32))
	return o
}

// best returns the least margin on the way to the given variance. That need not
// be the last one: an interval widens again where its units come to agree.
func (o outlook) best(variance float64) float64 {
	const steps = 4
	best := math.Inf(1)
	for i := range steps + 1 {
		best = min(best, o.model.margin(o.units, variance+max(o.allUnits-variance, 0)*float64(i)/steps))
	}
	return best
}

// hopeless reports whether the precision is out of reach even if the forecast is
// too high by so many standard errors.
func (o outlook) hopeless() bool {
	const errors = 2
	square := func(v float64) float64 { return v * v }
	seen, all := float64(o.seen), float64(o.units)
	// A variance that is estimated with n degrees of freedom has a variance of 2/n of its square.
	doubt := 2*max(square(o.allUnits)-square(o.last), 0)/seen + // noise in the units so far
		2*square(o.last)*(1/seen-1/all) + // the units to come
		2*square(o.allInstructions-o.last)/float64(max(o.model.runFreedom, 1))
	if o.units < o.instructions {
		doubt += 2 * square(o.allUnits-o.allInstructions) / float64(max(o.model.groupFreedom, 1))
	}
	// However it is made up, a variance falls no faster than conversations are added.
	fastest := o.now * o.share * math.Exp(-errors*math.Sqrt(2/seen))
	return o.best(max(o.last-errors*math.Sqrt(doubt), fastest)) > o.Points
}

// shortfall says what the study can reach, and what would reach its precision.
func (o outlook) shortfall() *store.Shortfall {
	short := &store.Shortfall{MoreRuns: o.best(o.unlimited) <= o.Points}
	if best := o.best(o.last); !math.IsInf(best, 0) {
		short.Best = new(math.Ceil(10*best) / 10)
	}
	// Data that is just enough by the forecast would fall short every other time.
	const step, headroom = 1.05, 0.85
	growth := step
	for growth < 1e7 && o.model.margin(int(growth*float64(o.units)), o.last/growth) > headroom*o.Points {
		growth *= step
	}
	short.MoreInstructions = roundUp((growth - 1) * float64(o.instructions))
	if o.units < o.instructions {
		short.MoreGroups = roundUp((growth - 1) * float64(o.units))
	}
	return short
}

// roundUp rounds a positive number up to a whole one with two significant digits.
func roundUp(v float64) int {
	unit := math.Pow(10, max(math.Floor(math.Log10(v))-1, 0))
	return int(math.Ceil(v/unit) * unit)
}
