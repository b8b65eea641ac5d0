// Package report sums up stored runs: each cell's scores, what is lost against
// the single-turn setting, what remedies win back, and what it all cost.
package report

import (
	"context"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// Version is that of the JSON. Fields may be added without raising it.
const Version = 1

// AllTasks is the task of a row that averages over tasks.
const AllTasks = "all"

// MinRuns is the fewest runs an instruction at which tables show aptitude and
// unreliability.
const MinRuns = 5

// A Report holds the figures of some runs. Scores are from 0 to 100.
type Report struct {
	Version  int       `json:"version"`
	Cells    []*Cell   `json:"cells"`
	Drops    []*Drop   `json:"drops"`
	Remedies []*Remedy `json:"remedies"`
	Usage    Bill      `json:"usage"`
	Runs     []*Run    `json:"runs"`

	Pushback []PushbackRow `json:"pushback,omitempty"` // over all tasks; each cell has its own

	// Paper is set by [Report.AddPaper].
	Paper *Paper `json:"paper,omitempty"`
}

// A Run is what a report has to say of one run in words.
type Run struct {
	Name     string   `json:"name"`
	Protocol []string `json:"protocol"` // sentences
	store.Notes
	Models []*Model `json:"models"`

	Scorecard []*ScorecardRow `json:"scorecard,omitempty"` // if it has played the track

	// Precision has that of all models, and stands in for the notes that it is made from.
	Precision []*Precision `json:"precision,omitempty"`

	Counts Counts           `json:"-"` // each conversation once
	Spend  transcript.Spend `json:"-"` // likewise
}

// A Model is one model's part of a run.
type Model struct {
	Name     string   `json:"name"`
	Verdict  string   `json:"verdict"` // one plain sentence, and one more each for scripts and for pushback
	Warnings []string `json:"warnings"`

	// Failing are the worst of the cases that fail where checks give the score.
	// FailingCases counts them all, once for each cell in which they fail.
	Failing      []*Failure `json:"failing,omitempty"`
	FailingCases int        `json:"failing_cases,omitempty"`

	Cells  []*Cell   `json:"-"` // by task, then as Series
	Series []*Series `json:"-"` // single-turn settings first

	Precision []*Precision `json:"-"` // the figures that were played to one
}

// An Identity tells a row from all others.
type Identity struct {
	Run             string             `json:"run"`
	Model           string             `json:"model"`
	Task            string             `json:"task"`
	Setting         transcript.Setting `json:"setting"`
	Remedy          string             `json:"remedy"`
	User            string             `json:"user"`
	Temperature     *float64           `json:"temperature"`
	UserTemperature *float64           `json:"user_temperature"`
	Shards          *int               `json:"shards"`

	// Variant names whatever else differs among the model's cells in this run:
	// "judge openai/gpt-6-sol, seed 2".
	Variant string `json:"variant,omitempty"`

	// Label is the setting, and all that tells the row from the model's others
	// of its task: "sharded + restate, temperature 0".
	Label string `json:"-"`
}

// Figures are what is measured of each instruction, averaged over instructions.
type Figures struct {
	Performance   stats.Interval `json:"performance"`
	Aptitude      stats.Interval `json:"aptitude"`
	Unreliability stats.Interval `json:"unreliability"`
}

// A Series is a model's cells under one condition, one for each task. Its
// figures are means over the tasks.
type Series struct {
	Identity
	Figures
	Cells []*Cell

	Drop    *Drop   // nil unless it is multi-turn and full was run
	Control *Drop   // the same, for concat and shuffle-concat
	Gain    *Remedy // nil unless it has a remedy, and was also run without

	Pushback *Pushback // nil in any other setting
}

// Options narrow a report.
type Options struct {
	// Keep, if not nil, picks the cells to report on. A drop needs its full cell.
	Keep func(store.Cell) bool

	// Visit, if not nil, sees the results from which each cell is measured,
	// as [store.Store.EachInCells] gives them.
	Visit func(*Cell, *store.Result)
}

// Build reads the runs and computes their report. The figures depend on the
// conversations alone, not on their ids or the order in which they were played.
func Build(ctx context.Context, st *store.Store, runs []store.Run, o Options) (*Report, error) {
	r := &Report{Version: Version, Cells: []*Cell{}, Drops: []*Drop{}, Remedies: []*Remedy{}, Runs: []*Run{}}
	var spend transcript.Spend
	for _, stored := range runs {
		run := &Run{Name: stored.Name, Notes: stored.Notes, Models: []*Model{}}
		cells, err := run.read(ctx, st, stored.ID, o)
		if err != nil {
			return nil, err
		}
		r.add(run, cells)
		for _, m := range run.Models {
			if err := m.findFailing(ctx, st); err != nil {
				return nil, err
			}
		}
		spend = spend.Add(run.Spend)
	}
	r.Usage = billOf(spend)
	return r, nil
}

// OfRun reports on those cells of the named run that keep accepts.
func OfRun(ctx context.Context, st *store.Store, name string, keep func(store.Cell) bool) (*Report, error) {
	run, err := st.Run(ctx, name)
	if err != nil {
		return nil, err
	}
	return Build(ctx, st, []store.Run{run}, Options{Keep: keep})
}

func (r *Report) add(run *Run, cells []*Cell) {
	run.Protocol = protocol(cells, run.Regraded)
	for _, own := range groupBy(cells, func(c *Cell) string { return c.Model }) {
		m := newModel(own)
		run.Models, run.Precision = append(run.Models, m), append(run.Precision, m.Precision...)
		run.Scorecard = append(run.Scorecard, m.scorecard()...)
		r.Cells = append(r.Cells, m.Cells...)
		r.Drops = append(r.Drops, m.Drops()...)
		r.Remedies = append(r.Remedies, m.Remedies()...)
		r.Pushback = append(r.Pushback, m.pushbackRows()...)
	}
	r.Runs = append(r.Runs, run)
}

// newModel relates the cells of one model, which must be in order.
func newModel(cells []*Cell) *Model {
	m := &Model{Name: cells[0].Model, Cells: cells, Series: arrange(cells)}
	for _, c := range cells {
		c.Baseline = baseline(c, cells)
	}
	for _, s := range m.Series {
		s.average()
		s.findDrops()
		s.findGains(cells)
	}
	m.Precision = m.precisions()
	m.Verdict, m.Warnings = verdict(m), warnings(m)
	return m
}

// Drops returns the model's drops, by task, with those over all tasks last.
func (m *Model) Drops() []*Drop {
	return rows(m, func(c *Cell) *Drop { return c.Drop }, func(s *Series) *Drop { return s.Drop })
}

// Remedies returns what each remedy won back, ordered like [Model.Drops].
func (m *Model) Remedies() []*Remedy {
	return rows(m, func(c *Cell) *Remedy { return c.Gain }, func(s *Series) *Remedy { return s.Gain })
}

func rows[T any](m *Model, ofCell func(*Cell) *T, ofSeries func(*Series) *T) []*T {
	var all []*T
	for _, c := range m.Cells {
		if row := ofCell(c); row != nil {
			all = append(all, row)
		}
	}
	for _, s := range m.Series {
		if row := ofSeries(s); row != nil {
			all = append(all, row)
		}
	}
	return all
}

// groupBy splits items by key, in the order of first appearance.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := make(map[K]int)
	for _, item := range items {
		k := key(item)
		if _, ok := index[k]; !ok {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// distinct returns each item's key once, in the order of first appearance.
func distinct[T any, K comparable](items []T, key func(T) K) []K {
	var keys []K
	for _, group := range groupBy(items, key) {
		keys = append(keys, key(group[0]))
	}
	return keys
}
