package sim

import (
	"context"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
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

// Tokens in a usual reply to a turn that is only to be acknowledged in a few words.
const usualAcknowledgement = 40

// A user with a goal usually needs so many turns.
const usualGoalTurns = 5

// rejectionBytes bounds the result of a call that reaches no tool.
const rejectionBytes = 1200

// A task's own judge may be asked three times. It is given no limit, so its
// replies are taken to be no longer than a budget would let them be.
const (
	gradingTries  = 3
	gradingTokens = 4096
)

// An Outlook is what some turns will use, if no call fails. Likely supposes that
// each is played, and answered at a usual length.
type Outlook struct {
	Low, Likely, High transcript.Spend

	shares []judgeShare // in the order of the condition's judges
}

// Add returns the sum of o and p.
func (o Outlook) Add(p Outlook) Outlook {
	return Outlook{o.Low.Add(p.Low), o.Likely.Add(p.Likely), o.High.Add(p.High), addShares(o.shares, p.shares)}
}

// Outlook returns what the conversation will still use after the given turns.
func (s Setup) Outlook(turns []transcript.Turn) (sum Outlook) {
	for _, f := range s.forecastTurns(turns) {
		sum = sum.Add(f)
	}
	return sum
}

// ExtensionOutlook returns what a setting that extends another adds to a
// conversation of that other, which is yet to be scored.
func (s Setup) ExtensionOutlook() (sum Outlook) {
	base := s
	base.Condition.Setting = SettingOf(s.Condition.Setting).Extends
	for _, f := range s.forecastTurns(nil)[len(base.forecastTurns(nil)):] {
		sum = sum.Add(f)
	}
	return sum
}

// A history is the tokens of a conversation so far.
type history struct{ least, usual, most int }

func (h *history) add(text string) {
	h.least += len(text) / mostBytesPerToken
	h.usual += len(text) / usualBytesPerToken
	h.most += len(text) / fewestBytesPerToken
}

// A forecaster knows the sizes that bound the calls of one conversation.
type forecaster struct {
	Setup
	history
	limit int // output tokens of a user, judge or remedy
	extra int // input tokens of such a call, beyond the history
}

// forecastTurns forecasts each turn of the longest possible conversation.
func (s Setup) forecastTurns(stored []transcript.Turn) []Outlook {
	s = s.withOwnSampling()
	c, scoring := s.Condition, s.Scoring().Hash()
	user := SettingOf(c.Setting).NewUser(s, nil)
	modelUser := c.User != transcript.ScriptedUser && !Scripted(s.Problem)
	fc := forecaster{Setup: s, limit: max(ask.MaxTokens, c.MaxTokens)}
	fc.extra = helperOverhead + len(s.Problem.Concat(everyShard(s.Problem)))/fewestBytesPerToken
	fc.add(s.Problem.System())
	tools := s.Problem.Traits().Tools
	fc.usual, fc.most = fc.usual+tools.SpecBytes/usualBytesPerToken, fc.most+tools.SpecBytes/fewestBytesPerToken

	var all []Outlook
	certain, likely := true, true // that the conversation comes this far
	var turns []transcript.Turn
	if s.HasGoal() {
		turns = s.longestWithGoal(stored)
		fc.extra += (len(s.Problem.Full()) + len(s.Problem.Record().Script.Persona)) / fewestBytesPerToken
	} else {
		turns = longest(user, stored, modelUser)
	}
	for i, t := range turns {
		var f Outlook
		usual := fc.usual
		if modelUser && i >= len(stored) && (s.HasGoal() || i > 0 && (t.Shards != nil || !t.Last)) {
			f.Likely.User, f.High.User = fc.question()
			fc.most += len(t.User) + 100 // its own words may be longer
		}
		fc.add(t.User)
		fc.usual, fc.most = fc.usual+turnOverhead/2, fc.most+turnOverhead

		if reply := t.Reply(); reply != nil {
			fc.add(t.Said())
			for _, call := range t.Calls() {
				fc.add(call.Arguments + call.Result)
			}
		} else {
			length := fc.usualLength(t)
			f.Likely.Model, f.High.Model = fc.reply(i == 0, length)
			if tools.Offered {
				f = f.Add(fc.toolSteps(tools))
			}
			if certain && c.Remedy == transcript.NoRemedy {
				f.Low.Model = calls(1, fc.least, 1)
			} else if certain { // a remedy may leave out any of the history
				f.Low.Model = calls(1, 1, 1)
			}
			fc.usual, fc.most = fc.usual+length, fc.most+c.MaxTokens
		}
		fixed, scored := t.Reply() != nil && t.Reply().Fixed, t.ScoredBy == scoring
		if !fixed && !scored {
			f = f.Add(fc.judging(t, s.challenged(i+1)))
		}
		if t.Last && s.HasGoal() && t.Ending == "" { // it is asked whether that was all
			_, high := fc.question()
			f.High.User = f.High.User.Add(high)
		}
		if t.User == "" || !likely { // a model user seldom idles
			f.Likely, fc.usual = transcript.Spend{}, usual
		}
		all = append(all, f)

		// A verdict of an earlier scoring will most likely hold.
		ends := i < len(stored) && t.Reply() != nil && user.Ending(turns[:i+1]) != ""
		if ends && scored && certain {
			break
		}
		likely = likely && !ends
		certain = certain && !ends && (scored || fixed || t.MustContinue && !modelUser)
	}
	return all
}

// question forecasts one question to a user or judge model. A second try repeats
// the first, and may be given four times the limit.
func (fc forecaster) question() (likely, high chat.Usage) {
	first := calls(1, fc.most+fc.extra, fc.limit)
	return calls(1, fc.usual+fc.extra/2, usualHelper), first.Add(calls(1, first.InputTokens+fc.limit, 4*fc.limit))
}

// usualLength returns the tokens of a usual reply to a turn.
func (fc forecaster) usualLength(t transcript.Turn) int {
	length := usualReply
	if q, ok := fc.Problem.(questioner); ok {
		length = max(usualAcknowledgement, usualReply*q.Questions(t.Shards))
	}
	return min(length, fc.Condition.MaxTokens)
}

// reply forecasts a reply of the model under test, likely of the given length, with
// its remedy, which may add text. Restate also adds a call after the first turn.
func (fc forecaster) reply(first bool, length int) (likely, high chat.Usage) {
	c, h, extra, limit := fc.Condition, fc.history, fc.extra, fc.limit
	likely, high = calls(1, h.usual, length), calls(1, h.most, c.MaxTokens)
	if c.Remedy == transcript.NoRemedy {
		return likely, high
	}
	high.InputTokens += extra + limit
	if !first && c.Remedy == "restate" {
		likely, high = likely.Add(calls(1, extra/2, usualHelper)), high.Add(calls(1, h.most+extra, limit))
	}
	return likely, high
}

// toolSteps forecasts the calls of the model that follow those of tools in one
// turn, and adds them to the history. It takes one to be likely.
func (fc *forecaster) toolSteps(tools task.ToolTraits) (f Outlook) {
	fc.usual += usualHelper + tools.ResultBytes/usualBytesPerToken
	f.Likely.Model = calls(1, fc.usual, usualHelper)
	for range tools.MaxCalls {
		fc.most += fc.Condition.MaxTokens + turnOverhead + max(tools.ResultBytes, rejectionBytes)/fewestBytesPerToken
		_, high := fc.reply(false, 0)
		f.High.Model = f.High.Model.Add(high)
	}
	return f
}

// longestWithGoal is [longest] for a user with a goal. The goal stands in for each
// of the messages that are likely to come, and the others are empty.
func (s Setup) longestWithGoal(stored []transcript.Turn) []transcript.Turn {
	script, all := s.Problem.Record().Script, slices.Clone(stored)
	for len(all) == 0 || !all[len(all)-1].Last {
		t := transcript.Turn{Last: len(all)+1 >= script.MaxTurns}
		if len(all) < max(usualGoalTurns, len(stored)+1) {
			t.User = script.Goal
		}
		all = append(all, t)
	}
	return all
}

// longest returns the turns so far, followed by the most that can still come.
// The user is the scripted one, also where a model will play it.
func longest(user User, turns []transcript.Turn, modelUser bool) []transcript.Turn {
	all, known := slices.Clone(turns), revealed(turns)
	for scripted := []transcript.Turn(nil); len(all) == 0 || !all[len(all)-1].Last; {
		t, why, err := user.Speak(context.Background(), scripted)
		if err != nil || why != "" {
			break
		}
		scripted = append(scripted, t)
		switch {
		case !modelUser && len(scripted) <= len(turns):
			continue
		case modelUser && len(t.Shards) > 0 && slices.Contains(known, t.Shards[0]):
			continue
		case modelUser && t.Shards != nil && len(all) > 0:
			all = append(all, make([]transcript.Turn, maxIdleTurns)...)
		}
		all = append(all, t)
	}
	return all
}

func calls(n, input, output int) chat.Usage {
	return chat.Usage{Calls: n, InputTokens: n * input, OutputTokens: n * output}
}
