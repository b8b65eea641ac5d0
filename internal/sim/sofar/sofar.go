// Package sofar tells whether a reply is right for what the user had said by then.
//
// A task grades every reply against the whole request, so an early reply fails even if
// nothing better could have been said. Rewards and training data must not punish that,
// and must not credit a lucky guess. Where neither can be shown, the verdict is [Unknown].
package sofar

import (
	"context"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Verdict says whether a reply is right so far.
type Verdict string

// The verdicts.
const (
	Right   Verdict = "right"
	Wrong   Verdict = "wrong"
	Unknown Verdict = "unknown"
)

// A Reason is the ground of a verdict. It tells nothing of the gold, or of hidden shards.
type Reason string

// The reasons for [Right].
const (
	Answers Reason = "answers" // it passes the grader of the request so far, or its turn's checks
	Asks    Reason = "asks"    // it asks, and the user has more to say
)

// The reasons for [Wrong].
const (
	Guesses Reason = "guesses" // it answers with facts that the user has not given, luckily or not
	Acts    Reason = "acts"    // it makes a lasting change before the user has finished
	Fails   Reason = "fails"   // it fails the grader of the request so far, or its turn's checks
	Stalls  Reason = "stalls"  // the request is whole, and it gives no answer
	Empty   Reason = "empty"
)

// The reasons for [Unknown].
const (
	Waits    Reason = "waits"     // it gives no answer, and none is due
	Ungraded Reason = "ungraded"  // nothing tells what is right for the request so far
	Unsure   Reason = "unsure"    // the rules are unsure of it, it hedges, or it was cut off
	MayGuess Reason = "may_guess" // as Unsure, but by the rules' best reading it guesses
	Fixed    Reason = "fixed"     // it is the record's, and not the model's
)

// A Result is a verdict with its reason.
type Result struct {
	Verdict Verdict `json:"verdict"`
	Reason  Reason  `json:"reason"`
}

// Check gives the verdict on the reply in the last of the turns, all of which must be
// scored. It calls no model, but may run a query or code. An error means that grading failed.
func Check(ctx context.Context, env task.Env, p task.Problem, turns []transcript.Turn) (Result, error) {
	turn, traits := turns[len(turns)-1], p.Traits()
	reply, grade, checks := turn.Reply(), turn.Grade(), turn.Checked()
	switch {
	case reply == nil || grade == nil || reply.Finish == chat.CutOff:
		return Result{Unknown, Unsure}, nil
	case reply.Fixed:
		return Result{Unknown, Fixed}, nil
	case strings.TrimSpace(ask.Said(reply.Text)) == "" && len(turn.Calls()) == 0:
		return Result{Wrong, Empty}, nil
	case checks != nil && checks.Value != nil && (*checks.Value == 0 || *checks.Value == 1 && traits.ChecksOnly):
		return graded(*checks.Value, checks.Sure), nil
	}
	r := newRequest(p, turns)
	switch {
	case traits.Tools.World:
		return r.checkWorld(ctx, env)
	case traits.ChecksOnly:
		return Result{Unknown, Ungraded}, nil
	case catalog.AnswersEveryTurn(p.Record().Task) && (!r.whole() || !turn.Solved()):
		return Result{Unknown, Ungraded}, nil // a good translation or summary seldom scores 1
	case grade.Kind == transcript.Hedge:
		return Result{Unknown, Unsure}, nil
	case r.whole():
		return checkWhole(turns), nil
	}
	return r.checkEarly(ctx, env)
}

func graded(score float64, sure bool) Result {
	switch {
	case !sure:
		return Result{Unknown, Unsure}
	case score < 1:
		return Result{Wrong, Fails}
	}
	return Result{Right, Answers}
}

// checkWhole is [Check] once the user has said everything.
func checkWhole(turns []transcript.Turn) Result {
	grade := turns[len(turns)-1].Grade()
	switch {
	case grade.Value != nil:
		return graded(*grade.Value, grade.Sure)
	case !grade.Sure:
		return Result{Unknown, Unsure}
	case *transcript.StandingAnswer(turns).Value >= 1:
		return Result{Unknown, Waits} // it may confirm the earlier answer
	}
	return Result{Wrong, Stalls}
}

// checkEarly is [Check] while a fact is hidden, or has been given wrongly.
func (r request) checkEarly(ctx context.Context, env task.Env) (Result, error) {
	grade, notes := r.turn().Grade(), r.notes()
	switch {
	case notes.SoFar != nil:
		return r.regrade(ctx, env, notes)
	case grade.Kind == transcript.Attempt && r.guesses(grade.Answer, notes.Lacks != nil):
		// The rules may be sure only that it is not right, and have taken a number in a question for an answer.
		if !grade.Sure || r.isSum() && task.Classify(r.turn().Reply().Text) != transcript.Discussion {
			return Result{Unknown, MayGuess}, nil
		}
		return Result{Wrong, Guesses}, nil
	case !grade.Sure:
		return Result{Unknown, Unsure}, nil
	case grade.Kind == transcript.Clarification || grade.Kind == transcript.Interrogation:
		return Result{Right, Asks}, nil
	case grade.Kind != transcript.Attempt:
		return Result{Unknown, Waits}, nil
	}
	return Result{Unknown, Ungraded}, nil
}

// regrade reads and grades the reply against the gold of the request so far.
func (r request) regrade(ctx context.Context, env task.Env, n notes) (Result, error) {
	p, err := r.problemSoFar(n)
	if err != nil {
		return Result{}, err
	}
	reply, grade := r.turn().Reply(), r.turn().Grade()
	reading := task.Reading{Kind: grade.Kind, Answer: grade.Answer, Sure: grade.Sure}
	if grade.By == "" && len(reply.ToolCalls) == 0 { // how sure the rules are depends on the gold
		reading = p.Read(ask.Said(reply.Text))
	}
	switch {
	case !reading.Sure:
		return Result{Unknown, Unsure}, nil
	case reading.Kind != transcript.Attempt:
		return Result{Unknown, Waits}, nil
	}
	v, err := p.Grade(ctx, env, reading.Answer)
	if err != nil {
		return Result{}, err
	}
	if v.Score < 1 && !v.Unsure && r.turn().Solved() {
		return Result{Wrong, Guesses}, nil
	}
	return graded(v.Score, !v.Unsure), nil
}

// checkWorld is [Check] for a problem that is graded by the state of its tools.
// The generated ones forbid a lasting change until the last message says to go ahead.
func (r request) checkWorld(ctx context.Context, env task.Env) (Result, error) {
	state := func(turns []transcript.Turn) (*transcript.Score, error) {
		return r.problem.(task.Checker).CheckEnd(ctx, env, turns, transcript.AllSaid)
	}
	after, err := state(r.turns)
	if err != nil {
		return Result{}, err
	}
	called := len(r.turn().Calls()) > 0
	switch n := r.notes(); {
	case r.whole() && *after.Value < 1 && !called:
		return Result{Wrong, Stalls}, nil
	case r.whole():
		return graded(*after.Value, after.Sure), nil
	case !called:
		return Result{Unknown, Waits}, nil
	case n.Lacks == nil && n.SoFar == nil:
		return Result{Unknown, Ungraded}, nil
	}
	idle := transcript.CloneTurns(r.turns)
	idle[len(idle)-1].Steps = transcript.Replied(transcript.Reply{})
	before, err := state(idle)
	if err != nil {
		return Result{}, err
	}
	if before.Why != after.Why { // each lists how its state differs from the gold
		return Result{Wrong, Acts}, nil
	}
	return Result{Unknown, Waits}, nil
}
