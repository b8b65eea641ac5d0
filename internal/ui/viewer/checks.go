package viewer

import (
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/ui/viewer/chart"
)

// turnCharts shows the pass rate by turn of each of the model's cells that has one.
func (s *study) turnCharts(m *report.Model) (charts []chart.Chart) {
	for _, cell := range m.Cells {
		if cell.HasCurve() {
			charts = append(charts, s.curveChart(cell))
			continue
		}
		c := chart.Chart{
			Title: "Turns that pass their checks, in " + cell.Label, Unit: "%",
			Caption: "Shading is the 95% interval. n counts the instructions that reach the turn and check it.",
		}
		if cell.Setting != sim.Script {
			c.Title += ": " + cell.Task
		}
		for _, r := range cell.TurnRanges() {
			label, href := "turn "+r.Label(), s.listURL(cell.Identity)
			note := fmt.Sprintf("%s%% · n = %s", r.Performance.Value.Text(0), number.Thousands(r.Instructions))
			if lowest := r.LowestInWords(); lowest != "" {
				note += " · lowest " + lowest
			}
			c.Rows = append(c.Rows, chart.Row{Label: label, Note: note, Href: href, Marks: []chart.Mark{{
				Interval: r.Performance, Class: settingClass(cell.Identity), Href: href,
				Title: label + ": " + r.Performance.Text(1),
			}}})
		}
		charts = append(charts, c)
	}
	return drawn(charts...)
}

// curveChart plots a cell's score by turn against its baseline's.
func (s *study) curveChart(cell *report.Cell) chart.Chart {
	curve := &chart.Curve{Axis: "turn"}
	for _, t := range cell.Turns {
		curve.Points = append(curve.Points, chart.Point{At: t.Turn, Mark: chart.Mark{
			Interval: t.Performance, Class: settingClass(cell.Identity), Href: s.listURL(cell.Identity),
			Title: fmt.Sprintf("turn %d: %s, of %s", t.Turn, t.Performance.Text(1), number.Plural(t.Instructions, "instruction")),
		}})
	}
	if base := cell.Baseline; base != nil && base.Performance.Value.Known() {
		level := base.Performance
		if cell.Drop != nil && cell.Drop.Base.Value.Known() { // as in the tiles
			level = cell.Drop.Base
		}
		curve.Level = &chart.Mark{
			Interval: level, Class: settingClass(base.Identity), Href: s.listURL(base.Identity),
			Key: base.Label, Title: base.Label + ": " + level.Text(1),
		}
	}
	caption := cell.HalvingInWords() + " Shading is the 95% interval."
	return chart.Chart{Title: "Score by turn: " + cell.Task, Caption: caption, Curve: curve}
}

// failingTable is that of the text report, with links to the conversations.
func (s *study) failingTable(m *report.Model) table {
	caption, plain := m.FailingTable()
	t := table{Caption: caption, Head: plain.Head, Keys: plain.Keys}
	for i, cells := range plain.Rows {
		row := make([]figure, len(cells))
		for column, text := range cells {
			row[column] = figure{Text: text, Class: "brief"}
		}
		row[len(row)-1].Class = "prose"
		row[0].Class, row[0].Href = "name brief", s.failureURL(m.Failing[i])
		row[slices.Index(t.Head, "conversation")].Href = row[0].Href
		t.add(row...)
	}
	return t
}

func (s *study) failureURL(f *report.Failure) string {
	among := filterOf(f.Identity)
	among.Outcome = failed
	return s.url(conversationPath(f.Conversation), among)
}

// playOfFailure returns the conversation that a failure names, or nil.
func (s *study) playOfFailure(m *report.Model, f *report.Failure) *play {
	for _, c := range m.Cells {
		if i := slices.IndexFunc(s.plays[c], func(p play) bool { return p.ID == f.Conversation }); i >= 0 {
			return &s.plays[c][i]
		}
	}
	return nil
}
