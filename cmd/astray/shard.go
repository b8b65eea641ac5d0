package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/run/shard"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/ui/progress"
)

func init() { commands = append(commands, newShardCommand) }

type shardOptions struct {
	*globals
	engineFlags
	job         shard.Options
	columns     shard.Columns
	verifyModel string
	judge       string
	format      string
	dryRun      bool
}

func newShardCommand(g *globals) *cobra.Command {
	o := &shardOptions{globals: g, job: shard.Options{Design: run.Default()}}
	cmd := &cobra.Command{
		Use:   "shard FILE",
		Short: "Turn your own prompts into multi-turn tests",
		Long: `Shard reads prompts with their answers or checks, cuts each into a goal and
facts, and prints records for "astray run". A model does the cutting, or with no
--model a free splitter. Records that have shards keep them, so the output can
be edited and read again.

--verify tests that a model does as well with the shards as with the prompt.
The same command resumes, and plays only the records that have changed.`,
		Example: `  astray shard prompts.csv > tests.jsonl
  astray shard prompts.csv --model openai/gpt-6-luna --verify --format csv > review.csv
  astray shard review.csv --model openai/gpt-6-luna --verify > tests.jsonl`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return interrupted(cmd, o.with(cmd, g, "done", func(engine *run.Local, meter *progress.Meter) error {
				return o.shard(cmd, args[0], engine, meter)
			}))
		},
	}
	d, f := &o.job.Design, cmd.Flags()
	f.StringVar(&o.job.Model, "model", "", "the `model` that writes the shards (default: split sentences by rule)")
	f.StringVar(&o.columns.Prompt, "prompt-column", "", "the `column` or field of the prompts (default: prompt or question)")
	f.StringVar(&o.columns.Answer, "answer-column", "", "the `column` or field of the answers (default: answer)")
	f.BoolVar(&o.job.Verify, "verify", false, "keep or reject each record by playing full, concat and shuffle-concat")
	f.StringVar(&o.verifyModel, "verify-model", "", "the `model` that --verify plays (default: --model)")
	f.IntVar(&d.Runs, "runs", shard.DefaultRuns, "the most conversations that verify a record in each setting")
	f.Float64Var(&d.Temperatures[0], "temperature", d.Temperatures[0], "of the model that verifies")
	f.IntVar(&d.MaxTokens, "max-tokens", d.MaxTokens, "of each reply; reasoning models need 10000 or more")
	f.Int64Var(&d.Seed, "seed", 0, "of the sampling")
	judgeFlags(cmd, &d.JudgeModels, &o.judge)
	f.BoolVar(&o.dryRun, "dry-run", false, "print the calls, tokens and cost to expect, and call nothing")
	f.StringVar(&o.format, "format", "jsonl", "of the records: "+strings.Join(shard.Formats, ", "))
	o.add(cmd)
	return cmd
}

// settle checks the flags, and completes the job's options from them.
func (o *shardOptions) settle(cmd *cobra.Command, path string) (err error) {
	d := &o.job.Design
	d.Models = []string{cmp.Or(o.verifyModel, o.job.Model)}
	switch {
	case o.job.Verify && d.Models[0] == "":
		return misuse(cmd, errors.New("--verify needs a model: name one with --verify-model, or with --model to have it write the shards too"))
	case o.job.Verify && (d.Runs < 1 || d.Runs > shard.MaxRuns):
		return badInputf("--runs is %d; want 1 to %d", d.Runs, shard.MaxRuns)
	case d.MaxTokens < 1:
		return badInputf("--max-tokens is %d; want 1 or more", d.MaxTokens)
	}
	o.job.Name, o.job.Concurrency = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), o.concurrency
	d.MoreRoom = !cmd.Flags().Changed("max-tokens")
	d.JudgeAlways, err = judgeAlways(o.judge, d.JudgeModels)
	return err
}

func (o *shardOptions) shard(cmd *cobra.Command, path string, engine *run.Local, meter *progress.Meter) error {
	if err := o.settle(cmd, path); err != nil {
		return err
	}
	entries, bad, err := shard.Read(path, o.columns)
	if err = cmp.Or(err, shard.Writable(entries, o.format)); err != nil {
		return badInput(err)
	}
	for _, err := range bad {
		notef(cmd, "not sharded: %v", err)
	}
	if len(entries) == 0 {
		return badInputf("%s holds no prompt that can be used", path)
	}
	phase := ""
	o.job.Progress = func(done, total int, what string) {
		if what != phase {
			phase = what
			meter.Stop()
		}
		meter.Set(done, total, " ("+what+")")
	}
	job, err := shard.NewJob(cmd.Context(), engine, entries, o.job)
	switch {
	case err != nil:
		return err
	case o.dryRun:
		return o.printForecast(cmd, engine, job)
	case job.NeedsStore():
		err = o.write(cmd, func(w *store.Writer) error { return job.Run(cmd.Context(), w) })
	}
	meter.Stop()
	if exitCode(err) == 2 {
		return err
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	return cmp.Or(shard.Write(out, entries, o.format), out.Flush(), summarizeShards(cmd, entries, len(bad), err))
}

// summarizeShards lists what needs a person's eye, and counts the rest. It
// returns stopped, or else an error if a prompt has no record.
func summarizeShards(cmd *cobra.Command, entries []*shard.Entry, unread int, stopped error) error {
	counts := make(map[data.Status]int)
	written := 0
	for _, e := range entries {
		if e.Err != nil {
			notef(cmd, "not sharded: %v", e.Err)
		}
		if !e.Sharded() {
			continue
		}
		counts[e.Status]++
		if written++; e.Status == data.Rejected || e.Status == data.Unverified && e.Reason != "" && stopped == nil {
			notef(cmd, "%s: %v", e.Status, e.Record().Errorf("", "%s", e.Reason))
		}
	}
	all := len(entries) + unread
	notef(cmd, "Wrote %d of %d records: %d kept, %d rejected, %d unverified.",
		written, all, counts[data.Kept], counts[data.Rejected], counts[data.Unverified])
	if stopped == nil && written < all {
		return fmt.Errorf("%d of %d prompts could not be sharded; mend them, write their shards yourself, or try another --model", all-written, all)
	}
	return stopped
}

// printForecast prints what the rest of a job will use, and makes no store.
func (o *shardOptions) printForecast(cmd *cobra.Command, engine *run.Local, job *shard.Job) error {
	return o.readIfAny(cmd, func(st *store.Store) error {
		forecasts, unsharded, err := job.Forecast(cmd.Context(), st)
		if err != nil {
			return err
		}
		estimate, err := engine.Models.Estimate(forecasts)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Prompts for the model to shard: %d.\n", unsharded)
		if o.job.Verify {
			fmt.Fprintln(cmd.OutOrStdout(), "The conversations are the most that verification may need; it stops early where it can.")
		}
		return estimate.Write(cmd.OutOrStdout())
	})
}
