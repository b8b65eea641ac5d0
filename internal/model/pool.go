// Package model opens models by name, and wraps each in all that a long run
// needs. From the inside out: a timeout, a price, redaction, a watch for hangs,
// the budget, limits and retries, the dropping of refused settings, telling a
// refused conversation from a refused run, and the mending of tool calls.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/local"
	"github.com/astray-eval/astray/internal/model/redact"
	"github.com/astray-eval/astray/internal/model/retry"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/sys/secret"
)

// A Pool holds the models of one run. It is safe for concurrent use.
//
// Unless it is Serving, it sends no call after an error that stops the run:
// all later ones return that error.
type Pool struct {
	opts Options
	http *http.Client
	halt *retry.Halt

	mu        sync.Mutex
	models    map[string]chat.Model      // by the user's name
	endpoints map[string]*retry.Endpoint // by spec
	servers   map[string]*local.Server   // by spec and bits
	closers   []io.Closer
	closed    bool
}

// NewPool returns an empty pool, which the caller must Close.
func NewPool(opts Options) *Pool {
	p := &Pool{opts: opts, http: wire.NewClient(),
		models: map[string]chat.Model{}, endpoints: map[string]*retry.Endpoint{}, servers: map[string]*local.Server{}}
	if opts.Warn == nil {
		p.opts.Warn = func(string) {}
	}
	if !opts.Serving {
		p.halt = retry.NewHalt()
	}
	return p
}

// Halt has every call that is not yet in flight return err.
func (p *Pool) Halt(err error) { p.halt.Stop(err) }

// Close stops the servers and apps that the pool started.
func (p *Pool) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var errs []error
	for _, c := range p.closers {
		errs = append(errs, c.Close())
	}
	p.closers, p.closed = nil, true
	p.http.CloseIdleConnections()
	return errors.Join(errs...)
}

// Open returns the model that [Pool.Describe] describes, the same one each
// time. It makes no call, but may download and start a local model.
//
// A stateful app is never sent a turn twice: its retryable faults (see
// [fault.Retryable]) are returned, for the caller to start the conversation again.
func (p *Pool) Open(ctx context.Context, spec string) (chat.Model, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the pool of models is closed")
	}
	if m, ok := p.models[spec]; ok {
		return m, nil
	}
	t, err := p.resolve(spec)
	if err != nil {
		return nil, err
	}
	m, err := p.open(ctx, t)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", t.Spec, err)
	}
	p.models[spec] = m
	return m, nil
}

func (p *Pool) open(ctx context.Context, t target) (chat.Model, error) {
	if p.opts.Budget != nil {
		if err := t.CheckBudget(); err != nil {
			return nil, err
		}
	}
	patience, err := p.patience()
	if err != nil {
		return nil, err
	}
	b, err := p.backend(ctx, t)
	if err != nil {
		return nil, err
	}
	endpoint := p.endpoints[t.String()]
	if endpoint == nil {
		endpoint = retry.New(retry.Options{
			Name: t.Spec, Unreachable: b.unreachable, Concurrency: p.opts.Concurrency, RequestsPerSecond: t.RequestsPerSecond,
			Patience: patience, Halt: p.halt, Warn: p.opts.Warn, Once: t.Stateful, Serving: p.opts.Serving,
			Timeout: t.Timeout, Serial: b.serial,
		})
		p.endpoints[t.String()] = endpoint
	}
	m := b.model
	if !p.opts.Serving {
		m = requireTools(readLimitErrors(m), t)
	}
	m = endpoint.Watch(redact.Wrap(metered(m, t, b.keyAdvice), b.secrets, slices.Concat(b.unsent, p.keys())))
	if p.opts.Budget != nil {
		m = p.opts.Budget.Guard(endpoint.Gate(m), *t.Price, t.trusted)
	}
	if p.opts.Around != nil {
		m = p.opts.Around(endpoint.Gate(m), t.Info)
	}
	m = endpoint.Wrap(m)
	if t.provider == "app" {
		return endpoint.Blame(m), nil
	}
	warn := p.warnOf(t)
	m = watchTruncation(endpoint.Blame(negotiate(m, warn, p.opts.Serving)), warn)
	if !p.opts.Serving {
		m = mendToolUse(watchReasoning(m, warn))
	}
	return m, nil
}

// warnOf returns the function that warns of t. Its text follows the model's name.
func (p *Pool) warnOf(t target) func(string) {
	return func(text string) { p.opts.Warn(t.Spec + " " + text) }
}

// keys returns the secrets in the environment, with the key of each configured model.
func (p *Pool) keys() []string {
	keys := secret.Likely()
	for _, c := range p.opts.Models {
		keys = append(keys, env(c.APIKeyEnv))
	}
	for _, a := range apis {
		for _, name := range a.keyEnvs {
			keys = append(keys, env(name))
		}
	}
	return keys
}

func (p *Pool) patience() (time.Duration, error) {
	text := env("ASTRAY_PATIENCE")
	if p.opts.Patience > 0 || text == "" {
		return max(p.opts.Patience, 0), nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, errors.New("ASTRAY_PATIENCE must be a duration such as 10m")
	}
	return d, nil
}

// A backend is a bare model, with what its wrappers need to know.
type backend struct {
	model       chat.Model
	secrets     []string // that its server is given
	unsent      []string // what else must not show in its errors
	serial      bool     // it takes one call at a time
	keyAdvice   string   // what to try if it refuses the key
	unreachable string   // and if it never answers
}

func (p *Pool) backend(ctx context.Context, t target) (backend, error) {
	switch t.provider {
	case "local":
		return p.startLocal(ctx, t)
	case "app":
		return p.startApp(t)
	}
	c, err := p.connect(t)
	if err != nil {
		return backend{}, err
	}
	advice, timeout := "check that the server is running and that the base URL is right", DefaultTimeout
	switch {
	case t.provider == "ollama":
		advice, timeout = "start it with `ollama serve`, or set OLLAMA_HOST to where it runs", localTimeout
	case c.Official:
		advice = "check your network connection, and HTTPS_PROXY if you need one"
	}
	m := timed(p.checkedClient(t, c.Config), cmp.Or(t.Timeout, timeout))
	return backend{model: m, secrets: c.secrets, unsent: c.unsent, keyAdvice: c.keyAdvice,
		unreachable: "cannot reach " + c.BaseURL + ": " + advice}, nil
}

func (p *Pool) startLocal(ctx context.Context, t target) (backend, error) {
	key := fmt.Sprint(t.String(), " ", t.Bits)
	server := p.servers[key]
	if server == nil {
		var err error
		server, err = local.Start(ctx, t.name, local.Options{
			Bits: t.Bits, Slots: p.opts.Concurrency, Progress: p.opts.Progress, Warn: p.opts.Warn,
		})
		if err != nil {
			return backend{}, err
		}
		p.servers[key], p.closers = server, append(p.closers, server)
	}
	m := p.checkedClient(t, wire.Config{
		Name: t.name, Author: t.provider, // the name may be a path, which differs between workers
		BaseURL: server.URL, Key: server.Key, HTTP: p.http, ReasoningEffort: t.ReasoningEffort, Extra: t.Extra,
	})
	return backend{
		model:       server.Pin(timed(unnamed(m), cmp.Or(t.Timeout, localTimeout))),
		secrets:     []string{server.Key},
		unreachable: "llama-server does not answer: run the same command again",
	}, nil
}

// checkedClient returns t's client. In a run, it makes sure that a llama-server shows its model the tools.
func (p *Pool) checkedClient(t target, c wire.Config) chat.Model {
	newClient := func(c wire.Config) chat.Model { return p.newClient(t, c) }
	if p.opts.Serving {
		return newClient(c)
	}
	return local.CheckTools(c, t.Local, newClient, p.warnOf(t))
}

// unnamed drops the model's name from next's replies. That of llama-server is a file's.
func unnamed(next chat.Model) chat.Model {
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		reply, err := next.Complete(ctx, req)
		reply.Model = ""
		return reply, err
	})
}

// timed bounds each call of next.
func timed(next chat.Model, timeout time.Duration) chat.Model {
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		reply, err := next.Complete(attempt, req)
		if err != nil && attempt.Err() != nil && ctx.Err() == nil {
			err = &fault.Error{Class: fault.Transient,
				Message: fmt.Sprintf("no reply within the model's timeout of %v", timeout),
				Err:     context.DeadlineExceeded}
		}
		return reply, err
	})
}

// metered counts and prices the calls of next, with those that fail after the model has run.
func metered(next chat.Model, t target, keyAdvice string) chat.Model {
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		reply, err := next.Complete(ctx, req)
		if f := fault.As(err); f != nil && f.Advice == fault.CheckKey && keyAdvice != "" {
			err = f.With(f.Class, keyAdvice)
		}
		if err != nil && reply.Usage.Calls == 0 {
			return reply, err
		}
		reply.Usage.Calls = 1
		if t.Price != nil && (reply.Usage.Metered == 1 || t.Price.Free()) {
			reply.Usage.Priced, reply.Usage.USD = 1, t.Price.Cost(reply.Usage)
		}
		return reply, err
	})
}
