package run

import (
	"context"

	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/transcript"
)

// VerificationRun holds the conversations that verify shards, whatever file
// those came from. Every other run borrows from it.
const VerificationRun = "shard-verification"

// PlanVerification lays out the single-turn settings of a design for the set.
// Every problem must be gradable.
func (s *Stage) PlanVerification(ctx context.Context, d Design, set *source.Set) (*Plan, error) {
	d.Name, d.Unchecked = VerificationRun, true
	d.Settings = []string{string(transcript.Full), string(transcript.Concat), string(transcript.ShuffleConcat)}
	if err := d.check(); err != nil {
		return nil, InputError{err}
	}
	env := s.Env
	env.Judge = s.lazy(d.JudgeModel)
	if err := set.Check(ctx, env); err != nil {
		return nil, err
	}
	if err := set.Err(20); err != nil {
		return nil, InputError{err}
	}
	return s.PlanFor(ctx, d, set)
}

// Helper describes the model that a flag names for a role in which astray
// writes the whole history.
func (s *Stage) Helper(spec, flag string) (model.Info, error) {
	name, fingerprint, err := s.helper(spec, flag)
	if err != nil {
		return model.Info{}, InputError{err}
	}
	return model.Info{Spec: name, Fingerprint: fingerprint}, nil
}
