// Package diagnose says why a model lost what it did over several turns, from
// stored conversations alone. What it finds are correlations; package blame
// tests one conversation by experiment.
package diagnose

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// Version is that of the JSON. Fields may be added without raising it.
const Version = 1

// AllModels is the model of a diagnosis that pools those of several.
const AllModels = "all"

// A Report holds the diagnoses of one run.
type Report struct {
	Version   int          `json:"version"`
	Run       string       `json:"run"`
	Diagnoses []*Diagnosis `json:"diagnoses"` // ordered like the report's series
	Pooled    *Diagnosis   `json:"pooled"`    // of each model's main series; nil unless there are several
}

// A Diagnosis is of one model under one multi-turn condition, over all tasks.
// Scores and shares are from 0 to 100. An analysis that cannot be made has no
// bins, and a sentence in Unknown.
type Diagnosis struct {
	report.Identity
	Series *report.Series `json:"-"`    // nil if pooled
	Main   bool           `json:"main"` // it is the series that best stands for its model

	Conversations int `json:"conversations"` // scored
	Failed        int `json:"failed"`        // of those, not fully right
	Unscored      int `json:"unscored"`      // errors and unfinished ones, which are left out
	Void          int `json:"void"`          // likewise left out

	Causes []CauseBin `json:"causes"` // those that occur, the commonest first

	FirstAttempt []Bin    `json:"first_attempt"` // score, by the fifth of the shards in which it came
	Recovery     Contrast `json:"recovery"`      // share that end right: with no early attempt, and after a wrong one
	Bloat        []Growth `json:"bloat"`         // by attempt number, and then of the right answers
	Citations    []Bin    `json:"citations"`     // share of the last answer's, by turn, at the commonest length
	Recall       []Bin    `json:"recall"`        // share of a turn's facts that a failed last reply uses: first, middle, last
	Verbosity    Contrast `json:"verbosity"`     // score, from an instruction's shortest runs to its longest
	Turns        []Turn   `json:"turns"`         // the mix of reply kinds
	Losses       []Loss   `json:"losses"`        // the instructions that lose most

	Findings []Finding `json:"findings"` // the flaws found, the main one first
	Advice   []string  `json:"advice"`   // plain sentences on what to try; never empty
	Unknown  []string  `json:"unknown"`  // sentences on what could not be computed, and why
	Suspects []int64   `json:"suspects"` // a few conversations that are worth replaying
}

// A Bin is a figure and the conversations behind it.
type Bin struct {
	Label string `json:"label"`
	stats.Interval
	Count         int     `json:"conversations"`
	Conversations []int64 `json:"-"` // ascending
}

// A Contrast is some bins, and by how many points the first exceeds the last.
type Contrast struct {
	Bins []Bin          `json:"bins"`
	Gap  stats.Interval `json:"gap"`
}

// A CauseBin is the failed conversations of one cause. Its figure is their share
// of all that failed.
type CauseBin struct {
	Cause Cause `json:"cause"`
	Bin
	Tasks map[string]int `json:"tasks"` // conversations of each
	IDs   []int64        `json:"ids"`   // the bin's, for scripts
}

// A Growth is the length of some attempts. Its own figure is the answer's, in
// characters; the others are by how many percent they exceed those in full.
type Growth struct {
	Bin
	AnswerOverFull stats.Interval `json:"answer_over_full"`
	ReplyOverFull  stats.Interval `json:"reply_over_full"`
}

// A Turn is the replies at one turn. The last may hold all later ones too.
type Turn struct {
	Label   string                  `json:"label"`
	Replies int                     `json:"replies"`
	Kinds   map[transcript.Kind]Bin `json:"kinds"` // the share of each that occurs
}

// A Loss is what one instruction loses against full.
type Loss struct {
	Task   string       `json:"task"`
	TaskID string       `json:"task_id"`
	Full   stats.Number `json:"full"` // unknown if it was not run
	Own    stats.Number `json:"own"`
	Failed []int64      `json:"failed"` // conversations, ascending
}

// Options narrow a diagnosis.
type Options struct {
	// Keep, if not nil, picks the multi-turn series to diagnose.
	Keep func(*report.Model, *report.Series) bool
}

// Covers reports whether a setting's conversations can be diagnosed. The causes are
// about a request that comes in pieces, which it does not in pushback or in a benchmark.
func Covers(s transcript.Setting) bool {
	return !sim.SettingOf(s).SingleTurn && s != sim.Pushback && s != sim.Benchmark
}

// maxReaders bounds the cells that are in memory at once.
const maxReaders = 4

// Build diagnoses the multi-turn series of one run of a report. It reads a cell
// at a time, and the text of only those conversations whose turns do not suffice.
func Build(ctx context.Context, st *store.Store, run *report.Run, o Options) (*Report, error) {
	r := &Report{Version: Version, Run: run.Name, Diagnoses: []*Diagnosis{}}
	var models []*report.Model
	for _, m := range run.Models {
		main := m.Main()
		for _, s := range m.Series {
			if Covers(s.Setting) && (o.Keep == nil || o.Keep(m, s)) {
				r.Diagnoses = append(r.Diagnoses, &Diagnosis{Identity: s.Identity, Series: s, Main: s == main})
				models = append(models, m)
			}
		}
	}
	problems := newProblemCache(st)
	surveys := make([]*survey, len(r.Diagnoses))
	g, ctx := errgroup.WithContext(ctx)
	readers := min(runtime.GOMAXPROCS(0), maxReaders)
	g.SetLimit(readers)
	for i, d := range r.Diagnoses {
		g.Go(func() error {
			s, err := surveyCells(ctx, problems, models[i], d.Series.Cells, max(readers/len(surveys), 1))
			if err != nil {
				return err
			}
			s.conclude(d, trialsOf(models[i]))
			surveys[i] = s
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	surveyOf := func(d *Diagnosis) *survey { return surveys[slices.Index(r.Diagnoses, d)] }
	r.Pooled = pool(r.Leading(), surveyOf, trialsOf(run.Models...))
	return r, nil
}

// surveyCells reads so many of a model's cells at once, and merges them in order.
func surveyCells(ctx context.Context, problems *problemCache, m *report.Model, cells []*report.Cell, readers int) (*survey, error) {
	parts := make([]*survey, len(cells))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(readers)
	for i, cell := range cells {
		parts[i] = newSurvey()
		g.Go(func() error {
			return parts[i].read(ctx, withControls(problems.st, problems, m, cell), textsPerCell(len(cells)))
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	for _, part := range parts[1:] {
		parts[0].merge(part)
	}
	return parts[0], nil
}

// Leading returns one diagnosis of each model: its main one, or else its first.
func (r *Report) Leading() []*Diagnosis {
	var leading []*Diagnosis
	for _, d := range r.Diagnoses {
		switch last := len(leading) - 1; {
		case last < 0 || leading[last].Model != d.Model:
			leading = append(leading, d)
		case d.Main:
			leading[last] = d
		}
	}
	return leading
}

// pool diagnoses several models as one, if they were played in the same way.
func pool(parts []*Diagnosis, surveyOf func(*Diagnosis) *survey, trials []*report.Series) *Diagnosis {
	if len(parts) < 2 || slices.ContainsFunc(parts, func(d *Diagnosis) bool {
		return d.Setting != parts[0].Setting || d.Remedy != parts[0].Remedy
	}) {
		return nil
	}
	all := newSurvey()
	for _, d := range parts {
		all.merge(surveyOf(d))
	}
	d := &Diagnosis{Identity: parts[0].Identity}
	d.Model = AllModels
	all.conclude(d, trials)
	return d
}
