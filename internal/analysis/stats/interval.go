package stats

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"
)

// MinUnits is the fewest units that give an interval.
const MinUnits = 10

const (
	tail = 0.025 // on each side of an interval
	tiny = 1e-9  // less is rounding error
)

// A spread describes an estimate's sampling distribution.
type spread struct {
	variance float64
	freedom  float64 // Satterthwaite's degrees, over the strata
	t        float64 // Student's quantile
	skew     float64 // how fast the variance grows with the true value
	cross    float64 // in a ratio, the covariance with the denominator's relative error
	den      float64 // and the variance of that error
}

func (e Estimate) spread() (s spread) {
	var third, squares float64
	for stratum := range e.strata() {
		var v float64
		for _, t := range stratum {
			v += t.err * t.err
			third += t.err * t.err * t.err
			s.cross += t.err * t.den
			s.den += t.den * t.den
		}
		s.variance += v
		squares += v * v / float64(max(len(stratum)-1, 1))
	}
	if !(s.variance > tiny*tiny) {
		return spread{}
	}
	growth := float64(e.Units()) / float64(len(e.terms))
	s.freedom = growth * s.variance * s.variance / squares
	s.t = s.quantile(1 - tail)
	s.skew = third / s.variance / math.Sqrt(growth)
	return s
}

// quantiles holds Student's, by chance and degrees of freedom: finding one
// takes longer than all else in an interval.
var quantiles sync.Map

func (s spread) quantile(p float64) float64 {
	key := [2]float64{p, math.Round(10*s.freedom) / 10}
	q, ok := quantiles.Load(key)
	if !ok {
		q = distuv.StudentsT{Sigma: 1, Nu: key[1]}.Quantile(p)
		quantiles.Store(key, q)
	}
	return q.(float64)
}

func (s spread) flat() bool { return s.variance == 0 }

// margin is half the width of the plain t interval.
func (s spread) margin() float64 { return s.t * math.Sqrt(s.variance) }

// solve returns the two shifts d from the estimate at which it would be just
// t standard errors off, if its variance there is variance + slope·d + curve·d².
func (s spread) solve(slope, curve float64) (down, up float64) {
	tt := s.t * s.t
	a, b := 1-tt*curve, tt*slope/2
	if a <= 0 {
		return math.Inf(-1), math.Inf(1)
	}
	root := math.Sqrt(b*b + a*tt*s.variance)
	return (b - root) / a, (b + root) / a
}

// unseen returns the largest share of units that a sample may well have missed
// altogether.
func (e Estimate) unseen() float64 { return 1 - math.Pow(tail, 1/float64(e.Units())) }

// allowance returns the least distance from the estimate to a bound: that by
// which unseen units could move it. It fades as the sample shows the variance
// that such units would give, since the rest of the interval then allows for them.
func (e Estimate) allowance(variance float64) float64 {
	if e.reach == 0 {
		return 0
	}
	one := e.reach / float64(e.Units()) // what one such unit moves the estimate by
	return e.unseen() * e.reach * math.Exp(-variance/(one*one))
}

// allowances returns the allowance on each side of a difference. Towards zero it
// also fades as the difference grows, so that many units which all lean one way
// are not outweighed by ones that were never seen. A difference near 100 has
// units that all agree again, and keeps it.
func (e Estimate) allowances(variance float64) (down, up float64) {
	lean := min(math.Abs(e.Value), math.Abs(100-math.Abs(e.Value)))
	inwards, outwards := e.allowance(variance+lean*lean), e.allowance(variance)
	if e.Value < 0 {
		return -outwards, inwards
	}
	return -inwards, outwards
}

// Score returns the interval of a mean of values from 0 to 100. It is Wilson's,
// for the number of independent trials that would give the observed variance,
// so it leans away from the nearer end of the scale.
func (e Estimate) Score() Interval {
	if !e.Known() || e.Units() < MinUnits {
		return Exactly(e.Value)
	}
	v, s := e.Value, e.spread()
	if s.flat() {
		return e.within(-e.unseen()*v, e.unseen()*(100-v), 0, 100)
	}
	trials := v * (100 - v) / s.variance
	down, up := s.solve((100-2*v)/trials, -1/trials)
	// Near an end, the variance comes from a few units far from it, which a
	// small sample often lacks. Allow for one that it does.
	if outlier := (100 - 2*v) / float64(e.Units()); outlier < 0 {
		down = -math.Hypot(down, outlier)
	} else {
		up = math.Hypot(up, outlier)
	}
	least := e.allowance(s.variance) / 100
	return e.within(min(down, -least*v), max(up, least*(100-v)), 0, 100)
}

// Points returns the interval of a difference between two scores.
func (e Estimate) Points() Interval { return e.Interval(-100, 100) }

// Interval returns the interval of any estimate that can only lie between
// floor and ceiling, which may be infinite. It is Student's, or Fieller's for
// a ratio, and reaches further on the side to which the units are skewed.
func (e Estimate) Interval(floor, ceiling float64) Interval {
	if !e.Known() || e.Units() < MinUnits {
		return Exactly(e.Value)
	}
	s := e.spread()
	leastDown, leastUp := e.allowances(s.variance)
	if s.flat() {
		reach := math.Abs(e.Value)
		if reach < tiny {
			reach = 100
		}
		return e.within(min(-e.unseen()*reach, leastDown), max(e.unseen()*reach, leastUp), floor, ceiling)
	}
	down, up := s.solve(-2*s.cross, s.den)
	skewDown, skewUp := s.solve(s.skew-2*s.cross, s.den)
	return e.within(min(down, skewDown, leastDown), max(up, skewUp, leastUp), floor, ceiling)
}

func (e Estimate) within(down, up, floor, ceiling float64) Interval {
	low, high := max(e.Value+down, floor), min(e.Value+up, ceiling)
	if math.IsInf(low, 0) || math.IsInf(high, 0) {
		return Exactly(e.Value)
	}
	return Interval{Round(e.Value), Round(low), Round(high)}
}

// Detectable returns the size of the smallest true difference that would, with
// the given chance, be measured as more than threshold and with an interval that
// excludes zero, in a sample as noisy as this one.
func (e Estimate) Detectable(threshold, chance float64) Number {
	if !e.Known() || e.Units() < MinUnits {
		return Unknown
	}
	s := e.spread()
	if s.flat() {
		return Round(max(threshold, 100*e.unseen()))
	}
	// An interval reaches further to one side, and either may be that of zero.
	down, up := s.solve(s.skew, 0)
	reach := (s.margin() + max(-down, up)) / 2
	return Round(max(max(threshold, reach)+s.quantile(chance)*math.Sqrt(s.variance), e.allowance(s.variance)))
}

// Sign returns the sign of a difference in points, or 0 if it cannot be told
// from zero when it is one of so many comparisons (Bonferroni's rule).
func (e Estimate) Sign(comparisons int) int {
	if s := e.spread(); !s.flat() && math.Abs(e.Value) <= s.quantile(1-tail/float64(comparisons))*math.Sqrt(s.variance) {
		return 0
	}
	switch i := e.Points(); {
	case i.Low > 0:
		return 1
	case i.High < 0:
		return -1
	}
	return 0
}
