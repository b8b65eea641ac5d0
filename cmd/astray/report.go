package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/ui/viewer"
)

func init() { commands = append(commands, newReportCommand) }

func newReportCommand(g *globals) *cobra.Command {
	var format string
	var paper bool
	formats := slices.Concat(report.Formats, []string{"html"})
	cmd := &cobra.Command{
		Use:   "report [RUN]...",
		Short: "Show what each model scored, and what it lost over several turns",
		Long: `Report shows the scores of the named runs, or of the latest, each with its 95%
interval. It calls no model, and can read a run that is still being played.`,
		Example: `  astray report
  astray report before after --format csv
  astray report --format html > report.html
  astray report --paper`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkFormat(format, formats); err != nil {
				return err
			}
			return g.read(cmd, func(st *store.Store) error {
				runs, err := namedRuns(cmd.Context(), st, args)
				if err != nil {
					return badInput(err)
				}
				if slices.ContainsFunc(runs, isAudit) {
					return reportAudit(cmd, st, runs, format)
				}
				if format == "html" {
					return viewer.WriteReport(cmd.Context(), cmd.OutOrStdout(), st, runs, paper)
				}
				r, err := report.Build(cmd.Context(), st, runs, report.Options{})
				if err != nil {
					return err
				}
				if paper {
					r.AddPaper()
				}
				return report.Write(cmd.OutOrStdout(), r, format)
			})
		},
	}
	cmd.Flags().StringVar(&format, "format", "table", "one of "+strings.Join(formats, ", "))
	cmd.Flags().BoolVar(&paper, "paper", false, "set the figures beside the published ones, and say where the protocols differ")
	return cmd
}

func checkFormat(format string, formats []string) error {
	if !slices.Contains(formats, format) {
		return badInputf("unknown --format %q; use one of %s", format, strings.Join(formats, ", "))
	}
	return nil
}

// namedRuns returns each named run once, or the latest if none is named.
func namedRuns(ctx context.Context, st *store.Store, names []string) ([]store.Run, error) {
	if len(names) == 0 {
		names = []string{""}
	}
	var runs []store.Run
	for _, name := range names {
		run, err := st.Run(ctx, name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(runs, func(r store.Run) bool { return r.ID == run.ID }) {
			runs = append(runs, run)
		}
	}
	return runs, nil
}
