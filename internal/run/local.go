package run

import (
	"context"
	"sync"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/retry"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/remedy"
)

// Local is the [Engine] that plays with this machine's models and graders.
type Local struct {
	Models *Models
	Env    task.Env // without a judge

	opened sync.Map // of *Players, by their names
}

// Players are the opened models of a condition.
type Players struct {
	Model    chat.Model // under test, with its remedy
	Stateful bool       // Model keeps the history itself
	OwnTools bool       // Model runs tools itself
	User     chat.Model // nil if there is none
	Judges   []task.Judge
}

// Planner returns a planner for this machine.
func (l *Local) Planner() Planner { return Planner{Models: l.Models, Env: l.Env} }

// Open returns the models of a condition. It opens them once.
func (l *Local) Open(ctx context.Context, c transcript.Condition) (*Players, error) {
	names := [...]string{c.Model, c.Remedy, c.User, c.Judge}
	if known, ok := l.opened.Load(names); ok {
		return known.(*Players), nil
	}
	info, err := l.Models.Describe(c.Model)
	if err != nil {
		return nil, err
	}
	apply, err := remedy.ByName(c.Remedy)
	if err != nil {
		return nil, err
	}
	p := &Players{Stateful: info.Stateful, OwnTools: info.OwnTools}
	p.Model, err = l.Models.Open(ctx, c.Model)
	if err == nil && c.User != transcript.ScriptedUser {
		p.User, err = l.Models.Open(ctx, c.User)
	}
	if err == nil {
		p.Judges, err = l.Models.OpenJudges(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	p.Model = apply(p.Model)
	l.opened.Store(names, p)
	return p, nil
}

// Start starts the budget, and opens the plan's models.
func (l *Local) Start(ctx context.Context, w *store.Writer, plan *Plan, spent Spending) error {
	if err := l.Models.Start(ctx, w, spent); err != nil {
		return err
	}
	return l.OpenAll(ctx, plan)
}

// OpenAll opens every model of the plan, so that a missing key shows before any call.
func (l *Local) OpenAll(ctx context.Context, plan *Plan) error {
	for _, c := range plan.Conditions {
		if _, err := l.Open(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// Play takes a conversation to its end.
func (l *Local) Play(ctx context.Context, job Job) error {
	players, err := l.Open(ctx, job.Condition)
	if err != nil {
		return fault.Stop(err)
	}
	opts := sim.Options{UserModel: players.User, Env: l.Env, Stateful: players.Stateful, OwnTools: players.OwnTools, Hooks: job.Hooks}
	opts.Env.Judges = players.Judges
	play := func() error { return sim.NewEpisode(job.Setup, job.Conversation, opts).Play(ctx, players.Model) }
	if players.Stateful {
		return retry.Restart(ctx, play)
	}
	return play()
}
