package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/cmd/astray/internal/config"
)

func init() { commands = append(commands, newInitCommand) }

func newInitCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a commented astray.yaml",
		Long: `Init writes astray.yaml, or the file that --config names, with examples of flags,
models, apps and prices, all commented out. It never overwrites a file.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path := cmp.Or(g.configPath, config.DefaultPath)
			if err := config.Create(path); err != nil {
				return badInput(err)
			}
			notef(cmd, "Wrote %s. Remove the # before the lines that you need.", path)
			return nil
		},
	}
}
