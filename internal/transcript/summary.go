package transcript

import (
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/astray-eval/astray/chat"
)

// A TurnSummary is a scored turn without its text: enough to analyse a whole
// study without reading it.
type TurnSummary struct {
	Kind       Kind
	Score      float32 // the turn's [AnswerScore], if Graded
	Shards     int32   // revealed in this turn
	ReplyLen   int32   // in characters
	AnswerLen  int32   // in characters
	AnswerHash uint32  // equal for answers that differ at most in spacing
	Millis     int32

	Graded    bool
	CutOff    bool
	Fixed     bool
	UserFault bool
	Dropped   bool // the model refused a setting of the request
	MoreRoom  bool // the token limit was raised for it

	CalledTools bool
	OverLimit   bool // it ran into the limit on tool calls
	ActedEarly  bool // a check failed by a call here, made before all the facts were given

	Others []NamedValue // its other scores that have a value
}

// A NamedValue is a [Score] without its text.
type NamedValue struct {
	Name  string
	Value float32
}

// Summaries returns a summary of each scored turn that counts.
func (c *Conversation) Summaries() []TurnSummary {
	var all []TurnSummary
	for _, t := range c.Counted() {
		if t.Reply() == nil || t.Scores == nil && t.ScoredBy == "" {
			break
		}
		all = append(all, t.summary())
	}
	if checked := c.Checked(); checked != nil {
		for _, check := range checked.Checks {
			if 0 < check.Early && check.Early <= len(all) {
				all[check.Early-1].ActedEarly = true
			}
		}
	}
	return all
}

// RestsOnCutOff reports whether the last attempt in the turns, or a reply after
// it, was cut off by the token limit. The score is then in doubt.
//
// With no attempt any reply counts, unless checks score the turns: then only those
// that they score count, and the last.
func RestsOnCutOff(turns []TurnSummary) bool {
	byChecks := slices.ContainsFunc(turns, TurnSummary.checked) &&
		!slices.ContainsFunc(turns, func(t TurnSummary) bool { return t.Graded })
	for i, t := range slices.Backward(turns) {
		if byChecks && !t.checked() && i < len(turns)-1 {
			continue
		}
		if t.CutOff || t.Graded {
			return t.CutOff
		}
	}
	return false
}

func (t TurnSummary) checked() bool {
	return slices.ContainsFunc(t.Others, func(v NamedValue) bool { return v.Name == ChecksScore })
}

func (t Turn) summary() TurnSummary {
	reply := t.Reply()
	s := TurnSummary{
		Shards:    int32(len(t.Shards)),
		ReplyLen:  int32(utf8.RuneCountInString(reply.Text)),
		CutOff:    reply.Finish == chat.CutOff,
		Fixed:     reply.Fixed,
		UserFault: t.UserFault != "",
	}
	for _, step := range t.Steps {
		s.Millis += int32(step.Millis)
		s.Dropped, s.MoreRoom = s.Dropped || len(step.Dropped) > 0, s.MoreRoom || step.Limit > 0
		s.CalledTools = s.CalledTools || len(step.ToolCalls)+len(step.ToolsUsed) > 0
		s.OverLimit = s.OverLimit || step.OverLimit > 0
	}
	if g := t.Grade(); g != nil {
		s.Kind, s.AnswerLen = g.Kind, int32(utf8.RuneCountInString(g.Answer))
		s.AnswerHash = crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(g.Answer), " ")))
		if g.Value != nil {
			s.Graded, s.Score = true, float32(*g.Value)
		}
	}
	for _, score := range t.Scores {
		if score.Name != AnswerScore && score.Value != nil {
			s.Others = append(s.Others, NamedValue{score.Name, float32(*score.Value)})
		}
	}
	return s
}
