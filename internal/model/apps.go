package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/model/app"
	"github.com/astray-eval/astray/internal/sys/secret"
)

func (p *Pool) describeApp(name string) (stateful bool, fingerprint string, err error) {
	cfg, ok := p.opts.Apps[name]
	switch {
	case !ok && len(p.opts.Apps) == 0:
		return false, "", fmt.Errorf("describe %s under apps in astray.yaml; `astray init` writes an example", name)
	case !ok:
		return false, "", fmt.Errorf("no such app in astray.yaml, which has %s",
			strings.Join(slices.Sorted(maps.Keys(p.opts.Apps)), ", "))
	}
	if err := cfg.Check(); err != nil {
		return false, "", err
	}
	return cfg.Stateful, cfg.Fingerprint(), nil
}

func (p *Pool) startApp(t target) (backend, error) {
	a, err := app.New(t.name, p.opts.Apps[t.name])
	if err != nil {
		return backend{}, err
	}
	p.closers = append(p.closers, closerFunc(func() error {
		if warning := a.Warning(); warning != "" {
			p.warnOf(t)(warning)
		}
		return a.Close()
	}))
	b := backend{
		model: timed(a, cmp.Or(t.Timeout, DefaultTimeout)),
		// A command inherits the environment, and a server may have been started in it.
		secrets:     slices.Concat(a.Secrets(), p.keys()),
		unreachable: "check that the app is running, and its entry under apps in astray.yaml",
	}
	if cfg := p.opts.Apps[t.name]; cfg.URL == "" {
		b.unsent, b.serial = secret.Possible(), !cfg.Concurrent
	}
	return b, nil
}

type closerFunc func() error

func (f closerFunc) Close() error { return f() }
