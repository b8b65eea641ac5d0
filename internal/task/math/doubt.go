package math

import (
	"math"
	"math/big"
	"slices"

	"github.com/astray-eval/astray/internal/text/number"
)

// isSure reports whether no likely misreading would change the score. best may
// be nil, and plain says that it is clear whether the reply commits to it.
func (s *survey) isSure(gold *big.Rat, best *claim, commits, plain bool) bool {
	const absent = -1000.0
	right, wrong := absent, absent // the best scores of the gold and of the rest
	for i := range s.claims {
		switch c := &s.claims[i]; {
		case c.is(gold) && c.has(ruledOut):
			right = max(right, c.score-margin)
		case c.is(gold):
			right = max(right, c.score)
		case !c.has(ruledOut):
			wrong = max(wrong, c.score)
		}
	}
	switch {
	case s.guessMatters(gold, best):
		return false
	case !commits && s.foreign:
		return right == absent && s.lastAsk >= 0 // a statement may hold a number in words
	case right == absent && s.mayComeTo(gold, best), best == nil && s.lastBlank >= 0:
		return false
	case !commits:
		return right == absent || plain || right < wrong-wideMargin
	case best.has(opaque), s.resembles(best, gold):
		return false
	case right == absent:
		return !s.mayBeRemark(best) // which would leave an earlier answer standing
	case !s.isKnownForm(best) || s.isContested(best, gold):
		return false
	case best.is(gold):
		return plain && right-wrong > margin-1e-9 // the scores are sums of floats
	}
	return right < wrong-wideMargin // rules miss more than they invent
}

// mayComeTo reports whether the reply goes on from best, which may be nil, to
// arithmetic that it leaves undone and whose result is the gold.
func (s *survey) mayComeTo(gold *big.Rat, best *claim) bool {
	for i := len(s.claims) - 1; i >= 0 && &s.claims[i] != best; i-- {
		if c := &s.claims[i]; c.has(operand) && !c.has(midway) {
			// It may open with a bracket.
			for _, start := range [...]int{c.start, max(0, c.start-1)} {
				if e, ok := number.Evaluate(s.text, start); ok && same(e.Value, gold) {
					return true
				}
			}
		}
	}
	return false
}

// isKnownForm reports whether best is given in one of the ways that answers are.
func (s *survey) isKnownForm(best *claim) bool {
	switch {
	case best.has(computed) && best.has(givenValue|operand): // it may only restate the task
		return false
	case best.has(boxed | announced | alone):
		return true
	case !s.foreign:
		return best.has(concluded|bold|derived|result|rightUnit) || best.topic >= onTopic || !s.hasRival(best, 0)
	case best.has(bold):
		return !s.hasRival(best, bold)
	}
	// The outcome of the last calculation, with no other number after it.
	last := &s.claims[len(s.claims)-1]
	return best.has(derived|result) && same(last.value, best.value) && s.lastAsk < best.sentence
}

// mayBeRemark reports whether best may be no answer, but a number in passing
// such as that of "Refunds take 5 days".
func (s *survey) mayBeRemark(best *claim) bool {
	relevant := best.has(rightUnit) || best.topic >= onTopic/2 && best.measure.dimension != "time"
	switch {
	case best.has(declared):
		return false
	case best.has(givenValue) && !best.has(derived|announced):
		return best.topic < onTopic
	case s.pointsBack:
		return !relevant
	case s.foreign && best.has(priced) && len(s.derived) == 0:
		return false
	case s.foreign && !best.has(bold) && s.lastAsk >= best.sentence:
		return true
	}
	stressed := best.has(priced) && best.has(bold|concluded)
	return !relevant && !stressed && !best.has(derived|result|announced|alone)
}

// hasRival reports whether another value of the reply's own has all the given traits.
func (s *survey) hasRival(best *claim, t trait) bool {
	for i := range s.claims {
		if c := &s.claims[i]; c.traits&t == t && !c.has(ruledOut|repeated) && !same(c.value, best.value) {
			return true
		}
	}
	return false
}

// isContested reports whether the reply also gives as its answer something that
// would score otherwise, and does not say that it corrects itself.
func (s *survey) isContested(best *claim, gold *big.Rat) bool {
	if s.lastBlank > best.sentence && best.is(gold) {
		return true
	}
	for i := range s.claims {
		c := &s.claims[i]
		rival := c.has(declared) && c.sentence != best.sentence && !c.has(ruledOut|midway)
		corrected := best.has(revised) && !c.has(revised)
		if rival && !corrected && c.is(gold) != best.is(gold) && !c.converts(best.quantity) {
			return true
		}
	}
	return false
}

// guessMatters reports whether the score rests on how a separator was read.
func (s *survey) guessMatters(gold *big.Rat, best *claim) bool {
	passes := best != nil && best.is(gold)
	return slices.ContainsFunc(s.guesses, func(g number.Guess) bool {
		if passes {
			return g.Open && sameSize(g.Value, gold)
		}
		return g.Other != nil && sameSize(g.Other, gold)
	})
}

// sameSize reports whether a and b are equal but for their signs.
func sameSize(a, b *big.Rat) bool { return math.Abs(approximate(a)) == math.Abs(approximate(b)) }

// resembles reports whether c is not the gold, but may be it in another
// notation: rounded, as a percentage, or in another unit or scale.
func (s *survey) resembles(c *claim, gold *big.Rat) bool {
	if c.is(gold) {
		return false
	}
	ratio := approximate(gold) / approximate(c.value)
	near := func(want float64) bool { return math.Abs(ratio/want-1) < 1e-9 }
	for _, m := range measures {
		if m.dimension == c.measure.dimension && m != c.measure && near(float64(c.measure.size)/float64(m.size)) {
			return true
		}
	}
	for _, scale := range [...]float64{1e3, 1e5, 1e6, 1e7, 1e9} {
		if c.has(scaled) && near(1/scale) || s.foreign && near(scale) { // "2,5 Millionen", "3 lakh"
			return true
		}
	}
	return c.has(computed) && math.Abs(ratio-1) < 0.01 || c.has(percentage) && near(0.01) ||
		(s.wants&wantsPercent != 0 || s.foreign || s.units["cent"]) && !c.has(percentage) && near(100)
}
