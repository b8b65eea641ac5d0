package diagnose

import (
	"slices"

	"github.com/astray-eval/astray/internal/transcript"
)

// A play is a scored conversation without its text.
type play struct {
	id     int64
	number int
	score  float64 // from 0 to 100
	turns  []transcript.TurnSummary
	*instructionScores
	cause Cause // of a failure, once it is known
}

func (p play) failed() bool { return p.score < 100 }

// strayed reports whether it failed, with nothing but the turns to explain that.
func (p play) strayed() bool { return p.cause == GaveUp || p.cause == Repeated || p.cause == Other }

func isAttempt(m transcript.TurnSummary) bool { return m.Kind == transcript.Attempt && !m.Fixed }

// firstAttempt returns the index of the first attempt, or -1.
func (p play) firstAttempt() int { return slices.IndexFunc(p.turns, isAttempt) }

// lastAttempt returns the index of the last attempt, or -1.
func (p play) lastAttempt() int {
	for i, m := range slices.Backward(p.turns) {
		if isAttempt(m) {
			return i
		}
	}
	return -1
}

// revealed returns the number of shards that the first n turns revealed.
func (p play) revealed(n int) (shards int) {
	for _, m := range p.turns[:n] {
		shards += int(m.Shards)
	}
	return shards
}

// paced reports whether it is known how much had been revealed at each turn.
func (p play) paced() bool { return p.instruction.Shards > 0 && p.revealed(len(p.turns)) > 0 }

// early reports whether the user had more to say after the turn at that index.
func (p play) early(turn int) bool {
	if p.paced() {
		return p.revealed(turn+1) < p.instruction.Shards
	}
	return turn < len(p.turns)-1
}

func (p play) shardUnsaid() bool { return p.paced() && p.early(len(p.turns)-1) }

// userErred reports whether the user broke its rules.
func (p play) userErred() bool {
	return slices.ContainsFunc(p.turns, func(m transcript.TurnSummary) bool { return m.UserFault })
}

// gaveUp reports whether a failure was right before its end. A last attempt that
// is right, and stands, is a log's own inconsistency and not the model's doing.
func (p play) gaveUp() bool {
	last := p.lastAttempt()
	if p.withdrew() {
		last++
	}
	return slices.ContainsFunc(p.turns[:max(last, 0)], func(m transcript.TurnSummary) bool {
		return isAttempt(m) && m.Score >= 1
	})
}

// withdrew reports whether a later reply, with no answer of its own, replaced
// the score of the last attempt.
func (p play) withdrew() bool {
	last := p.lastAttempt()
	return last >= 0 && slices.ContainsFunc(p.turns[last+1:], func(m transcript.TurnSummary) bool { return m.Graded })
}

// repeats reports whether it ends on an answer that had been given before.
func (p play) repeats() bool {
	if p.withdrew() {
		return false
	}
	last := p.lastAttempt()
	for _, m := range p.turns[:max(last, 0)] {
		if isAttempt(m) && m.AnswerLen > 0 && m.AnswerHash == p.turns[last].AnswerHash {
			return true
		}
	}
	return false
}

// varies reports whether there are two different answers.
func (p play) varies() bool {
	first := p.firstAttempt()
	return slices.ContainsFunc(p.turns, func(m transcript.TurnSummary) bool {
		return isAttempt(m) && m.AnswerHash != p.turns[first].AnswerHash
	})
}

// wordiness returns the mean length of the model's replies.
func (p play) wordiness() float64 {
	var length, replies float64
	for _, m := range p.turns {
		if !m.Fixed {
			length, replies = length+float64(m.ReplyLen), replies+1
		}
	}
	return length / max(replies, 1)
}
