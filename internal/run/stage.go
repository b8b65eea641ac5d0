package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/local"
	"github.com/astray-eval/astray/internal/model/retry"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/remedy"
)

// A Stage holds this machine's models and graders, and is the [Engine]
// that plays on them. The caller must Close it.
type Stage struct {
	Providers model.Options
	Own       map[string]chat.Model // the caller's own models, by name
	Env       task.Env              // without a judge
	Budget    *float64              // in US dollars, for the whole run; nil for none

	// A stage that plans for other machines has these.
	Elsewhere map[string]model.Info // the models that only they know
	Examine   func(context.Context, task.Env, []task.Problem) ([]source.Finding, error)

	mu   sync.Mutex
	pool *model.Pool // made at first use
}

// Describe says what is known of a model before any call.
func (s *Stage) Describe(spec string) (info model.Info, err error) {
	if _, ok := s.Own[spec]; ok {
		return model.Info{Spec: spec}, nil
	}
	info, known := s.Elsewhere[spec]
	if !known {
		info, err = model.NewPool(s.Providers).Describe(spec)
	}
	if err == nil && s.Budget != nil && info.Price == nil {
		err = fmt.Errorf(`--budget needs a price for %s: add it under "prices" in astray.yaml`, info.Spec)
	}
	return info, err
}

// AllLocal reports whether astray serves all of the models itself.
func (s *Stage) AllLocal(specs []string) bool {
	return !slices.ContainsFunc(specs, func(spec string) bool {
		info, err := s.Describe(spec)
		return err != nil || !info.Local
	})
}

// models returns the pool. The first call sets what counts as spent already.
func (s *Stage) models(spent float64) *model.Pool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pool == nil {
		opts := s.Providers
		if s.Budget != nil {
			opts.Budget = budget.New(*s.Budget, spent)
		}
		s.pool = model.NewPool(opts)
	}
	return s.pool
}

// Open returns a model, ready to be called.
func (s *Stage) Open(ctx context.Context, spec string) (chat.Model, error) {
	if m, ok := s.Own[spec]; ok {
		return m, nil
	}
	m, err := s.models(0).Open(ctx, spec)
	if err == nil {
		return m, nil
	}
	info, _ := s.Describe(spec)
	if _, misnamed := errors.AsType[local.NameError](err); !info.Local || misnamed || errors.Is(err, local.ErrNoServer) {
		err = InputError{err}
	}
	return nil, err
}

// lazy returns a model that is opened at its first call, or nil if spec is empty.
func (s *Stage) lazy(spec string) chat.Model {
	if spec == "" {
		return nil
	}
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		m, err := s.Open(ctx, spec)
		if err != nil {
			return chat.Reply{}, fault.Stop(err)
		}
		return m.Complete(ctx, req)
	})
}

// Cast opens the models of a condition.
func (s *Stage) Cast(ctx context.Context, c transcript.Condition) (sim.Cast, error) {
	info, err := s.Describe(c.Model)
	if err != nil {
		return sim.Cast{}, err
	}
	cast := sim.Cast{Stateful: info.Stateful, Env: s.Env}
	apply, err := remedy.ByName(c.Remedy)
	if err != nil {
		return cast, err
	}
	if cast.Model, err = s.Open(ctx, c.Model); err != nil {
		return cast, err
	}
	cast.Model = apply(cast.Model)
	if c.User != transcript.ScriptedUser {
		if cast.User, err = s.Open(ctx, c.User); err != nil {
			return cast, err
		}
	}
	if c.Judge != "" {
		cast.Env.Judge, err = s.Open(ctx, c.Judge)
	}
	return cast, err
}

// Start opens every model of the plan, so that a missing key shows before any call.
func (s *Stage) Start(ctx context.Context, plan *Plan, spent transcript.Spend) error {
	s.models(spent.Charged())
	for _, c := range plan.Conditions {
		if _, err := s.Cast(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// Play takes a conversation to its end.
func (s *Stage) Play(ctx context.Context, job Job) (err error) {
	scene := job.Scene
	if scene.Cast, err = s.Cast(ctx, scene.Condition); err != nil {
		return fault.Stop(err)
	}
	driver := sim.Driver{
		Save:     job.Save,
		Stateful: scene.Stateful,
		Do: func(step sim.Step, turns []transcript.Turn) (sim.Outcome, error) {
			if err := job.Stopped(); err != nil && (step != sim.Assess || scene.Env.Judge != nil) {
				return sim.Outcome{}, err
			}
			return scene.Do(ctx, step, turns)
		},
	}
	if scene.Stateful {
		return retry.Restart(ctx, func() error { return driver.Play(job.Conversation) })
	}
	return driver.Play(job.Conversation)
}

// Close stops the servers and apps that the stage started.
func (s *Stage) Close() error { return s.models(0).Close() }

func (s *Stage) warnf(format string, args ...any) {
	if s.Providers.Warn != nil {
		s.Providers.Warn(fmt.Sprintf(format, args...))
	}
}
