package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/version"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Planner turns a design into a plan.
type Planner struct {
	Models *Models
	Env    task.Env // without a judge

	// Examine, if not nil, checks the records in place of this machine.
	Examine func(context.Context, task.Env, []task.Problem) ([]source.Finding, error)
}

// Plan loads and checks the data, and lays out the design's conversations. It
// calls no model.
func (p Planner) Plan(ctx context.Context, d Design) (*Plan, error) {
	if err := d.check(); err != nil {
		return nil, InputError{err}
	}
	d.Source.SkipRejected = true
	set, err := source.Load(d.Source)
	if err != nil {
		return nil, InputError{err}
	}
	return p.PlanFor(ctx, d, set)
}

// PlanFor is [Planner.Plan] with data that is loaded already.
func (p Planner) PlanFor(ctx context.Context, d Design, set *source.Set) (*Plan, error) {
	if err := needsJudge(d, set.Problems); err != nil {
		return nil, InputError{err}
	}
	conditions, err := p.conditions(d, set.Problems)
	if err != nil {
		return nil, InputError{err}
	}
	if slices.ContainsFunc(conditions, func(c transcript.Condition) bool { return sim.SettingOf(c.Setting).UsesShards }) {
		set.RequireShards()
	}
	if !d.Unchecked {
		examine := p.Examine
		if examine == nil {
			examine = source.Examine
		}
		findings, err := examine(ctx, p.Models.withJudges(p.Env, conditions[0].Judges()), set.Problems)
		if err != nil {
			return nil, err
		}
		set.Sift(findings)
	}
	if err := set.Err(20); err != nil && (!d.SkipInvalid || len(set.Problems) == 0) {
		if len(set.Problems) > 0 {
			err = fmt.Errorf("%w\nMend them, or go on without them with --skip-invalid", err)
		}
		return nil, InputError{err}
	}
	plan := &Plan{
		Name:       cmp.Or(d.Name, set.Name),
		Data:       set.Version,
		Problems:   set.Problems,
		Schedule:   FixedRuns(d.Runs),
		Conditions: conditions,
		MoreRoom:   d.MoreRoom,
		ReuseFrom:  VerificationRun,
		Notes:      store.Notes{Versions: map[string]string{"astray": version.String()}},
	}
	gradesHere := p.Examine == nil && !d.Unchecked
	maps.Copy(plan.Notes.Versions, catalog.GraderVersions(set.Problems, gradesHere))
	plan.Notes.Skipped = source.Reasons(slices.Concat(set.Invalid, set.Absent))
	p.warnAll(set.Warnings)
	p.warnAll(plan.Notes.Skipped[:len(set.Invalid)])
	if len(set.Rejected) > 0 {
		p.Models.warnf("records left out because their status is rejected: %d", len(set.Rejected))
		plan.Notes.Skipped = append(plan.Notes.Skipped, set.Rejected...)
	}
	if err := p.checkFit(plan, suiteDefaults(d.Source.Data).Settings); err != nil {
		return nil, InputError{err}
	}
	if d.DefaultRuns {
		plan.Schedule = defaultRuns(d.Runs)
	}
	if d.Precision != nil {
		if plan.Schedule, err = p.precisionSchedule(plan, d); err != nil {
			return nil, InputError{err}
		}
	}
	return plan, nil
}

func (p Planner) warnAll(warnings []string) {
	const most = 5
	for i, w := range warnings {
		if i == most {
			p.Models.warnf(`and %d more, which "astray data check" lists`, len(warnings)-most)
			return
		}
		p.Models.warnf("%s", w)
	}
}
