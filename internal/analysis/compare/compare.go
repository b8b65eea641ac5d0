// Package compare tells whether a change helped: it sets two runs or two models
// side by side, instruction by instruction, and can gate on the result.
package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// Options say what to compare.
type Options struct {
	Base, New     string   // each a run, a model, or RUN:MODEL
	MaxRegression *float64 // in points; nil for no gate
	Strict        bool     // a gate that cannot tell stops the change
}

// A Result is a comparison for each pair of models, and the gate's verdict.
type Result struct {
	Version     int           `json:"version"`
	Comparisons []*Comparison `json:"comparisons"`
	Gate        *Gate         `json:"gate"` // nil if none was asked for
	Warnings    []string      `json:"warnings"`
}

// A Comparison is of one model with one other, or with itself in another run.
type Comparison struct {
	Base        Side          `json:"base"`
	New         Side          `json:"new"`
	Verdict     string        `json:"verdict"`     // in plain words
	Differences []*Difference `json:"differences"` // for each condition, by task and then over all
	Changed     []Change      `json:"changed"`     // the instructions that moved most, first
	Missing     []Missing     `json:"missing"`
	Warnings    []string      `json:"warnings"`

	// Moved are all the instructions whose score differs, in any setting, the worst fall first.
	Moved []Change `json:"-"`

	series []*series
}

// A Side is a model in a run.
type Side struct {
	Run   string `json:"run"`
	Model string `json:"model"`
	report.Counts

	// ShortOf is the precision that its run was stopped short of, or 0. One that the
	// data cannot reach does not count: that run has played all that it is going to.
	ShortOf float64 `json:"short_of_precision,omitempty"`

	toPrecision bool // its run had a precision, reached or not
}

func (s Side) String() string { return s.Run + ":" + s.Model }

// A Difference is NEW less BASE, on the instructions that both have scored.
type Difference struct {
	Task         string             `json:"task"`
	Setting      transcript.Setting `json:"setting"`
	Condition    string             `json:"condition"` // the setting, with any remedy or swept value
	Instructions int                `json:"instructions"`

	Base   stats.Interval `json:"base"` // performance
	New    stats.Interval `json:"new"`
	Points stats.Interval `json:"points"`

	// Doubt is the change in the percentage of conversations that are in doubt.
	Doubt stats.Interval `json:"doubt"`

	// Unreliability is its change, known only with equal and enough runs on both sides.
	Unreliability stats.Interval `json:"unreliability"`

	// Detectable is the smallest true fall that would be caught 4 times in 5:
	// by the gate if there is one, or else by the interval.
	Detectable stats.Number `json:"detectable"`

	units int
	pairs []pair
}

// A Change is one instruction's performance on both sides.
type Change struct {
	Task      string       `json:"task"`
	TaskID    string       `json:"task_id"`
	Condition string       `json:"condition"`
	Base      stats.Number `json:"base"`
	New       stats.Number `json:"new"`

	singleTurn bool
}

// Points returns NEW less BASE.
func (c Change) Points() stats.Number { return stats.Round(float64(c.New - c.Base)) }

// ErrRefused marks sides that cannot be found, or cannot be compared.
var ErrRefused = errors.New("cannot compare")

func refusef(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrRefused, fmt.Sprintf(format, args...))
}

// Run compares the two sides. A failed gate is a result, not an error.
func Run(ctx context.Context, st *store.Store, o Options) (*Result, error) {
	all, err := report.ReadCatalogue(ctx, st)
	if err != nil {
		return nil, err
	}
	base, next, err := resolve(all, o.Base, o.New)
	if err != nil {
		return nil, err
	}
	if err := checkOverlap(ctx, st, base.Run, next.Run); err != nil {
		return nil, err
	}
	before, err := base.Read(ctx, st)
	if err != nil {
		return nil, err
	}
	after, err := next.Read(ctx, st)
	if err != nil {
		return nil, err
	}
	r, err := sideBySide(ctx, st, before.Models, after.Models)
	if err != nil && !errors.Is(err, ErrRefused) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w as RUN:MODEL, from %s", err, report.Catalogue{base, next})
	}
	var cells []*report.Cell
	for _, m := range after.Models {
		cells = append(cells, m.Cells...)
	}
	required, err := MustPass(ctx, st, next.Run.ID, cells)
	if err != nil {
		return nil, err
	}
	if o.MaxRegression != nil {
		r.Gate = newGate(r.Comparisons, *o.MaxRegression, o.Strict)
		r.Gate.add(required...)
	} else if reasons := Reasons(required, Outcome.Failed); len(reasons) > 0 {
		r.Warnings = append(r.Warnings, Explain(reasons))
	}
	return r, r.usable()
}

// Models is [Run] without a gate, for two sides whose reports are at hand.
func Models(ctx context.Context, st *store.Store, bases, nexts []*report.Model) (*Result, error) {
	r, err := sideBySide(ctx, st, bases, nexts)
	if err != nil {
		return nil, err
	}
	return r, r.usable()
}

// sideBySide compares each pair of models. It refuses only if there is none.
func sideBySide(ctx context.Context, st *store.Store, bases, nexts []*report.Model) (*Result, error) {
	pairs := pairModels(bases, nexts)
	if len(pairs) == 0 {
		return nil, refusef("the two sides have no model in common; name one of each")
	}
	r := &Result{Version: 1, Warnings: []string{}}
	for _, p := range pairs {
		same, err := findAliases(ctx, st, instructionsOf(p[0]), instructionsOf(p[1]))
		if err != nil {
			return nil, err
		}
		r.Comparisons = append(r.Comparisons, newComparison(p[0], p[1], same))
	}
	for _, m := range slices.Concat(bases, nexts) {
		if !slices.ContainsFunc(pairs, func(p [2]*report.Model) bool { return p[0] == m || p[1] == m }) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("Left out: %s, which the other side lacks.", sideOf(m)))
		}
	}
	return r, nil
}

// usable refuses a result that compares nothing, unless a gate has failed all the same.
func (r *Result) usable() error {
	compared := slices.ContainsFunc(r.Comparisons, func(c *Comparison) bool { return len(c.Differences) > 0 })
	if compared || r.Gate != nil && r.Gate.Outcome == Failed {
		return nil
	}
	c := r.Comparisons[0]
	return refusef("%s (%s) and %s (%s) have no instruction in common that is scored in the same setting",
		c.Base, c.Base.Scored(), c.New, c.New.Scored())
}

func sideOf(m *report.Model) Side {
	s := Side{Run: m.Cells[0].Run, Model: m.Name, Counts: report.Total(m.Cells), toPrecision: len(m.Precision) > 0}
	for _, p := range m.Precision {
		if p.State == store.PrecisionOpen {
			s.ShortOf = p.Points
		}
	}
	return s
}

// checkOverlap refuses runs that plan no instruction in common.
func checkOverlap(ctx context.Context, st *store.Store, base, next store.Run) error {
	var hashes [2]map[[2]string][]string // by task and id
	var sides [2][]*store.Instruction
	var imported bool
	for i, run := range []store.Run{base, next} {
		cells, err := st.Cells(ctx, run.ID)
		if err != nil {
			return err
		}
		imported = imported || slices.ContainsFunc(cells, func(c store.Cell) bool { return c.Condition.Imported })
		instructions, err := st.Instructions(ctx, run.ID)
		if err != nil {
			return err
		}
		hashes[i] = make(map[[2]string][]string)
		for _, in := range instructions {
			key := [2]string{in.Task, in.TaskID}
			hashes[i][key], sides[i] = append(hashes[i][key], in.Hash), append(sides[i], &in)
		}
	}
	var common, changed int
	for key, versions := range hashes[0] {
		switch others := hashes[1][key]; {
		case len(others) == 0:
		case imported || slices.ContainsFunc(versions, func(hash string) bool { return slices.Contains(others, hash) }):
			common++
		default:
			changed++
		}
	}
	if common == 0 {
		if same, err := findAliases(ctx, st, sides[0], sides[1]); err != nil || len(same) > 0 {
			return err
		}
		why := ""
		if changed > 0 {
			why = fmt.Sprintf(" (%d share an id, but not their content)", changed)
		}
		return refusef("the runs %s and %s have no instruction in common%s; "+
			"play both on the same --data and --data-seed", base.Name, next.Name, why)
	}
	return nil
}
