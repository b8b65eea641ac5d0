package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/ui/progress"
)

func init() { commands = append(commands, newRegradeCommand) }

func newRegradeCommand(g *globals) *cobra.Command {
	var flags engineFlags
	cmd := &cobra.Command{
		Use:   "regrade [RUN]",
		Short: "Read and grade a run's conversations again",
		Long: `Regrade applies today's rules and databases to stored replies, with no call to
the model under test, and none to the judge for what it has answered before.
A conversation that stopped early on a verdict that no longer holds becomes
unfinished, and "astray run" continues it.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var stored store.Run
			err := g.read(cmd, func(st *store.Store) (err error) {
				if stored, err = st.Run(cmd.Context(), runArg(args)); err != nil {
					return err
				}
				return refuseAudits(cmd.Context(), st, `"astray audit" on the same files applies today's rules`, stored.Name)
			})
			if err != nil {
				return err
			}
			return interrupted(cmd, flags.with(cmd, g, "conversations", func(engine *run.Local, _ *progress.Meter) error {
				return g.write(cmd, func(w *store.Writer) error {
					n, err := engine.Regrade(cmd.Context(), w, stored, flags.concurrency)
					if err != nil {
						return err
					}
					return printRegraded(cmd, n)
				})
			}))
		},
	}
	flags.add(cmd)
	return cmd
}

func printRegraded(cmd *cobra.Command, n run.Regraded) error {
	fmt.Fprintf(cmd.OutOrStdout(), "Regraded %d conversations: %d changed score, %d are now unfinished.\n", n.Total, n.Changed, n.Unfinished)
	if n.Unfinished > 0 {
		notef(cmd, `The same "astray run" continues the unfinished ones.`)
	}
	if n.NoRecord > 0 {
		notef(cmd, `%d were left as they are, for want of their instructions; import them again with --data.`, n.NoRecord)
	}
	if n.Failed > 0 {
		return fmt.Errorf("%d could not be graded, and keep their old verdicts. The last error: %w", n.Failed, n.LastError)
	}
	return nil
}
