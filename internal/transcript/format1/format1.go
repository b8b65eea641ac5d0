// Package format1 reads conversations as the first release wrote them: one
// reply and one grade a turn. Stores of format 1 hold them, as do the workflows
// that such a store left open, and the key "astray" of every exported log.
package format1

import (
	"encoding/json"

	"github.com/astray-eval/astray/internal/transcript"
)

// Scorers is the version of the scorers of that release.
const Scorers = "answer 0.0"

// readingQuestion names what that release asked a judge about a reply.
const readingQuestion = "reading 0"

// A Conversation is a [transcript.Conversation] of format 1.
type Conversation struct {
	Turns  []Turn           `json:"turns"`
	Spend  transcript.Spend `json:"spend"`
	State  transcript.State `json:"state"`
	Score  float64          `json:"score"`
	Unsure bool             `json:"unsure"`
	Error  string           `json:"error,omitempty"`
}

// A Turn is a [transcript.Turn] of format 1.
type Turn struct {
	User         string            `json:"user"`
	Shards       []int             `json:"shards,omitempty"`
	NewText      string            `json:"fresh,omitempty"`
	Wrong        bool              `json:"wrong,omitempty"`
	Correction   bool              `json:"correction,omitempty"`
	Last         bool              `json:"last,omitempty"`
	MustContinue bool              `json:"hold,omitempty"`
	UserFault    string            `json:"user_fault,omitempty"`
	Reply        *transcript.Reply `json:"reply,omitempty"`
	Grade        *Grade            `json:"grade,omitempty"`
	System       string            `json:"system,omitempty"`
	Logs         []json.RawMessage `json:"logs,omitempty"`
}

// A Grade is what is now a turn's [transcript.AnswerScore].
type Grade struct {
	Kind   transcript.Kind `json:"kind"`
	Answer string          `json:"answer,omitempty"`
	Sure   bool            `json:"sure,omitempty"`
	Judged bool            `json:"judged,omitempty"` // a judge read the reply, not the rules
	Score  *float64        `json:"score,omitempty"`
	Why    string          `json:"why,omitempty"`
}

// ScoringOf returns how that release scored conversations under a condition.
func ScoringOf(c transcript.Condition) transcript.Scoring {
	if c.Imported {
		return c.Scoring("")
	}
	return c.Scoring(Scorers)
}

// Upgrade returns the conversation in today's form.
func (old Conversation) Upgrade(scoring transcript.Scoring) transcript.Conversation {
	c := transcript.Conversation{Spend: old.Spend, State: old.State, Error: old.Error}
	for _, t := range old.Turns {
		c.Turns = append(c.Turns, t.Upgrade(scoring))
	}
	if old.State != transcript.Scored {
		return c
	}
	why, length := transcript.AllSaid, len(c.Turns)
	for i, t := range c.Turns {
		solved := t.Solved() && !t.MustContinue
		if solved {
			why = transcript.Solved
		}
		if solved || t.Last {
			length = i + 1
			break
		}
	}
	c.End(why, length, transcript.Score{Name: transcript.AnswerScore, Value: &old.Score, Sure: !old.Unsure})
	return c
}

// Upgrade returns the turn in today's form. A judge's reading becomes a
// judgment, so that it is not paid for again.
func (old Turn) Upgrade(scoring transcript.Scoring) transcript.Turn {
	t := transcript.Turn{
		User: old.User, Shards: old.Shards, NewText: old.NewText, Wrong: old.Wrong, Correction: old.Correction,
		Last: old.Last, MustContinue: old.MustContinue, UserFault: old.UserFault, System: old.System, Logs: old.Logs,
	}
	if old.Reply != nil {
		t.Steps = transcript.Replied(*old.Reply)
	}
	g := old.Grade
	if g == nil {
		return t
	}
	score := transcript.Score{
		Name: transcript.AnswerScore, Value: g.Score, Sure: g.Sure, Why: g.Why, Kind: g.Kind, Answer: g.Answer,
	}
	if g.Judged {
		score.By = scoring.Judge
		reading, _ := json.Marshal(map[string]string{"kind": string(g.Kind), "answer": g.Answer}) // strings always encode
		t.Judgments = []transcript.Judgment{
			{Judge: scoring.Judge, Config: scoring.JudgeConfig, Question: readingQuestion, Reply: string(reading)},
		}
	}
	t.Scores, t.ScoredBy = []transcript.Score{score}, scoring.Hash()
	return t
}
