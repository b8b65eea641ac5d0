package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/data/suite"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/remedy"
)

// DefaultConcurrency is the number of calls in flight unless the user gives one.
const DefaultConcurrency = 16

// Limits on an experiment, far above any real one.
const (
	MaxRuns        = 100_000
	MaxConcurrency = 4096
	maxTemperature = 2

	minPrecision, maxPrecision = 0.1, 50 // points
)

// A Design says what to play. Every list is swept.
type Design struct {
	Name   string // of the run; empty for the data's
	Source source.Options

	Models       []string
	Settings     []string
	Remedies     []string
	Shards       []int // 0 leaves the shards as they are
	Temperatures []float64
	Runs         int      // with a Precision, the most
	Precision    *float64 // in points on each side of a figure; nil to play every run
	MaxTokens    int
	MoreRoom     bool // MaxTokens is no wish of the user's, so a reply that it cuts off may have more
	Seed         int64
	PlayAll      bool // send every shard, even after a right answer

	// These say that the user has not chosen the temperatures, or the runs. A benchmark
	// then has its own temperature and one run, and with MoreRoom its own token limit.
	DefaultTemperatures, DefaultRuns bool

	UserModel        string // empty for the scripted user
	UserTemperatures []float64
	Persona          string   // of the user model, where a record gives none
	JudgeModels      []string // more than one are a jury
	JudgeAlways      bool

	SkipInvalid bool
	// Unchecked leaves the records' checks to the workers that will grade them.
	Unchecked bool
}

// Default returns the paper's design, with no model.
func Default() Design {
	return Design{
		Source:           source.Options{Data: []string{"demo"}},
		Settings:         []string{string(sim.Full), string(sim.Concat), string(sim.Sharded)},
		Remedies:         []string{transcript.NoRemedy},
		Shards:           []int{0},
		Temperatures:     []float64{1},
		UserTemperatures: []float64{1},
		Runs:             10,
		MaxTokens:        1000,
		MoreRoom:         true,
	}
}

// DefaultFor returns the design for some data: [Default], but for what a suite that is
// played alone asks for.
func DefaultFor(data []string) Design {
	d, own := Default(), suiteDefaults(data)
	if d.Runs = cmp.Or(own.Runs, d.Runs); own.Settings != nil {
		d.Settings = own.Settings
	}
	return d
}

// suiteDefaults returns those of a suite that is played alone, or beside benchmarks.
func suiteDefaults(names []string) suite.Defaults {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(data.BenchmarkTasks, name) })
	if len(names) != 1 {
		return suite.Defaults{}
	}
	return suite.DefaultsOf(names[0])
}

func (d Design) check() error {
	switch {
	case len(d.Models) == 0:
		return errors.New("no model: name one with --model")
	case d.Runs < 1 || d.Runs > MaxRuns:
		return fmt.Errorf("--runs is %d; want 1 to %d", d.Runs, MaxRuns)
	case d.Precision != nil && !(*d.Precision >= minPrecision && *d.Precision <= maxPrecision):
		return fmt.Errorf("--precision is %v; want %v to %v points of a score out of 100, such as 5",
			*d.Precision, minPrecision, maxPrecision)
	case d.MaxTokens < 1:
		return fmt.Errorf("--max-tokens is %d; want 1 or more", d.MaxTokens)
	case d.Source.Limit < 0:
		return fmt.Errorf("--limit is %d; want 1 or more, or 0 for all", d.Source.Limit)
	case d.Persona != "" && d.UserModel == "":
		return errors.New("--persona needs --user-model")
	case d.JudgeAlways && len(d.JudgeModels) == 0:
		return errors.New("--judge always needs --judge-model")
	case min(len(d.Settings), len(d.Remedies), len(d.Shards), len(d.Temperatures), len(d.UserTemperatures), len(d.Source.Data)) == 0:
		return errors.New("a list of data, settings, remedies, shards or temperatures is empty; leave the flag out for its default")
	case slices.Min(d.Shards) < 0:
		return errors.New("--shards takes numbers of turns, such as 2,4,8, or 0 for every shard by itself")
	}
	for _, t := range slices.Concat(d.Temperatures, d.UserTemperatures) {
		if !(t >= 0 && t <= maxTemperature) {
			return fmt.Errorf("the temperature %v is not between 0 and %d", t, maxTemperature)
		}
	}
	for _, name := range d.Settings {
		if !slices.Contains(sim.SettingNames(), name) {
			return fmt.Errorf("unknown setting %q; use one of %s", name, strings.Join(sim.SettingNames(), ", "))
		}
	}
	for _, name := range d.Remedies {
		if _, err := remedy.ByName(name); err != nil {
			return err
		}
	}
	return nil
}
