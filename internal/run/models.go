package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/model/local"
	"github.com/astray-eval/astray/internal/store"
)

// Models describes and opens the models of one run, under one budget. The caller
// must Close it.
type Models struct {
	Options model.Options
	Own     map[string]chat.Model // the caller's own models, by name
	Remote  map[string]model.Info // those that only other machines know
	Budget  *float64              // in US dollars, for the whole run; nil for none

	mu   sync.Mutex
	pool *model.Pool // made at first use
}

// Describe says what is known of a model before any call.
func (m *Models) Describe(spec string) (info model.Info, err error) {
	if _, ok := m.Own[spec]; ok {
		return model.Info{Spec: spec}, nil
	}
	info, known := m.Remote[spec]
	if !known {
		info, err = model.NewPool(m.Options).Describe(spec)
	}
	if err == nil && m.Budget != nil {
		err = info.CheckBudget()
	}
	return info, err
}

// DescribeHelper describes the model that a flag names for a role in which
// astray writes the whole history, such as the judge's.
func (m *Models) DescribeHelper(spec, flag string) (model.Info, error) {
	info, err := m.Describe(spec)
	if err == nil && info.Stateful {
		err = StatefulError(spec, "this role writes a history of its own")
	}
	if err != nil {
		return info, InputError{fmt.Errorf("%s: %w", flag, err)}
	}
	return info, nil
}

// AllLocal reports whether astray serves all of the models itself.
func (m *Models) AllLocal(specs []string) bool {
	return !slices.ContainsFunc(specs, func(spec string) bool {
		info, err := m.Describe(spec)
		return err != nil || !info.Local
	})
}

// Start sets the budget against what the work has spent before, and has it keep
// its reservations in w. Once ctx ends, no call is sent or tried again. Only the
// first Start counts, and under a budget it must come before any model is opened.
func (m *Models) Start(ctx context.Context, w *store.Writer, spent Spending) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pool != nil {
		return nil
	}
	opts := m.Options
	var err error
	if opts.Budget, err = m.NewBudget(ctx, w, spent, true); err != nil {
		return err
	}
	pool := model.NewPool(opts)
	m.pool = pool
	context.AfterFunc(ctx, func() { pool.Halt(ctx.Err()) })
	return nil
}

// started returns the pool. If Start has not made it, nothing is spent yet.
func (m *Models) started() *model.Pool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pool == nil {
		opts := m.Options
		if m.Budget != nil {
			opts.Budget = budget.New(*m.Budget, 0, nil)
		}
		m.pool = model.NewPool(opts)
	}
	return m.pool
}

// Open returns a model, ready to be called.
func (m *Models) Open(ctx context.Context, spec string) (chat.Model, error) {
	if own, ok := m.Own[spec]; ok {
		return own, nil
	}
	opened, err := m.started().Open(ctx, spec)
	if err == nil {
		return opened, nil
	}
	info, _ := m.Describe(spec)
	if _, misnamed := errors.AsType[local.NameError](err); !info.Local || misnamed || errors.Is(err, local.ErrNoServer) {
		err = InputError{err}
	}
	return nil, err
}

// Close stops the servers and apps that were started.
func (m *Models) Close() error { return m.started().Close() }

func (m *Models) warnf(format string, args ...any) {
	if m.Options.Warn != nil {
		m.Options.Warn(fmt.Sprintf(format, args...))
	}
}
