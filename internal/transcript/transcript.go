// Package transcript holds what was said in a conversation, under which
// condition, and how it was scored. Playing and reporting meet only here.
package transcript

import (
	"encoding/json"
	"math"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
)

// A Conversation is one play of one instruction.
type Conversation struct {
	Turns []Turn `json:"turns"`
	Spend Spend  `json:"spend"` // of every call made for it, failed ones too

	State  State   `json:"state"`
	Score  float64 `json:"score"`           // 0 to 1, if Scored
	Unsure bool    `json:"unsure"`          // the score rests on a guess of the rules
	Error  string  `json:"error,omitempty"` // if Failed
}

// A State says how far a conversation has come.
type State int

// The states, by the numbers that stores keep.
const (
	Unfinished State = 0
	Scored     State = 1
	Failed     State = 2 // could not be played or graded; never a score
)

// A Turn is a message of the user, the reply, and the reply's grade. It is
// filled in that order.
type Turn struct {
	User   string `json:"user"`
	Shards []int  `json:"shards,omitempty"` // indexes of the shards first revealed here
	Fresh  string `json:"fresh,omitempty"`  // what is new in User, if it also repeats earlier turns

	Wrong      bool `json:"wrong,omitempty"`      // the shard is given in its mistaken version
	Correction bool `json:"correction,omitempty"` // that mistake is put right

	// Last and Hold tell [Ending] what the user has left to say.
	Last bool `json:"last,omitempty"` // nothing
	Hold bool `json:"hold,omitempty"` // something that even a right answer must wait for

	// UserFault is why a model user's message was replaced by the shard's text.
	UserFault string `json:"user_fault,omitempty"`

	Reply *Reply `json:"reply,omitempty"`
	Grade *Grade `json:"grade,omitempty"`

	// System is an imported conversation's system prompt, on its first turn.
	System string `json:"system,omitempty"`
	// Logs are an imported turn's entries of kinds that astray does not know.
	Logs []json.RawMessage `json:"logs,omitempty"`
}

// A Reply is what the model under test said.
type Reply struct {
	Text      string      `json:"text"` // without reasoning
	Reasoning string      `json:"reasoning,omitempty"`
	Finish    chat.Finish `json:"finish,omitempty"` // empty if unknown
	Millis    int         `json:"millis,omitempty"` // how long it took
	Fixed     bool        `json:"fixed,omitempty"`  // the record's stand-in, not the model's words
	Session   string      `json:"session,omitempty"`
	Restated  string      `json:"restated,omitempty"`
	Dropped   []string    `json:"dropped,omitempty"`
}

// A Grade is the reading of a reply and, for an attempt, its score.
type Grade struct {
	Kind   task.Kind `json:"kind"`
	Answer string    `json:"answer,omitempty"`
	Sure   bool      `json:"sure,omitempty"`
	Judged bool      `json:"judged,omitempty"` // a judge read the reply, not the rules
	Score  *float64  `json:"score,omitempty"`  // nil unless an attempt was graded
	Why    string    `json:"why,omitempty"`
}

// Solved reports whether the turn holds a fully right answer.
func (t Turn) Solved() bool { return t.Grade != nil && t.Grade.Score != nil && *t.Grade.Score >= 1 }

// Ending returns the number of turns after which the conversation ends, or 0
// if it goes on. Turns beyond that are left from before a regrading.
func Ending(turns []Turn) int {
	for i, t := range turns {
		if t.Grade == nil {
			break
		}
		if t.Last || t.Solved() && !t.Hold {
			return i + 1
		}
	}
	return 0
}

// Counted returns the turns up to the conversation's ending, or all so far.
func (c *Conversation) Counted() []Turn {
	if n := Ending(c.Turns); n > 0 {
		return c.Turns[:n]
	}
	return c.Turns
}

// Settle sets the state and score from the turns. A conversation that has
// ended scores its last attempt, or 0 if it made none.
func (c *Conversation) Settle() {
	c.State, c.Score, c.Unsure, c.Error = Unfinished, 0, false, ""
	for _, t := range c.Turns[:Ending(c.Turns)] {
		c.State = Scored
		if t.Grade.Score != nil {
			c.Score, c.Unsure = *t.Grade.Score, false
		}
		c.Unsure = c.Unsure || !t.Grade.Sure
	}
}

// Fail marks the conversation as an error. Its turns stay, to be continued.
func (c *Conversation) Fail(err error) {
	c.State, c.Score, c.Unsure, c.Error = Failed, 0, false, err.Error()
}

// Spend is usage by role.
type Spend struct {
	Model chat.Usage `json:"model,omitzero"` // under test, with its remedy
	User  chat.Usage `json:"user,omitzero"`
	Judge chat.Usage `json:"judge,omitzero"`
}

// Add returns the sum of s and t.
func (s Spend) Add(t Spend) Spend {
	return Spend{s.Model.Add(t.Model), s.User.Add(t.User), s.Judge.Add(t.Judge)}
}

// Total returns the usage of all roles.
func (s Spend) Total() chat.Usage { return s.Model.Add(s.User).Add(s.Judge) }

// Charged returns the dollars that count against a budget.
func (s Spend) Charged() float64 { return s.Total().USD + s.Total().AtRiskUSD }

// Scale returns the calls and tokens of s, times a factor.
func (s Spend) Scale(factor float64) Spend {
	times := func(n int) int { return int(math.Round(float64(n) * factor)) }
	scale := func(u chat.Usage) chat.Usage {
		return chat.Usage{Calls: times(u.Calls), InputTokens: times(u.InputTokens), CachedTokens: times(u.CachedTokens),
			CacheWriteTokens: times(u.CacheWriteTokens), OutputTokens: times(u.OutputTokens)}
	}
	return Spend{scale(s.Model), scale(s.User), scale(s.Judge)}
}
