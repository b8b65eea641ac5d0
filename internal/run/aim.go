package run

import (
	"fmt"
	"maps"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/run/precision"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// An aim is one figure of a plan that is to reach a precision, or a control, which
// only has the first round.
type aim struct {
	*precision.Study
	figure      string // as in a [store.Precision]; empty for a control
	conditions  []int  // by side: its own, and its baseline if the plan has that
	problems    []int  // of the plan, for each of the study's instructions
	tasks       []string
	fingerprint string // of its figure and instructions
}

// precisionSchedule returns the schedule that plays a plan to the design's precision.
func (p Planner) precisionSchedule(plan *Plan, d Design) (*toPrecision, error) {
	schedule := &toPrecision{points: *d.Precision, maxRuns: d.Runs, warnf: p.Models.warnf}
	multiTurn := slices.ContainsFunc(plan.Conditions, func(c transcript.Condition) bool {
		return !sim.SettingOf(c.Setting).SingleTurn
	})
	instructions := make([]store.Instruction, len(plan.Problems))
	for i, problem := range plan.Problems {
		instructions[i] = Instruction(problem)
	}
	isBaseline := make(map[int]bool)
	for c, condition := range slices.Backward(plan.Conditions) { // a baseline stands before those that need it
		if isBaseline[c] {
			continue
		}
		a := &aim{figure: store.ScoreFigure, conditions: []int{c}}
		base := plan.baseline(condition)
		if base >= 0 {
			a.figure, a.conditions = store.LossFigure, []int{c, base}
		}
		if setting := sim.SettingOf(condition.Setting); multiTurn && setting.SingleTurn && setting.Baseline != "" {
			a.figure = ""
		} else {
			isBaseline[base] = true
		}
		a.sampleFrom(plan, instructions, precision.Options{Points: *d.Precision, MaxRuns: d.Runs, Paired: base >= 0})
		if a.figure != "" && a.Units() < stats.MinUnits {
			return nil, fmt.Errorf("--precision needs an interval, which takes %d instructions or groups of them, "+
				"and %s has %d; add data, or leave the flag out", stats.MinUnits, condition.Setting, a.Units())
		}
		schedule.aims = append(schedule.aims, a)
	}
	slices.Reverse(schedule.aims)
	return schedule, nil
}

// baseline returns the index of the condition that c loses against, or -1. As in a
// report, one without a remedy comes before one with c's.
func (p *Plan) baseline(c transcript.Condition) int {
	with := func(remedy string) int {
		return slices.IndexFunc(p.Conditions, func(b transcript.Condition) bool {
			return b.Setting == sim.SettingOf(c.Setting).Baseline && b.Remedy == remedy &&
				b.Model == c.Model && *b.Temperature == *c.Temperature
		})
	}
	if plain := with(transcript.NoRemedy); plain >= 0 {
		return plain
	}
	return with(c.Remedy)
}

// sampleFrom gives the aim a study of the problems that all its conditions can play.
func (a *aim) sampleFrom(plan *Plan, stored []store.Instruction, o precision.Options) {
	var instructions []precision.Instruction
	var problems []task.Problem
	var hashes []string
	for i, problem := range plan.Problems {
		unfit := func(c int) bool { return !sim.SettingOf(plan.Conditions[c].Setting).Plays(problem) }
		if slices.ContainsFunc(a.conditions, unfit) {
			continue
		}
		likely := plan.setup(Slot{a.conditions[precision.Own], i, 1}).Outlook(nil).Likely
		instructions = append(instructions, precision.Instruction{
			Unit: report.UnitOf(&stored[i]), Hash: stored[i].Hash, Calls: float64(max(likely.Total().Calls, 1)),
			WithGroup: problem.Record().IsBenchmark(),
		})
		a.problems, problems, hashes = append(a.problems, i), append(problems, problem), append(hashes, stored[i].Hash)
	}
	slices.Sort(hashes)
	a.Study, a.tasks = precision.NewStudy(instructions, o), tasksOf(problems)
	a.fingerprint = transcript.Hash(a.figure, hashes)
}

func tasksOf(problems []task.Problem) []string {
	tasks := make(map[string]bool)
	for _, p := range problems {
		tasks[p.Record().Task] = true
	}
	return slices.Sorted(maps.Keys(tasks))
}

// lastBegun returns the highest number among the run's own conversations of a
// problem under a condition, or 0.
func (r *Results) lastBegun(condition, problem int) int {
	for i, found := range slices.Backward(*r.runs(Slot{Condition: condition, Problem: problem})) {
		if found.id != 0 && found.reused == nil {
			return i + 1
		}
	}
	return 0
}

// begun returns [Results.lastBegun] of each of an aim's instructions, on its own side.
func (r *Results) begun(a *aim) []int {
	runs := make([]int, len(a.problems))
	for i, problem := range a.problems {
		runs[i] = r.lastBegun(a.conditions[precision.Own], problem)
	}
	return runs
}

// evidence returns what is known of an aim, given its figure in the report or nil.
func (r *Results) evidence(a *aim, figure *report.Precision) precision.Evidence {
	ev := precision.Evidence{Figure: stats.Mean(nil)}
	if figure != nil {
		ev.Figure = figure.Estimate
	}
	for side, c := range a.conditions {
		for _, problem := range a.problems {
			runs := precision.Runs{Asked: r.lastBegun(c, problem)}
			for number := 1; number <= runs.Asked; number++ {
				// Only a dry run meets the scores of another scoring, and its report has them too.
				if found := r.get(Slot{c, problem, number}); (found.scored || found.rescored) && !found.void {
					runs.Scores = append(runs.Scores, 100*found.score)
				}
			}
			ev.Runs[side] = append(ev.Runs[side], runs)
		}
	}
	return ev
}
