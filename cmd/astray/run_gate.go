package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/analysis/compare"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// isPlanned reports whether the plan has the cell's condition. A run's report also
// shows the models and settings of earlier commands, which this one does not answer for.
func isPlanned(plan *run.Plan, c *report.Cell) bool {
	hash := c.Stored.Condition.Unjudged().Hash()
	return slices.ContainsFunc(plan.Conditions, func(k transcript.Condition) bool { return k.Unjudged().Hash() == hash })
}

// checkMustPass fails if a must_pass record of the plan has a failed run, or no scored one.
func checkMustPass(cmd *cobra.Command, st *store.Store, plan *run.Plan, r *report.Report) error {
	checked := make(map[[2]string]bool) // by task and id
	for _, p := range plan.Problems {
		if record := p.Record(); record.MustPass {
			checked[[2]string{record.Task, record.ID}] = false
		}
	}
	if len(checked) == 0 {
		return nil
	}
	ctx := context.WithoutCancel(cmd.Context())
	stored, err := st.Run(ctx, plan.Name)
	if err != nil {
		return err
	}
	cells := slices.DeleteFunc(slices.Clone(r.Cells), func(c *report.Cell) bool { return !isPlanned(plan, c) })
	checks, err := compare.MustPass(ctx, st, stored.ID, cells)
	if err != nil {
		return err
	}
	for _, c := range checks {
		checked[[2]string{c.Task, c.TaskID}] = true
	}
	reasons := compare.Reasons(checks, compare.Outcome.Failed)
	for _, p := range plan.Problems {
		if record := p.Record(); record.MustPass && !checked[[2]string{record.Task, record.ID}] {
			reasons = append(reasons, fmt.Sprintf("The must_pass record %s was not played; "+
				"--precision may stop before the last record, so use --runs alone.", record.ID))
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	return gateFailed(errors.New(compare.Explain(reasons)))
}

// checkMinScore fails if a model is below --min-score in any condition of the plan. A run
// with errors keeps its exit code, since the same command may yet change the figure.
func (o *runOptions) checkMinScore(cmd *cobra.Command, plan *run.Plan, r *report.Report, tally run.Tally) error {
	if !cmd.Flags().Changed("min-score") {
		return nil
	}
	var checks []compare.Check
	for _, m := range r.Runs[0].Models {
		for _, s := range m.Series {
			if slices.ContainsFunc(s.Cells, func(c *report.Cell) bool { return isPlanned(plan, c) }) {
				checks = append(checks, compare.MinScore(s, o.minScore))
			}
		}
	}
	reasons := compare.Reasons(checks, compare.Outcome.Failed)
	if len(reasons) == 0 {
		return nil
	}
	err := errors.New(compare.Explain(reasons))
	if tally.Failed > 0 {
		return err
	}
	return gateFailed(err)
}
