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

	Checks []Check `json:"checks,omitempty"` // of a [ChecksScore]
}

// A Check is the verdict of one of a record's checks.
type Check struct {
	Name   string `json:"name"`           // its kind and value: not_called "refund"
	Turn   int    `json:"turn,omitempty"` // from 1; 0 for a check at the end
	Passed bool   `json:"passed"`
	Unsure bool   `json:"unsure,omitempty"`
	Why    string `json:"why,omitempty"` // what the name leaves unsaid

	// Early is the turn, from 1, of a call that fails the check by coming before
	// the user had given all the facts, or 0.
	Early int `json:"early,omitempty"`
}

// ChecksScore names the score by a record's checks on turns and on tool calls.
// That of a turn is 1 if all its checks pass, and else 0; a turn with no checks has
// none. That of a conversation holds the checks at its end, and the failed ones of
// its turns.
const ChecksScore = "checks"

// Checked returns the turn's [ChecksScore], or nil if it has none.
func (t Turn) Checked() *Score { return named(t.Scores, ChecksScore) }

// Checked returns the conversation's [ChecksScore], or nil if it has none.
func (o Outcome) Checked() *Score { return named(o.Scores, ChecksScore) }

// These name the scores of a benchmark: that of a conversation, and that of a turn
// which a judge rates. Its other turns have a [ChecksScore], which may be a share.
const (
	BenchmarkScore = "benchmark"
	RatingScore    = "rating"
)

// OfBenchmark returns the conversation's [BenchmarkScore], or nil if it has none.
func (o Outcome) OfBenchmark() *Score { return named(o.Scores, BenchmarkScore) }

// Rated returns the turn's [RatingScore], or nil if it has none.
func (t Turn) Rated() *Score { return named(t.Scores, RatingScore) }

func named(scores []Score, name string) *Score {
	for i := range scores {
		if scores[i].Name == name {
			return &scores[i]
		}
	}
	return nil
}

// AnswerScore names the score of a reply's answer by its task's grader.
const AnswerScore = "answer"

// Grade returns the turn's [AnswerScore], or nil if it has none.
func (t Turn) Grade() *Score { return named(t.Scores, AnswerScore) }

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
	JudgeAlias  string `json:"judge_alias,omitempty"`
}

// Hash identifies the scoring.
func (s Scoring) Hash() string { return Hash(s)[:12] }

// A Judgment is a judge's reply to one question about a turn. It is kept so that
// no question is paid for twice, whichever scoring asks it.
type Judgment struct {
	Judge    string      `json:"judge"`
	Config   string      `json:"config,omitempty"` // as [JudgeID.Config]
	Question string      `json:"question"`         // a name for it, or the hash of the request
	Reply    string      `json:"reply"`
	Finish   chat.Finish `json:"finish,omitempty"`
}
