package run

import (
	"errors"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// checkFit refuses a plan whose data its settings or models cannot play. The settings
// that a suite asks for itself may leave out any of its records without a word.
func (p Planner) checkFit(plan *Plan, suitesOwn []string) error {
	for _, setting := range sim.Settings {
		planned := slices.ContainsFunc(plan.Conditions, func(c transcript.Condition) bool { return c.Setting == setting.Name })
		if planned && !slices.Contains(suitesOwn, string(setting.Name)) {
			if err := p.checkSetting(setting, plan.Problems); err != nil {
				return err
			}
		}
	}
	for _, c := range plan.Conditions {
		info, err := p.Models.Describe(c.Model)
		setting := sim.SettingOf(c.Setting)
		switch {
		case err != nil:
			return err
		case !info.Stateful:
		case c.Remedy != transcript.NoRemedy:
			return StatefulError(c.Model, "the remedy "+c.Remedy+" rewrites it")
		case setting.Extends != "":
			return StatefulError(c.Model, fmt.Sprintf("the setting %s replays it", c.Setting))
		}
		_, own := p.Models.Own[c.Model]
		for _, problem := range plan.Problems {
			if !setting.Plays(problem) {
				continue
			}
			if info.Stateful && !setting.SingleTurn && sim.HasFixedReplies(problem) {
				return StatefulError(c.Model, fmt.Sprintf("the record %q puts a fixed reply into it", problem.Record().ID))
			}
			if err := checkAgent(sim.Setup{Problem: problem, Condition: c}, info, own); err != nil {
				return problem.Record().Errorf("", "%w", err)
			}
		}
	}
	if sim.SettingOf(plan.Conditions[0].Setting).Scripts { // such settings come last
		isScript := func(p task.Problem) bool { return p.Record().Script != nil }
		if n := len(slices.DeleteFunc(slices.Clone(plan.Problems), isScript)); n > 0 {
			p.Models.warnf("%d records are no scripts, and are left out; add another --setting for them", n)
		}
	}
	return nil
}

func (p Planner) checkSetting(setting *sim.Setting, all []task.Problem) error {
	problems := slices.DeleteFunc(slices.Clone(all), func(p task.Problem) bool { return !setting.IsFor(p) })
	switch total, unfit := len(problems), len(slices.DeleteFunc(problems, setting.Plays)); {
	case total == 0 && setting.Name == sim.Benchmark:
		return errors.New(`the setting benchmark plays published benchmarks, which "astray data list" names, and the data has none`)
	case total == 0 && setting.Scripts:
		return errors.New("the setting script plays records of the task script, and the data has none")
	case unfit == 0:
	case unfit == total:
		return fmt.Errorf("the setting %s needs a %s, and no record has one; add some, or use a built-in suite",
			setting.Name, setting.Needs)
	default:
		p.Models.warnf("%d records have no %s, and are left out of the setting %s", unfit, setting.Needs, setting.Name)
	}
	return nil
}

// needsJudge refuses a benchmark that lacks its judge. To go on with the records that
// need none would give a figure of another benchmark.
func needsJudge(d Design, problems []task.Problem) error {
	for _, p := range problems {
		if rec := p.Record(); len(d.JudgeModels) == 0 && rec.IsBenchmark() && p.Traits().ChecksByLLM {
			return fmt.Errorf("%s is scored by a judge; name one with --judge-model", rec.Task)
		}
	}
	return nil
}

// checkAgent refuses a conversation that lacks the user or the tools that its record
// needs. A model of the caller's own may be an agent that runs tools itself.
func checkAgent(s sim.Setup, info model.Info, own bool) error {
	switch tools := s.Problem.Traits().Tools; {
	case s.HasGoal() && s.Condition.User == transcript.ScriptedUser:
		return errors.New("it has a goal, so a model must play the user; name one with --user-model")
	case tools.World && (info.App || info.OwnTools):
		return fmt.Errorf("it is graded by the state of its own tools, and the app %s runs others; "+
			"test the app's model, or leave out the task world", info.Spec)
	case info.App && !info.OwnTools && (tools.Offered || tools.Checked):
		return fmt.Errorf("it is about tools, and an app runs its own; give %s the path of its calls, as tool_calls in astray.yaml", info.Spec)
	case !info.App && !own && tools.Checked && !tools.Offered:
		return fmt.Errorf(`it checks tool calls, and offers %s no tool; add "tools" or "mcp"`, info.Spec)
	case !info.App && tools.Server && sim.SettingOf(s.Condition.Setting).Extends != "":
		return fmt.Errorf("the setting %s goes on from a finished conversation, whose MCP server has stopped; leave it out", s.Condition.Setting)
	}
	return nil
}
