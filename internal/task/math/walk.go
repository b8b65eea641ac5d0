package math

import "strings"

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

	heard    trait // from the words so far
	operated bool  // there has been an operator
	depth    int   // of brackets
}

func (w *walk) clause(cl clause) {
	var local trait
	for i := cl.start; i < cl.end; i++ {
		switch t := &w.ts[i]; t.kind {
		case opening:
			w.depth++
		case closing:
			w.depth = max(0, w.depth-1)
		case operator:
			w.operated = true
		case colon, equals:
			local = 0
		case word:
			w.operated = w.operated || t.cues&operates != 0
			if w.depth == 0 {
				local = w.word(t, local, i == 0 || w.ts[i-1].kind == pause)
			}
		case numeral:
			c := w.claimAt(w.text, w.ts, i)
			c.traits |= local
			c.mark(midway, c.end < cl.lastEquals)
			w.add(c, cl)
			w.operated = w.operated || strings.ContainsAny(w.text[t.num.Start:t.num.End], `/\`)
			i = c.end
		}
	}
}

// word returns the traits of the rest of the clause after t, given those before it.
func (w *walk) word(t *token, local trait, opensClause bool) trait {
	switch {
	case t.cues&announces != 0:
		w.heard |= announced
		return 0
	case t.cues&concludes != 0 && (t.text != "so" || opensClause):
		w.heard |= concluded
		return 0
	case t.cues&subordinates != 0, opensClause && t.cues&qualifies != 0:
		return local | subordinate
	case t.cues&plans != 0:
		return local | aside
	case t.cues&restates != 0:
		return local | recalled
	case t.cues&asserts != 0 && w.operated:
		return local &^ aside
	case t.text == "then":
		return local &^ subordinate
	}
	return local
}

// add completes a claim with what its clause and sentence say of it.
func (w *walk) add(c claim, cl clause) {
	sentence := w.sentences[w.index]
	c.sentence, c.branch = w.index, w.scope.branch
	c.traits |= w.scope.traits | w.lasting | w.heard
	inherited := w.scope.topic &^ w.whole.topic
	c.topic = (w.overlap(w.scope.topic) + w.overlap(cl.topic|inherited)) / 2
	if cl.substance <= 1 { // "The cost, with tax, is $18."
		c.topic = w.overlap(w.scope.topic)
	}
	c.mark(alone, w.whole.substance <= 1 && w.whole.lastEquals == 0 && len(w.ts) <= 4 && !sentence.Item)
	c.mark(boxed, c.has(alone) && strings.HasSuffix(strings.TrimRight(w.text[:sentence.Start], " "), "####"))
	c.mark(summed, cl.cues&sums != 0)
	c.mark(offTopic, cl.others > 0)
	c.mark(conditional, c.branch > 0)
	c.mark(listed, sentence.Item && !w.operated)
	c.mark(bracketed, w.depth > 0)
	c.mark(ruledOut, w.mute)
	if w.operated {
		c.traits &^= recalled
		if sentence.Item && w.heard&announced == 0 {
			c.traits &^= announced // the lead-in announced a whole calculation
		}
	}
	if c.has(boxed) && w.index > w.lastAsk && !w.answered {
		c.traits &^= imagined
	}
	w.trace(&c, cl)
	w.claims = append(w.claims, c)
}

// trace finds whether the reply worked the claim out. If so, or if it speaks
// to the goal alone, it is no echo even where it equals a number of the user's.
func (w *walk) trace(c *claim, cl clause) {
	value := approximate(c.value)
	fresh := !c.has(ruledOut) && (c.has(result) && (w.operated || w.pending) || c.has(asserted) && w.operated)
	if fresh {
		w.derived[value] = c.unit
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
