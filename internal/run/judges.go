package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// DescribeJudges describes the models that --judge-model names, each once, in the
// order of [transcript.Condition.Judges].
func (m *Models) DescribeJudges(specs []string) (judges []transcript.JudgeID, err error) {
	specs = slices.Compact(slices.Sorted(slices.Values(specs)))
	for _, spec := range specs {
		info, err := m.DescribeHelper(spec, "--judge-model")
		if err != nil {
			return nil, err
		}
		twin := slices.IndexFunc(judges, func(j transcript.JudgeID) bool { return j.Config == info.Fingerprint })
		switch {
		case len(specs) > 1 && strings.Contains(spec+" ", transcript.JurySeparator):
			return nil, InputError{fmt.Errorf(`--judge-model: a juror's name may not hold " +", as %q does; `+
				`give it another under "models" in astray.yaml`, spec)}
		case twin >= 0 && info.Fingerprint != "":
			return nil, InputError{fmt.Errorf("--judge-model: %s and %s are one model, whose vote would count twice; "+
				"leave one out", judges[twin].Name, spec)}
		}
		judges = append(judges, transcript.JudgeID{Name: info.Spec, Config: info.Fingerprint})
	}
	return judges, nil
}

// OpenJudges returns the condition's judges, ready to be called.
func (m *Models) OpenJudges(ctx context.Context, c transcript.Condition) (judges []task.Judge, err error) {
	for _, j := range c.Judges() {
		opened, err := m.Open(ctx, j.Name)
		if err != nil {
			return nil, err
		}
		judges = append(judges, task.Judge{Name: j.Name, Model: opened})
	}
	return judges, nil
}

// withJudges returns env with the given judges, each of which is opened at its first call.
func (m *Models) withJudges(env task.Env, judges []transcript.JudgeID) task.Env {
	env.Judges = nil
	for _, j := range judges {
		call := func(ctx context.Context, req chat.Request) (chat.Reply, error) {
			opened, err := m.Open(ctx, j.Name)
			if err != nil {
				return chat.Reply{}, fault.Stop(err)
			}
			return opened.Complete(ctx, req)
		}
		env.Judges = append(env.Judges, task.Judge{Name: j.Name, Model: chat.ModelFunc(call)})
	}
	return env
}

// noteSelfJudge warns if a judge of c is its model under test. It returns c with
// what a report needs to see that too.
func (m *Models) noteSelfJudge(c transcript.Condition) transcript.Condition {
	behind := func(name string) string { return cmp.Or(m.Options.Models[name].Model, name) }
	for _, j := range c.Judges() {
		if c.SelfJudge() == "" && behind(j.Name) == behind(c.Model) {
			c.JudgeAlias = j.Name
		}
	}
	if warning := c.SelfJudgeWarning(); warning != "" {
		m.warnf("%s", warning)
	}
	return c
}
