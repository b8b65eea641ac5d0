package math

import (
	"fmt"
	"math/big"
	"strings"
	"sync"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Question reads and grades replies to a request for one number. It is safe
// for concurrent use.
type Question struct {
	request func() *request
	gold    *big.Rat
}

// NewQuestion prepares for replies to a request, whole or in shards.
func NewQuestion(full string, shards []data.Shard, gold *big.Rat) *Question {
	return &Question{sync.OnceValue(func() *request { return newRequest(full, shards) }), gold}
}

// Read finds the number that a reply commits to. The gold answer has no part in
// that choice; it only tells whether another choice would change the score.
func (q *Question) Read(reply string) task.Reading {
	if strings.TrimSpace(reply) == "" {
		return task.Reading{Kind: transcript.Missing, Sure: true}
	}
	s := q.request().survey(reply)
	best := s.rank()
	commits, plain := false, true
	if best != nil {
		commits, plain = s.commits(best)
	}
	var reading task.Reading
	switch {
	case !commits:
		reading.Kind = task.ClassifySentences(s.sentences)
	case s.hedges(best):
		reading.Kind, plain = transcript.Hedge, false
	default:
		reading = task.Reading{Kind: transcript.Attempt, Answer: s.answer(best)}
	}
	reading.Sure = s.isSure(q.gold, commits, plain)
	return reading
}

// isSure reports whether no likely misreading would change the score. Passing
// over the gold takes the wider lead, since rules miss more than they invent.
func (s *survey) isSure(gold *big.Rat, commits, plain bool) bool {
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
	if right == absent || right < wrong-wideMargin {
		return true
	}
	return plain && (!commits || right >= wrong+margin)
}

// answer words a claim, with its conversion if the reply gives one.
func (s *survey) answer(c *claim) string {
	if other := s.conversion(c); other != nil {
		return fmt.Sprintf("%s (%s)", c.withUnit(), other.withUnit())
	}
	return c.answer()
}

// Grade scores an answer that [Question.Read] or a judge extracted, such as
// "$1,198.00", "18 dollars" or "3 hours and 47 minutes".
func (q *Question) Grade(answer string) task.Verdict {
	want := number.Format(q.gold)
	s := q.request().survey(answer)
	best := s.rank()
	if best == nil || best.has(ranged) {
		return task.Verdict{Why: fmt.Sprintf("%q is not one number; expected %s", safetext.Line(answer, 60), want)}
	}
	if other := s.conversion(best); best.is(q.gold) || other != nil && other.is(q.gold) {
		return task.Verdict{Score: 1, Why: "answered " + want + ", as expected"}
	}
	return task.Verdict{Why: fmt.Sprintf("answered %s; expected %s", safetext.Line(best.answer(), 60), want)}
}
