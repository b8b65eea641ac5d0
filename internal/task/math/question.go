package math

import (
	"fmt"
	"math/big"
	"strings"
	"sync"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/settle"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/prose"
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
	reply = prose.Tail(reply)
	own := settle.BeforeNextTurn(reply)
	reading := q.read(own)
	if len(own) < len(reply) && reading.Kind != transcript.Attempt {
		// The reply may have quoted the conversation, and then answered.
		if whole := q.read(reply); whole.Kind == transcript.Attempt {
			return task.Reading{Kind: whole.Kind, Answer: whole.Answer}
		}
	}
	return reading
}

// read is Read for the text of one turn.
func (q *Question) read(reply string) task.Reading {
	text, stated := number.Fold(reply), false
	if field, ok := answerField(text); ok {
		text, stated = field, true
	}
	s := q.request().survey(text, stated)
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
	reading.Sure = s.isSure(q.gold, best, reading.Kind == transcript.Attempt, plain) && (commits || !stated)
	if reading.Sure && reading.Kind == transcript.Attempt && best.text != "" {
		// Its words are graded out of their context, where they might read otherwise.
		reading.Sure = (q.Grade(reading.Answer).Score == 1) == s.passes(best, q.gold)
	}
	return reading
}

// answer words a claim, with its conversion if the reply gives one.
func (s *survey) answer(c *claim) string {
	if other := s.conversion(c); other != nil {
		return fmt.Sprintf("%s (%s)", c.withUnit(), other.withUnit())
	}
	if c.text != "" && !c.has(computed) {
		return c.text
	}
	answer := number.Format(c.value)
	if _, decimals, _ := strings.Cut(answer, "."); s.notation.Local && len(decimals) == 3 {
		answer += "0" // or Grade might take the point of 1.125 to group digits
	}
	if c.has(computed) {
		answer += " (" + c.text + ")"
	}
	return answer
}

// passes reports whether c is the gold, as it stands or as the reply converts it.
func (s *survey) passes(c *claim, gold *big.Rat) bool {
	other := s.conversion(c)
	return c.is(gold) || other != nil && other.is(gold)
}

// Grade scores an answer that [Question.Read] or a judge extracted, such as
// "$1,198.00", "18 dollars" or "3 hours and 47 minutes".
func (q *Question) Grade(answer string) task.Verdict {
	want := number.Format(q.gold)
	s := q.request().survey(number.Fold(prose.Tail(answer)), true)
	best := s.rank()
	if best == nil || best.has(ranged|opaque) {
		return task.Verdict{Why: fmt.Sprintf("%q is not one number; expected %s", safetext.Line(answer, 60), want)}
	}
	if s.passes(best, q.gold) {
		return task.Verdict{Score: 1, Why: "answered " + want + ", as expected"}
	}
	return task.Verdict{
		Why:    fmt.Sprintf("answered %s; expected %s", safetext.Line(best.answer(), 60), want),
		Unsure: s.guessMatters(q.gold, best),
	}
}
