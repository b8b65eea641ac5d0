package viewer

import (
	"context"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/blame"
	"github.com/astray-eval/astray/internal/analysis/diagnose"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/ui/viewer/chart"
)

// A failureView is what is known of why a conversation failed.
type failureView struct {
	Cause    string
	Blames   []blameView   // those by the conversation's own model first
	Charts   []chart.Chart // one for each of them
	CanBlame bool
}

// A blameView is what the replays by one model show.
type blameView struct {
	*blame.Result
	Name string // of that model
	own  bool   // it also played the conversation
}

// tagsOf returns a tag for each model that finds the turn to be the wrong one.
func (f failureView) tagsOf(turn int) []string {
	blames := slices.DeleteFunc(slices.Clone(f.Blames), func(b blameView) bool { return b.Turn != turn })
	return each(blames, func(b blameView) string {
		if b.own {
			return "the wrong turn"
		}
		return "the wrong turn for " + b.Name
	})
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
	in.CanBlame = true
	for _, result := range results {
		b := blameView{result, report.WithoutAddress(result.Model), result.Model == cell.Model}
		if !b.own && b.Name == report.WithoutAddress(cell.Model) {
			b.Name = result.Model
		}
		at := len(in.Blames)
		if b.own {
			at, in.CanBlame = 0, false
		}
		in.Blames, in.Charts = slices.Insert(in.Blames, at, b), slices.Insert(in.Charts, at, b.chart())
	}
	in.Charts = drawn(in.Charts...)
	return in, err
}

func (b blameView) chart() chart.Chart {
	rates := chart.Chart{
		Title: "Replays by " + b.Name, Unit: "%",
		Caption: "Pass rate of the last reply, by how many earlier replies are kept.",
	}
	for _, cut := range b.Cuts {
		label, class := fmt.Sprintf("up to reply %d", cut.Kept), "full"
		if cut.Kept == 0 {
			label = "no reply"
		}
		if b.Turn > 0 && cut.Kept >= b.Turn {
			class = "multi"
		}
		mark := chart.Mark{
			Interval: cut.Pass, Class: class, Title: label + ": " + cut.Pass.Text(0),
			Href: anchor(b.Conversation, max(cut.Kept, 1)),
		}
		note := withUnit(cut.Pass.Text(0), "%")
		rates.Rows = append(rates.Rows, chart.Row{Label: label, Note: note, Marks: []chart.Mark{mark}})
	}
	return rates
}
