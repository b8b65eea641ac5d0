package sim

import (
	"context"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/transcript"
)

// Bytes a token, at either end of what tokenizers do with real text.
const (
	mostBytesPerToken   = 6
	fewestBytesPerToken = 2
	tokensPerMessage    = 8   // for its role and separators, at most
	tokensPerHelper     = 600 // for a user's, judge's or remedy's own prompt, at most
)

// Forecast bounds what a conversation will still use after the given turns, if
// no call has to be repeated. Extra is the most calls that the remedy adds to a
// later turn. The scene needs no cast.
func (s Scene) Forecast(turns []transcript.Turn, extra int) (low, high transcript.Spend) {
	if Next(turns) == Done {
		return low, high
	}
	c, traits := s.Condition, s.Problem.Traits()
	improvised := c.User != transcript.ScriptedUser && !Scripted(s.Problem)
	helperLimit := max(helperTokens, c.MaxTokens)
	whole := len(s.Problem.Concat(everyShard(s.Problem))) / fewestBytesPerToken

	least, most := len(s.Problem.System())/mostBytesPerToken, len(s.Problem.System())/fewestBytesPerToken
	certain := true // that the conversation comes this far
	for i, t := range s.longest(turns, improvised) {
		least += len(t.User) / mostBytesPerToken
		most += len(t.User)/fewestBytesPerToken + 2*tokensPerMessage
		if improvised && i >= max(len(turns), 1) && (t.Shards != nil || !t.Last) {
			high.User = high.User.Add(calls(helperTries, most+whole+tokensPerHelper+helperLimit, 4*helperLimit))
			most += len(t.User) + 100 // its own words may be longer
		}
		replyTokens := c.MaxTokens
		if t.Reply != nil {
			replyTokens = len(t.Reply.Text) / fewestBytesPerToken
			least += len(t.Reply.Text) / mostBytesPerToken
		} else {
			high.Model = high.Model.Add(calls(1, most, c.MaxTokens))
			if c.Remedy != transcript.NoRemedy {
				high.Model.InputTokens += whole + tokensPerHelper
			}
			if i > 0 {
				high.Model = high.Model.Add(calls(extra, most+tokensPerHelper, helperLimit))
			}
			if certain {
				low.Model = low.Model.Add(calls(1, least, 1))
			}
		}
		most += replyTokens
		if t.Grade == nil && c.Judge != "" {
			asks := 0
			if traits.Answer != "" {
				asks++
			}
			if traits.GradeByLLM {
				asks++
			}
			high.Judge = high.Judge.Add(calls(asks*helperTries, most+whole+tokensPerHelper+helperLimit, 4*helperLimit))
		}
		// Idle turns of a model user may never come, so they count only towards high.
		certain = certain && (t.Grade != nil || t.Hold && !improvised)
	}
	return low, high
}

// longest returns the turns so far, followed by the most that can still come.
func (s Scene) longest(turns []transcript.Turn, improvised bool) []transcript.Turn {
	s.User = nil
	all := append([]transcript.Turn(nil), turns...)
	var spoken []transcript.Turn // as the scripted user would have had it
	for !lastOf(spoken).Last && !lastOf(all).Last {
		t, err := s.user().speak(context.Background(), spoken)
		if err != nil {
			break
		}
		spoken = append(spoken, t)
		known := len(revealed(spoken)) <= len(revealed(turns)) && t.Shards != nil
		if improvised && known || !improvised && len(spoken) <= len(turns) {
			continue
		}
		if improvised && len(spoken) > 1 && t.Shards != nil {
			all = append(all, make([]transcript.Turn, maxIdleTurns)...)
		}
		all = append(all, t)
	}
	return all
}

func lastOf(turns []transcript.Turn) transcript.Turn {
	if len(turns) == 0 {
		return transcript.Turn{}
	}
	return turns[len(turns)-1]
}

func calls(n, input, output int) chat.Usage {
	return chat.Usage{Calls: n, InputTokens: n * input, OutputTokens: n * output}
}
