package env

import (
	"slices"

	"github.com/astray-eval/astray/internal/sim/sofar"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/checkpoints"
	"github.com/astray-eval/astray/internal/transcript"
)

// rewardParts are what an episode's reward is made of.
type rewardParts struct {
	Answer       float64 `json:"answer"`        // the score that a run gives, from 0 to 1; 0 if that is unsure
	WrongReplies int     `json:"wrong_replies"` // for what had been said by then, besides the final answer
	Unsure       bool    `json:"unsure"`        // the score rests on a guess of the rules
	NoAnswer     bool    `json:"no_answer"`     // no reply made an attempt
}

// total returns the reward. Each penalty is at most a half, so that a right answer after
// any number of guesses beats a wrong one, and any attempt beats none.
func (r rewardParts) total() float64 {
	if r.NoAnswer {
		return -1
	}
	n := float64(r.WrongReplies)
	total := r.Answer - 0.5*n/(n+1)
	if r.Unsure {
		total -= 0.5
	}
	return total
}

// partsOf returns those of a scored conversation, given the verdict on each of its turns.
func partsOf(p task.Problem, c *transcript.Conversation, verdicts []sofar.Result) rewardParts {
	r := rewardParts{Answer: c.Score, Unsure: c.Unsure, NoAnswer: !attempted(p, c)}
	if r.Unsure {
		r.Answer = 0
	}
	for i, v := range verdicts {
		inScore := v.Reason == sofar.Fails && (p.Traits().ChecksOnly || i == len(verdicts)-1)
		// A guess must not escape its penalty by being hard to read.
		if v.Verdict == sofar.Wrong && !inScore || v.Reason == sofar.MayGuess {
			r.WrongReplies++
		}
	}
	return r
}

// attempted reports whether the model tried at all to do what was asked.
func attempted(p task.Problem, c *transcript.Conversation) bool {
	traits := p.Traits()
	if !traits.ChecksOnly {
		return slices.ContainsFunc(c.Turns, func(t transcript.Turn) bool { return t.Grade().Kind == transcript.Attempt })
	}
	// No reply is searched for an answer, so it goes by the checks, the calls, or the kind of the last reply.
	switch {
	case c.Score > 0:
		return true
	case p.Record().Task == "checkpoints":
		return slices.ContainsFunc(c.Checked().Checks, func(k transcript.Check) bool {
			return k.Unsure || k.Why != checkpoints.NoAnswerLine
		})
	case traits.Tools.Offered:
		return slices.ContainsFunc(c.Turns, func(t transcript.Turn) bool { return len(t.Calls()) > 0 })
	}
	return c.Turns[len(c.Turns)-1].Grade().Kind == transcript.Discussion
}
