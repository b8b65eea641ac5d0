package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/audit/signs"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Report is what an audit found. Shares and rates are out of 100.
type Report struct {
	Version       int        `json:"version"`
	Run           string     `json:"run"`
	Conversations int        `json:"conversations"`
	WithFindings  int        `json:"with_findings"` // conversations
	Findings      []Finding  `json:"findings"`
	Kinds         []*Kind    `json:"kinds"`             // the most common first
	Judge         *Judged    `json:"judge,omitempty"`   // nil if there is none
	Loss          *Loss      `json:"loss,omitempty"`    // nil if no model was given the one message
	Usage         chat.Usage `json:"usage"`             // of all the run's calls
	Skipped       int        `json:"skipped,omitempty"` // parts of the logs that were not read; the caller sets it
	Retries       int        `json:"retries,omitempty"` // replies left out since their request was made again; likewise
	Warnings      []string   `json:"warnings"`
}

// A Finding is a [transcript.Finding] and its conversation.
type Finding struct {
	Conversation string `json:"conversation"` // the log's own id
	transcript.Finding
	Place string `json:"place"`
	ID    int64  `json:"-"` // in the store
}

// A Kind sums up the findings of one kind.
type Kind struct {
	Kind          string         `json:"kind"`
	Findings      int            `json:"findings"`
	Conversations int            `json:"conversations"` // that have one
	Of            int            `json:"of"`            // those that were read for it
	Share         stats.Interval `json:"share"`
	Turns         []Turn         `json:"turns"`

	sample stats.Sample
}

// A Turn is the rate of a kind at one turn.
type Turn struct {
	Turn          int          `json:"turn"`
	Reached       int          `json:"reached"`       // conversations that have this turn
	Conversations int          `json:"conversations"` // of those, with a finding at it
	Rate          stats.Number `json:"rate"`
}

// Judged sums up a judge's reviews.
type Judged struct {
	Model         string   `json:"model"`
	Conversations int      `json:"conversations"` // that have a verdict
	Errors        int      `json:"errors"`        // that have none, though the judge was asked
	Requirements  int      `json:"requirements"`
	Lost          int      `json:"lost"`
	Reviews       []Review `json:"reviews"`
}

// A Review is what the judge made of one conversation.
type Review struct {
	Conversation string                   `json:"conversation"`
	Turn         int                      `json:"turn,omitempty"` // of the last answer
	Requirements []transcript.Requirement `json:"requirements"`
	Error        string                   `json:"error,omitempty"`

	// The share of the requirements that each answer meets, or why there is none.
	MultiTurn  *stats.Number      `json:"multi_turn,omitempty"`
	OneMessage *stats.Number      `json:"one_message,omitempty"`
	LeftOut    transcript.LeftOut `json:"left_out,omitempty"`
}

// Options choose the conversations of a report.
type Options struct {
	Only  map[int64]bool      // nil for all
	Visit func(*store.Logged) // gets each, without its text; may be nil
}

// Build reports on an audit.
func Build(ctx context.Context, st *store.Store, run store.Run, o Options) (*Report, error) {
	notes := run.Notes.Audit
	r := &Report{Version: 1, Run: run.Name, Findings: []Finding{}, Warnings: []string{}}
	if notes.Judge != "" {
		r.Judge = &Judged{Model: notes.Judge, Reviews: []Review{}}
		r.Kinds = append(r.Kinds, &Kind{Kind: transcript.RequirementLost})
		charges, err := Charges(ctx, st, run.Name)
		if err != nil {
			return nil, err
		}
		for _, c := range charges {
			r.Usage = r.Usage.Add(c.Usage)
		}
	}
	if notes.Model != "" {
		r.Loss = newLoss(notes)
	}
	for _, k := range signs.Kinds {
		r.Kinds = append(r.Kinds, &Kind{Kind: k.Name})
	}
	err := st.EachLogged(ctx, run, func(c *store.Logged) {
		if o.Only != nil && !o.Only[c.ID] {
			return
		}
		if r.add(c); o.Visit != nil {
			o.Visit(c)
		}
	})
	if err != nil {
		return nil, err
	}
	for _, k := range r.Kinds {
		k.finish()
	}
	slices.SortStableFunc(r.Kinds, func(a, b *Kind) int { return cmp.Compare(b.Share.Value, a.Share.Value) })
	if r.Loss != nil {
		r.Loss.finish()
	}
	r.addWarnings()
	return r, nil
}

func (r *Report) add(c *store.Logged) {
	found := c.Findings()
	if r.Conversations++; len(found) > 0 {
		r.WithFindings++
	}
	for _, f := range found {
		r.Findings = append(r.Findings, Finding{c.Origin, f, c.Place, c.ID})
	}
	for _, k := range r.Kinds {
		if k.Kind != transcript.RequirementLost || c.Review != nil && c.Review.Error == "" {
			k.add(c, found)
		}
	}
	if c.Review == nil {
		return
	}
	review := Review{
		Conversation: c.Origin, Turn: c.Review.Turn, Error: c.Review.Error,
		Requirements: append([]transcript.Requirement{}, c.Review.Requirements...),
	}
	if review.Error != "" {
		r.Judge.Errors++
	} else {
		r.Judge.Conversations++
	}
	r.Judge.Requirements += len(review.Requirements)
	r.Judge.Lost += len(c.Review.Findings())
	if c.Review.Comparison != nil {
		r.Loss.add(c, &review)
	}
	r.Judge.Reviews = append(r.Judge.Reviews, review)
}

// add counts a conversation, given its findings in order of turn.
func (k *Kind) add(c *store.Logged, found []transcript.Finding) {
	for len(k.Turns) < c.Length {
		k.Turns = append(k.Turns, Turn{Turn: len(k.Turns) + 1})
	}
	for i := range c.Length {
		k.Turns[i].Reached++
	}
	last, value := 0, 0.0
	for _, f := range found {
		if f.Kind != k.Kind {
			continue
		}
		if k.Findings++; f.Turn != last {
			k.Turns[f.Turn-1].Conversations++
		}
		last = f.Turn
	}
	if k.Of++; last > 0 {
		k.Conversations, value = k.Conversations+1, 100
	}
	k.sample.Add(stats.Unit{Name: c.Origin}, value)
}

func (k *Kind) finish() {
	k.Share, k.sample = k.sample.Mean().Score(), stats.Sample{}
	if k.Turns == nil {
		k.Turns = []Turn{}
	}
	for i, t := range k.Turns {
		k.Turns[i].Rate = percent(t.Conversations, t.Reached)
	}
}

func percent(part, whole int) stats.Number { return stats.Round(100 * float64(part) / float64(whole)) }

// Errors returns the number of conversations for which a judge's or a model's
// answer is missing or could not be read, and the last of those errors.
func (r *Report) Errors() (n int, last string) {
	if r.Judge == nil {
		return 0, ""
	}
	for _, review := range r.Judge.Reviews {
		if review.Error != "" {
			n, last = n+1, review.Conversation+": "+review.Error
		}
	}
	return n, last
}
