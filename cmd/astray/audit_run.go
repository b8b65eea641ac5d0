package main

// This file has what other commands do with the run of an audit.

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/analysis/audit"
	"github.com/astray-eval/astray/internal/logs/audited"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/ui/viewer"
)

func isAudit(r store.Run) bool { return r.Notes.Audit != nil }

const noGoldAnswers = "is an audit of chat logs, which have no gold answers"

// refuseAudits returns an error with the advice if one of the names is that of an audit.
// An empty name is the latest run.
func refuseAudits(ctx context.Context, st *store.Store, advice string, names ...string) error {
	for _, name := range names {
		if r, err := st.Run(ctx, name); err == nil && isAudit(r) {
			return badInputf("the run %s %s; %s", r.Name, noGoldAnswers, advice)
		}
	}
	return nil
}

// refuseLogged returns an error if an audit has a conversation of that name.
func refuseLogged(ctx context.Context, st *store.Store, name string) error {
	runs, err := st.Runs(ctx)
	for _, r := range runs {
		if !isAudit(r) {
			continue
		}
		if _, err := st.FindLogged(ctx, r, name); err == nil {
			return badInputf(`conversation %s is in the run %s, which %s to grade a replay by; `+
				`"astray audit --judge-model" finds the turn at which a request was lost`, name, r.Name, noGoldAnswers)
		}
	}
	return err
}

// reportAudit prints the report of runs among which there is an audit.
func reportAudit(cmd *cobra.Command, st *store.Store, runs []store.Run, format string) error {
	run := runs[slices.IndexFunc(runs, isAudit)]
	switch {
	case len(runs) > 1:
		return badInputf("the run %s %s; report on it alone", run.Name, noGoldAnswers)
	case format == "csv":
		return badInputf(`the run %s %s; for a table, use "astray export --format scores"`, run.Name, noGoldAnswers)
	}
	r, err := audit.Build(cmd.Context(), st, run, audit.Options{})
	if err != nil {
		return err
	}
	if format == "html" {
		return viewer.WriteAudit(cmd.OutOrStdout(), r)
	}
	return writePage(cmd.OutOrStdout(), format, r.Page(), r)
}

// exportAudit exports an audit, or says that the format script needs one.
func exportAudit(cmd *cobra.Command, out io.Writer, st *store.Store, run store.Run, format string, o audited.Options) error {
	var scripts audited.Scripts
	lines := map[string]audited.Format{"script": scripts.Lines, "turns": audited.Turns, "scores": audited.Scores}[format]
	switch {
	case !isAudit(run):
		return badInputf(`--format script makes tests of what "astray audit" has found, and the run %s is no audit`, run.Name)
	case lines == nil:
		return badInputf("the run %s %s; use --format script, turns or scores", run.Name, noGoldAnswers)
	}
	o.Findings = format == "script"
	n, err := audited.Export(cmd.Context(), out, st, run, lines, o)
	if err != nil {
		return err
	}
	if o.Findings {
		noteScripts(cmd, n, scripts)
	} else {
		notef(cmd, "Exported %s.", number.Plural(n, "line"))
	}
	if o.Unmasked {
		notef(cmd, "warning: nothing is masked")
	} else {
		notef(cmd, "warning: e-mail addresses, phone and card numbers are masked, but masking is not complete: "+
			"names, street addresses and much else stay. Read the export before you share it")
	}
	return nil
}

func noteScripts(cmd *cobra.Command, n int, s audited.Scripts) {
	notef(cmd, "Exported %s, one for each turn with a finding.", number.Plural(n, "script"))
	if s.Judged > 0 {
		notef(cmd, `For the rubrics in %s, "astray run" needs --judge-model.`, number.Plural(s.Judged, "script"))
	}
	if s.CallsLeftOut > 0 {
		notef(cmd, "warning: left out %s of earlier turns, since a fixed reply is text alone; "+
			"the tools still give the logged results", number.Plural(s.CallsLeftOut, "tool call"))
	}
	if s.LeftOut > 0 {
		notef(cmd, "warning: left out %s of which no script can be made. The last: %v",
			number.Plural(s.LeftOut, "turn"), s.LastReason)
	}
}
