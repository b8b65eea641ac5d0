// Package transcript holds what was said in a conversation, under which
// condition, and how it was scored. Playing and reporting meet only here.
package transcript

import (
	"encoding/json"
	"slices"

	"github.com/astray-eval/astray/chat"
)

// A Conversation is one play of one instruction.
type Conversation struct {
	Turns []Turn `json:"turns"`
	Spend Spend  `json:"spend"` // of every call made for it, failed ones too
	State State  `json:"state"`
	Error string `json:"error,omitempty"` // if Failed or Void

	Outcome // zero until it is over; a void one has no scores
}

// An Outcome is how a conversation ended, and what it scored.
type Outcome struct {
	Ended Ending `json:"ended,omitempty"`
	// Length is the number of turns that count. More may be stored: a new
	// grader can find a right answer before the turn at which the old one did.
	Length int `json:"length,omitempty"`

	Scores []Score `json:"scores,omitempty"` // of the whole conversation
	Score  float64 `json:"score"`            // the first of Scores, which reports use
	Unsure bool    `json:"unsure"`           // that score rests on a guess of the rules
}

// A State says how far a conversation has come.
type State int

// The states, by the numbers that stores keep.
const (
	Unfinished State = 0 // it has turns left to play or to score
	Scored     State = 1
	Failed     State = 2 // could not be played or graded; never a score
	Void       State = 3 // a simulated user spoiled it; it has no score, and is not played again
)

// Over reports whether the conversation has been played to its end.
func (s State) Over() bool { return s == Scored || s == Void }

// An Ending is the user's reason to end a conversation. It is empty while the
// conversation goes on.
type Ending string

// The endings.
const (
	Solved  Ending = "solved"   // the model gave a fully right answer
	AllSaid Ending = "all_said" // the user had nothing more to say

	// These end the conversation of a user with a goal.
	GoalMet    Ending = "goal_met"    // as the user sees it; only the checks give a score
	GaveUp     Ending = "gave_up"     // the user saw no way on
	NeverEnded Ending = "never_ended" // the user ran into max_turns
	LeftRole   Ending = "left_role"   // the model that plays the user did something else
)

// ByUserFault reports whether the conversation ended by a fault of its simulated user.
func (e Ending) ByUserFault() bool { return e == NeverEnded || e == LeftRole }

// A Turn is a message of the user, what the model did about it, and the scores
// of that. It is filled in that order.
type Turn struct {
	User    string `json:"user"`
	Shards  []int  `json:"shards,omitempty"`   // indexes of the shards first revealed here
	NewText string `json:"new_text,omitempty"` // what is new in User, if it also repeats earlier turns

	Wrong        bool `json:"wrong,omitempty"`         // the shard is given in its mistaken version
	Correction   bool `json:"correction,omitempty"`    // that mistake is put right
	Last         bool `json:"last,omitempty"`          // the user has nothing more to say
	MustContinue bool `json:"must_continue,omitempty"` // the user will go on even after a right answer

	// UserFault is why a model user's message was replaced by the shard's text.
	UserFault string `json:"user_fault,omitempty"`
	// Ending is how a model user ended the conversation after this turn's reply, and
	// EndingNote is its last word, or what was wrong with it.
	Ending     Ending `json:"ending,omitempty"`
	EndingNote string `json:"ending_note,omitempty"`

	Steps []Step `json:"steps,omitempty"`

	Scores    []Score    `json:"scores,omitempty"`
	ScoredBy  string     `json:"scored_by,omitempty"` // the hash of the [Scoring] that gave Scores
	Judgments []Judgment `json:"judgments,omitempty"`

	// System is an imported conversation's system prompt, on its first turn.
	System string `json:"system,omitempty"`
	// Logs are an imported turn's entries of kinds that astray does not know.
	Logs []json.RawMessage `json:"logs,omitempty"`
}

// A Step is one call of the model under test, and the results of the tools that
// it called.
type Step struct {
	Reply
	// RunsTools says that the reply's calls are carried out, and the model is
	// then asked again. It is false in the step that ends a turn.
	RunsTools bool     `json:"runs_tools,omitempty"`
	Results   []string `json:"results,omitempty"` // of the ToolCalls, in order, as far as they have run
	// Rejected are the indexes of the calls that never reached a tool: there is
	// none of that name, or the arguments break its schema.
	Rejected []int `json:"rejected,omitempty"`
	// SideEffects says that a call has begun that may have changed a tool's state.
	SideEffects bool `json:"side_effects,omitempty"`
	// OverLimit is the limit on a turn's calls, if the reply's would have passed it.
	// They are not run, and the turn ends.
	OverLimit int `json:"over_limit,omitempty"`
	// NeedsRoom says that the reply was cut off, and is to give way to one with
	// a higher limit.
	NeedsRoom bool `json:"needs_room,omitempty"`
}

// A Reply is what the model under test said.
type Reply struct {
	Text      string          `json:"text"` // without reasoning
	Reasoning string          `json:"reasoning,omitempty"`
	ToolCalls []ToolCall      `json:"tool_calls,omitempty"`
	ToolsUsed []chat.ToolUse  `json:"tools_used,omitempty"` // by an app, itself
	State     json.RawMessage `json:"state,omitempty"`      // as [chat.Reply.State]
	Finish    chat.Finish     `json:"finish,omitempty"`     // empty if unknown
	Model     string          `json:"model,omitempty"`      // as [chat.Reply.Model]
	Limit     int             `json:"limit,omitempty"`      // of its tokens, if that was raised above the condition's
	Millis    int             `json:"millis,omitempty"`     // how long it took
	Fixed     bool            `json:"fixed,omitempty"`      // the record's stand-in, not the model's words
	Session   string          `json:"session,omitempty"`
	Restated  string          `json:"restated,omitempty"`
	Dropped   []string        `json:"dropped,omitempty"`
}

// A ToolCall is a [chat.ToolCall] as it is stored.
type ToolCall struct {
	ID        string      `json:"id,omitempty"`
	Name      string      `json:"name"`
	Arguments string      `json:"arguments"`
	Extra     chat.Fields `json:"extra,omitempty"`
}

// Replied returns the steps of a turn in which the model called no tool.
func Replied(r Reply) []Step { return []Step{{Reply: r}} }

// Reply returns the reply that ends the turn, or nil if that is yet to come.
func (t Turn) Reply() *Reply {
	if n := len(t.Steps); n > 0 && !t.Steps[n-1].RunsTools && !t.Steps[n-1].NeedsRoom {
		return &t.Steps[n-1].Reply
	}
	return nil
}

// OwnWords returns what is new in the user's message.
func (t Turn) OwnWords() string {
	if t.NewText != "" {
		return t.NewText
	}
	return t.User
}

// CloneTurns returns a copy of turns that can be played on and scored again
// without a change to the original.
func CloneTurns(turns []Turn) []Turn {
	turns = slices.Clone(turns)
	for i := range turns {
		t := &turns[i]
		t.Steps, t.Scores, t.Judgments = slices.Clone(t.Steps), slices.Clone(t.Scores), slices.Clone(t.Judgments)
	}
	return turns
}

// Counted returns the turns up to the conversation's end, or all so far.
func (c *Conversation) Counted() []Turn {
	if c.Ended != "" {
		return c.Turns[:min(c.Length, len(c.Turns))]
	}
	return c.Turns
}

// AnsweredBy returns the names that the server gave for the model under test, sorted.
func (c *Conversation) AnsweredBy() (names []string) {
	for _, t := range c.Turns {
		for _, step := range t.Steps {
			if step.Model != "" && !slices.Contains(names, step.Model) {
				names = append(names, step.Model)
			}
		}
	}
	slices.Sort(names)
	return names
}

// End marks the conversation as scored, after so many turns. The first score
// must have a value.
func (c *Conversation) End(why Ending, length int, scores ...Score) {
	c.State, c.Error = Scored, ""
	c.Outcome = Outcome{Ended: why, Length: length, Scores: scores, Score: *scores[0].Value, Unsure: !scores[0].Sure}
}

// MakeVoid ends the conversation, after so many turns, with no score.
func (c *Conversation) MakeVoid(why Ending, length int, reason string) {
	c.State, c.Error, c.Outcome = Void, reason, Outcome{Ended: why, Length: length}
}

// Reopen marks the conversation as unfinished. Its turns stay.
func (c *Conversation) Reopen() { c.State, c.Error, c.Outcome = Unfinished, "", Outcome{} }

// Fail marks the conversation as an error. Its turns stay, to be continued.
func (c *Conversation) Fail(err error) { c.State, c.Error, c.Outcome = Failed, err.Error(), Outcome{} }
