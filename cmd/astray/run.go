package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/model/local"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/ui/progress"
	"github.com/astray-eval/astray/remedy"
)

func init() { commands = append(commands, newRunCommand) }

type runOptions struct {
	*globals
	engineFlags
	design    run.Design
	judge     string
	precision float64
	minScore  float64
	format    string
	dryRun    bool
	temporal  string
}

func newRunCommand(g *globals) *cobra.Command {
	o := &runOptions{globals: g, design: run.Default()}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Measure how much a model loses when a task comes bit by bit",
		Long: `Run gives each model the same instructions in one message and over several
turns, many times, stores every reply, and prints a report. The same command
resumes a stopped run, and with more --runs or models adds only what is missing.
With another --judge-model it scores the stored replies again.
It exits 3 if a must_pass record fails, or a score is below --min-score.

With no --model it measures a small open model on this machine, at no cost.`,
		Example: `  astray run
  astray run --model openai/gpt-6-luna --data standard --precision 5 --dry-run
  astray run --model ollama/llama3.2 --data mine.csv --remedy none,auto`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return interrupted(cmd, o.with(cmd, g, "conversations", func(engine *run.Local, meter *progress.Meter) error {
				return o.run(cmd, engine, meter)
			}))
		},
	}
	d, f := &o.design, cmd.Flags()
	f.StringArrayVar(&d.Models, "model", nil, "a `model` to measure, as PROVIDER/NAME[@BASE_URL]; may be repeated")
	sourceFlags(cmd, &d.Source)
	f.IntVar(&d.Source.Limit, "limit", 0, "play only the first `N` instructions of each task, or N dialogues of a benchmark")
	f.StringSliceVar(&d.Settings, "setting", d.Settings, "any of "+strings.Join(sim.SettingNames(), ", "))
	f.IntVar(&d.Runs, "runs", d.Runs, "conversations for each instruction and setting; with --precision, the most")
	f.Float64Var(&o.precision, "precision", 0,
		"stop once the 95% interval of each loss is within so many `points` on each side")
	f.Float64Var(&o.minScore, "min-score", 0, "exit 3 if a model's performance in any setting is below so many `points`")
	f.IntSliceVar(&d.Shards, "shards", d.Shards, "merge the shards into this many turns, such as 2,4,8; 0 merges none")
	f.StringSliceVar(&d.Remedies, "remedy", d.Remedies, "any of "+strings.Join(remedy.Names(), ", "))
	f.Float64SliceVar(&d.Temperatures, "temperature", d.Temperatures, "of the model under test; a list is swept")
	f.IntVar(&d.MaxTokens, "max-tokens", d.MaxTokens, "of each reply; unless this is given, one that is cut off gets up to 16 times as many")
	f.BoolVar(&d.PlayAll, "play-all", false, "send every shard, even after a right answer, as the built-in suites do")
	f.Int64Var(&d.Seed, "seed", 0, "of the sampling")
	f.StringVar(&d.UserModel, "user-model", "", "a `model` to play the user (default: the shards are sent as written)")
	f.Float64SliceVar(&d.UserTemperatures, "user-temperature", d.UserTemperatures, "of the user model; a list is swept")
	f.StringVar(&d.Persona, "persona", "", "`who` the user model is, such as \"impatient, writes in lower case\"")
	judgeFlags(cmd, &d.JudgeModels, &o.judge)
	f.StringVar(&d.Name, "name", "", "of the `run` (default: the data's name)")
	f.BoolVar(&d.SkipInvalid, "skip-invalid", false, "go on without the records that cannot be used")
	f.BoolVar(&o.dryRun, "dry-run", false, "print the calls, tokens and cost to expect, and call nothing")
	f.StringVar(&o.format, "format", "table", "of the report: "+strings.Join(report.Formats, ", "))
	f.StringVar(&o.temporal, "temporal", "", "play on the workers of the Temporal service at this `address`; --concurrency is then 128")
	f.Lookup("temperature").DefValue, f.Lookup("user-temperature").DefValue = "1", "1"
	o.add(cmd)
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command, engine *run.Local, meter *progress.Meter) (err error) {
	if !slices.Contains(report.Formats, o.format) {
		return badInputf("unknown format %q; use one of %s", o.format, strings.Join(report.Formats, ", "))
	}
	if o.design.JudgeAlways, err = judgeAlways(o.judge, o.design.JudgeModels); err != nil {
		return err
	}
	if valid := 0 <= o.minScore && o.minScore <= 100; !valid {
		return badInputf("--min-score is %v; give a number of points from 0 to 100", o.minScore)
	}
	o.design.MoreRoom = !cmd.Flags().Changed("max-tokens")
	o.design.DefaultTemperatures = !cmd.Flags().Changed("temperature")
	if cmd.Flags().Changed("precision") {
		o.design.Precision = &o.precision
	}
	standard := run.DefaultFor(o.design.Source.Data)
	if !cmd.Flags().Changed("setting") {
		o.design.Settings = standard.Settings
	}
	if !cmd.Flags().Changed("runs") && o.design.Precision == nil {
		o.design.Runs, o.design.DefaultRuns = standard.Runs, true
	}
	if len(o.design.Models) == 0 {
		if err := o.useDefaultModel(cmd, engine); err != nil {
			return err
		}
	}
	if o.temporal != "" && !o.dryRun {
		return o.runOnCluster(cmd, engine, meter)
	}
	o.design.Unchecked = o.temporal != ""
	if !cmd.Flags().Changed("concurrency") && engine.Models.AllLocal(o.design.Models) {
		// llama.cpp is fastest with large batches.
		o.concurrency, engine.Models.Options.Concurrency = local.DefaultSlots, local.DefaultSlots
	}
	plan, err := engine.Planner().Plan(cmd.Context(), o.design)
	if err != nil {
		return err
	}
	if o.dryRun {
		return o.printEstimate(cmd, engine, plan, o.format)
	}
	return o.play(cmd, plan, meter, func(ctx context.Context, w *store.Writer, plan *run.Plan, opts run.Options) (run.Tally, error) {
		if err := checkUncollected(cmd, w.Store, plan, engine.Models); err != nil {
			return run.Tally{}, err
		}
		return run.Run(ctx, w, plan, engine, opts)
	})
}

// A player plays what the store lacks of a plan.
type player func(context.Context, *store.Writer, *run.Plan, run.Options) (run.Tally, error)

// play plays the plan, prints its report, and holds that to --min-score and must_pass.
func (o *runOptions) play(cmd *cobra.Command, plan *run.Plan, meter *progress.Meter, play player) error {
	return o.write(cmd, func(w *store.Writer) error {
		before, err := readLastPlayed(cmd.Context(), w.Store, plan.Name)
		if err != nil {
			return err
		}
		tally, err := play(cmd.Context(), w, plan, run.Options{Concurrency: o.concurrency, Progress: showTally(meter)})
		meter.Stop()
		finished := err == nil
		err = cmp.Or(err, before.update(cmd, w, plan.Name, tally))
		if tally.Rescored > 0 {
			notef(cmd, "The judge, the graders or the records' checks have changed, so %s had to be scored again.",
				number.Plural(tally.Rescored, "stored conversation"))
		}
		if tally.LeftOut > 0 {
			notef(cmd, `%s beyond this command's count as unfinished until "astray regrade" or a wider run scores them again.`,
				number.Plural(tally.LeftOut, "conversation"))
		}
		if err != nil && tally.Scored+tally.Failed == 0 {
			return err
		}
		if err != nil {
			err = fmt.Errorf("%w\nStopped with %d of %d scored; the same command resumes", err, tally.Scored, tally.Planned)
		}
		if err = cmp.Or(err, tally.Err()); errors.Is(err, run.ErrOutOfReach) {
			err = gateFailed(err) // a demand that the data did not meet; the same command would not help
		}
		r, printErr := o.printReport(cmd, w.Store, plan)
		if !finished || printErr != nil {
			return errors.Join(err, printErr)
		}
		return errors.Join(err, checkMustPass(cmd, w.Store, plan, r), o.checkMinScore(cmd, plan, r, tally))
	})
}

// useDefaultModel chooses the small local model and, for the demo suite, a
// design that fits a laptop.
func (o *runOptions) useDefaultModel(cmd *cobra.Command, engine *run.Local) error {
	name, d, given := local.DefaultModel, &o.design, cmd.Flags().Changed
	if !o.dryRun && o.temporal == "" {
		if _, err := local.FindServer(); err != nil {
			return badInput(err)
		}
		var err error
		if name, err = local.Default(cmd.Context(), local.Options{Progress: engine.Models.Options.Progress, Warn: engine.Models.Options.Warn}); err != nil {
			return err
		}
	}
	d.Models = []string{"local/" + name}
	if !slices.Equal(d.Source.Data, []string{"demo"}) {
		return nil
	}
	if !given("setting") {
		d.Settings = []string{"full", "sharded"}
	}
	if !given("runs") && d.Precision == nil {
		d.Runs = 1
	}
	if !given("max-tokens") {
		d.MaxTokens, d.MoreRoom = 150, false
	}
	return nil
}

func showTally(meter *progress.Meter) func(run.Tally) {
	return func(t run.Tally) {
		note := ""
		if t.Failed > 0 {
			note = fmt.Sprintf(" (%d failed)", t.Failed)
		}
		if t.Status != "" {
			note += ", " + t.Status
		}
		meter.Set(t.Scored+t.Failed, t.Planned, note)
	}
}

// printEstimate prints what the rest of a plan will use, and makes no store.
func (g *globals) printEstimate(cmd *cobra.Command, engine *run.Local, plan *run.Plan, format string) error {
	return g.readIfAny(cmd, func(st *store.Store) error {
		estimate, err := engine.Models.EstimateRun(cmd.Context(), st, plan)
		if err != nil {
			return err
		}
		if format == "json" {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(estimate)
		}
		if !estimate.RestsOnSample() && estimate.Conversations > 0 {
			trial := "--limit 2 --runs 1"
			if estimate.Precision != nil {
				trial = "--precision 20"
			}
			defer notef(cmd, "For a better guess, first run the same command with %s, which is not paid for twice.", trial)
		}
		return estimate.Write(cmd.OutOrStdout())
	})
}

// printReport prints the run's cells on the plan's data, even after Ctrl-C.
func (o *runOptions) printReport(cmd *cobra.Command, st *store.Store, plan *run.Plan) (*report.Report, error) {
	r, err := report.OfRun(context.WithoutCancel(cmd.Context()), st, plan.Name, plan.Shows)
	if err != nil {
		return nil, err
	}
	return r, report.Write(cmd.OutOrStdout(), r, o.format)
}
