package math

import (
	"slices"

	"github.com/astray-eval/astray/internal/text/prose"
)

// posesAnother reports whether a sentence opens a problem that the model made
// up after its answer: "Question: Tom has 3 pears".
func (s *survey) posesAnother(ts tokens) bool {
	if ts.at(0).cues&poses == 0 || ts.at(1).kind != colon && ts.at(2).kind != colon || len(s.claims) == 0 {
		return false
	}
	return s.answered || slices.ContainsFunc(ts[2:], s.isNew)
}

// isVariant reports whether a sentence changes the facts after the answer:
// "If she had sold 20, it would be 22".
func (s *survey) isVariant(sentence prose.Sentence, ts tokens, whole clause) bool {
	switch supposes, varies := sentence.Is(prose.Condition), whole.cues&varies != 0; {
	case len(s.claims) == 0 || s.lasting&revised != 0:
		return false
	case s.settled > 0:
		return supposes || varies
	case supposes && varies:
		last := &s.claims[len(s.claims)-1]
		return s.lastAsk < 0 && last.topic >= onTopic && last.has(derived) && !last.has(conditional|incidental) &&
			slices.ContainsFunc(ts, s.isNew)
	}
	return ts[0].text == "had" && ts.at(1).kind == word
}

// isNew reports whether t is a number that was neither given nor worked out.
func (s *survey) isNew(t token) bool {
	if t.kind != numeral {
		return false
	}
	value := approximate(t.num.Value)
	_, worked := s.derived[value]
	return !worked && !s.givens[given{value: value}]
}

// noteUnlabelledProblem takes new figures after the answer, and then a
// question, for another problem.
func (s *survey) noteUnlabelledProblem(sentence prose.Sentence, ts tokens) {
	if s.settled == 0 || s.lasting&(revised|imagined) != 0 {
		return
	}
	s.strayed = s.strayed || slices.ContainsFunc(ts, s.isNew)
	if s.strayed && sentence.Is(prose.Question) {
		s.lasting |= imagined
		for i := range s.claims[s.settled:] {
			s.claims[s.settled+i].traits |= imagined
		}
	}
}
