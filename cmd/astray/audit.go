package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/analysis/audit"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/run/review"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/ui/progress"
)

func init() { commands = append(commands, newAuditCommand) }

type auditOptions struct {
	*globals
	engineFlags
	design         review.Design
	judges, models []string
	name, format   string
	dryRun         bool

	skipped int // parts of the logs that could not be read
	retries int // replies that are left out, since their request was made again
}

func newAuditCommand(g *globals) *cobra.Command {
	o := &auditOptions{globals: g}
	cmd := &cobra.Command{
		Use:   "audit FILE...",
		Short: "Find where real users got lost, in your chat logs",
		Long: `Audit reads chat logs (OpenAI or Anthropic messages, ShareGPT, a ChatGPT export,
OpenTelemetry spans), and finds plain signs of trouble by rule. The conversations
become a run for "astray view", and "astray export --format script" makes tests.

--judge-model also finds what the user asked for and the last answer lost. With
--model too, it measures the loss against the same words in one message.

Nothing leaves this machine unless one of those two is on the command line; they
are never taken from astray.yaml. The same command resumes, and pays only for
conversations that are new or have changed.`,
		Example: `  astray audit chats.jsonl
  astray audit chats.jsonl --judge-model openai/gpt-6-sol --limit 200 --dry-run
  astray audit chats.jsonl --judge-model openai/gpt-6-sol --model openai/gpt-6-luna`,
		Args:              cobra.MinimumNArgs(1),
		PersistentPreRunE: o.loadConfigButModels,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.settle(cmd, args); err != nil {
				return err
			}
			return interrupted(cmd, o.with(cmd, g, "conversations", func(engine *run.Local, meter *progress.Meter) error {
				return o.audit(cmd, args, engine.Models, meter)
			}))
		},
	}
	d, f := &o.design, cmd.Flags()
	f.StringArrayVar(&o.judges, "judge-model", nil, "a `model` to read the conversations, which are sent to it")
	f.StringArrayVar(&o.models, "model", nil, "the logs' own `model`, to answer each user's words in one message")
	f.StringVar(&o.name, "name", "", "of the `run` (default: audit- and the first file's name)")
	f.IntVar(&d.Limit, "limit", 0, "have the judge read only a random sample of `N` conversations")
	f.Int64Var(&d.Seed, "seed", 0, "of that sample, and of the model's sampling")
	f.Float64Var(&d.Temperature, "temperature", 1, "of --model; give the one that your application uses")
	f.IntVar(&d.MaxTokens, "max-tokens", 4000, "of each answer of --model")
	f.BoolVar(&o.dryRun, "dry-run", false, "print how much text would go where, and the cost, and call nothing")
	f.StringVar(&o.format, "format", "table", "one of "+strings.Join(pageFormats, ", "))
	o.addCallFlags(cmd)
	return cmd
}

// loadConfigButModels keeps a file that was written for other commands from sending logs away.
func (o *auditOptions) loadConfigButModels(cmd *cobra.Command, args []string) error {
	judges, models := slices.Clone(o.judges), slices.Clone(o.models)
	err := o.loadConfig(cmd, args)
	if len(judges) < len(o.judges) {
		notef(cmd, "The judge in the config file is not used: audit sends logs only to models on the command line.")
	}
	o.judges, o.models = judges, models
	return err
}

// settle checks the flags, and completes the options from them.
func (o *auditOptions) settle(cmd *cobra.Command, paths []string) error {
	d := &o.design
	d.Judge, d.Model = cmp.Or(o.judges...), cmp.Or(o.models...)
	switch {
	case len(o.judges) > 1 || len(o.models) > 1:
		return misuse(cmd, errors.New("audit takes one --judge-model and one --model; audit again for another"))
	case d.Model != "" && d.Judge == "":
		return misuse(cmd, errors.New("--model needs --judge-model, to hold both answers to the same requirements"))
	case d.Limit < 0:
		return badInputf("--limit is %d; want 1 or more", d.Limit)
	case d.MaxTokens < 1:
		return badInputf("--max-tokens is %d; want 1 or more", d.MaxTokens)
	case !(0 <= d.Temperature && d.Temperature <= 2):
		return badInputf("--temperature is %v; want 0 to 2", d.Temperature)
	}
	if strings.TrimSpace(o.name) == "" {
		file := filepath.Base(paths[0])
		o.name = strings.TrimRight("audit-"+strings.TrimSuffix(file, filepath.Ext(file)), "-.")
	}
	return checkFormat(o.format, pageFormats)
}

// maxSkipped is how many unreadable parts of the logs are listed.
const maxSkipped = 100

func (o *auditOptions) audit(cmd *cobra.Command, paths []string, models *run.Models, meter *progress.Meter) (err error) {
	var job *review.Job
	if o.design.Judge != "" {
		if job, err = review.NewJob(models, o.design); err != nil {
			return badInput(err)
		}
	}
	logs := audit.Logs{Paths: paths, Skipped: func(err error) {
		if o.skipped++; o.skipped <= maxSkipped {
			notef(cmd, "not read: %v", err)
		}
	}}
	logs.Retried = func(replies int) { o.retries += replies }
	if o.dryRun {
		err = o.printDryRun(cmd, job, logs)
	} else {
		err = o.write(cmd, func(w *store.Writer) error { return o.run(cmd, w, job, logs, meter) })
	}
	if _, unreadable := errors.AsType[audit.ReadError](err); unreadable {
		return badInput(err)
	}
	if err == nil && o.skipped > 0 {
		return badInputf("%s of the logs could not be read, and the rest went on", number.Plural(o.skipped, "part"))
	}
	return err
}

func (o *auditOptions) run(cmd *cobra.Command, w *store.Writer, job *review.Job, logs audit.Logs, meter *progress.Meter) error {
	added, err := audit.Add(cmd.Context(), w, o.name, logs)
	if err != nil {
		return err
	}
	if added.Earlier > 0 {
		notef(cmd, `The run %s also keeps %s from earlier logs, which "astray report" includes.`,
			o.name, number.Plural(added.Earlier, "conversation"))
	}
	if o.retries > 0 {
		notef(cmd, "Left out: %s. Where a request was made again and got another reply, only one is audited.",
			number.Plural(o.retries, "retried request"))
	}
	var stopped error
	if job != nil {
		show := func(done, all int) { meter.Set(done, all, "") }
		stopped = job.Run(cmd.Context(), w, &added, review.Options{Concurrency: o.concurrency, Progress: show})
		if meter.Stop(); exitCode(stopped) == 2 {
			return stopped
		}
	}
	r, err := audit.Build(context.WithoutCancel(cmd.Context()), w.Store, added.Run, audit.Options{Only: added.IDs})
	if err != nil {
		return errors.Join(stopped, err)
	}
	r.Skipped, r.Retries = o.skipped, o.retries
	if n, last := r.Errors(); n > 0 && job != nil && stopped == nil {
		stopped = fmt.Errorf("%s ended in an error. The same command repeats calls that failed; "+
			"for verdicts that cannot be used, try a stronger --judge-model. The last error: %s",
			number.Plural(n, "review"), last)
	}
	return errors.Join(stopped, writePage(cmd.OutOrStdout(), o.format, r.Page(), r))
}

// printDryRun prints what the rest of the audit will send, and makes no store.
func (o *auditOptions) printDryRun(cmd *cobra.Command, job *review.Job, logs audit.Logs) error {
	return o.readIfAny(cmd, func(st *store.Store) error {
		e, err := review.DryRun(cmd.Context(), st, job, logs)
		if err != nil {
			return err
		}
		return writePage(cmd.OutOrStdout(), o.format, e.Page(), e)
	})
}
