package run

import (
	"context"
	"errors"
	"sync"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// Results are what a store has of a plan's conversations, without their text.
type Results struct {
	plan         *Plan
	instructions []store.Instruction // of each problem
	bases        []int               // as [Plan.bases]
	cells        map[cellKey]*plannedCell

	spent Spending // by the whole run
	used  Spending // by the plan's own problems and conditions

	notes store.Notes // of the run, as they were read or as a [Reviewer] has changed them

	outdated int // the run's conversations that lose their scores to the plan's scoring

	mu     sync.Mutex // guards stored while a round is played
	stored [][]result // by condition and problem, then by number; a map takes far more memory
}

// A cellKey is one task under one of the plan's conditions.
type cellKey struct {
	condition int
	task      string
}

// A plannedCell is a cell as the plan wants it. Its ConditionID is set once the
// store is known to have the condition.
type plannedCell struct {
	store.Cell
	sample      transcript.Spend // of its scored conversations whose tokens are known
	sampleCount int
}

// addSample counts what a scored conversation used, unless its tokens are unknown, or
// it is a copy whose replies were paid for before an edit.
func (c *plannedCell) addSample(spend transcript.Spend) {
	isCopy := spend.Model.Calls == 0 && sim.SettingOf(c.Condition.Setting).Extends == ""
	if used := spend.Total(); used.Metered >= used.Calls && !isCopy {
		c.sample, c.sampleCount = c.sample.Add(spend), c.sampleCount+1
	}
}

// A result is what is known of a stored conversation without reading it.
type result struct {
	id       int64
	reused   *transcript.Spend // what it adds to the run's spending, if it is yet to be copied into its slot
	edit     *edit             // of its record since it was played, if that is why it is to be copied
	score    float64
	scored   bool // and by the plan's scoring
	void     bool // scoring it gave no score
	rescored bool // it is scored, but by another
	named    bool // the schedule has asked for it, in this start of the run
}

// ReadResults finds the plan's conversations in the store, which may be nil.
func ReadResults(ctx context.Context, st *store.Store, plan *Plan) (*Results, error) {
	r := &Results{plan: plan, bases: plan.bases(), cells: make(map[cellKey]*plannedCell)}
	r.spent.Work = runWork(plan.Name)
	r.stored = make([][]result, len(plan.Conditions)*len(plan.Problems))
	for _, p := range plan.Problems {
		in := Instruction(p)
		r.instructions = append(r.instructions, in)
		for i, c := range plan.Conditions {
			if key := (cellKey{i, in.Task}); r.cells[key] == nil {
				r.cells[key] = &plannedCell{Cell: store.Cell{
					Condition: c, Task: in.Task, Data: plan.Data, Scripted: true,
					Wording: p.Traits().Revisions.Wording, Scorers: sim.Setup{Problem: p}.Scoring().Scorers,
				}}
			}
			cell := r.cells[cellKey{i, in.Task}]
			cell.Scripted = cell.Scripted && sim.Scripted(p)
		}
	}
	if st == nil {
		return r, nil
	}
	err := r.read(ctx, st, plan.Name)
	if err == nil && plan.ReuseFrom != "" && plan.ReuseFrom != plan.Name {
		err = r.read(ctx, st, plan.ReuseFrom)
	}
	return r, err
}

// Score returns a conversation's score from 0 to 1, if it has one by the plan's
// scoring.
func (r *Results) Score(s Slot) (score float64, scored bool) {
	found := r.get(s)
	return found.score, found.scored && !found.void
}

// Used returns what the plan's conversations had used when they were read.
func (r *Results) Used() Spending { return r.used }

func (r *Results) get(s Slot) result {
	r.mu.Lock()
	defer r.mu.Unlock()
	if runs := *r.runs(s); s.Number <= len(runs) {
		return runs[s.Number-1]
	}
	return result{}
}

func (r *Results) put(s Slot, found result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	runs := r.runs(s)
	if missing := s.Number - len(*runs); missing > 0 {
		*runs = append(*runs, make([]result, missing)...)
	}
	(*runs)[s.Number-1] = found
}

// runs returns the results of a slot's problem under its condition.
func (r *Results) runs(s Slot) *[]result {
	return &r.stored[s.Condition*len(r.plan.Problems)+s.Problem]
}

func (r *Results) set(s Slot, c *store.Conversation) {
	r.put(s, result{id: c.ID, score: c.Score, scored: c.State.Over(), void: c.State == transcript.Void, named: true})
}

func (r *Results) cell(s Slot) *plannedCell {
	return r.cells[cellKey{s.Condition, r.instructions[s.Problem].Task}]
}

// base returns the conversation that s extends, if there is one.
func (r *Results) base(s Slot) (Slot, bool) {
	s.Condition = r.bases[s.Condition]
	return s, s.Condition >= 0
}

// open returns a conversation as far as it has been stored.
func (r *Results) open(ctx context.Context, st *store.Store, s Slot) (*store.Conversation, error) {
	found := r.get(s)
	if found.id == 0 {
		return new(store.Conversation), nil
	}
	c, err := st.Conversation(ctx, found.id)
	if err == nil && found.edit != nil {
		found.edit.apply(&c.Conversation)
	}
	return c, err
}

// read notes the conversations of the named run, if there is such a run. Those of
// another run than the plan's only fill gaps.
func (r *Results) read(ctx context.Context, st *store.Store, name string) error {
	run, err := st.Run(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	cells, err := st.Cells(ctx, run.ID)
	if err != nil {
		return err
	}
	instructions, err := st.Instructions(ctx, run.ID)
	if err != nil {
		return err
	}
	problems := make(map[string]int)
	for i, in := range r.instructions {
		problems[in.Hash] = i
	}
	own, matches := name == r.plan.Name, r.match(cells)
	var edits map[int64]*edit
	if own {
		r.notes = run.Notes
		for place, m := range matches {
			r.cells[m.cell].ConditionID = place.condition
		}
		if edits, err = r.findEdits(ctx, st, instructions); err != nil {
			return err
		}
	}
	conditions := make(map[storedKey]transcript.Condition)
	for _, c := range cells {
		if c.Condition.Judge == "" { // for the calls of one that was left out since
			c.Condition = c.Condition.WithJudges(r.plan.Conditions[0].Judges()...)
		}
		conditions[storedKey{c.ConditionID, c.Task}] = c.Condition
	}
	return st.EachResult(ctx, run.ID, func(found *store.Result) {
		in := instructions[found.Instruction]
		m, planned := matches[storedKey{found.ConditionID, in.Task}]
		scored := found.State.Over()
		if own {
			r.spent.Add(conditions[storedKey{found.ConditionID, in.Task}], found.Spend)
		}
		if own && planned && scored && m.sameScoring {
			r.cells[m.cell].addSample(found.Spend)
		}
		if own && planned && scored && !m.sameScoring {
			r.outdated++
		}
		if e := edits[in.ID]; planned && e != nil {
			// The latest version serves, unless the record has been played as it is now.
			s := Slot{m.cell.condition, e.problem, found.Number}
			if other := r.get(s); other.id == 0 || other.edit != nil && other.id < found.ID {
				r.put(s, result{id: found.ID, reused: new(transcript.Spend), edit: e, rescored: scored})
			}
			return
		}
		problem, known := problems[in.Hash]
		s := Slot{m.cell.condition, problem, found.Number}
		if !planned || !known || !own && (r.get(s).id != 0 || found.State == transcript.Failed) {
			return
		}
		stored := result{id: found.ID, score: found.Score, scored: scored && m.sameScoring, rescored: scored && !m.sameScoring}
		stored.void = found.State == transcript.Void
		if own {
			r.used.Add(r.plan.Conditions[s.Condition], found.Spend)
		} else {
			stored.reused = new(found.Spend)
		}
		r.put(s, stored)
	})
}

// A storedKey is one task under one of the store's conditions.
type storedKey struct {
	condition int64
	task      string
}

type match struct {
	cell        cellKey
	sameScoring bool
}

// match finds, among a run's cells, those that are played as the plan's are.
//
// A run from format 1 can have one condition several times, each with another
// judge. The one with the plan's judge serves then, or else the oldest.
func (r *Results) match(stored []store.Cell) map[storedKey]match {
	byPlay := make(map[[2]string][]store.Cell)
	for _, c := range stored {
		key := [2]string{c.Condition.Unjudged().Hash(), c.Task}
		byPlay[key] = append(byPlay[key], c)
	}
	matches := make(map[storedKey]match)
	for key, want := range r.cells {
		candidates := byPlay[[2]string{want.Condition.Unjudged().Hash(), want.Task}]
		if len(candidates) == 0 {
			continue
		}
		best := candidates[0]
		for _, c := range candidates {
			if c.Condition.Hash() == want.Condition.Hash() {
				best = c
				break
			}
		}
		matches[storedKey{best.ConditionID, best.Task}] = match{key, best.Scoring() == want.Scoring()}
	}
	return matches
}
