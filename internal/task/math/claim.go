package math

import (
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/text/number"
)

// A claim is a number in a reply, which may be its answer.
type claim struct {
	quantity
	text     string // set if the value alone would not do, as for "3 hours and 47 minutes"
	unit     string // the word after it, if that is a measure or a word of the request
	start    int    // its offset in the text
	sentence int
	traits   trait
	topic    float64 // how much of the goal its sentence and clause repeat, 0 to 1
	branch   int     // which "if" or "option" it stands under, from 1; 0 for none
	score    float64
}

// A trait is a set of things that are true of a claim.
type trait uint64

const (
	boxed       trait = 1 << iota
	bold              // and not merely in a bold sentence
	announced         // after "the answer is"
	led               // and that was in a lead-in, not in its own sentence
	concluded         // after "therefore"
	summed            // its clause speaks of a total
	asserted          // after "is", "has" or a colon
	result            // after an equals sign
	derived           // worked out, here or earlier in the reply
	restated          // worked out earlier, and now put in words
	revised           // after the reply corrected itself
	alone             // its sentence has little else
	rightUnit         // what the request asks for
	wrongUnit         // a thing that the request names, but does not ask for
	partial           // no whole number, though the request asks how many
	givenValue        // the user gave this number
	repeated          // and with the same word beside it
	offTopic          // its clause names things that the goal does not
	spelled           // in words
	placed            // after "over" or "in"
	determined        // after "the" or "all", an ordinal, or as in "a 10-year period"
	subordinate       // in a clause such as "because ..."
	bracketed         // in round brackets
	aside             // in a check, a note or a plan
	recalled          // among the facts that the reply lists as given
	trailing          // in a clause after one that already gave a number
	midway            // an equals sign follows
	consumed          // a later step builds on it
	listed            // one of a list of figures, whose order means little
	conditional       // under an "if"
	assumed           // after the reply supplied a fact of its own
	imagined          // in a made-up example
	ranged            // one end of "18 to 20", or one of "18 or 20"
	operand           // beside an operator
	declared          // boxed, or just after "the answer is"; unlike those, never taken back
	computed          // the value of an expression, such as 2^10
	opaque            // no number, but what the reply gives as its answer: "x + 5", or a boxed "5, -1"
	percentage        // before a percent sign
	scaled            // with a word such as "million"
	priced            // beside a currency
	ruledOut          // an operand, a label, denied, in a question, or in the user's own sentence
)

func (c *claim) has(t trait) bool { return c.traits&t != 0 }

// is reports whether the claim has the given value.
func (c *claim) is(want *big.Rat) bool { return !c.has(opaque) && c.quantity.is(want) }

func (c *claim) mark(t trait, holds bool) {
	if holds {
		c.traits |= t
	}
}

// claimAt describes the numeral at i by the tokens beside it.
func (r *request) claimAt(text string, ts tokens, i int) claim {
	c := claim{quantity: readQuantity(ts, i), start: ts[i].num.Start}
	t, after := &ts[i], ts.at(c.end+1)
	if _, known := r.stems[after.stem]; known && after.stem != "" || c.measure.size > 0 {
		c.unit = after.text
	}
	if c.end > i {
		c.text = text[t.num.Start:ts[c.end].num.End] + " " + after.text
	}
	if t.computed {
		c.text, c.traits = text[t.num.Start:t.num.End], computed
	} else if written := text[after.start:][:len(after.text)]; multipliers[written] > 0 {
		c.text, c.times = number.Format(c.value)+" "+written, multipliers[written]
	}
	j := i - 1
	for ts.at(j).cues&softens != 0 {
		j--
	}
	before := ts.at(j)

	c.mark(boxed, t.boxed)
	c.mark(bold, t.bold && !ts.at(i-4).bold)
	c.mark(result, before.kind == equals)
	c.mark(asserted, before.cues&asserts != 0 || before.kind == colon || isTotalOf(ts, j))
	c.mark(percentage, t.num.Percent)
	c.mark(scaled, !t.num.Spelled && !t.computed && unicode.IsLetter(rune(text[t.num.End-1])))
	c.mark(priced, t.money || isCurrency(text[t.num.End:]))
	c.mark(spelled, t.num.Spelled)
	c.mark(placed, before.cues&places != 0)
	c.mark(determined, t.num.Ordinal || before.cues&determines != 0 || after.kind == dash && ts.at(c.end+2).kind == word)
	c.mark(ranged, isRanged(ts, i, c.end))
	c.mark(operand, isOperand(ts, i, c.end))
	c.mark(ruledOut, c.has(operand) || isLabel(ts, i) || isPronoun(ts, i) || isDenied(ts, j))
	r.markUnit(&c, ts, i)

	value := approximate(t.num.Value)
	if c.end == i && r.givens[given{value: value}] {
		next, previous := neighbour(ts, i, +1), neighbour(ts, i, -1)
		c.traits |= givenValue
		c.mark(repeated, next != "." && r.givens[given{value: value, after: next}] ||
			previous != "." && next == "." && r.givens[given{value: value, before: previous}])
	}
	return c
}

// isCurrency reports whether s starts with a currency that is written after the amount.
func isCurrency(s string) bool {
	s = strings.TrimLeft(s[:min(len(s), 12)], " \u00a0\u202f*")
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.Is(unicode.Sc, r) || strings.ContainsRune("元円원", r) ||
		len(s) > 2 && strings.EqualFold(s[:3], "eur")
}

// markUnit compares what the claim counts with what the request asks for.
func (r *request) markUnit(c *claim, ts tokens, i int) {
	money, percent := ts[i].money || c.measure.dimension == "money", ts[i].num.Percent
	duration := c.measure.dimension == "time" || c.measure.dimension == "calendar"
	right := money && r.wants&wantsMoney != 0 || percent && r.wants&wantsPercent != 0 ||
		duration && r.wants&(wantsTime|wantsAge) != 0 || r.units[ts.at(i+1).stem]
	named := money || percent || duration
	for j := c.end + 1; j <= c.end+3 && ts.at(j).kind == word && ts[j].text != "per" && !money; j++ {
		stem := ts[j].stem
		if stem == "" {
			break
		}
		_, known := r.stems[stem]
		right, named = right || r.units[stem], named || known
	}
	c.mark(rightUnit, right)
	c.mark(partial, len(r.units) > 0 && !c.value.IsInt())
	c.mark(wrongUnit, !right && (percent || named && (len(r.units) > 0 || r.wants&^begins != 0)))
}

// answer words a claim so that grading it gives the same value.
func (c *claim) answer() string {
	if c.text != "" {
		return c.text
	}
	return number.Format(c.value)
}

func (c *claim) withUnit() string {
	if c.text != "" {
		return c.text
	}
	return number.Format(c.value) + " " + c.unit
}
