package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/version"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/code/sandbox"
	"github.com/astray-eval/astray/internal/task/database"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/remedy"
)

// DefaultConcurrency is the number of calls in flight unless the user gives one.
const DefaultConcurrency = 16

// Limits on an experiment, far above any real one.
const (
	MaxRuns        = 100_000
	MaxConcurrency = 4096
	maxTemperature = 2
)

// A Design says what to play. Every list is swept.
type Design struct {
	Name   string // of the run; empty for the data's
	Source source.Options

	Models       []string
	Settings     []string
	Remedies     []string
	Shards       []int // 0 leaves the shards as they are
	Temperatures []float64
	Runs         int
	MaxTokens    int
	Seed         int64

	UserModel        string // empty for the scripted user
	UserTemperatures []float64
	JudgeModel       string
	JudgeAlways      bool

	SkipInvalid bool
	// Unchecked leaves the records' checks to the workers that will grade them.
	Unchecked bool
}

// Default returns the paper's design, with no model.
func Default() Design {
	return Design{
		Source:           source.Options{Data: []string{"demo"}},
		Settings:         []string{string(transcript.Full), string(transcript.Concat), string(transcript.Sharded)},
		Remedies:         []string{transcript.NoRemedy},
		Shards:           []int{0},
		Temperatures:     []float64{1},
		UserTemperatures: []float64{1},
		Runs:             10,
		MaxTokens:        1000,
	}
}

// An InputError is the fault of what was asked for, and trying again will not help.
type InputError struct{ error }

func (e InputError) Unwrap() error { return e.error }

// BadInput returns err as an [InputError].
func BadInput(err error) error { return InputError{err} }

// Plan loads and checks the data, and lays out the design's conversations. It
// calls no model.
func (s *Stage) Plan(ctx context.Context, d Design) (*Plan, error) {
	if err := d.check(); err != nil {
		return nil, InputError{err}
	}
	d.Source.SkipRejected = true
	set, err := source.Load(d.Source)
	if err != nil {
		return nil, InputError{err}
	}
	return s.PlanFor(ctx, d, set)
}

// PlanFor is [Stage.Plan] with data that is loaded already.
func (s *Stage) PlanFor(ctx context.Context, d Design, set *source.Set) (*Plan, error) {
	conditions, err := s.conditions(d)
	if err != nil {
		return nil, InputError{err}
	}
	if !d.Unchecked {
		env := s.Env
		env.Judge = s.lazy(d.JudgeModel)
		examine := s.Examine
		if examine == nil {
			examine = source.Examine
		}
		findings, err := examine(ctx, env, set.Problems)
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
		Runs:       d.Runs,
		Conditions: conditions,
		Borrow:     VerificationRun,
		Notes:      store.Notes{Versions: map[string]string{"astray": version.String()}},
	}
	has := func(name string) bool {
		return slices.ContainsFunc(set.Problems, func(p task.Problem) bool { return p.Record().Task == name })
	}
	if has("database") {
		plan.Notes.Versions["SQLite"] = database.SQLiteVersion() // it breaks ties
	}
	if gradesHere := s.Examine == nil && !d.Unchecked; gradesHere && has("code") {
		plan.Notes.Versions["Python"] = sandbox.Version()
	}
	plan.Notes.Skipped = source.Reasons(slices.Concat(set.Invalid, set.Absent))
	s.warnAll(set.Warnings)
	s.warnAll(plan.Notes.Skipped[:len(set.Invalid)])
	if len(set.Rejected) > 0 {
		s.warnf("records left out because their status is rejected: %d", len(set.Rejected))
		plan.Notes.Skipped = append(plan.Notes.Skipped, set.Rejected...)
	}
	if err := s.checkFit(plan); err != nil {
		return nil, InputError{err}
	}
	return plan, nil
}

func (s *Stage) warnAll(warnings []string) {
	const most = 5
	for i, w := range warnings {
		if i == most {
			s.warnf(`and %d more, which "astray data check" lists`, len(warnings)-most)
			return
		}
		s.warnf("%s", w)
	}
}

func (d Design) check() error {
	switch {
	case len(d.Models) == 0:
		return errors.New("no model: name one with --model")
	case d.Runs < 1 || d.Runs > MaxRuns:
		return fmt.Errorf("--runs is %d; want 1 to %d", d.Runs, MaxRuns)
	case d.MaxTokens < 1:
		return fmt.Errorf("--max-tokens is %d; want 1 or more", d.MaxTokens)
	case d.Source.Limit < 0:
		return fmt.Errorf("--limit is %d; want 1 or more, or 0 for all", d.Source.Limit)
	case d.JudgeAlways && d.JudgeModel == "":
		return errors.New("--judge always needs --judge-model")
	case min(len(d.Settings), len(d.Remedies), len(d.Shards), len(d.Temperatures), len(d.UserTemperatures), len(d.Source.Data)) == 0:
		return errors.New("a list of data, settings, remedies, shards or temperatures is empty; leave the flag out for its default")
	case slices.Min(d.Shards) < 0:
		return errors.New("--shards takes numbers of turns, such as 2,4,8, or 0 for every shard by itself")
	}
	for _, t := range slices.Concat(d.Temperatures, d.UserTemperatures) {
		if !(t >= 0 && t <= maxTemperature) {
			return fmt.Errorf("the temperature %v is not between 0 and %d", t, maxTemperature)
		}
	}
	for _, name := range d.Settings {
		if !slices.Contains(transcript.Settings, transcript.Setting(name)) {
			return fmt.Errorf("unknown setting %q; use one of %s", name, strings.Join(SettingNames(), ", "))
		}
	}
	for _, name := range d.Remedies {
		if _, err := remedy.ByName(name); err != nil {
			return err
		}
	}
	return nil
}

// SettingNames lists the settings that a design may name.
func SettingNames() []string {
	names := make([]string, len(transcript.Settings))
	for i, s := range transcript.Settings {
		names[i] = string(s)
	}
	return names
}

// checkFit refuses a plan whose data its settings or models cannot play.
func (s *Stage) checkFit(plan *Plan) error {
	if slices.ContainsFunc(plan.Conditions, func(c transcript.Condition) bool { return c.Setting == transcript.Corrected }) {
		unfit := slices.DeleteFunc(slices.Clone(plan.Problems), func(p task.Problem) bool { return sim.Playable(p, transcript.Corrected) })
		if len(unfit) == len(plan.Problems) {
			return errors.New(`the setting corrected needs a shard with a "wrong" version, and no record has one; add some, or use a built-in suite`)
		} else if len(unfit) > 0 {
			s.warnf(`%d records have no shard with a "wrong" version, and are left out of the setting corrected`, len(unfit))
		}
	}
	fixed := slices.IndexFunc(plan.Problems, sim.HasFixedReplies)
	for _, c := range plan.Conditions {
		info, err := s.Describe(c.Model)
		switch {
		case err != nil:
			return err
		case !info.Stateful:
		case c.Remedy != transcript.NoRemedy:
			return StatefulError(c.Model, "the remedy "+c.Remedy+" rewrites it")
		case c.Setting == transcript.Recap:
			return StatefulError(c.Model, "the setting recap replays it")
		case fixed >= 0 && !c.Setting.SingleTurn():
			return StatefulError(c.Model, fmt.Sprintf("the record %q puts a fixed reply into it", plan.Problems[fixed].Record().ID))
		}
	}
	return nil
}

// StatefulError says why a stateful app cannot be used for something.
func StatefulError(model, why string) error {
	return fmt.Errorf("%s is stateful: it keeps the history itself, and %s; use a stateless app, which is sent the whole history", model, why)
}
