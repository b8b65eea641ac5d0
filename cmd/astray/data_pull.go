package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/benchmark"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/sys/cachedir"
	"github.com/astray-eval/astray/internal/text/number"
)

func newDataPullCommand() *cobra.Command {
	var o benchmark.PullOptions
	cmd := &cobra.Command{
		Use:   "pull [NAME]",
		Short: "Download a benchmark, or the paper's data set " + source.Paper,
		Long: `Pull puts a published data set in the cache, checks it, and prints where it is.
With no name it gets the paper's. "astray data list" shows the others.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch name := cmp.Or(runArg(args), source.Paper); {
			case name == source.Paper:
				return pullPaper(cmd, o.From)
			case slices.Contains(benchmark.Names(), name):
				o.Progress = cmd.ErrOrStderr()
				return pullBenchmark(cmd, benchmark.Find(name), o)
			default:
				return badInputf("there is nothing to pull for %q; use one of %s, %s", name, source.Paper, strings.Join(benchmark.Names(), ", "))
			}
		},
	}
	cmd.Flags().StringVar(&o.From, "from", "", "take the original files from this `folder`, and download nothing")
	cmd.Flags().BoolVar(&o.AcceptChanged, "accept-changed", false, "take a benchmark's files even if they are not the original ones")
	return cmd
}

func pullPaper(cmd *cobra.Command, from string) error {
	path, err := source.Pull(cmd.Context(), from, cmd.ErrOrStderr())
	if err != nil && from != "" {
		return badInput(err)
	} else if err != nil {
		return err
	}
	spider, err := cachedir.Path("spider")
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), path)
	notef(cmd, "Licence: %s.\nPlease cite: %s.", source.PaperLicence, source.PaperCite)
	notef(cmd, `The database task also needs Spider's test-suite databases. Download them from the link at
https://github.com/taoyds/test-suite-sql-eval and put each database's folder in
%s, or name their folder with --databases.`, spider)
	return nil
}

func pullBenchmark(cmd *cobra.Command, b *benchmark.Benchmark, o benchmark.PullOptions) error {
	folder, set, err := b.Pull(cmd.Context(), o)
	if _, bad := errors.AsType[benchmark.BadFiles](err); bad {
		return badInput(err)
	} else if err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), folder)
	notef(cmd, "%s is ready, as %s.\nLicence: %s.\nPlease cite: %s.", b.Name, number.Plural(len(set.Records), "record"), b.Licence, b.Cite)
	switch {
	case set.Changed:
		notef(cmd, "warning: these are not the original files, and every report will say so")
	case !b.Pinned():
		notef(cmd, "warning: astray has no checksum of %s, so only the form of its rows was checked; the original has %s",
			b.Name, number.Plural(b.Dialogues, "dialogue"))
	}
	return nil
}
