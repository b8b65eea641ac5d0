package run_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A bench is a store, and an engine that notes the conversations that it plays.
// Its model never answers.
type bench struct {
	*run.Local
	t      *testing.T
	w      *store.Writer
	jobs   []run.Job
	calls  int
	broken func(run.Job) bool // which conversations fail; may be nil
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, w: must(store.Create(t.Context(), filepath.Join(t.TempDir(), "astray.db")))(t)}
	t.Cleanup(func() { _ = b.w.Close() })
	model := chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
		b.calls++
		return chat.Reply{Text: "Which one?"}, nil
	})
	b.Local = &run.Local{Models: &run.Models{Own: map[string]chat.Model{"m": model}}}
	return b
}

func (b *bench) Play(ctx context.Context, job run.Job) error {
	if b.jobs = append(b.jobs, job); b.broken != nil && b.broken(job) {
		return errors.New("broken")
	}
	return b.Local.Play(ctx, job)
}

// plan has four math and four custom problems.
func (b *bench) plan(runs int, settings ...string) *run.Plan {
	d := run.Default()
	d.Source = source.Options{Data: []string{"easy"}, Tasks: []string{"math", "custom"}, Limit: 4}
	d.Models, d.Settings, d.Runs = []string{"m"}, settings, runs
	return must(b.Planner().Plan(b.t.Context(), d))(b.t)
}

// run plays a plan, and forgets what was played before.
func (b *bench) run(plan *run.Plan) run.Tally {
	b.jobs, b.calls = nil, 0
	return must(run.Run(b.t.Context(), b.w, plan, b, run.Options{Concurrency: 1}))(b.t)
}

// played returns what describe makes of the conversations of the last run, each once.
func (b *bench) played(describe func(run.Job) string) []string {
	var all []string
	for _, job := range b.jobs {
		all = append(all, describe(job))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func taskOf(job run.Job) string { return job.Problem.Record().Task }

func wantSame[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestAnyFirstPartOfFixedRunsIsAFairSample(t *testing.T) {
	b := newBench(t)
	b.run(b.plan(3, "full", "sharded"))
	wantSame(t, "conversations", len(b.jobs), 8*2*3)
	played := make(map[string]int) // by cell
	for i, job := range b.jobs {
		wantSame(t, "run number", job.Number, 1+i/16)
		played[taskOf(job)+" "+string(job.Condition.Setting)]++
		for _, n := range played {
			if n < i/4 || n > i/4+1 {
				t.Fatalf("after %d conversations the cells have %v", i+1, played)
			}
		}
	}
}

// untilScored asks for one more run of the first problem, until so many are scored.
type untilScored struct{ want, rounds int }

func (u *untilScored) Next(r *run.Results) []run.Slot {
	scored := 0
	for _, s := range r.Slots([]int{0}, u.rounds) {
		if _, ok := r.Score(s); ok {
			scored++
		}
	}
	if scored < u.want {
		u.rounds++
	}
	return r.Slots([]int{0}, u.rounds)
}

func TestAScheduleSeesEachRoundBeforeItChoosesTheNext(t *testing.T) {
	b := newBench(t)
	b.broken = func(job run.Job) bool { return job.Number == 2 }
	plan := b.plan(1, "full")
	plan.Schedule = &untilScored{want: 3}
	wantSame(t, "tally", b.run(plan), run.Tally{Planned: 4, Scored: 3, Failed: 1, LastError: "broken"})
	wantSame(t, "conversations tried, the failed one once", len(b.jobs), 4)
	cells := must(report.OfRun(t.Context(), b.w.Store, plan.Name, nil))(t).Cells
	wantSame(t, "cells, and what they count as planned", []int{len(cells), cells[0].Planned()}, []int{1, 4})

	b.broken, plan.Schedule = nil, &untilScored{want: 3}
	wantSame(t, "tally on resuming", b.run(plan), run.Tally{Planned: 3, Stored: 2, Scored: 3})
}

type onlySlot run.Slot

func (s onlySlot) Next(*run.Results) []run.Slot { return []run.Slot{run.Slot(s)} }

func TestAConversationComesAfterTheOneThatItExtends(t *testing.T) {
	b := newBench(t)
	plan := b.plan(1, "recap")
	plan.Schedule = onlySlot{Condition: 1, Problem: 0, Number: 1}
	b.run(plan)
	wantSame(t, "settings", fmt.Sprint(b.jobs[0].Condition.Setting, " ", b.jobs[1].Condition.Setting), "sharded recap")
	wantSame(t, "calls", b.calls, len(plan.Problems[0].Record().Shards)+1)
}

// revised is a problem of a later astray.
type revised struct {
	task.Problem
	revisions task.Revisions
}

func (r revised) Traits() task.Traits {
	traits := r.Problem.Traits()
	traits.Revisions.Wording += r.revisions.Wording
	traits.Revisions.Grading += r.revisions.Grading
	return traits
}

func reviseMath(plan *run.Plan, by task.Revisions) *run.Plan {
	for i, p := range plan.Problems {
		if p.Record().Task == "math" {
			plan.Problems[i] = revised{p, by}
		}
	}
	return plan
}

func (b *bench) labels(name string, keep func(store.Cell) bool) (labels []string) {
	for _, c := range must(report.OfRun(b.t.Context(), b.w.Store, name, keep))(b.t).Cells {
		labels = append(labels, fmt.Sprintf("%s %s: %s", c.Task, c.Label, c.Scored()))
	}
	return labels
}

func TestANewGraderScoresItsTaskAgainForFree(t *testing.T) {
	b := newBench(t)
	b.run(b.plan(2, "sharded"))
	plan := reviseMath(b.plan(1, "sharded"), task.Revisions{Grading: 1})
	wantSame(t, "tally", b.run(plan), run.Tally{Planned: 8, Stored: 4, Scored: 8, Rescored: 4, LeftOut: 4})
	wantSame(t, "tasks scored again", b.played(taskOf), []string{"math"})
	wantSame(t, "calls", b.calls, 0)
	wantSame(t, "cells", b.labels(plan.Name, nil), []string{
		"custom sharded: 8 of 8 scored", "math sharded: 4 of 8 scored, 4 unfinished",
	})
}

func TestNewWordingOfATaskStartsNewResultsForItAlone(t *testing.T) {
	b := newBench(t)
	b.run(b.plan(1, "full"))
	plan := reviseMath(b.plan(1, "full"), task.Revisions{Wording: 1})
	b.run(plan)
	wantSame(t, "tasks played again", b.played(taskOf), []string{"math"})
	wantSame(t, "cells", b.labels(plan.Name, nil), []string{
		"custom full: 4 of 4 scored", "math full, task wording v1: 4 of 4 scored", "math full, task wording v2: 4 of 4 scored",
	})
	wantSame(t, "cells that the run shows", b.labels(plan.Name, plan.Shows), []string{
		"custom full: 4 of 4 scored", "math full: 4 of 4 scored",
	})
}

func TestANewRevisionOfASettingStartsNewResultsForItAndWhatExtendsIt(t *testing.T) {
	b := newBench(t)
	b.run(b.plan(1, "full", "recap", "corrected"))
	sim.SettingOf(sim.Sharded).Revision++
	defer func() { sim.SettingOf(sim.Sharded).Revision-- }()
	plan := b.plan(1, "full", "recap", "corrected")
	b.run(plan)
	wantSame(t, "settings played again", b.played(func(job run.Job) string { return string(job.Condition.Setting) }),
		[]string{"recap", "sharded"})
	for _, warning := range must(report.OfRun(t.Context(), b.w.Store, plan.Name, plan.Shows))(t).Runs[0].Models[0].Warnings {
		if strings.Contains(warning, "compared with full") {
			t.Errorf("the old full cells do not serve: %s", warning)
		}
	}
}

func TestANewRevisionOfARemedyStartsNewResultsForItAlone(t *testing.T) {
	b := newBench(t)
	plan := b.plan(1, "sharded")
	for _, name := range []string{"hint", "remind"} {
		c := plan.Conditions[0]
		c.Remedy = name
		plan.Conditions = append(plan.Conditions, c)
	}
	b.run(plan)
	plan.Conditions[1].RemedyRevision++
	b.run(plan)
	wantSame(t, "remedies played again", b.played(func(job run.Job) string { return job.Condition.Remedy }), []string{"hint"})
	var compared []string
	for _, r := range must(report.OfRun(t.Context(), b.w.Store, plan.Name, nil))(t).Remedies {
		if r.Task == "math" {
			compared = append(compared, r.Label)
		}
	}
	wantSame(t, "remedies set against "+transcript.NoRemedy, compared,
		[]string{"sharded + hint, remedy v1", "sharded + hint, remedy v2", "sharded + remind"})
}

func TestANewSettingIsReportedAgainstItsOwnBaseline(t *testing.T) {
	setting := *sim.SettingOf(sim.Snowball)
	setting.Name, setting.Baseline, setting.Improves = "echo", sim.Concat, ""
	old := sim.Settings
	sim.Settings = append(slices.Clone(old), &setting)
	defer func() { sim.Settings = old }()

	b := newBench(t)
	plan := b.plan(1, "full", "concat", "echo")
	b.run(plan)
	var text strings.Builder
	if err := report.Write(&text, must(report.OfRun(t.Context(), b.w.Store, plan.Name, nil))(t), "table"); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"Loss against concat", "0.0 in concat and 0.0 in echo"} {
		if !strings.Contains(strings.Join(strings.Fields(text.String()), " "), want) {
			t.Errorf("%q is missing from:\n%s", want, &text)
		}
	}
}
