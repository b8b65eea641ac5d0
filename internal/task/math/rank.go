package math

import "math/bits"

// weights say how much each trait speaks for a claim being the answer.
var weights = byBit(map[trait]float64{
	boxed:     5,
	announced: 4,
	revised:   3,
	rightUnit: 2,
	bold:      1.5,
	concluded: 1.5,
	derived:   1,
	result:    1,
	restated:  1,
	asserted:  1,
	alone:     1,
	summed:    0.5,

	offTopic:    -1,
	spelled:     -1,
	placed:      -1,
	givenValue:  -1.5,
	conditional: -1.5,
	consumed:    -2.5,
	wrongUnit:   -2.5,
	determined:  -3,
	aside:       -3,
	recalled:    -3,
	repeated:    -3.5,
	bracketed:   -4,
	subordinate: -4,
	midway:      -4,
	imagined:    -6,
})

const (
	topicWeight    = 4   // for repeating all of the goal
	positionWeight = 4   // for being in the last sentence with a number of the reply's own
	fading         = 0.7 // what is left of that, one such sentence earlier

	enough  = 1   // the least score of an answer
	settled = 6.5 // the least if the reply goes on to ask for more
	margin  = 3   // a lead that leaves no doubt
	onTopic = 0.6 // the share of the goal that a sentence about it repeats
)

// incidental are the traits of a number that the reply mentions in passing.
const incidental = ruledOut | repeated | imagined | aside | recalled | subordinate | bracketed

func byBit(m map[trait]float64) (table [32]float64) {
	for t, weight := range m {
		table[bits.TrailingZeros32(uint32(t))] = weight
	}
	return table
}

// rank scores every claim and returns the best that is not ruled out, or nil.
func (s *survey) rank() (best *claim) {
	position, fadeAt := float64(positionWeight), -1
	usedIn := make(map[float64]int) // the last sentence that builds on a value
	for i := len(s.claims) - 1; i >= 0; i-- {
		c := &s.claims[i]
		if c.sentence < fadeAt && (!c.has(listed) || !s.claims[i+1].has(listed)) {
			position, fadeAt = position*fading, -1
		}
		if !c.has(incidental) {
			fadeAt = c.sentence
		}
		value := approximate(c.value)
		conclusive := c.has(announced|boxed) || c.has(concluded) && c.topic >= onTopic && !c.has(offTopic)
		c.mark(consumed, usedIn[value] > c.sentence && !conclusive)
		if c.has(operand|subordinate) && !c.has(aside|imagined|bracketed) {
			usedIn[value] = max(usedIn[value], c.sentence)
		}
		c.score = position + topicWeight*c.topic + weigh(c.traits)
		if !c.has(ruledOut) && (best == nil || c.score > best.score || c.score == best.score && c.sentence == best.sentence && !best.has(result)) {
			best = c
		}
	}
	return best
}

func weigh(traits trait) (sum float64) {
	for rest := uint32(traits); rest != 0; rest &= rest - 1 {
		sum += weights[bits.TrailingZeros32(rest)]
	}
	return sum
}

// commits reports whether the reply stands behind its best claim, and whether that is plain.
func (s *survey) commits(best *claim) (yes, plain bool) {
	asks, framed := s.lastAsk >= best.sentence, best.has(announced|boxed|alone)
	aboutGoal := best.topic >= onTopic && !best.has(offTopic)
	bar := float64(enough)
	switch {
	case best.has(imagined):
		return false, asks && !framed
	case framed:
	case best.has(givenValue) && !best.has(derived) && (best.has(repeated) || !aboutGoal && (asks || !best.has(concluded|bold|result))):
		return false, asks || best.score < settled-margin
	case s.lastLack >= best.sentence && best.topic < onTopic:
		return false, false
	case asks:
		bar = settled
	}
	doubtful := s.lastAsk >= 0 && best.has(assumed|conditional)
	return best.score >= bar, best.score < bar-margin || best.score >= bar+margin && !doubtful
}

// hedges reports whether best is only one of several answers on offer.
func (s *survey) hedges(best *claim) bool {
	if best.has(ranged) || best.branch == 0 {
		return best.has(ranged)
	}
	for i := range s.claims {
		c := &s.claims[i]
		if c.branch > 0 && c.branch != best.branch && !c.has(ruledOut|subordinate|consumed|repeated) &&
			c.score > best.score-margin-1 && c.topic > best.topic-0.3 && !same(c.value, best.value) {
			return true
		}
	}
	return false
}

// conversion returns the claim that restates c in another unit in the same
// sentence, as in "120 minutes, or 2 hours", or nil.
func (s *survey) conversion(c *claim) *claim {
	for i := range s.claims {
		if other := &s.claims[i]; other.sentence == c.sentence && !other.has(ruledOut) && c.converts(other.quantity) {
			return other
		}
	}
	return nil
}
