package code

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/code/sandbox"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

//go:embed harness.py
var harness string

// cpuLimit is for each test. Only tests of this package change it.
var cpuLimit = 6 * time.Second

func (p *problem) Grade(ctx context.Context, env task.Env, answer string) (task.Verdict, error) {
	// A judge may have copied the fence with the code.
	if strings.HasPrefix(answer, "```") || strings.Contains(answer, "\n```") {
		if reading := p.Read(answer); reading.Kind == transcript.Attempt {
			answer = reading.Answer
		}
	}
	return p.run(ctx, env, strings.Split(dedent(answer), cellBreak))
}

// run tries the tests in order, up to the first that fails. If other work may
// have slowed one past its limit, it tries once more with no other code running.
func (p *problem) run(ctx context.Context, env task.Env, cells []string) (task.Verdict, error) {
	opts := sandbox.Options{Script: harness, CPU: cpuLimit, Unsafe: env.UnsafeCode}
	v, err := p.runWith(ctx, opts, cells)
	if errors.Is(err, sandbox.ErrBusy) {
		opts.Alone = true
		return p.runWith(ctx, opts, cells)
	}
	return v, err
}

func (p *problem) runWith(ctx context.Context, opts sandbox.Options, cells []string) (task.Verdict, error) {
	process, err := sandbox.Start(ctx, opts)
	if err != nil {
		return task.Verdict{}, err
	}
	defer process.Close()
	s := &solution{process: process}
	err = p.try(ctx, s, cells)
	v := task.Verdict{Score: 1, Why: fmt.Sprintf("%s passed every test (%d)", s.Entry, s.passed)}
	if f, ok := errors.AsType[failure](err); ok {
		if strings.Contains(string(f), "ZoneInfoNotFoundError") && !sandbox.HasTimeZones() {
			return task.Verdict{}, errors.New("the code needs time zones, and there are none; install tzdata")
		}
		v = task.Verdict{Why: string(f)}
		if s.Forbidden != "" { // the code may be right where that is allowed
			v.Why, v.Unsure = v.Why+"; the sandbox forbids "+excerpt(s.Forbidden), true
		}
	} else if err != nil {
		return task.Verdict{}, err
	}
	if s.Rival != "" {
		v.Why, v.Unsure = v.Why+"; the answer may instead be "+excerpt(s.Rival), true
	}
	return v, nil
}

func (p *problem) try(ctx context.Context, s *solution, cells []string) error {
	if err := s.load(ctx, p, cells); err != nil {
		return err
	}
	if err := s.pass(ctx, p.public); err != nil {
		return err
	}
	private, err := p.privateTests()
	if err != nil {
		return err
	}
	return s.pass(ctx, private)
}

// A failure is the reason that a solution is wrong, as against an error in grading it.
type failure string

func (f failure) Error() string { return string(f) }

// A solution is a model's code, loaded in a sandbox.
type solution struct {
	Entry     string   // the function that the tests call
	Errors    []string // of top-level statements, which matter only if a test then fails
	Rival     string   // another function that may be the one meant
	Forbidden string   // what the sandbox kept the code from, if that raised an error

	process *sandbox.Process
	passed  int
}

func (s *solution) load(ctx context.Context, p *problem, cells []string) error {
	request, err := json.Marshal(map[string]any{"given": p.given, "cells": cells, "name": p.name, "arity": len(p.public[0].args)})
	if err != nil {
		return err
	}
	value, err := s.call(ctx, request)
	if f, ok := errors.AsType[failure](err); ok {
		return "the code did not load: it " + f
	}
	if err != nil {
		return err
	}
	if json.Unmarshal([]byte(value), s) != nil {
		return "the code did not load: it " + garbled
	}
	s.Entry = excerpt(s.Entry)
	return nil
}

func (s *solution) pass(ctx context.Context, tests []test) error {
	for _, t := range tests {
		args := strings.Join(t.args, ", ")
		got, err := s.call(ctx, []byte("["+args+"]"))
		if got != "" && !sameJSON(got, t.want) {
			err = failure("got " + excerpt(got))
		}
		if f, ok := errors.AsType[failure](err); ok {
			why := fmt.Sprintf("test %d: %s(%s): expected %s, but %s", s.passed+1, s.Entry, excerpt(args), excerpt(t.want), f)
			if len(s.Errors) > 0 {
				why += "; loading the code had raised " + excerpt(s.Errors[0])
			}
			return failure(why)
		}
		if err != nil {
			return err
		}
		s.passed++
	}
	return nil
}

const garbled failure = "tampered with the test harness"

// call returns the JSON value that the harness answers with. With
// [sandbox.ErrBusy] it returns the value too, since a wrong one is wrong however late.
func (s *solution) call(ctx context.Context, request []byte) (string, error) {
	line, err := s.process.Call(ctx, request)
	if stop, ok := errors.AsType[*sandbox.Stopped](err); ok {
		return "", failure(stop.Reason)
	}
	if err != nil && !errors.Is(err, sandbox.ErrBusy) {
		return "", err
	}
	var reply struct {
		Value                  json.RawMessage
		Error, Repr, Forbidden string
	}
	switch {
	case json.Unmarshal(line, &reply) != nil:
		return "", failure("returned a value nested too deeply, or ") + garbled
	case reply.Error != "":
		s.Forbidden = cmp.Or(reply.Forbidden, s.Forbidden)
		return "", failure("raised " + excerpt(reply.Error))
	case reply.Value == nil:
		return "", failure("got " + excerpt(reply.Repr))
	}
	return string(reply.Value), err
}

// excerpt shortens s to one harmless line. It keeps runs of spaces, which can be
// the very difference between two strings.
func excerpt(s string) string {
	const limit = 200
	if len(s) > limit {
		s = strings.ToValidUTF8(s[:limit], "") + "…"
	}
	return safetext.Terminal(strings.ReplaceAll(strings.TrimSpace(s), "\n", " "))
}
