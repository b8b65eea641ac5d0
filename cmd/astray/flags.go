package main

import (
	"errors"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sys/interrupt"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/ui/progress"
)

// gradingFlags adds the flags of every command that grades.
func gradingFlags(cmd *cobra.Command, env *task.Env) {
	graderFlags(cmd, env)
	cmd.Flags().BoolVar(&env.AllowCommands, "allow-commands", false, "run the records' command checks and MCP servers")
}

// graderFlags adds those that a worker, which trusts no record, has too.
func graderFlags(cmd *cobra.Command, env *task.Env) {
	f := cmd.Flags()
	f.StringVar(&env.Databases, "databases", "", "the `folder` of the database task's files (default: spider, in the cache)")
	f.DurationVar(&env.SQLTimeout, "sql-timeout", 0, "the `time` that one query may take (default 5s)")
	f.BoolVar(&env.UnsafeCode, "unsafe-code", false, "run the model's code even where there is no sandbox")
}

// engineFlags are the flags of every command that calls models and grades.
type engineFlags struct {
	env         task.Env
	concurrency int
	budget      float64
}

func (s *engineFlags) add(cmd *cobra.Command) {
	s.addCallFlags(cmd)
	gradingFlags(cmd, &s.env)
}

// addCallFlags is add for a command that runs no grader.
func (s *engineFlags) addCallFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.IntVar(&s.concurrency, "concurrency", run.DefaultConcurrency, "the most calls in flight; fewer are sent if a rate limit asks for that")
	f.Float64Var(&s.budget, "budget", 0, "stop, resumably, before spending more than this many `USD` in all")
}

// with calls use with this machine's models and graders, and stops them after.
// Until then, what cmd writes to standard error goes above the meter's bar.
func (s *engineFlags) with(cmd *cobra.Command, g *globals, unit string, use func(*run.Local, *progress.Meter) error) error {
	if err := checkConcurrency(s.concurrency); err != nil {
		return err
	}
	models := &run.Models{Options: g.providerOptions(cmd)}
	models.Options.Concurrency = s.concurrency
	if cmd.Flags().Changed("budget") {
		if !(s.budget >= 0) || math.IsInf(s.budget, 0) {
			return badInputf("--budget is %v; want a number of US dollars", s.budget)
		}
		models.Budget = &s.budget
	}
	meter := progress.New(os.Stderr, unit)
	cmd.SetErr(meter)
	defer meter.Stop()
	return errors.Join(use(&run.Local{Models: models, Env: s.env}, meter), models.Close())
}

func checkConcurrency(n int) error {
	if n < 1 || n > run.MaxConcurrency {
		return badInputf("--concurrency is %d; want 1 to %d", n, run.MaxConcurrency)
	}
	return nil
}

// interrupted words the error of a command that was stopped by a signal.
func interrupted(cmd *cobra.Command, err error) error {
	switch {
	case cmd.Context().Err() == nil, errors.Is(err, errNotStored):
		return err
	case err != nil && interrupt.Abandoned(cmd.Context()):
		return errors.New("interrupted; the calls in flight were abandoned, and may be billed. " +
			"Every earlier reply is stored, and the same command resumes")
	case err != nil:
		return errors.New("interrupted; every reply is stored, and the same command resumes")
	}
	return nil
}

// sourceFlags adds the flags that choose records.
func sourceFlags(cmd *cobra.Command, o *source.Options) {
	f := cmd.Flags()
	tasks := slices.DeleteFunc(catalog.Names(), func(name string) bool { return slices.Contains(data.BenchmarkTasks, name) })
	f.StringArrayVar(&o.Data, "data", o.Data, "a `file`, a folder, or one of "+strings.Join(source.Names(), ", ")+"; may be repeated")
	f.StringSliceVar(&o.Tasks, "task", nil, "only these of "+strings.Join(tasks, ", "))
	f.Int64Var(&o.Seed, "data-seed", 0, "of the built-in suites")
	splitFlag(cmd, &o.Split)
	difficultyFlag(cmd, &o.Difficulty)
}

func splitFlag(cmd *cobra.Command, split *data.Split) {
	cmd.Flags().Var(split, "split", "only this `part` of the instructions: train, or the held-out fifth")
}

func difficultyFlag(cmd *cobra.Command, difficulty *int) {
	cmd.Flags().IntVar(difficulty, "difficulty", 0, "only this `step`, from 1 to 5, of hard, long, agent or track")
}

func judgeFlags(cmd *cobra.Command, models *[]string, when *string) {
	judgeModelFlag(cmd, models, "a `model` to grade what no rule can, and read the replies that the rules are unsure of")
	cmd.Flags().StringVar(when, "judge", "unsure", "`when` the judge reads a reply: unsure, or always as in the paper")
}

func judgeModelFlag(cmd *cobra.Command, models *[]string, usage string) {
	cmd.Flags().StringArrayVar(models, "judge-model", nil, usage+"; repeat it for a jury")
	flag := cmd.Flags().Lookup("judge-model")
	flag.Value, flag.DefValue = withoutEmpty{flag.Value, flag.Value.(pflag.SliceValue)}, ""
}

// withoutEmpty is a list to which an empty value adds nothing, so that one on the
// command line overrides astray.yaml with none.
type withoutEmpty struct {
	pflag.Value
	pflag.SliceValue
}

func (w withoutEmpty) Set(value string) error {
	if value == "" {
		return nil
	}
	return w.Value.Set(value)
}

func judgeAlways(when string, models []string) (bool, error) {
	switch {
	case when != "unsure" && when != "always":
		return false, badInputf("--judge is %q; want unsure or always", when)
	case when == "always" && len(models) == 0:
		return false, badInputf("--judge always needs --judge-model")
	}
	return when == "always", nil
}
