// Package custom is a user's own task: any request, graded by a list of checks.
package custom

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/math"
)

// grading counts the changes to how this package reads and grades.
const grading = 0

// maxChecks bounds the work of grading one reply.
const maxChecks = 1000

type problem struct {
	task.Plain
	system, prompt string
	checks         []check
	request        func() request
}

// Load is a [task.Loader].
func Load(rec *data.Record) (task.Problem, error) {
	var f struct {
		Prompt string            `json:"prompt"`
		System string            `json:"system"`
		Checks []json.RawMessage `json:"checks"`
	}
	if err := rec.Decode(&f); err != nil {
		return nil, err
	}
	if strings.TrimSpace(f.Prompt) == "" {
		return nil, rec.Errorf("prompt", "is missing or empty; give the whole request as one message")
	}
	p := &problem{Plain: task.Plain{Rec: rec}, system: f.System, prompt: f.Prompt}
	p.request = sync.OnceValue(func() request { return newRequest(f.Prompt, rec.Shards) })
	if len(f.Checks) == 0 {
		return nil, rec.Errorf("checks", `is missing or empty; give at least one, such as [{"contains": "Friday"}], or an "answer" in its place`)
	}
	if len(f.Checks) > maxChecks {
		return nil, rec.Errorf("checks", "has %d entries; the limit is %d", len(f.Checks), maxChecks)
	}
	for i, raw := range f.Checks {
		c, err := p.parseCheck(raw)
		if err != nil {
			return nil, rec.Errorf("checks", "check %d: %w", i+1, err)
		}
		p.checks = append(p.checks, c)
	}
	return p, nil
}

func (p *problem) System() string { return p.system }
func (p *problem) Full() string   { return p.prompt }

func (p *problem) Traits() task.Traits {
	traits := task.Traits{
		PlayAll:     true,
		GradeByLLM:  p.count(kindRubric) > 0,
		GradeIsSlow: p.count(kindCommand) > 0,
		Answer:      "the whole reply, word for word",
		Revisions:   task.Revisions{Grading: grading + math.Grading},
	}
	if p.wantsNumber() {
		traits.Answer = math.Extract
	}
	return traits
}

// count returns the number of checks of one kind.
func (p *problem) count(kind string) (n int) {
	for _, c := range p.checks {
		if c.kind == kind {
			n++
		}
	}
	return n
}

// wantsNumber reports whether the problem is a math problem in all but name.
func (p *problem) wantsNumber() bool { return len(p.checks) == 1 && p.checks[0].number != nil }

func (p *problem) Read(reply string) task.Reading {
	if p.wantsNumber() {
		return p.checks[0].number.Read(reply)
	}
	return p.request().read(reply)
}

// Grade scores the share of checks that the answer passes.
func (p *problem) Grade(ctx context.Context, env task.Env, answer string) (task.Verdict, error) {
	if err := p.permitted(env); err != nil {
		return task.Verdict{}, err
	}
	results := make([]result, len(p.checks))
	for i, c := range p.checks {
		var err error
		switch c.kind {
		case kindRubric: // judged together below, once nothing free can fail
		case kindCommand:
			results[i], err = runCommand(ctx, c.command, answer, commandTimeout)
		default:
			results[i] = c.test(answer)
		}
		if err != nil {
			return task.Verdict{}, fmt.Errorf("check %s: %w", c.name, err)
		}
	}
	if err := p.judgeRubrics(ctx, env.Judge, answer, results); err != nil {
		return task.Verdict{}, err
	}
	return p.verdict(results), nil
}

// verdict names each failed check, and each passed one that has a reason to give.
func (p *problem) verdict(results []result) task.Verdict {
	var why strings.Builder
	passed := 0
	for i, r := range results {
		outcome := "failed"
		if r.pass {
			outcome = "passed"
			passed++
		}
		if r.note != "" {
			fmt.Fprintf(&why, "; %s %s (%s)", outcome, p.checks[i].name, r.note)
		} else if !r.pass {
			fmt.Fprintf(&why, "; %s %s", outcome, p.checks[i].name)
		}
	}
	return task.Verdict{
		Score: float64(passed) / float64(len(results)),
		Why:   fmt.Sprintf("checks passed: %d of %d%s", passed, len(results), &why),
	}
}

// Check finds a missing judge, permission or program.
func (p *problem) Check(_ context.Context, env task.Env) ([]string, error) {
	if err := p.permitted(env); err != nil {
		return nil, p.Rec.Errorf("checks", "%w", err)
	}
	for i, c := range p.checks {
		if c.kind != kindCommand {
			continue
		}
		if err := findProgram(c.command); err != nil {
			return nil, p.Rec.Errorf("checks", "check %d: %w", i+1, err)
		}
	}
	return nil, nil
}

func (p *problem) permitted(env task.Env) error {
	switch {
	case env.Judge == nil && p.count(kindRubric) > 0:
		return errors.New("a rubric check needs a judge; name one with --judge-model")
	case !env.AllowCommands && p.count(kindCommand) > 0:
		return errors.New("a command check runs a program on this machine; if you trust the data file, pass --allow-commands")
	}
	return nil
}
