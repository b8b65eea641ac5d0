package math

import "math/bits"

// weights say how much each trait speaks for a claim being the answer. They
// were set on the development half of TestRealReplies; keep the other half out of it.
var weights = byBit(map[trait]float64{
	boxed:     5,
	announced: 4,
	revised:   3,
	rightUnit: 1.75,
	bold:      1.5,
	concluded: 1.5,
	derived:   1,
	result:    1,
	restated:  1,
	asserted:  1.25,
	alone:     1.25,
	summed:    0.75,

	offTopic:    -2,
	trailing:    -1,
	partial:     -1,
	spelled:     -1,
	placed:      -1,
	givenValue:  -2,
	conditional: -1.5,
	consumed:    -3,
	wrongUnit:   -3,
	determined:  -3,
	aside:       -3.5,
	recalled:    -3,
	repeated:    -3.5,
	bracketed:   -4,
	subordinate: -4,
	midway:      -4,
	imagined:    -6,
})

const (
	topicWeight    = 4.5 // for repeating all of the goal
	positionWeight = 6   // for being in the last sentence with a number of the reply's own
	priceWeight    = 3   // for being money, in another language and with no calculation to go by
	fading         = 0.6 // what is left of that, one such sentence earlier

	enough     = 3   // the least score of an answer given in passing
	settled    = 8.5 // the least if the reply goes on to ask for more
	margin     = 3   // a lead that leaves no doubt
	wideMargin = 9   // and over the gold
	onTopic    = 0.6 // the share of the goal that a sentence about it repeats
)

// incidental are the traits of a number that the reply mentions in passing.
const incidental = ruledOut | repeated | imagined | aside | recalled | subordinate | bracketed

func byBit(m map[trait]float64) (table [64]float64) {
	for t, weight := range m {
		table[bits.TrailingZeros64(uint64(t))] = weight
	}
	return table
}

// rank scores every claim and returns the best that is not ruled out, or nil.
func (s *survey) rank() (best *claim) {
	s.markSuperseded()
	position, fadeAt := float64(positionWeight), -1
	for i := len(s.claims) - 1; i >= 0; i-- {
		c := &s.claims[i]
		if c.sentence < fadeAt && (!c.has(listed) || !s.claims[i+1].has(listed)) {
			position, fadeAt = position*fading, -1
		}
		if !c.has(incidental) {
			fadeAt = c.sentence
		}
		c.score = position + topicWeight*c.topic + weigh(c.traits)
		if s.foreign && c.has(priced) && len(s.derived) == 0 {
			c.score += priceWeight
		}
		if !c.has(ruledOut) && (best == nil || c.beats(best)) {
			best = c
		}
	}
	return best
}

// beats reports whether c ranks above a later claim. In a tie within one sentence
// it does, unless that one is the result of a calculation.
func (c *claim) beats(later *claim) bool {
	return c.score > later.score || c.score == later.score && c.sentence == later.sentence && !later.has(result)
}

// markSuperseded finds the claims that a later step builds on, and the
// announcements that the reply took back.
func (s *survey) markSuperseded() {
	used := make(map[float64]string) // with its unit
	retracted := false
	for i := len(s.claims) - 1; i >= 0; i-- {
		c := &s.claims[i]
		if retracted && !c.has(revised) {
			c.traits &^= announced | boxed
		}
		retracted = retracted || c.has(revised) && !c.has(incidental|givenValue)
		value := approximate(c.value)
		if unit, ok := used[value]; ok && (unit == c.unit || unit == "" || c.unit == "") && !c.isConclusive() {
			c.traits = c.traits&^(bold|concluded|summed) | consumed
			if c.has(led) {
				c.traits &^= announced
			}
		}
		if c.has(operand|subordinate|determined) && !c.has(aside|imagined|bracketed) {
			used[value] = c.unit
		}
	}
}

// isConclusive reports whether c so plainly answers the question that any
// later use of it is a check or a remark.
func (c *claim) isConclusive() bool {
	if c.has(boxed) || c.has(announced) && !c.has(led) {
		return true
	}
	if c.has(concluded|announced) && c.topic >= onTopic && !c.has(offTopic) {
		return true
	}
	return c.topic >= 0.75 && c.has(rightUnit) && !c.has(result)
}

func weigh(traits trait) (sum float64) {
	for rest := uint64(traits); rest != 0; rest &= rest - 1 {
		sum += weights[bits.TrailingZeros64(rest)]
	}
	return sum
}

// commits reports whether the reply stands behind its best claim, and whether that is plain.
func (s *survey) commits(best *claim) (yes, plain bool) {
	asks, framed := s.lastAsk >= best.sentence, best.has(announced|boxed|alone)
	aboutGoal := best.topic >= onTopic && !best.has(offTopic)
	doubtful := best.has(conditional) || s.lastAsk >= 0 && best.has(assumed) || asks && !framed
	bar := float64(enough)
	switch {
	case s.pointsBack && best.has(determined|subordinate|wrongUnit) && !best.has(declared|derived):
		return false, false
	case best.has(imagined):
		return false, asks && !framed
	case asks && best.has(opaque): // a formula that waits for the facts
		return false, true
	case framed:
	case s.pointsBack && !best.has(derived|result|bold) && !aboutGoal && (!best.has(rightUnit) || best.has(givenValue)):
		return false, false
	case s.foreign: // nothing tells "anything else?" from a request for facts
		return !best.has(givenValue) || best.has(derived|result|bold), true
	case best.has(givenValue) && !best.has(derived) &&
		(best.has(repeated) || !aboutGoal && (asks || !best.has(concluded|bold|result))):
		return false, asks || best.score < settled-margin
	case asks && best.has(derived) && best.has(rightUnit) && best.has(summed) && !best.has(offTopic):
		return true, false
	case s.lastLack >= best.sentence && best.topic < onTopic,
		asks && (best.topic < onTopic/2 || best.topic < onTopic && best.has(offTopic)):
		return false, false
	case asks:
		bar = settled
	case !best.has(incidental):
		return true, best.score >= bar+margin && !doubtful
	}
	return best.score >= bar, best.score < bar-margin || best.score >= bar+margin && !doubtful
}

// hedges reports whether best is only one of several answers on offer.
func (s *survey) hedges(best *claim) bool {
	if best.has(ranged) || best.branch == 0 {
		return best.has(ranged)
	}
	factual := s.factualBranches()
	for i := range s.claims {
		c := &s.claims[i]
		otherCase := c.branch > 0 && c.branch != best.branch && (!factual[c.branch] || !factual[best.branch])
		rival := !c.has(ruledOut|subordinate|consumed|repeated) && !same(c.value, best.value)
		comesClose := c.score > best.score-2*margin && c.topic > best.topic-onTopic/2
		if otherCase && rival && comesClose {
			return true
		}
	}
	return false
}

// factualBranches finds each "if" that only recalls known numbers, as the
// steps of a solution do: "If each bag holds 6, ...".
func (s *survey) factualBranches() map[int]bool {
	factual := make(map[int]bool)
	for i := range s.claims {
		if c := &s.claims[i]; c.has(subordinate) {
			soFar, seen := factual[c.branch]
			factual[c.branch] = (soFar || !seen) && c.has(givenValue|derived)
		}
	}
	return factual
}

// conversion returns the nearest claim that gives c in another unit, as in
// "120 minutes, or 2 hours", or nil.
func (s *survey) conversion(c *claim) *claim {
	for i := len(s.claims) - 1; i >= 0 && c.measure.size > 0; i-- {
		other := &s.claims[i]
		stated := other.sentence == c.sentence || other.has(derived) && !other.has(imagined)
		if stated && !other.has(ruledOut|repeated) && c.converts(other.quantity) {
			return other
		}
	}
	return nil
}
