package sim

import (
	"context"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/transcript"
)

// Bytes a token, at either end of what tokenizers do with real text.
const (
	mostBytesPerToken   = 6
	fewestBytesPerToken = 2
)

// Tokens that a turn's roles and separators take, and a user's, judge's or
// remedy's own prompt, at most.
const (
	turnOverhead   = 20
	helperOverhead = 600
)

// Forecast bounds what a conversation will still use after the given turns, if
// no call fails. The scene needs no cast.
func (s Scene) Forecast(turns []transcript.Turn) (low, high transcript.Spend) {
	if Next(turns) == Done {
		return low, high
	}
	for _, b := range s.bounds(turns) {
		low, high = low.Add(b.low), high.Add(b.high)
	}
	return low, high
}

// ForecastRecap returns the most that a recap adds to a sharded conversation
// that is yet to be played.
func (s Scene) ForecastRecap() transcript.Spend {
	all := s.bounds(nil)
	return all[len(all)-1].high
}

type bound struct{ low, high transcript.Spend }

// bounds returns what each turn of the longest possible conversation will use.
func (s Scene) bounds(turns []transcript.Turn) []bound {
	c, traits := s.Condition, s.Problem.Traits()
	improvised := c.User != transcript.ScriptedUser && !Scripted(s.Problem)
	limit := max(helperTokens, c.MaxTokens)
	extra := helperOverhead + len(s.Problem.Concat(everyShard(s.Problem)))/fewestBytesPerToken
	// A second try repeats the first, and may be given four times the limit.
	asked := func(history int) chat.Usage {
		return calls(1, history+extra, limit).Add(calls(1, history+extra+limit, 4*limit))
	}

	var all []bound
	least, most := len(s.Problem.System())/mostBytesPerToken, len(s.Problem.System())/fewestBytesPerToken
	certain := true // that the conversation comes this far
	for i, t := range s.longest(turns, improvised) {
		var b bound
		if improvised && i >= max(len(turns), 1) && (t.Shards != nil || !t.Last) {
			b.high.User = asked(most)
			most += len(t.User) + 100 // its own words may be longer
		}
		least += len(t.User) / mostBytesPerToken
		most += len(t.User)/fewestBytesPerToken + turnOverhead

		if t.Reply != nil {
			least += len(t.Reply.Text) / mostBytesPerToken
			most += len(t.Reply.Text) / fewestBytesPerToken
		} else {
			if certain {
				b.low.Model = calls(1, least, 1)
			}
			b.high.Model = calls(1, most, c.MaxTokens)
			if c.Remedy != transcript.NoRemedy { // it may add text, and one call
				b.high.Model = b.high.Model.Add(calls(min(i, 1), most+extra, limit))
				b.high.Model.InputTokens += extra + limit
			}
			most += c.MaxTokens
		}
		if t.Grade == nil && c.Judge != "" {
			if traits.Answer != "" {
				b.high.Judge = asked(most)
			}
			if traits.GradeByLLM {
				b.high.Judge = b.high.Judge.Add(asked(most))
			}
		}
		all = append(all, b)
		certain = certain && (t.Grade != nil || t.Hold && !improvised)
	}
	return all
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
