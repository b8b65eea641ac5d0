package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/run/precision"
	"github.com/astray-eval/astray/internal/store"
)

// ErrOutOfReach is what a run's error matches if the data cannot reach its precision.
var ErrOutOfReach = errors.New("the precision is out of reach")

// toPrecision is the schedule that plays until the report knows each loss, or each
// score that has no baseline, closely enough.
//
// Its only state is in the run's notes, which hold each figure's round before any
// of it is played. So a run that resumes first finishes that round, and then sees
// the very scores that it would have seen had it never stopped.
type toPrecision struct {
	points  float64
	maxRuns int
	aims    []*aim
	warnf   func(format string, args ...any)
}

// A savedRound is the [store.Precision.Round] of an aim.
type savedRound struct {
	Fingerprint string `json:"fingerprint"` // the round means nothing to an aim with another
	precision.Round
}

// Next returns every conversation of the rounds so far.
func (p *toPrecision) Next(r *Results) []Slot { return p.slots(r, p.adopt(r)) }

// adopt gives each of the plan's conditions a note in the results, and returns each
// aim's round. A note from an earlier start is kept as far as it still holds.
func (p *toPrecision) adopt(r *Results) []precision.Round {
	notes := make([]store.Precision, len(r.plan.Conditions))
	for i := range notes {
		notes[i] = r.plan.noteFor(i)
		notes[i].Points, notes[i].State = p.points, store.PrecisionOpen
	}
	rounds := make([]precision.Round, len(p.aims))
	for k, a := range p.aims {
		if a.figure == "" {
			rounds[k] = a.First(nil)
			continue
		}
		note := &notes[a.conditions[precision.Own]]
		note.Figure, note.Tasks = a.figure, a.tasks
		var saved savedRound
		i := slices.IndexFunc(r.notes.Precision, note.Overlaps)
		if i < 0 || json.Unmarshal(r.notes.Precision[i].Round, &saved) != nil || saved.Fingerprint != a.fingerprint {
			saved = savedRound{a.fingerprint, a.First(r.begun(a))}
		} else if old := r.notes.Precision[i]; old.Points == p.points && old.Figure == a.figure {
			note.State, note.Shortfall = old.State, old.Shortfall
		}
		rounds[k], note.Round = saved.Round, saved.encode()
	}
	r.notes.Precision = append(r.plan.otherNotes(r.notes.Precision), notes...)
	settle(r.ownNotes())
	return rounds
}

func (s savedRound) encode() json.RawMessage {
	text, _ := json.Marshal(s) // numbers and strings always encode
	return text
}

// ownNotes returns the notes that [toPrecision.adopt] gave the plan's conditions, in their order.
func (r *Results) ownNotes() []store.Precision {
	return r.notes.Precision[len(r.notes.Precision)-len(r.plan.Conditions):]
}

// settle keeps the baselines and controls open for as long as any figure is.
func settle(notes []store.Precision) {
	state := store.PrecisionReached
	open := func(n store.Precision) bool { return n.Figure != "" && n.State == store.PrecisionOpen }
	if slices.ContainsFunc(notes, open) {
		state = store.PrecisionOpen
	}
	for i := range notes {
		if notes[i].Figure == "" {
			notes[i].State = state
		}
	}
}

// slots returns the conversations of the aims' rounds, in the order of [Results.Slots].
// With them come all that the run has begun, since the report counts those too.
func (p *toPrecision) slots(r *Results, rounds []precision.Round) (slots []Slot) {
	runs := make([][]int, len(r.plan.Conditions)) // by condition, then by problem
	for c := range runs {
		runs[c] = make([]int, len(r.plan.Problems))
		for i := range runs[c] {
			runs[c][i] = r.lastBegun(c, i)
		}
	}
	for k, a := range p.aims {
		for side, c := range a.conditions {
			for i, n := range a.Runs(rounds[k], precision.Side(side)) {
				for c := c; c >= 0; c = r.bases[c] {
					runs[c][a.problems[i]] = max(runs[c][a.problems[i]], n)
				}
			}
		}
	}
	for round := FixedRuns(1).Next(r); len(round) > 0; {
		round = slices.DeleteFunc(round, func(s Slot) bool { return s.Number > runs[s.Condition][s.Problem] })
		slots = append(slots, round...)
		for i := range round {
			round[i].Number++
		}
	}
	return slots
}

// Review decides on each figure from the run's report.
func (p *toPrecision) Review(ctx context.Context, st *store.Store, r *Results) (Review, error) {
	rounds := p.adopt(r)
	figures, err := p.figures(ctx, st, r)
	if err != nil {
		return Review{}, err
	}
	var open, unmet, news []string
	var widest float64
	for k, a := range p.aims {
		if a.figure == "" {
			continue
		}
		note, figure := &r.ownNotes()[a.conditions[precision.Own]], figures[k]
		if figure == nil {
			return Review{}, fmt.Errorf("the report of the run %s lacks a figure that it is played for", r.plan.Name)
		}
		d, before := a.Decide(rounds[k], r.evidence(a, figure)), note.State
		note.State, note.Shortfall, note.Round = d.State, d.Shortfall, savedRound{a.fingerprint, d.Round}.encode()
		figure.State, figure.Shortfall = d.State, d.Shortfall
		text := figure.Model + ": " + figure.String()
		switch d.State {
		case store.PrecisionOpen:
			if open = append(open, text); figure.Margin.Known() {
				widest = max(widest, float64(figure.Margin))
			}
		case store.PrecisionOutOfReach:
			if unmet = append(unmet, text); before != d.State {
				news = append(news, text)
			}
		}
	}
	settle(r.ownNotes())

	var review Review
	if len(unmet) > 0 {
		review.Unmet = fmt.Errorf("%w\n%s", ErrOutOfReach, strings.Join(unmet, "\n"))
	}
	if widest > 0 {
		review.Status = fmt.Sprintf("within %.1f points, aiming at %g", widest, p.points)
	}
	if len(open) > 0 { // or else the run ends now, and its error says it
		for _, text := range news {
			p.warnf("%s", text)
		}
	}
	return review, nil
}

// figures returns the figure of each aim as the run's report has it, or nil where it
// has none. The store may be nil.
func (p *toPrecision) figures(ctx context.Context, st *store.Store, r *Results) ([]*report.Precision, error) {
	figures := make([]*report.Precision, len(p.aims))
	if st == nil {
		return figures, nil
	}
	stored, err := st.Run(ctx, r.plan.Name)
	if errors.Is(err, store.ErrNotFound) {
		return figures, nil
	} else if err != nil {
		return nil, err
	}
	stored.Notes.Precision = r.ownNotes()
	whole, err := report.Build(ctx, st, []store.Run{stored}, report.Options{Keep: r.plan.Shows})
	if err != nil {
		return nil, err
	}
	for k, a := range p.aims {
		for _, figure := range whole.Runs[0].Precision {
			if figure.Condition == r.ownNotes()[a.conditions[precision.Own]].Condition {
				figures[k] = figure
			}
		}
	}
	return figures, nil
}

// noteFor returns a note that says which cells a condition of the plan has.
func (p *Plan) noteFor(condition int) store.Precision {
	hash := p.Conditions[condition].Unjudged().Hash()
	return store.Precision{Condition: hash, Data: p.Data, Tasks: tasksOf(p.Problems)}
}

// otherNotes returns the notes that are about none of the plan's cells.
func (p *Plan) otherNotes(notes []store.Precision) []store.Precision {
	notes = slices.Clone(notes)
	for i := 0; i < len(p.Conditions) && len(notes) > 0; i++ {
		notes = slices.DeleteFunc(notes, p.noteFor(i).Overlaps)
	}
	return notes
}
