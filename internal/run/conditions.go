package run

import (
	"slices"

	"github.com/astray-eval/astray/remedy"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// conditions returns each distinct condition of the design.
func (p Planner) conditions(d Design, problems []task.Problem) ([]transcript.Condition, error) {
	base := transcript.Condition{MaxTokens: d.MaxTokens, Seed: d.Seed, User: transcript.ScriptedUser, JudgeAlways: d.JudgeAlways}
	// The flag changes nothing for data that plays every shard anyway, so it starts no new results there.
	base.PlayAll = d.PlayAll && slices.ContainsFunc(problems, func(p task.Problem) bool { return !sim.Setup{Problem: p}.PlaysAll() })
	if d.UserModel != "" {
		user, err := p.Models.DescribeHelper(d.UserModel, "--user-model")
		if err != nil {
			return nil, err
		}
		base.User, base.UserConfig, base.Persona = user.Spec, user.Fingerprint, d.Persona
	}
	judges, err := p.Models.DescribeJudges(d.JudgeModels)
	if err != nil {
		return nil, err
	}
	base = base.WithJudges(judges...)
	var all []transcript.Condition
	for _, name := range d.Models {
		info, err := p.Models.Describe(name)
		if err != nil {
			return nil, err
		}
		base.Model, base.ModelConfig = info.Spec, info.Fingerprint
		all = append(all, p.Models.noteSelfJudge(base))
	}

	settings := withBases(settingsFor(d.Settings, problems))
	all = sweep(all, d.Temperatures, func(c *transcript.Condition, t float64) { c.Temperature = &t })
	all = sweep(all, settings, func(c *transcript.Condition, s transcript.Setting) { c.Setting = s })
	all = sweep(all, d.Shards, func(c *transcript.Condition, k int) { c.Shards = k })
	all = sweep(all, d.UserTemperatures, func(c *transcript.Condition, t float64) { c.UserTemperature = &t })
	all = sweep(all, d.Remedies, func(c *transcript.Condition, name string) { c.Remedy = name })

	multiTurn := slices.ContainsFunc(settings, func(s transcript.Setting) bool { return !sim.SettingOf(s).SingleTurn && !sim.SettingOf(s).Scripts })
	seen := make(map[string]bool)
	var distinct []transcript.Condition
	for _, c := range all {
		if c = withRevisions(simplify(d.leaveToBenchmark(c), multiTurn)); !seen[c.Hash()] {
			seen[c.Hash()] = true
			distinct = append(distinct, c)
		}
	}
	return distinct, nil
}

// settingsFor returns the named settings, and those of any scripts and benchmarks. Data
// that has nothing but these needs no other.
func settingsFor(names []string, problems []task.Problem) (settings []string) {
	if len(problems) == 0 || slices.ContainsFunc(problems, sim.SettingOf(sim.Full).IsFor) {
		settings = slices.Clone(names)
	}
	for _, s := range sim.Settings {
		if s.Scripts && slices.ContainsFunc(problems, s.IsFor) {
			settings = append(settings, string(s.Name))
		}
	}
	return settings
}

// leaveToBenchmark clears the sampling of a benchmark's condition, as far as the user has not chosen it.
func (d Design) leaveToBenchmark(c transcript.Condition) transcript.Condition {
	if c.Setting == sim.Benchmark && d.DefaultTemperatures {
		c.Temperature = nil
	}
	if c.Setting == sim.Benchmark && d.MoreRoom {
		c.MaxTokens = 0
	}
	return c
}

// withBases returns the named settings and those that they extend, in the order
// of [sim.Settings].
func withBases(names []string) (settings []transcript.Setting) {
	wanted := make(map[transcript.Setting]bool)
	for _, name := range names {
		for s := transcript.Setting(name); s != ""; s = sim.SettingOf(s).Extends {
			wanted[s] = true
		}
	}
	for _, s := range sim.Settings {
		if wanted[s.Name] {
			settings = append(settings, s.Name)
		}
	}
	return settings
}

func sweep[T any](conditions []transcript.Condition, values []T, set func(*transcript.Condition, T)) []transcript.Condition {
	var swept []transcript.Condition
	for _, c := range conditions {
		for _, v := range values {
			set(&c, v)
			swept = append(swept, c)
		}
	}
	return swept
}

// simplify clears what has no bearing on a condition's setting, so that a sweep
// pays for its controls once. Single turns are a control if the design also has
// multi-turn settings, and then get no remedy.
func simplify(c transcript.Condition, multiTurn bool) transcript.Condition {
	setting := sim.SettingOf(c.Setting)
	if setting.SingleTurn && multiTurn {
		c.Remedy = transcript.NoRemedy
	}
	if setting.SingleTurn || c.Setting == sim.Pushback {
		c.PlayAll = false
	}
	if !setting.MergesShards {
		c.Shards = 0
	}
	if !setting.ModelUser || c.User == transcript.ScriptedUser {
		c.User, c.UserTemperature, c.UserConfig, c.Persona = transcript.ScriptedUser, nil, "", ""
	}
	return c
}

// withRevisions returns c as this astray words it.
func withRevisions(c transcript.Condition) transcript.Condition {
	c.SettingVersion, c.RemedyRevision = sim.SettingOf(c.Setting).Version(), remedy.Revision(c.Remedy)
	if c.User != transcript.ScriptedUser {
		c.UserRevision = sim.UserRevision
	}
	return c
}

// IsCurrent reports whether this astray words a condition as it was worded then.
func IsCurrent(c transcript.Condition) bool { return withRevisions(c) == c }
