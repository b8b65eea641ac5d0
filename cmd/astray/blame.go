package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/run/replay"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/analysis/blame"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/progress"
)

func init() { commands = append(commands, newBlameCommand) }

type blameOptions struct {
	*globals
	engineFlags
	samples       int
	model, format string
	dryRun        bool
}

func newBlameCommand(g *globals) *cobra.Command {
	o := &blameOptions{globals: g}
	cmd := &cobra.Command{
		Use:   "blame CONVERSATION",
		Short: "Find, by replay, the reply at which a conversation went wrong",
		Long: `Blame replays the last turn of a failed conversation, keeping none of the model's
earlier replies, then one, then two, and so on. The reply that lowers the pass
rate beyond chance is the wrong turn.

CONVERSATION is an id that "astray diagnose" or "astray view" shows, or one from
an imported log. Blame calls the model, and prints the cost first. It stores every
replay, so the same command resumes, and more --samples add only what is missing.`,
		Example: `  astray blame 412 --dry-run
  astray blame 412 --budget 0.50
  astray blame 67f9383d78abf7e0df86cd0c --replay-model openai/gpt-6-luna`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(`name one conversation; "astray diagnose" lists some that failed`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkFormat(o.format, pageFormats); err != nil {
				return err
			}
			if o.samples < blame.MinSamples || o.samples > blame.MaxSamples {
				return badInputf("--samples is %d; want %d to %d", o.samples, blame.MinSamples, blame.MaxSamples)
			}
			return interrupted(cmd, o.with(cmd, g, "replays", func(engine *run.Local, meter *progress.Meter) error {
				return o.run(cmd, engine, meter, args[0])
			}))
		},
	}
	f := cmd.Flags()
	f.IntVar(&o.samples, "samples", blame.DefaultSamples, "replays at each cut")
	f.StringVar(&o.model, "replay-model", "", "the `model` to replay with (default: the one that played; a log's must be named)")
	f.BoolVar(&o.dryRun, "dry-run", false, "print the calls, tokens and cost to expect, and call nothing")
	f.StringVar(&o.format, "format", "table", "one of "+strings.Join(pageFormats, ", "))
	o.add(cmd)
	f.Lookup("budget").Usage = "stop, resumably, before spending more than this many `USD` on these replays"
	return cmd
}

func (o *blameOptions) run(cmd *cobra.Command, engine *run.Local, meter *progress.Meter, name string) error {
	var c *store.Conversation
	var trial *blame.Trial
	err := o.read(cmd, func(st *store.Store) (err error) {
		if c, err = st.FindConversation(cmd.Context(), name); err != nil {
			return cmp.Or(refuseLogged(cmd.Context(), st, name), fmt.Errorf(`%w; "astray diagnose" lists some that failed`, err))
		}
		trial, err = o.open(cmd, st, engine, c)
		return err
	})
	if err != nil {
		return err
	}
	left, all := trial.Left()
	estimate, err := engine.Models.Estimate([]run.Forecast{{Condition: trial.Condition, Planned: all, Left: left, Outlook: trial.Outlook()}})
	switch {
	case err != nil:
		return badInput(err)
	case o.dryRun && o.format == "json":
		return report.WriteJSON(cmd.OutOrStdout(), estimate)
	case o.dryRun:
		_, err := fmt.Fprintln(cmd.OutOrStdout(), replayCost(estimate), "Nothing was called.")
		return err
	case left > 0:
		notef(cmd, "%s", replayCost(estimate))
		err = o.write(cmd, func(w *store.Writer) error { return o.play(cmd.Context(), w, engine, meter, trial) })
	}
	if still, _ := trial.Left(); still == all {
		return err
	}
	result := trial.Result()
	return errors.Join(err, writePage(cmd.OutOrStdout(), o.format, result.Page(c.Counted()), result))
}

// open refuses what cannot be replayed, before any call.
func (o *blameOptions) open(cmd *cobra.Command, st *store.Store, engine *run.Local, c *store.Conversation) (*blame.Trial, error) {
	ctx := cmd.Context()
	if err := blame.Check(c); err != nil {
		return nil, badInput(err)
	}
	_, cell, err := st.CellOf(ctx, c.Key)
	if err != nil {
		return nil, err
	}
	problem, err := run.StoredProblem(ctx, st, c.Instruction)
	if err != nil {
		return nil, err
	}
	if problem == nil {
		return nil, badInputf("the store lacks the instruction of conversation %d, so no replay could be graded; import the log again with --data", c.ID)
	}
	condition, err := o.condition(cmd, engine, cell.Condition)
	if err != nil {
		return nil, badInput(err)
	}
	if problem.Traits().GradeByLLM && condition.Judge == "" {
		return nil, badInputf("conversation %d needs a judge to grade it, and was not played with one", c.ID)
	}
	if !problem.Traits().GradeByLLM {
		if _, err := problem.Check(ctx, engine.Env); err != nil {
			return nil, badInput(err)
		}
	}
	return blame.Open(ctx, st, c, problem, blame.Design{Condition: condition, Samples: o.samples})
}

// condition returns the one under which to replay a conversation.
func (o *blameOptions) condition(cmd *cobra.Command, engine *run.Local, played transcript.Condition) (transcript.Condition, error) {
	c := played
	if played.Imported {
		if o.model == "" {
			return c, fmt.Errorf("the conversation is from a log, which does not say where %s is served; name it with --replay-model PROVIDER/NAME", played.Model)
		}
		defaults := run.Default()
		c = transcript.Condition{
			Setting: played.Setting, Remedy: transcript.NoRemedy,
			Temperature: cmp.Or(played.Temperature, &defaults.Temperatures[0]), MaxTokens: cmp.Or(played.MaxTokens, defaults.MaxTokens),
		}
	}
	info, err := engine.Models.Describe(cmp.Or(o.model, played.Model))
	if err != nil {
		return c, err
	}
	if info.Stateful {
		return c, fmt.Errorf("%s keeps the history itself, so it cannot be shown another; blame needs a model, or an app that is sent the whole conversation", info.Spec)
	}
	if o.model == "" && info.Fingerprint != played.ModelConfig {
		notef(cmd, "warning: the settings of %s have changed since this conversation was played; the replays use today's", info.Spec)
	}
	c.Model, c.ModelConfig, c.User = info.Spec, info.Fingerprint, transcript.ScriptedUser
	return c, nil
}

func (o *blameOptions) play(ctx context.Context, w *store.Writer, engine *run.Local, meter *progress.Meter, trial *blame.Trial) error {
	defer meter.Stop()
	show := func(done, all int) { meter.Set(done, all, "") }
	return replay.Play(ctx, w, trial, engine, replay.Options{Concurrency: o.concurrency, Progress: show})
}

func replayCost(e run.Estimate) string {
	cost := `an unknown cost (add the price under "prices" in astray.yaml)`
	if e.USD != nil {
		cost = fmt.Sprintf("$%.4f to $%.4f", e.USD.Low, e.USD.High)
	}
	return fmt.Sprintf("%s to make, %s stored: at most %s, %s input and %s output tokens, at %s.",
		number.Plural(e.Conversations, "replay"), number.Thousands(e.Stored), number.Plural(e.Calls.High, "call"),
		number.Thousands(e.InputTokens.High), number.Thousands(e.OutputTokens.High), cost)
}
