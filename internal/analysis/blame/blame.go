// Package blame finds, by replay, the reply at which a conversation went wrong.
//
// At cut k the model's first k replies are kept, its later ones are replaced by
// an acknowledgement, and the last reply is sampled again. The reply at fault is
// the one whose return to the history lowers the pass rate most.
package blame

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// Version is that of the JSON. Fields may be added without raising it.
const Version = 1

// A Result is what the stored replays of one conversation show.
type Result struct {
	Version      int    `json:"version"`
	Conversation int64  `json:"conversation"`
	Model        string `json:"model"`   // that replayed it
	Samples      int    `json:"samples"` // asked for, at each cut
	Cuts         []Cut  `json:"cuts"`

	Outcome Outcome `json:"outcome"`
	Turn    int     `json:"turn,omitempty"`  // of the reply at fault, from 1; 0 if none is
	Reply   string  `json:"reply,omitempty"` // its text
	Verdict string  `json:"verdict"`         // the outcome in plain words

	Spend transcript.Spend `json:"spend"`
}

// A Cut is the replays that keep the first Kept replies.
type Cut struct {
	Kept     int            `json:"kept"`
	Scored   int            `json:"scored"`
	Answered int            `json:"answered"` // of those, with an attempt
	CutOff   int            `json:"cut_off"`  // of those, at the token limit
	Pass     stats.Interval `json:"pass"`     // the mean score, from 0 to 100

	Replays []Replay `json:"-"` // the scored ones
}

// A Replay is one sample of the last reply.
type Replay struct {
	Turn  transcript.Turn  `json:"turn"`  // without the user's message
	Spend transcript.Spend `json:"spend"` // of failed calls too
}

// Score returns the score from 0 to 100. A reply with no attempt has 0.
func (r Replay) Score() float64 {
	return 100 * *transcript.StandingAnswer([]transcript.Turn{r.Turn}).Value
}

// An Outcome is the kind of thing that the replays show.
type Outcome string

// The outcomes.
const (
	WrongTurn  Outcome = "wrong_turn"  // one reply lowers the pass rate beyond chance
	NotHistory Outcome = "not_history" // the rate is low with none of the model's replies
	Unlucky    Outcome = "unlucky"     // it is high with all of them
	Unclear    Outcome = "unclear"     // the replays neither name a reply nor clear them all
	Unfinished Outcome = "unfinished"  // some replays are missing
)

// Load returns the results of blaming a conversation, finished or not: the latest for
// each model and condition that has replayed it. It calls no model.
func Load(ctx context.Context, st *store.Store, c *store.Conversation) (results []*Result, err error) {
	designs, err := store.Memos[Design](ctx, st, designKind)
	if err != nil {
		return nil, err
	}
	subject := (&Trial{conversation: c}).subject()
	for _, key := range slices.Sorted(maps.Keys(designs)) {
		if !strings.HasPrefix(key, subject) {
			continue
		}
		t := Trial{Design: designs[key], conversation: c}
		if _, newer := designs[t.Key()]; newer && key == subject { // format 1 kept one design, under the subject
			continue
		}
		if err := t.read(ctx, st); err != nil {
			return nil, err
		}
		results = append(results, t.Result())
	}
	return results, nil
}
