package cluster

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/run"
)

// A session is a worker's models for one start of a run. The next start gets
// its own, and so no stale app, halted pool or earlier verdict on a record.
type session struct {
	local *run.Local
	steps int // under way; guarded by the worker

	checks sync.Map // of func() error, by instruction

	mu       sync.Mutex
	warnings []string // that the run has yet to hear
}

// enter returns the session of a setup, which the caller must leave. A new one
// closes those that are idle, since local models are large.
func (w *worker) enter(su setup) (*session, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sessions[su.ID] == nil {
		s, err := w.newSession(su)
		if err != nil {
			return nil, err
		}
		w.closeIdle()
		w.sessions[su.ID] = s
	}
	w.sessions[su.ID].steps++
	return w.sessions[su.ID], nil
}

func (w *worker) leave(s *session) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s.steps--
}

// closeIdle needs w.mu held.
func (w *worker) closeIdle() {
	for id, s := range w.sessions {
		if s.steps > 0 {
			continue
		}
		delete(w.sessions, id)
		if err := s.local.Models.Close(); err != nil {
			w.notef("warning: %v", err)
		}
	}
}

func (w *worker) newSession(su setup) (*session, error) {
	opts, err := adopt(w.Providers, su.Models)
	if err != nil {
		return nil, err
	}
	s := &session{local: &run.Local{Models: &run.Models{Options: opts}, Env: w.env(su.SQLTimeout)}}
	s.local.Models.Options.Warn = func(text string) {
		w.notef("warning: %s", text)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.warnings = append(s.warnings, text)
	}
	s.local.Models.Options.Around = func(next chat.Model, info model.Info) chat.Model {
		m := w.admitted(next, info)
		if su.Capped {
			m = budget.Guard(reserve, m, *info.Price)
		}
		return m
	}
	for _, m := range su.Models {
		switch info, err := s.local.Models.Describe(m.Name); {
		case err != nil:
			return nil, err
		case info.Identity != m.Identity:
			return nil, fmt.Errorf("model %s is not the same here as in the run: give it the same settings in both astray.yaml files, but for its address and key", m.Name)
		case su.Capped && info.Price == nil:
			return nil, fmt.Errorf("model %s has no price", m.Name)
		}
	}
	return s, nil
}

// admitted returns next, held to the rate limit that all workers share.
func (w *worker) admitted(next chat.Model, info model.Info) chat.Model {
	var p *pacer
	if info.Limit > 0 {
		p = &pacer{Cluster: w.Cluster, model: info.Identity, interval: time.Duration(float64(time.Second) / info.Limit)}
	}
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		if err := admit(ctx, p); err != nil {
			return chat.Reply{}, err
		}
		return next.Complete(ctx, req)
	})
}

// checked calls check once for each instruction, and returns its error.
func (s *session) checked(instruction string, check func() error) error {
	once, _ := s.checks.LoadOrStore(instruction, sync.OnceValue(check))
	return once.(func() error)()
}

// takeWarnings returns each warning once.
func (s *session) takeWarnings() (warnings []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	warnings, s.warnings = s.warnings, nil
	return warnings
}
