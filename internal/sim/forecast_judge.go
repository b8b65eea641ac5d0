package sim

import (
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/transcript"
)

// A judgeShare is one judge's part of an [Outlook], in input tokens. Parts differ
// where some judges have answered before.
type judgeShare struct{ likely, high int }

func addShares(a, b []judgeShare) []judgeShare {
	if len(a) < len(b) {
		a, b = b, a
	}
	sum := slices.Clone(a)
	for i, share := range b {
		sum[i].likely, sum[i].high = sum[i].likely+share.likely, sum[i].high+share.high
	}
	return sum
}

// OfJudge returns what judge i of n will use.
func (o Outlook) OfJudge(i, n int) (likely, high chat.Usage) {
	part := func(whole transcript.Spend, tokens func(judgeShare) int) chat.Usage {
		all := 0
		for _, share := range o.shares {
			all += tokens(share)
		}
		if all == 0 {
			return whole.Scale(1 / float64(n)).Judge
		}
		return whole.Scale(float64(tokens(o.shares[i])) / float64(all)).Judge
	}
	return part(o.Likely, func(s judgeShare) int { return s.likely }), part(o.High, func(s judgeShare) int { return s.high })
}

// QuestionOutlook forecasts one question to a judge, whose request has so many bytes.
func QuestionOutlook(bytes int) (o Outlook) {
	most := bytes/fewestBytesPerToken + helperOverhead
	o.Low.Judge = calls(1, bytes/mostBytesPerToken, 1)
	o.Likely.Judge = calls(1, bytes/usualBytesPerToken, usualHelper)
	o.High.Judge = calls(1, most, gradingTokens).Add(calls(ask.Tries-1, most+gradingTokens, gradingTokens))
	return o
}

// judging forecasts what the judges are asked about a turn.
func (fc forecaster) judging(t transcript.Turn, challenged bool) (f Outlook) {
	for _, j := range judge.NewJury(fc.Condition, nil, &t) {
		likely, high := fc.questionsTo(j, t)
		if challenged { // it is first asked for the reply's position
			_, most := fc.question()
			high = high.Add(most)
		}
		f.Likely.Judge, f.High.Judge = f.Likely.Judge.Add(likely), f.High.Judge.Add(high)
		f.shares = append(f.shares, judgeShare{likely.InputTokens, high.InputTokens})
	}
	return f
}

// questionsTo forecasts what one judge is asked to read and to grade of a turn.
func (fc forecaster) questionsTo(j *judge.Judge, t transcript.Turn) (likely, high chat.Usage) {
	traits := fc.Problem.Traits()
	one, most := fc.question()
	if _, known := j.Reading(); traits.Answer != "" && !known {
		high = most
		if fc.Condition.JudgeAlways || t.Reply() != nil && !fc.Problem.Read(t.Reply().Text).Sure {
			likely = one
		}
	}
	questions, tries := traits.MoreQuestions, traits.MoreQuestions*ask.Tries
	if traits.GradeByLLM && (!traits.GradeLast || !t.MustContinue) {
		questions, tries = questions+1, tries+gradingTries
	}
	if traits.ChecksByLLM { // on the turn, and after the last on the whole
		questions, tries = questions+1, tries+2*ask.Tries
	}
	if !j.HasAnswered() { // else its stored answers will most likely serve
		likely = likely.Add(calls(questions, one.InputTokens, one.OutputTokens))
	}
	return likely, high.Add(calls(tries, fc.most+fc.extra+gradingTokens, gradingTokens))
}
