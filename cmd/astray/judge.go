package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/run/judgecheck"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/progress"
)

func init() { commands = append(commands, newJudgeCommand) }

func newJudgeCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "judge",
		Short: "Find out how far a judge can be trusted",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newJudgeCheckCommand(g))
	return cmd
}

type judgeCheckOptions struct {
	*globals
	engineFlags
	judges []string
	limit  int
	seed   int64
	format string
	dryRun bool
}

func newJudgeCheckCommand(g *globals) *cobra.Command {
	o := &judgeCheckOptions{globals: g}
	cmd := &cobra.Command{
		Use:   "check --judge-model M... [LABELLED.jsonl]",
		Short: "Measure a judge on replies whose right verdict is known",
		Long: `Check asks each judge, as a run would, about replies whose right verdict is known.
It reports how often the judge agrees, and whether length sways it.

With no file it generates pairs of a good and a flawed reply. A file has your own
labels, a line for each reply:

  {"prompt": "…", "reply": "…", "checklist": ["It is polite."], "label": "pass"}

Every reply of a judge is stored, so the same command resumes, and one more judge
or a higher --limit pays only for what is new.`,
		Example: `  astray judge check --judge-model openai/gpt-6-luna --dry-run
  astray judge check --judge-model openai/gpt-6-luna --judge-model ollama/llama3.2 mine.jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(o.judges) == 0 {
				return misuse(cmd, errors.New("name the judge with --judge-model"))
			}
			if err := checkFormat(o.format, pageFormats); err != nil {
				return err
			}
			examples, err := o.examples(args)
			if err != nil {
				return badInput(err)
			}
			return interrupted(cmd, o.with(cmd, g, "questions", func(engine *run.Local, meter *progress.Meter) error {
				judges, err := engine.Models.DescribeJudges(o.judges)
				if err != nil {
					return err
				}
				if o.dryRun {
					return o.printEstimate(cmd, engine.Models, examples, judges)
				}
				return o.run(cmd, engine.Models, meter, examples, judges, len(args) == 0)
			}))
		},
	}
	f := cmd.Flags()
	judgeModelFlag(cmd, &o.judges, "a `model` to check")
	f.IntVar(&o.limit, "limit", 0,
		fmt.Sprintf("generate `N` pairs (default %d), or use a file's first N replies", judgecheck.DefaultPairs))
	f.Int64Var(&o.seed, "data-seed", 0, "of the generated pairs")
	f.BoolVar(&o.dryRun, "dry-run", false, "print the calls, tokens and cost to expect, and call nothing")
	f.StringVar(&o.format, "format", "table", "one of "+strings.Join(pageFormats, ", "))
	o.addCallFlags(cmd)
	return cmd
}

func (o *judgeCheckOptions) examples(args []string) ([]judgecheck.Example, error) {
	switch {
	case o.limit < 0:
		return nil, fmt.Errorf("--limit is %d; want 1 or more", o.limit)
	case len(args) > 0:
		return judgecheck.ReadLabelled(args[0], o.limit)
	case o.limit > judgecheck.MaxPairs:
		return nil, fmt.Errorf("--limit is %d; want at most %d pairs", o.limit, judgecheck.MaxPairs)
	}
	return judgecheck.Generate(o.seed, cmp.Or(o.limit, judgecheck.DefaultPairs)), nil
}

// run asks what the store lacks, and prints the result, even after Ctrl-C.
func (o *judgeCheckOptions) run(
	cmd *cobra.Command, models *run.Models, meter *progress.Meter,
	examples []judgecheck.Example, judges []transcript.JudgeID, generated bool,
) error {
	return o.write(cmd, func(w *store.Writer) error {
		trial, err := judgecheck.Open(cmd.Context(), w.Store, examples, judges)
		if err != nil {
			return err
		}
		err = trial.Play(cmd.Context(), w, models, judgecheck.Options{
			Concurrency: o.concurrency, Progress: func(done, all int) { meter.Set(done, all, "") },
		})
		meter.Stop()
		result := trial.Result(context.WithoutCancel(cmd.Context()), generated)
		if len(result.Rows) == 0 {
			return err
		}
		return errors.Join(err, writePage(cmd.OutOrStdout(), o.format, result.Page(), result))
	})
}

// printEstimate prints what the questions that are left will use, and makes no store.
func (o *judgeCheckOptions) printEstimate(
	cmd *cobra.Command, models *run.Models, examples []judgecheck.Example, judges []transcript.JudgeID,
) error {
	return o.readIfAny(cmd, func(st *store.Store) error {
		trial, err := judgecheck.Open(cmd.Context(), st, examples, judges)
		if err != nil {
			return err
		}
		estimate, err := models.Estimate(trial.Forecasts(cmd.Context()))
		if err != nil {
			return err
		}
		if o.format == "json" {
			return report.WriteJSON(cmd.OutOrStdout(), estimate)
		}
		return estimate.WriteQuestions(cmd.OutOrStdout())
	})
}
