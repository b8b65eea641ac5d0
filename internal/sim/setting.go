package sim

import (
	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// Settings lists every setting, in the order that reports show them. One that
// extends another stands after it.
var Settings = []*Setting{
	&fullSetting,
	&concatSetting,
	&shuffleConcatSetting,
	&shardedSetting,
	&recapSetting,
	&snowballSetting,
	&correctedSetting,
	&pushbackSetting,
	&scriptSetting,
	&benchmarkSetting,
}

// A Setting is a way in which the user reveals an instruction. Planners and
// reports go by its fields.
type Setting struct {
	Name transcript.Setting
	// Revision counts the changes to what its user says. Raising it starts new
	// conversations, in this setting and in any that extends it.
	Revision int

	Baseline transcript.Setting // that its loss is measured against, if any
	Improves transcript.Setting // whose loss it is meant to win back, if any
	Extends  transcript.Setting // whose scored conversations it goes on from, if any

	SingleTurn   bool // the user sends one message
	UsesShards   bool // a record must have shards
	MergesShards bool // --shards applies
	ModelUser    bool // --user-model applies
	Scripts      bool // it plays the records that are scripts, which the other settings do not

	// Fits, if not nil, reports whether a problem has the thing that Needs names,
	// with no article. The other problems are left out of the setting.
	Fits  func(task.Problem) bool
	Needs string

	// NewUser returns the user of one conversation. The model plays the user,
	// unless it is nil.
	NewUser func(Setup, chat.Model) User
}

// SettingOf returns the named setting. A name that only a log knows is taken
// for a multi-turn setting that astray cannot play.
func SettingOf(name transcript.Setting) *Setting {
	for _, s := range Settings {
		if s.Name == name {
			return s
		}
	}
	return &Setting{Name: name, Baseline: Full, NewUser: scripted(func(Setup) []transcript.Turn { return nil })}
}

// SettingNames lists the names of [Settings].
func SettingNames() []string {
	names := make([]string, len(Settings))
	for i, s := range Settings {
		names[i] = string(s.Name)
	}
	return names
}

// Version returns the [transcript.Condition.SettingVersion] of new conversations.
func (s *Setting) Version() int {
	if s.Extends != "" {
		return s.Revision + SettingOf(s.Extends).Version()
	}
	return s.Revision + 1
}

// Plays reports whether a problem has what the setting needs.
func (s *Setting) Plays(p task.Problem) bool {
	return s.IsFor(p) && (s.Fits == nil || s.Fits(p))
}

// IsFor reports whether a problem is of the setting's sort: a script, an instruction, or a benchmark's.
func (s *Setting) IsFor(p task.Problem) bool {
	return s.Scripts == (p.Record().Script != nil) && (s.Name == Benchmark) == p.Record().IsBenchmark()
}
