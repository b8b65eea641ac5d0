package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/version"
)

func init() { commands = append(commands, newVersionCommand) }

func newVersionCommand(*globals) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "astray %s (store format %d, %s, %s/%s)\n",
				version.String(), store.Format, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
