package main

import (
	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/run/cluster"
	"github.com/astray-eval/astray/internal/sys/interrupt"
)

func init() { commands = append(commands, newWorkerCommand) }

func newWorkerCommand(g *globals) *cobra.Command {
	var address string
	var concurrency int
	var opts cluster.WorkerOptions
	cmd := &cobra.Command{
		Use:   "worker --temporal ADDRESS",
		Short: "Play the turns of runs that are spread over many machines",
		Long: `Worker takes turns from any "astray run --temporal" at the same address, calls
the models and grades the replies. It uses its own keys, Python, databases and
local models, and a model or app that its astray.yaml names stands for the
run's of that name. It writes no store.

TEMPORAL_NAMESPACE, TEMPORAL_API_KEY and TEMPORAL_TLS set up the connection.`,
		Example: `  astray worker --temporal 127.0.0.1:7233 --concurrency 64`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkConcurrency(concurrency); err != nil {
				return err
			}
			opts.Providers = g.providerOptions(cmd)
			opts.Providers.Concurrency = concurrency
			c, err := dialCluster(cmd, address)
			if err != nil {
				return err
			}
			defer c.Close()
			interrupt.LetFinish(cmd.Context())
			return c.Work(cmd.Context(), opts)
		},
	}
	f := cmd.Flags()
	f.StringVar(&address, "temporal", "", "the `address` of the Temporal service, as HOST:PORT")
	f.IntVar(&concurrency, "concurrency", run.DefaultConcurrency, "the most turns that this worker plays at once")
	f.StringArrayVar(&opts.Commands, "allow-command", nil, "a `command` that records' checks may run, with any further arguments; may be repeated")
	graderFlags(cmd, &opts.Env)
	_ = cmd.MarkFlagRequired("temporal") // it exists
	return cmd
}
