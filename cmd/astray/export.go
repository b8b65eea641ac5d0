package main

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/lic"
	"github.com/astray-eval/astray/internal/store"
)

func init() { commands = append(commands, newExportCommand) }

func newExportCommand(g *globals) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "export [RUN] --format lic",
		Short: "Print a run's conversations as logs",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if format != "lic" {
				return misuse(cmd, fmt.Errorf("--format is %q; want lic", format))
			}
			return g.read(cmd, func(st *store.Store) error {
				run, err := st.Run(cmd.Context(), runArg(args))
				if err != nil {
					return err
				}
				out := bufio.NewWriter(cmd.OutOrStdout())
				_, err = lic.Export(cmd.Context(), out, st, run, func(store.Instruction) bool { return true })
				return errors.Join(err, out.Flush())
			})
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "lic, the paper's log format")
	return cmd
}
