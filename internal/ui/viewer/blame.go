package viewer

import (
	"context"
	"fmt"

	"github.com/astray-eval/astray/internal/analysis/blame"
	"github.com/astray-eval/astray/internal/analysis/diagnose"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/ui/viewer/chart"
)

// A failureView is what is known of why a conversation failed.
type failureView struct {
	Cause     string
	Blame     string // the verdict of the replays, if there were any
	WrongTurn int    // from 1; 0 if none was found
	Charts    []chart.Chart
	CanBlame  bool
}

func failureOf(ctx context.Context, st *store.Store, c *store.Conversation, m *report.Model, cell *report.Cell) (failureView, error) {
	cause, err := diagnose.CauseIn(ctx, st, c, m, cell)
	if err != nil {
		return failureView{}, err
	}
	var in failureView
	if cause != diagnose.Other && cause != diagnose.FailedCheck { // the page names the check
		in.Cause = cause.Words()
	}
	if blame.Check(c) != nil {
		return in, nil
	}
	results, err := blame.Load(ctx, st, c)
	if results == nil {
		in.CanBlame = true
		return in, err
	}
	result := results[0]
	rates := chart.Chart{Title: "Replays", Unit: "%", Caption: "Pass rate of the last reply, by how many earlier replies are kept."}
	for _, cut := range result.Cuts {
		label, class := fmt.Sprintf("up to reply %d", cut.Kept), "full"
		if cut.Kept == 0 {
			label = "no reply"
		}
		if result.Turn > 0 && cut.Kept >= result.Turn {
			class = "multi"
		}
		rates.Rows = append(rates.Rows, chart.Row{Label: label, Note: withUnit(cut.Pass.Text(0), "%"), Marks: []chart.Mark{{
			Interval: cut.Pass, Class: class, Title: label + ": " + cut.Pass.Text(0), Href: fmt.Sprintf("#turn-%d-%d", c.ID, max(cut.Kept, 1)),
		}}})
	}
	in.Blame, in.WrongTurn, in.Charts = result.Verdict, result.Turn, drawn(rates)
	return in, nil
}
