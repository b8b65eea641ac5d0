package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/serve/env"
	"github.com/astray-eval/astray/internal/serve/guard"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/ui/progress"
)

func init() { commands = append(commands, newEnvCommand) }

// envKeyVariable holds the key; a flag would show in the list of processes.
const envKeyVariable = "ASTRAY_ENV_KEY"

type envFlags struct {
	engineFlags
	opts        env.Options
	source      source.Options
	split       splitOrAll
	judges      []string
	listen      string
	skipInvalid bool
}

// A splitOrAll is the value of a --split whose default is not the whole data.
type splitOrAll struct{ data.Split }

func (s *splitOrAll) Set(name string) error {
	if name == "all" {
		name = string(data.All)
	}
	if s.Split.Set(name) != nil {
		return errors.New("want train, held-out or all")
	}
	return nil
}

func newEnvCommand(g *globals) *cobra.Command {
	o := &envFlags{split: splitOrAll{data.Train}}
	cmd := &cobra.Command{
		Use:   "env --data DATA",
		Short: "Serve conversations as an environment for reinforcement learning",
		Long: `Env serves episodes over OpenEnv's WebSocket protocol. Give the printed address
to its client. Each action is a reply of the model that you train. The reward is
the final answer's score, less a penalty for guessing facts not yet given.

A built-in suite gives a fresh problem for every seed. Nothing is stored.

If ` + envKeyVariable + ` is set, clients must send it as a bearer token. It must be
set to listen anywhere but on loopback.`,
		Example: "  astray env --data easy --task math",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return o.with(cmd, g, "episodes", func(engine *run.Local, _ *progress.Meter) error {
				return o.serve(cmd, engine.Models)
			})
		},
	}
	f := cmd.Flags()
	sourceFlags(cmd, &o.source)
	split := f.Lookup("split")
	split.Value, split.DefValue = &o.split, string(data.Train)
	split.Usage = "the `part` of the data that seeds choose from: train, held-out or all"
	f.StringVar((*string)(&o.opts.Setting), "setting", string(sim.Sharded),
		"unless reset names another: one of "+strings.Join(sim.SettingNames(), ", "))
	f.IntVar(&o.opts.Shards, "shards", 0, "merge the shards into this many turns, unless reset says otherwise")
	f.BoolVar(&o.opts.PlayAll, "play-all", false, "send every shard, even after a right answer, as the built-in suites do")
	f.StringVar(&o.opts.User, "user-model", "", "a `model` to play the user (default: the shards are sent as written)")
	judgeModelFlag(cmd, &o.judges, "a `model` to grade what no rule can, and read the replies that the rules are unsure of")
	f.BoolVar(&o.skipInvalid, "skip-invalid", false, "go on without the records that cannot be used")
	f.StringVar(&o.listen, "listen", "127.0.0.1:8500", "the `address` to listen on")
	f.IntVar(&o.opts.MaxSessions, "max-sessions", env.DefaultMaxSessions, "the most connections at once")
	f.DurationVar(&o.opts.Idle, "idle-timeout", env.DefaultIdle, "close a connection that sends nothing for this `time`")
	o.add(cmd)
	f.Lookup("budget").Usage = "fail episodes once the judge and the user model have cost this many `USD`"
	return cmd
}

func (o *envFlags) serve(cmd *cobra.Command, models *run.Models) error {
	switch {
	case len(o.source.Data) == 0:
		return misuse(cmd, errors.New("name the records with --data"))
	case o.opts.MaxSessions < 1 || o.opts.Idle <= 0 || o.opts.Shards < 0:
		return badInputf("--max-sessions and --idle-timeout must be above 0, and --shards 0 or more")
	}
	o.opts.Key = strings.TrimSpace(os.Getenv(envKeyVariable))
	ln, err := guard.Listen(o.listen, o.opts.Key != "")
	if errors.Is(err, guard.ErrNeedsKey) {
		return badInputf("--listen %s: %w: set %s to what clients must send", o.listen, err, envKeyVariable)
	} else if err != nil {
		return badInputf("--listen: %w", err)
	}
	defer ln.Close()
	if err := o.openModels(cmd.Context(), models); err != nil {
		return err
	}
	if err := o.load(cmd); err != nil {
		return err
	}
	server, err := env.New(o.opts)
	if err != nil {
		return badInput(err)
	}
	url := "http://" + ln.Addr().String()
	notef(cmd, "Serving %d records or templates (--split %s) at %s", server.Size(), cmp.Or(o.opts.Split, "all"), url)
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), url); err != nil {
		return err
	}
	return server.Serve(cmd.Context(), ln)
}

// openModels opens the judges and the user model, with the defaults of a run.
func (o *envFlags) openModels(ctx context.Context, models *run.Models) error {
	judges, err := models.DescribeJudges(o.judges)
	if err != nil {
		return err
	}
	c, defaults := &o.opts.Condition, run.Default()
	*c, o.opts.Env = c.WithJudges(judges...), o.env
	c.MaxTokens, c.UserTemperature = defaults.MaxTokens, &defaults.UserTemperatures[0]
	if o.opts.Env.Judges, err = models.OpenJudges(ctx, *c); err != nil || c.User == "" {
		return err
	}
	if _, err = models.DescribeHelper(c.User, "--user-model"); err == nil {
		o.opts.UserModel, err = models.Open(ctx, c.User)
	}
	return err
}

// load reads and checks the records, as a run does.
func (o *envFlags) load(cmd *cobra.Command) error {
	o.source.SkipRejected = true
	set, err := source.Load(o.source)
	if err != nil {
		return badInput(err)
	}
	if err := set.Check(cmd.Context(), o.opts.Env); err != nil {
		return err
	}
	if err := set.Err(20); err != nil && (!o.skipInvalid || len(set.Problems) == 0) {
		return badInput(err)
	}
	if n := len(set.Invalid) + len(set.Absent) + len(set.Warnings); n > 0 {
		notef(cmd, `warning: %s "astray data check" lists the faults.`, set.Summary())
	}
	if slices.ContainsFunc(set.Problems, func(p task.Problem) bool { return p.Record().IsBenchmark() }) {
		notef(cmd, "warning: these are a benchmark's items; a model that trains on them can no longer be measured by it")
	}
	o.opts.Problems, o.opts.DataSeed, o.opts.Split = set.Problems, o.source.Seed, o.split.Split
	return nil
}
