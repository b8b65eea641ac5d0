package sim

import (
	"context"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/transcript"
)

// Bytes a token: usually, and at either end of what tokenizers do with real text.
const (
	mostBytesPerToken   = 6
	usualBytesPerToken  = 4
	fewestBytesPerToken = 2
)

// Tokens that a turn's roles and separators take, and a user's, judge's or
// remedy's own prompt, at most.
const (
	turnOverhead   = 20
	helperOverhead = 600
)

// Tokens in a usual reply of the model under test, and of a user, judge or remedy.
const (
	usualReply  = 250
	usualHelper = 80
)

// A task's own judge may be asked three times. It is given no limit, so its
// replies are taken to be no longer than a budget would let them be.
const (
	gradingTries  = 3
	gradingTokens = 4096
)

// An Outlook is what some turns will use, if no call fails. Likely supposes that
// each is played, and answered at a usual length.
type Outlook struct{ Low, Likely, High transcript.Spend }

// Outlook returns what a conversation will still use after the given turns.
// The scene needs no cast.
func (s Scene) Outlook(turns []transcript.Turn) (sum Outlook) {
	if Next(turns) != Done {
		for _, f := range s.forecastTurns(turns) {
			sum = Outlook{sum.Low.Add(f.Low), sum.Likely.Add(f.Likely), sum.High.Add(f.High)}
		}
	}
	return sum
}

// Forecast returns the two ends of [Scene.Outlook].
func (s Scene) Forecast(turns []transcript.Turn) (low, high transcript.Spend) {
	o := s.Outlook(turns)
	return o.Low, o.High
}

// RecapOutlook returns what a recap adds to a sharded conversation that is yet
// to be played.
func (s Scene) RecapOutlook() Outlook {
	all := s.forecastTurns(nil)
	last := all[len(all)-1]
	return Outlook{Likely: last.Likely, High: last.High}
}

// A history is the tokens of a conversation so far.
type history struct{ least, usual, most int }

func (h *history) add(text string) {
	h.least += len(text) / mostBytesPerToken
	h.usual += len(text) / usualBytesPerToken
	h.most += len(text) / fewestBytesPerToken
}

// forecastTurns forecasts each turn of the longest possible conversation.
func (s Scene) forecastTurns(turns []transcript.Turn) []Outlook {
	c, traits := s.Condition, s.Problem.Traits()
	improvised := c.User != transcript.ScriptedUser && !Scripted(s.Problem)
	limit := max(helperTokens, c.MaxTokens)
	extra := helperOverhead + len(s.Problem.Concat(everyShard(s.Problem)))/fewestBytesPerToken
	var h history
	// A second try repeats the first, and may be given four times the limit.
	ask := func() (likely, high chat.Usage) {
		return calls(1, h.usual+extra/2, usualHelper), calls(1, h.most+extra, limit).Add(calls(1, h.most+extra+limit, 4*limit))
	}

	var all []Outlook
	h.add(s.Problem.System())
	certain := true // that the conversation comes this far
	for i, t := range s.longest(turns, improvised) {
		var f Outlook
		usual := h.usual
		if improvised && i >= max(len(turns), 1) && (t.Shards != nil || !t.Last) {
			f.Likely.User, f.High.User = ask()
			h.most += len(t.User) + 100 // its own words may be longer
		}
		h.add(t.User)
		h.usual, h.most = h.usual+turnOverhead/2, h.most+turnOverhead

		if t.Reply != nil {
			h.add(t.Reply.Text)
		} else {
			f.Likely.Model, f.High.Model = s.forecastAnswer(h, i == 0, extra, limit)
			if certain && c.Remedy == transcript.NoRemedy {
				f.Low.Model = calls(1, h.least, 1)
			} else if certain { // a remedy may leave out any of the history
				f.Low.Model = calls(1, 1, 1)
			}
			h.usual, h.most = h.usual+min(usualReply, c.MaxTokens), h.most+c.MaxTokens
		}
		if t.Grade == nil && c.Judge != "" && traits.Answer != "" {
			if f.Likely.Judge, f.High.Judge = ask(); !c.JudgeAlways {
				f.Likely.Judge = chat.Usage{}
			}
		}
		if t.Grade == nil && c.Judge != "" && traits.GradeByLLM && (!traits.GradeLast || !t.Hold) {
			likely, _ := ask()
			f.Likely.Judge = f.Likely.Judge.Add(likely)
			f.High.Judge = f.High.Judge.Add(calls(gradingTries, h.most+extra+gradingTokens, gradingTokens))
		}
		if t.User == "" { // a model user seldom idles
			f.Likely, h.usual = transcript.Spend{}, usual
		}
		all = append(all, f)
		certain = certain && (t.Grade != nil || t.Hold && !improvised)
	}
	return all
}

// forecastAnswer forecasts a reply of the model under test, with its remedy,
// which may add text and, after the first turn, one call.
func (s Scene) forecastAnswer(h history, first bool, extra, limit int) (likely, high chat.Usage) {
	c := s.Condition
	likely, high = calls(1, h.usual, min(usualReply, c.MaxTokens)), calls(1, h.most, c.MaxTokens)
	if c.Remedy == transcript.NoRemedy {
		return likely, high
	}
	high.InputTokens += extra + limit
	if !first {
		high = high.Add(calls(1, h.most+extra, limit))
		if c.Remedy == "restate" {
			likely = likely.Add(calls(1, extra/2, usualHelper))
		}
	}
	return likely, high
}

// longest returns the turns so far, followed by the most that can still come.
func (s Scene) longest(turns []transcript.Turn, improvised bool) []transcript.Turn {
	s.User = nil
	all, known := slices.Clone(turns), revealed(turns)
	for scripted := []transcript.Turn(nil); len(all) == 0 || !all[len(all)-1].Last; {
		t, err := s.user().speak(context.Background(), scripted)
		if err != nil {
			break
		}
		scripted = append(scripted, t)
		switch {
		case !improvised && len(scripted) <= len(turns), improvised && t.Shards != nil && slices.Contains(known, t.Shards[0]):
			continue
		case improvised && t.Shards != nil && len(all) > 0:
			all = append(all, make([]transcript.Turn, maxIdleTurns)...)
		}
		all = append(all, t)
	}
	return all
}

func calls(n, input, output int) chat.Usage {
	return chat.Usage{Calls: n, InputTokens: n * input, OutputTokens: n * output}
}
