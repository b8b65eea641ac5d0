package math

import (
	"slices"

	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/prose"
)

// A survey is one pass over a reply, which collects its claims.
type survey struct {
	*request
	passage
	stated bool // all of it is known to be an answer
	claims []claim

	// The last sentences that want more facts, and that find them lacking, or -1.
	lastAsk, lastLack int
	lastBlank         int  // the last that gives as the answer something with no number in it, or -1
	pointsBack        bool // it says that an earlier answer holds

	// What earlier sentences pass on to later ones.
	lead     scope // of the open lead-in
	leadUsed bool  // a number has followed it
	previous scope
	lasting  trait // holds to the end of the reply
	branches int
	derived  map[float64]string // the unit of each value that was worked out
	pending  bool               // the last number was an operand, so a result is due
	answered bool
	settled  int  // how many claims there were at the last declared answer, not under an "if"
	strayed  bool // a new number has followed such an answer
}

// A scope is what the claims of a sentence, or those under a lead-in, have in common.
type scope struct {
	traits trait
	topic  topic
	branch int
	line   int
}

// survey reads a text from [number.Fold]. If it is stated, all of it is known to be an answer.
func (r *request) survey(text string, stated bool) *survey {
	s := &survey{request: r, passage: r.prepare(text), lastAsk: -1, lastLack: -1, lastBlank: -1}
	s.stated, s.derived = stated && len(s.sentences) == 1, map[float64]string{}
	lastQuestion := -1
	for i, sentence := range s.sentences {
		if sentence.Is(prose.Lack) {
			s.lastAsk, s.lastLack = i, i
		} else if sentence.Is(prose.Asks) && cues.In(sentence.Words)&courteous == 0 {
			s.lastAsk, lastQuestion = i, i
		}
	}
	l := lexer{text: s.text, numbers: number.Find(s.text), out: make(tokens, 0, 24)}
	s.claims = make([]claim, 0, len(l.numbers))
	for i, sentence := range s.sentences {
		ts := l.sentence(sentence)
		if i <= lastQuestion && s.posesAnother(ts) {
			s.sentences, s.lastAsk, s.lastLack = s.sentences[:i], -1, -1
			break
		}
		if len(ts) > 0 {
			s.read(i, ts)
		}
		if l.hasBox && !slices.ContainsFunc(ts, func(t token) bool { return t.boxed && t.kind == numeral }) {
			s.lastBlank = i + 1 // the box outweighs its own sentence too
		}
	}
	return s
}

// read collects the claims of one sentence.
func (s *survey) read(index int, ts tokens) {
	var buffer [8]clause
	clauses, whole := buffer[:0], clause{}
	for whole.end < len(ts) {
		c := s.clauseAt(ts, whole.end)
		clauses = append(clauses, c)
		whole.extend(c)
	}
	s.updateLasting(index, whole.cues)
	s.noteUnlabelledProblem(s.sentences[index], ts)
	w := walk{survey: s, ts: ts, index: index, whole: whole, scope: s.enter(index, ts, whole)}
	w.mute = len(ts) > 2 && s.hasSaid(ts) || s.sentences[index].Is(prose.Question) && !isTagQuestion(ts)
	if s.stated {
		w.heard, w.mute = announced, w.mute && s.sentences[index].Is(prose.Question)
	}
	first := len(s.claims)
	for _, c := range clauses {
		w.clause(c)
	}
	w.addWhole(s.claims[first:])
	s.pointsBack = s.pointsBack || whole.cues&upholds != 0
	statement := !s.sentences[index].LeadIn && s.sentences[index].Intent == 0
	if statement && w.equates && len(s.claims) == first && whole.substance > 1 && whole.cues&upholds == 0 {
		s.lastBlank = index // "The answer is infinitely many"
	}

	s.previous = w.scope
	if len(s.claims) > first {
		last := &s.claims[len(s.claims)-1]
		s.leadUsed, s.pending, s.answered = true, last.has(operand), s.answered || last.has(announced|boxed)
		if last.has(declared) && !last.has(conditional|imagined|ruledOut) {
			s.settled = len(s.claims)
		}
	}
	if len(s.claims) == first && whole.substance > 3 && !s.sentences[index].LeadIn {
		s.lead.traits &^= announced // what follows "Answer:" turns out to be the working
	}
	// "Final answer" on a line of its own leads in as well as "Final answer:".
	if s.sentences[index].LeadIn || len(s.claims) == first && len(ts) <= 3 && w.heard != 0 {
		s.lead, s.leadUsed = w.scope, false
		s.lead.traits |= w.heard
	}
}

// enter works out the scope of a sentence from its cues and those before it.
func (s *survey) enter(index int, ts tokens, whole clause) scope {
	sentence := s.sentences[index]
	sc := scope{topic: whole.topic, line: sentence.Line}

	// A line of a calculation is about whatever introduced it.
	formula := ts[0].kind == equals ||
		(whole.substance <= 1 || ts[0].kind != word && whole.lastEquals > 0) && (!sentence.Item || !s.leadUsed)
	labelled := ts[0].stem != "" && ts.at(1).kind == colon && ts[0].cues&(announces|sums) == 0
	if formula && !labelled {
		sc.topic |= s.previous.topic
	}
	if s.leadUsed && !sentence.Item && (!formula || ts[0].cues&(concludes|announces) != 0) {
		s.lead = scope{}
	}
	if !sentence.LeadIn || !s.leadUsed {
		sc.traits, sc.branch = s.lead.traits, s.lead.branch
	}
	if index > 0 && sentence.Line == s.previous.line && whole.cues&announces == 0 {
		sc.traits |= s.previous.traits & imagined
	}
	if sentence.Is(prose.Condition) {
		s.branches++
		sc.branch = s.branches
	}
	switch {
	case whole.cues&digresses != 0, sentence.LeadIn && sentence.Is(prose.Asks|prose.Lack):
		sc.traits = sc.traits&^announced | aside
	case whole.cues&restates != 0 && sentence.LeadIn:
		sc.traits = sc.traits&^announced | recalled
	}
	if whole.cues&(imagines|pretends) != 0 || s.isVariant(sentence, ts, whole) {
		sc.traits |= imagined
	}
	return sc
}

// updateLasting notes cues that colour the whole rest of the reply. An example
// runs on only in a reply that wants more facts; elsewhere it is a remark.
func (s *survey) updateLasting(index int, found cue) {
	switch {
	case found&imagines != 0 && s.lastAsk >= 0, found&pretends != 0 && s.lastAsk > index, found&poses != 0 && s.answered:
		s.lasting |= imagined
	case found&announces != 0 && index > s.lastAsk && !s.answered:
		s.lasting &^= imagined
	}
	if found&revises != 0 && len(s.claims) > 0 {
		s.lasting |= revised
	}
	if found&(supposes|pretends) != 0 {
		s.lasting |= assumed
	}
}

// isTagQuestion reports whether a question is a statement that ends in ", right?".
func isTagQuestion(ts tokens) bool {
	last := ts[len(ts)-1].text
	return ts.at(len(ts)-2).kind == pause && (last == "right" || last == "correct") && ts[0].cues&concludes != 0
}
