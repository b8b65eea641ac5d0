package transcript

import (
	"slices"
	"strings"
)

// A JudgeID names one judge, and the fingerprint of its configuration.
type JudgeID struct{ Name, Config string }

// JurySeparator parts the judges in [Condition.Judge] and [Condition.JudgeConfig].
// No fingerprint holds it, and nor may the name of a juror.
const JurySeparator = " + "

// Judges returns the condition's judges: none, one, or those of a jury.
func (c Condition) Judges() (judges []JudgeID) {
	if c.Judge == "" {
		return nil
	}
	configs := strings.Split(c.JudgeConfig, JurySeparator)
	for i, name := range strings.SplitN(c.Judge, JurySeparator, len(configs)) {
		judges = append(judges, JudgeID{name, configs[i]})
	}
	return judges
}

// WithJudges returns c with the given judges in place of its own. Their order
// does not matter.
func (c Condition) WithJudges(judges ...JudgeID) Condition {
	var names, configs []string
	byName := func(a, b JudgeID) int { return strings.Compare(a.Name, b.Name) }
	for _, j := range slices.SortedFunc(slices.Values(judges), byName) {
		names, configs = append(names, j.Name), append(configs, j.Config)
	}
	c.Judge, c.JudgeConfig = strings.Join(names, JurySeparator), strings.Join(configs, JurySeparator)
	return c
}

// SelfJudge returns the name of a judge that is the model under test, or "".
func (c Condition) SelfJudge() string {
	for _, j := range c.Judges() {
		if j.Name == c.Model || j.Config != "" && j.Config == c.ModelConfig {
			return j.Name
		}
	}
	return c.JudgeAlias
}

// SelfJudgeWarning says that a judge is the model under test, or is empty if none is.
func (c Condition) SelfJudgeWarning() string {
	if c.SelfJudge() == "" {
		return ""
	}
	return "The judge " + c.SelfJudge() + " is the model under test, and may favour its own replies; " +
		"name another with --judge-model."
}

// Gave reports whether a judgment is this judge's.
func (j JudgeID) Gave(k Judgment) bool { return k.Judge == j.Name && k.Config == j.Config }
