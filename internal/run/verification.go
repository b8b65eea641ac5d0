package run

import (
	"context"

	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/sim"
)

// VerificationRun holds the conversations that verify shards, whatever file
// those came from. Every other run reuses them.
const VerificationRun = "shard-verification"

// PlanVerification lays out the single-turn settings of a design for the set.
// Every problem must be gradable.
func (p Planner) PlanVerification(ctx context.Context, d Design, set *source.Set) (*Plan, error) {
	d.Name, d.Unchecked = VerificationRun, true
	d.Settings = []string{string(sim.Full), string(sim.Concat), string(sim.ShuffleConcat)}
	if err := d.check(); err != nil {
		return nil, InputError{err}
	}
	judges, err := p.Models.DescribeJudges(d.JudgeModels)
	if err != nil {
		return nil, err
	}
	if err := set.Check(ctx, p.Models.withJudges(p.Env, judges)); err != nil {
		return nil, err
	}
	if err := set.Err(20); err != nil {
		return nil, InputError{err}
	}
	return p.PlanFor(ctx, d, set)
}
