package math

import (
	"math"
	"strings"

	"github.com/astray-eval/astray/internal/text/prose"
)

// A clause is a run of tokens from one pause to the next.
type clause struct {
	start, end int
	cues       cue
	topic      topic
	others     int // words that the request has, but not its goal
	substance  int // words that carry a topic
	lastEquals int // an index, or 0
}

func (r *request) clauseAt(ts tokens, start int) clause {
	c := clause{start: start, end: start}
	for ; c.end < len(ts) && (ts[c.end].kind != pause || c.end == start); c.end++ {
		t := &ts[c.end]
		c.cues |= t.cues
		if t.kind == equals {
			c.lastEquals = c.end
		}
		if t.stem != "" {
			bit, known := r.stems[t.stem]
			c.topic |= bit
			c.substance++
			if known && bit == 0 && ts.at(c.end-1).kind != numeral {
				c.others++
			}
		}
	}
	return c
}

// extend makes c take in the clause that follows it.
func (c *clause) extend(next clause) {
	c.end, c.lastEquals = next.end, max(c.lastEquals, next.lastEquals)
	c.cues |= next.cues
	c.topic |= next.topic
	c.substance += next.substance
}

// A walk goes through one sentence, clause by clause.
type walk struct {
	*survey
	ts    tokens
	index int
	whole clause
	scope scope
	mute  bool // it is a question, or one of the user's own sentences

	// What the sentence has had so far.
	heard      trait // holds for the rest of it
	local      trait // holds for the rest of the clause
	covered    topic // by its earlier clauses
	depth      int   // of brackets
	operated   bool  // an operator
	verbal     bool  // a word such as "adding"
	counted    bool  // a number
	spoken     bool  // a number of its own, in a main clause
	qualified  bool  // it is in a phrase such as "with 3 left over"
	enumerates bool  // and that phrase goes on past commas
	equates    bool  // "answer is"
	opened     int   // the index of the first token after that, or after "answer:"
}

func (w *walk) clause(cl clause) {
	w.local = 0
	if w.spoken && cl.topic&^w.covered == 0 {
		w.local = trailing
	}
	for i := cl.start; i < cl.end; i++ {
		switch t := &w.ts[i]; t.kind {
		case opening:
			w.depth++
		case closing:
			w.depth = max(0, w.depth-1)
		case operator:
			w.operated = true
		case colon, equals:
			w.local, w.qualified = 0, false
		case word:
			w.verbal = w.verbal || t.cues&operates != 0
			if w.depth == 0 {
				w.word(i, cl)
			}
		case numeral:
			c := w.claimAt(w.text, w.ts, i)
			c.mark(midway, c.end < cl.lastEquals)
			c.mark(operand|ruledOut, w.verbal && w.ts.at(i-1).text == "by")
			w.add(c, cl)
			w.operated = w.operated || t.computed || strings.ContainsAny(w.text[t.num.Start:t.num.End], `/\`)
			w.counted, i = true, c.end
		}
	}
	w.qualified = w.qualified && w.enumerates
	w.covered |= cl.topic
}

// word notes what the word at i says of the numbers after it.
func (w *walk) word(i int, cl clause) {
	t, before := &w.ts[i], w.ts.at(i-1)
	opens := i == 0 || before.kind == pause || before.cues&concludes != 0
	switch {
	case t.cues&announces != 0:
		w.heard, w.local, w.qualified = w.heard|announced, 0, false
		if w.ts.at(i+1).text == "answer" { // "final answer"
			i++
		}
		if next := w.ts.at(i + 1); next.kind == colon || next.cues&asserts != 0 {
			w.equates, w.opened = next.text == "is", i+2
		}
	case t.cues&concludes != 0 && (t.text != "so" || opens):
		w.heard, w.local, w.qualified = w.heard|concluded, 0, false
	case t.cues&subordinates != 0 && (opens || w.counted): // but not "his age when he left was 15"
		w.local |= subordinate
	case t.cues&qualifies != 0 && opens && (w.spoken || cl.end < len(w.ts) && t.text != "each"):
		w.qualified, w.enumerates = true, i > 0 && t.cues&enumerates != 0
	case t.cues&plans != 0:
		w.local |= aside
	case t.cues&restates != 0:
		w.local |= recalled
	case t.text == "then":
		w.local &^= subordinate
	case t.cues&asserts != 0:
		w.qualified = w.qualified && w.spoken
		if w.operated || w.verbal {
			w.local &^= aside
		}
	}
}

// add completes a claim with what its clause and sentence say of it.
func (w *walk) add(c claim, cl clause) {
	sentence := w.sentences[w.index]
	c.sentence, c.branch = w.index, w.scope.branch
	c.traits |= w.scope.traits | w.lasting | w.heard | w.local
	c.mark(subordinate, w.qualified)
	c.mark(led, c.has(announced) && w.heard&announced == 0)
	c.mark(aside, sentence.Is(prose.Request) && !w.spoken && !c.has(announced))
	inherited := w.scope.topic &^ w.whole.topic
	c.topic = (w.overlap(w.scope.topic) + w.overlap(cl.topic|inherited)) / 2
	if cl.substance <= 1 || w.ts.at(cl.start+1).text == "or" && cl.topic&^w.covered != 0 { // it shares the sentence's subject
		c.topic = w.overlap(w.scope.topic)
	}
	c.mark(alone, w.isAlone() && !sentence.Item)
	c.mark(boxed, c.has(alone) && strings.HasSuffix(strings.TrimRight(w.text[:sentence.Start], " "), "####"))
	c.mark(announced, w.index == 0 && len(w.ts) == 1)
	direct := c.has(alone) || !c.has(led|determined|subordinate) && !w.spoken
	c.mark(declared, c.has(boxed) || c.has(announced) && direct)
	c.mark(summed, cl.cues&sums != 0)
	c.mark(offTopic, cl.others > 0 || cl.cues&^w.wants&begins != 0)
	c.mark(conditional, c.branch > 0)
	c.mark(listed, sentence.Item && !w.operated)
	onlyWorking := w.foreign && c.has(result) && !w.spoken // "We add them up (3 + 4 = 7)."
	c.mark(bracketed, w.depth > 0 && !onlyWorking)
	if n := len(w.claims); n > 0 && w.claims[n-1].sentence == w.index {
		c.reword(&w.claims[n-1], w.ts)
	}
	c.mark(ruledOut, w.mute)
	if w.operated {
		c.traits &^= recalled
		if sentence.Item && c.has(led) {
			c.traits &^= announced // the lead-in announced a whole calculation
		}
	}
	if c.has(boxed) && w.index > w.lastAsk && !w.answered {
		c.traits &^= imagined
	}
	w.trace(&c, cl)
	w.spoken = w.spoken || !c.has(incidental|givenValue|midway)
	w.claims = append(w.claims, c)
}

// isAlone reports whether the sentence has little but a number. In another
// language one word may be a whole clause, so none may stand just before it.
func (w *walk) isAlone() bool {
	if w.foreign {
		labelled := w.ts.at(1).kind == colon && w.ts.at(2).kind == numeral
		return w.ts[0].kind == numeral && len(w.ts) <= 2 || labelled && len(w.ts) <= 4
	}
	return w.whole.substance <= 1 && w.whole.lastEquals == 0 && len(w.ts) <= 4
}

// trace finds whether the reply worked the claim out. If so, or if it speaks
// to the goal alone, it is no echo even where it equals a number of the user's.
func (w *walk) trace(c *claim, cl clause) {
	value := approximate(c.value)
	fresh := w.worksOut(c)
	if n := len(w.claims); w.foreign && n > 0 && !c.has(ruledOut) && isPercentOf(c, &w.claims[n-1]) {
		fresh, c.traits = true, c.traits&^wrongUnit|rightUnit
	}
	if fresh {
		w.derived[value] = c.unit
		c.traits &^= trailing
	}
	unit, known := w.derived[value]
	c.mark(derived, known)
	c.mark(restated, known && !fresh && !c.has(result))
	switch {
	case c.has(determined):
	case fresh || known && (unit == c.unit || unit == ""):
		if c.traits &^= repeated; !c.has(offTopic) {
			c.traits &^= givenValue
		}
	case w.overlap(cl.topic) >= 0.75 && !c.has(offTopic|placed|wrongUnit) && !w.givens[given{value: value, inGoal: true}]:
		c.traits &^= repeated
	}
}

// isPercentOf reports whether c puts a share as a percentage, perhaps rounded.
func isPercentOf(c, share *claim) bool {
	return c.has(percentage) && !share.value.IsInt() &&
		math.Abs(100*approximate(share.value)-approximate(c.value)) <= 0.5
}

// worksOut reports whether the claim is the outcome of a calculation, in signs or in words.
func (w *walk) worksOut(c *claim) bool {
	switch {
	case c.has(ruledOut):
		return false
	case c.has(result):
		return w.operated || w.verbal || w.pending
	}
	return c.has(asserted) && (w.operated && !c.has(repeated) || w.verbal && !c.has(givenValue))
}

// reword lets c share the standing of the claim just before it, if it puts that
// another way: "96 pints (12 gallons)", "$20 a month, or $240 a year".
func (c *claim) reword(first *claim, ts tokens) {
	const reach = 6 // tokens
	link := ts.at(c.end - 1)
	better := link.text == "or" || link.kind == opening && c.unit != "" && c.has(rightUnit) && !first.has(rightUnit)
	if better && c.end-first.end <= reach && !first.has(incidental|givenValue|placed) {
		c.traits = c.traits&^(bracketed|trailing) | first.traits&(asserted|result|bold)
	}
}
