package transcript

import "github.com/astray-eval/astray/chat"

// A Score is one scorer's verdict on a turn, or on a whole conversation.
type Score struct {
	Name  string   `json:"name"`
	By    string   `json:"by,omitempty"`    // the judge that read the reply; empty if rules did
	Value *float64 `json:"value,omitempty"` // from 0 to 1; nil if there was nothing to score
	Sure  bool     `json:"sure,omitempty"`  // false if it rests on a guess of the rules
	Why   string   `json:"why,omitempty"`

	Kind   Kind   `json:"kind,omitempty"`   // of the reply, if the scorer tells
	Answer string `json:"answer,omitempty"` // the part of the reply that was scored
}

// AnswerScore names the score of a reply's answer by its task's grader.
const AnswerScore = "answer"

// Grade returns the turn's [AnswerScore], or nil if it has none.
func (t Turn) Grade() *Score {
	for i := range t.Scores {
		if t.Scores[i].Name == AnswerScore {
			return &t.Scores[i]
		}
	}
	return nil
}

// Solved reports whether the turn holds a fully right answer.
func (t Turn) Solved() bool {
	g := t.Grade()
	return g != nil && g.Value != nil && *g.Value >= 1
}

// StandingAnswer returns the score of the last attempt in the turns, or 0 if
// there is none. It is unsure if that reply, or a later one, may be misread.
func StandingAnswer(turns []Turn) Score {
	value, sure := 0.0, true
	for _, t := range turns {
		if g := t.Grade(); g != nil && g.Value != nil {
			value, sure = *g.Value, g.Sure
		} else if g != nil {
			sure = sure && g.Sure
		}
	}
	return Score{Name: AnswerScore, Value: &value, Sure: sure}
}

// A Scoring is all that decides the scores of given replies. Conversations of
// one task are scored again when it changes.
//
// Its JSON is hashed, so a new field must be omitted when zero.
type Scoring struct {
	Scorers     string `json:"scorers,omitempty"` // their versions; empty for a log's own verdicts
	Judge       string `json:"judge,omitempty"`
	JudgeAlways bool   `json:"judge_always,omitempty"`
	JudgeConfig string `json:"judge_config,omitempty"`
}

// Hash identifies the scoring.
func (s Scoring) Hash() string { return Hash(s)[:12] }

// A Judgment is a judge's reply to one question about a turn. It is kept so that
// no question is paid for twice, whichever scoring asks it.
type Judgment struct {
	Judge    string      `json:"judge"`
	Config   string      `json:"config,omitempty"` // as [Condition.JudgeConfig]
	Question string      `json:"question"`         // a name for it, or the hash of the request
	Reply    string      `json:"reply"`
	Finish   chat.Finish `json:"finish,omitempty"`
}
