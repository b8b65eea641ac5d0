package main

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/analysis/diagnose"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/ui/layout"
)

func init() { commands = append(commands, newDiagnoseCommand) }

func newDiagnoseCommand(g *globals) *cobra.Command {
	var format, condition string
	var tasks []string
	cmd := &cobra.Command{
		Use:   "diagnose [RUN]",
		Short: "Say why a model got lost, and what to try",
		Long: `Diagnose gives each failed conversation a cause, looks for the habits that lose
a model its way, and names conversations for "astray blame". It calls no model.

It reads the latest run unless one is named. RUN:MODEL, or MODEL alone, picks one
model of several.`,
		Example: `  astray diagnose
  astray diagnose demo:gpt-6-luna --task math
  astray diagnose --condition "sharded + restate" --format json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkFormat(format, pageFormats); err != nil {
				return err
			}
			return g.read(cmd, func(st *store.Store) error {
				const advice = `"astray report" ranks its kinds of failure, or name a run that was played`
				if err := refuseAudits(cmd.Context(), st, advice, runArg(args)); err != nil {
					return err
				}
				run, err := readSelection(cmd.Context(), st, runArg(args), tasks)
				if err != nil {
					return err
				}
				r, err := diagnose.Build(cmd.Context(), st, run, diagnose.Options{Keep: func(_ *report.Model, s *report.Series) bool {
					return condition == "" || s.Label == condition
				}})
				if err != nil {
					return err
				}
				if slices.ContainsFunc(run.Models, func(m *report.Model) bool { return m.Pushback() != nil }) {
					notef(cmd, `The setting pushback is left out; "astray report" says which challenges changed its answers.`)
				}
				if slices.ContainsFunc(run.Models, func(m *report.Model) bool { return m.Benchmarks() != nil }) {
					notef(cmd, `Benchmarks are left out; "astray report" has their figures by turn and by category.`)
				}
				if len(r.Diagnoses) == 0 {
					return nothingToDiagnose(run, condition)
				}
				return writePage(cmd.OutOrStdout(), format, r.Page(), r)
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&format, "format", "table", "one of "+strings.Join(pageFormats, ", "))
	f.StringSliceVar(&tasks, "task", nil, "only these tasks")
	f.StringVar(&condition, "condition", "", "only this multi-turn `setting`, as the report words it (default: all, and sharded in full)")
	return cmd
}

// readSelection reports on what a user names: a run, a model, RUN:MODEL, or the latest run.
func readSelection(ctx context.Context, st *store.Store, name string, tasks []string) (*report.Run, error) {
	if name == "" {
		latest, err := st.Run(ctx, "")
		if err != nil {
			return nil, err
		}
		name = latest.Name
	}
	all, err := report.ReadCatalogue(ctx, st)
	if err != nil {
		return nil, err
	}
	found := all.Find(name)
	if len(found) == 0 {
		return nil, badInputf("the store has no run or model %q; it has %s", name, all)
	}
	run, err := found[0].Read(ctx, st, tasks...)
	if err != nil {
		return nil, err
	}
	for _, task := range tasks {
		if !slices.ContainsFunc(run.Models, func(m *report.Model) bool {
			return slices.ContainsFunc(m.Cells, func(c *report.Cell) bool { return c.Task == task })
		}) {
			return nil, badInputf(`%s has no task %q; "astray report" lists those that it has`, name, task)
		}
	}
	return run, nil
}

func nothingToDiagnose(run *report.Run, condition string) error {
	var labels []string
	for _, m := range run.Models {
		for _, s := range m.Series {
			if label := `"` + s.Label + `"`; diagnose.Covers(s.Setting) && !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
	}
	if len(labels) == 0 {
		return badInputf("the run %s has no multi-turn setting to diagnose; add sharded to --setting", run.Name)
	}
	return badInputf("the run %s has no multi-turn setting %q; it has %s", run.Name, condition, strings.Join(labels, ", "))
}

// pageFormats are those of [writePage].
var pageFormats = []string{"table", "json", "markdown"}

// writePage writes a result as its page, or as JSON.
func writePage(w io.Writer, format string, page layout.Page, result any) error {
	switch format {
	case "json":
		return report.WriteJSON(w, result)
	case "markdown":
		return page.WriteMarkdown(w)
	}
	return page.WriteText(w)
}
