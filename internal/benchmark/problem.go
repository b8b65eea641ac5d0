package benchmark

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/ifeval"
	"github.com/astray-eval/astray/internal/task/math"
	"github.com/astray-eval/astray/internal/transcript"
)

// grading counts the changes to how this package scores, and to what it tells a judge.
const grading = 0

// A problem is a record whose replies are scored turn by turn. It is a [task.Rater].
type problem struct {
	task.Plain
	*record
	benchmark *Benchmark
}

// Load is the [task.Loader] of every benchmark.
func Load(rec *data.Record) (task.Problem, error) { return Find(rec.Task).load(rec) }

func (b *Benchmark) load(rec *data.Record) (task.Problem, error) {
	r, err := decode(rec)
	if err != nil {
		return nil, err
	}
	p := &problem{task.Plain{Rec: rec}, r, b}
	if !slices.ContainsFunc(r.Turns, turn.scored) {
		return nil, rec.Errorf("turns", "none is scored")
	}
	for i, t := range r.Turns {
		for _, field := range t.scoredBy() {
			if !slices.Contains(b.scoredBy, field) {
				return nil, rec.Errorf("turns", "turn %d: %s does not score by %q, but by %s",
					i+1, b.Name, field, strings.Join(b.scoredBy, " or "))
			}
		}
		if _, err := b.instructions(t); err != nil {
			return nil, rec.Errorf("turns", "turn %d: %w", i+1, err)
		}
	}
	if b.Challenged {
		return newChallenged(p)
	}
	return p, nil
}

// instructions returns the checks of a turn's rules, as the benchmark means them.
func (b *Benchmark) instructions(t turn) (all []*ifeval.Instruction, err error) {
	for _, r := range t.Rules {
		in, err := b.parseRule(r.ID, r.Kwargs)
		if err != nil {
			return nil, err
		}
		all = append(all, in)
	}
	return all, nil
}

// inDialect returns the parser of IFEval's instructions, as a benchmark reads them.
func inDialect(d ifeval.Dialect) func(string, json.RawMessage) (*ifeval.Instruction, error) {
	return func(id string, kwargs json.RawMessage) (*ifeval.Instruction, error) {
		return ifeval.Parse(id, kwargs, d)
	}
}

func (p *problem) Traits() task.Traits {
	t := task.Traits{Scripted: true, PlayAll: true, ChecksOnly: true, Sampling: p.benchmark.sampling}
	t.ChecksByLLM = slices.ContainsFunc(p.Turns, turn.judged)
	t.Sampling.Temperature = cmp.Or(p.Temperature, t.Sampling.Temperature)
	t.Sampling.MaxTokens = cmp.Or(t.Sampling.MaxTokens, usualLimit)
	t.Revisions.Grading = grading + math.Grading + ifeval.Grading
	t.Answer = p.benchmark.answer
	return t
}

func (p *problem) System() string { return p.record.System }
func (p *problem) Full() string   { return p.Turns[0].User }

func (*problem) Read(reply string) task.Reading {
	return task.Reading{Kind: task.Classify(reply), Sure: true}
}

func (*problem) Grade(context.Context, task.Env, string) (task.Verdict, error) {
	return task.Verdict{}, errors.New("a benchmark's conversation has no one answer to grade")
}

func (p *problem) Check(_ context.Context, env task.Env) ([]string, error) {
	if len(env.Judges) == 0 && slices.ContainsFunc(p.Turns, turn.judged) {
		return nil, p.Rec.Errorf("", "%w", judge.ErrNoJudge)
	}
	return nil, nil
}

func (p *problem) RateTurn(ctx context.Context, env task.Env, turns []transcript.Turn) ([]transcript.Score, error) {
	n := len(turns)
	if !p.Turns[n-1].scored() {
		return nil, nil
	}
	// "astray grade" leaves the earlier replies empty if it is given only the last.
	lacking := slices.IndexFunc(turns[:n-1], func(t transcript.Turn) bool {
		return t.Reply() != nil && t.Reply().Fixed && t.Said() == ""
	})
	if lacking >= 0 && p.Turns[n-1].judged() && p.Document == "" {
		return nil, fmt.Errorf(`the judge needs the reply of turn %d too; give the whole conversation as "messages"`, lacking+1)
	}
	scores, err := p.benchmark.score(ctx, reply{p, env, n, p.Turns[n-1], turns[n-1].Said()})
	if err != nil {
		return nil, fmt.Errorf("turn %d: %w", n, err)
	}
	return scores, nil
}

// RateWhole gives the mean of the turns' scores.
func (*problem) RateWhole(turns []transcript.Turn) (transcript.Score, error) {
	whole := transcript.Score{Name: transcript.BenchmarkScore, Value: new(0.0), Sure: true}
	var scored int
	for _, t := range turns {
		if s := cmp.Or(t.Checked(), t.Rated()); s != nil {
			scored++
			*whole.Value += *s.Value
			whole.Sure, whole.Why = whole.Sure && s.Sure, s.Why
		}
	}
	if scored == 0 {
		return whole, errors.New(`the benchmark scores none of these replies; give the whole conversation as "messages"`)
	}
	if *whole.Value /= float64(scored); scored > 1 {
		whole.Why = fmt.Sprintf("the mean of %d scored turns", scored)
	}
	return whole, nil
}
