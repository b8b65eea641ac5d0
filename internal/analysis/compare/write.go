package compare

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// Formats lists the formats of [Write].
var Formats = []string{"table", "json", "markdown"}

// Write writes the result in one of [Formats].
func Write(w io.Writer, r *Result, format string) error {
	switch format {
	case "table":
		return r.Page().WriteText(w)
	case "markdown":
		return r.Page().WriteMarkdown(w)
	case "json":
		return report.WriteJSON(w, r)
	}
	return fmt.Errorf("unknown format %q; use one of %s", format, strings.Join(Formats, ", "))
}

// Page lays the result out for reading.
func (r *Result) Page() layout.Page {
	var p layout.Page
	var reasons []string
	if r.Gate != nil {
		reasons = r.Gate.reasons()
	}
	for _, c := range r.Comparisons {
		p.Addf(layout.Title, "%s → %s", c.Base, c.New)
		p.Addf(layout.Paragraph, "Base: %s. New: %s.", c.Base.Scored(), c.New.Scored())
		performance, spread := c.tables()
		p.AddTable("", performance)
		p.AddTable("Unreliability, where less is better", spread)
		p.AddTable("Instructions that changed most; some of each change is chance", c.changedTable())
		if r.Gate != nil && len(c.Differences) > 0 {
			p.Add(layout.Note, "The gate judges these instructions, by their runs. An interval is for other instructions like them.")
		}
		// What the gate says below is not said twice.
		if !slices.ContainsFunc(reasons, func(why string) bool { return strings.HasSuffix(why, c.Verdict) }) {
			p.Add(layout.Verdict, c.Verdict)
		}
		for _, w := range c.Warnings {
			if !slices.Contains(reasons, w) {
				p.Add(layout.Warning, w)
			}
		}
	}
	for _, w := range r.Warnings {
		p.Add(layout.Warning, w)
	}
	if r.Gate != nil {
		p.Add(layout.Verdict, r.Gate.headline())
	}
	for _, why := range reasons {
		p.Add(layout.Paragraph, why)
	}
	return p
}

func (c *Comparison) tables() (performance, spread layout.Table) {
	performance = layout.Table{Keys: 2, Head: []string{"setting", "task", "instructions", "base", "new", "change", "detectable"}}
	spread = layout.Table{Keys: 2, Head: []string{"setting", "task", "change"}}
	for i, d := range c.Differences {
		if d.Task == report.AllTasks && d.Instructions == c.Differences[i-1].Instructions {
			continue // it repeats the only task
		}
		performance.Add(d.Condition, d.Task, number.Thousands(d.Instructions), d.Base.Value.Text(1), d.New.Value.Text(1),
			d.Points.Text(1), d.Detectable.Text(1))
		if d.Unreliability.Value.Known() {
			spread.Add(d.Condition, d.Task, d.Unreliability.Text(1))
		}
	}
	return performance, spread
}

func (c *Comparison) changedTable() layout.Table {
	t := layout.Table{Keys: 3, Head: []string{"setting", "task", "instruction", "base", "new", "change"}}
	for _, change := range c.Changed {
		t.Add(change.Condition, change.Task, safetext.Line(change.TaskID, 60), change.Base.Text(1), change.New.Text(1),
			(change.New - change.Base).Text(1))
	}
	return t
}
