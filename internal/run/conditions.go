package run

import (
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
)

// conditions returns each distinct condition of the design.
func (s *Stage) conditions(d Design) ([]transcript.Condition, error) {
	base := transcript.Condition{MaxTokens: d.MaxTokens, Seed: d.Seed, User: transcript.ScriptedUser, JudgeAlways: d.JudgeAlways, Protocol: sim.Protocol}
	var err error
	if d.UserModel != "" {
		if base.User, base.UserConfig, err = s.helper(d.UserModel, "--user-model"); err != nil {
			return nil, err
		}
	}
	if d.JudgeModel != "" {
		if base.Judge, base.JudgeConfig, err = s.helper(d.JudgeModel, "--judge-model"); err != nil {
			return nil, err
		}
	}
	var all []transcript.Condition
	for _, model := range d.Models {
		info, err := s.Describe(model)
		if err != nil {
			return nil, err
		}
		base.Model, base.ModelConfig = info.Spec, info.Fingerprint
		all = append(all, base)
	}

	var settings []transcript.Setting
	for _, setting := range transcript.Settings {
		// A recap extends the sharded conversations, so they are part of the run.
		if slices.Contains(d.Settings, string(setting)) || setting == transcript.Sharded && slices.Contains(d.Settings, string(transcript.Recap)) {
			settings = append(settings, setting)
		}
	}
	all = sweep(all, d.Temperatures, func(c *transcript.Condition, t float64) { c.Temperature = &t })
	all = sweep(all, settings, func(c *transcript.Condition, s transcript.Setting) { c.Setting = s })
	all = sweep(all, d.Shards, func(c *transcript.Condition, k int) { c.Shards = k })
	all = sweep(all, d.UserTemperatures, func(c *transcript.Condition, t float64) { c.UserTemperature = &t })
	all = sweep(all, d.Remedies, func(c *transcript.Condition, name string) { c.Remedy = name })

	multiTurn := slices.ContainsFunc(settings, func(s transcript.Setting) bool { return !s.SingleTurn() })
	seen := make(map[string]bool)
	var distinct []transcript.Condition
	for _, c := range all {
		if c = simplify(c, multiTurn); !seen[c.Hash()] {
			seen[c.Hash()] = true
			distinct = append(distinct, c)
		}
	}
	return distinct, nil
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
	remedy := c.Remedy
	if c.Setting.SingleTurn() || c.Setting == transcript.Corrected {
		c = c.Control(c.Setting)
	}
	if !c.Setting.SingleTurn() || !multiTurn {
		c.Remedy = remedy
	}
	if c.User == transcript.ScriptedUser {
		c.UserTemperature = nil
	}
	return c
}

// helper describes a user or judge model.
func (s *Stage) helper(spec, flag string) (name, fingerprint string, err error) {
	info, err := s.Describe(spec)
	if err == nil && info.Stateful {
		err = StatefulError(spec, "this role writes a history of its own")
	}
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", flag, err)
	}
	return info.Spec, info.Fingerprint, nil
}
