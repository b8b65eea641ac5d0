package blame

import (
	"fmt"
	"strconv"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/transcript"
)

// Result returns what the replays so far show.
func (t *Trial) Result() *Result {
	r := &Result{Version: Version, Conversation: t.conversation.ID, Model: t.Condition.Model, Samples: t.Samples, Spend: t.Spent()}
	for i, kept := range t.cuts() {
		r.Cuts = append(r.Cuts, t.measure(kept, t.replays[i]))
	}
	if left, all := t.Left(); left > 0 {
		r.Outcome, r.Verdict = Unfinished, fmt.Sprintf("There is no verdict yet: %d of %d replays are scored.", all-left, all)
		return r
	}
	r.judge(100 * t.conversation.Score)
	if temperature := t.Condition.Temperature; temperature != nil && *temperature == 0 {
		r.unsampled()
	}
	if r.Turn > 0 {
		r.Reply = t.conversation.Turns[r.Turn-1].Reply().Text
	}
	return r
}

// unsampled corrects a result whose replays are the model's likeliest reply, over and over.
func (r *Result) unsampled() {
	for i, c := range r.Cuts {
		r.Cuts[i].Pass = stats.Exactly(float64(c.Pass.Value))
	}
	r.Verdict += " At temperature 0 the replays of a cut repeat one reply, so there are no intervals, " +
		"and any change of wording might have had the same effect."
}

func (t *Trial) measure(kept int, replays []Replay) Cut {
	c := Cut{Kept: kept}
	var sample stats.Sample
	for number, r := range replays {
		if !t.scored(r) {
			continue
		}
		c.Replays, c.Scored = append(c.Replays, r), c.Scored+1
		sample.Add(stats.Unit{Name: strconv.Itoa(number)}, r.Score())
		if g := r.Turn.Grade(); g != nil && g.Kind == transcript.Attempt {
			c.Answered++
		}
		if r.Turn.Reply().Finish == chat.CutOff {
			c.CutOff++
		}
	}
	c.Pass = sample.Mean().Score()
	return c
}

func (c Cut) scores() []float64 {
	scores := make([]float64, len(c.Replays))
	for i, r := range c.Replays {
		scores[i] = r.Score()
	}
	return scores
}

// falseAlarms is the most that is risked of naming a reply where none is at
// fault: one tail of a 95% interval, shared among the replies.
const falseAlarms = 0.025

// judge sets the outcome of a conversation with the given score.
func (r *Result) judge(score float64) {
	fall := func(i int) stats.Number { return r.Cuts[i-1].Pass.Value - r.Cuts[i].Pass.Value }
	worst := 1
	for i := 2; i < len(r.Cuts); i++ {
		if fall(i) > fall(worst) {
			worst = i
		}
	}
	first, last, before, after := r.Cuts[0], r.Cuts[len(r.Cuts)-1], r.Cuts[worst-1], r.Cuts[worst]
	rate := func(c Cut) string { return c.Pass.Value.Text(0) + "%" }
	halfway := stats.Number(score+100) / 2
	switch {
	case stats.Fall(stats.NewCase(before.scores(), after.scores())).P <= falseAlarms/float64(len(r.Cuts)-1):
		r.Outcome, r.Turn = WrongTurn, after.Kept
		r.Verdict = fmt.Sprintf("Reply %d is the wrong turn: with it in the history, the pass rate falls from %s to %s.",
			r.Turn, rate(before), rate(after))
	case last.Pass.Value >= halfway && last.Pass.Value >= first.Pass.Low:
		r.Outcome = Unlucky
		r.Verdict = fmt.Sprintf("No earlier reply is shown to be at fault: with all of them kept, "+
			"the pass rate is %s, so the last reply looks like an unlucky draw.", rate(last))
	case 2*first.Answered < first.Scored && first.Pass.Value < halfway:
		r.Outcome = Unclear
		r.Verdict = fmt.Sprintf("No reply is shown to be at fault: "+
			"the pass rate is %s with none kept and %s with all. But with none kept, most replays gave no answer, "+
			"so the first reply is not cleared either.",
			rate(first), rate(last))
	case first.Pass.Value < halfway && last.Pass.Value >= first.Pass.Low && fall(worst) < hint:
		r.Outcome = NotHistory
		r.Verdict = fmt.Sprintf("No reply is at fault: even with none of them kept, the pass rate is only %s, "+
			"so the model's own history is not the cause.", rate(first))
	default:
		r.Outcome = Unclear
		r.Verdict = fmt.Sprintf("No one reply is at fault beyond chance. "+
			"The pass rate is %s with none kept and %s with all; the largest fall, from %s to %s at reply %d, "+
			"would take more --samples to confirm.",
			rate(first), rate(last), rate(before), rate(after), after.Kept)
	}
}

// hint is the fall, in points, that keeps a history from being cleared although
// it may be chance.
const hint = 30
