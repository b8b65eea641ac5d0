package viewer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/ui/viewer/chart"
)

// benchmarkTile shows the headline of a cell that has played a benchmark.
func (s *study) benchmarkTile(c *report.Cell) tile {
	headline := c.Benchmark.All[0]
	hint := fmt.Sprintf("%s, of %.4g", headline.Name, headline.Best)
	return tile{c.BenchmarkLabel(), hint, settingClass(c.Identity), figureOf(headline.Text(), s.listURL(c.Identity))}
}

// benchmarkCharts plots such a cell's figures by turn, by category and by kind of check.
func (s *study) benchmarkCharts(c *report.Cell) (charts []chart.Chart) {
	for _, by := range []string{"turn", "category", "check"} {
		plot := chart.Chart{Title: c.BenchmarkLabel() + " by " + by}
		for i, f := range c.Benchmark.All {
			name, ok := strings.CutPrefix(f.Name, by+"/")
			if by == "turn" {
				name = "turn " + name
			}
			if ok && !strings.Contains(name, "/turn/") {
				s.addFigure(&plot, name, c, i)
			}
		}
		charts = append(charts, plot)
	}
	return drawn(charts...)
}

// headlineCharts sets the models' headlines side by side, for one benchmark or for all.
func (s *study) headlineCharts(task string) (charts []chart.Chart) {
	for _, name := range tasksOf(s.cells) {
		var plot chart.Chart
		for _, c := range s.cells {
			if c.Benchmark != nil && c.Task == name && (task == name || task == report.AllTasks) {
				plot.Title = name + ": " + c.Headline
				s.addFigure(&plot, s.ShortName(c.Model)+strings.TrimPrefix(c.BenchmarkLabel(), name), c, 0)
			}
		}
		charts = append(charts, plot)
	}
	return drawn(charts...)
}

// addFigure adds a row for one of a cell's figures, and gives the chart its scale.
func (s *study) addFigure(plot *chart.Chart, label string, c *report.Cell, index int) {
	f, href := c.Benchmark.All[index], s.listURL(c.Identity)
	plot.Top = f.Best
	plot.Caption = fmt.Sprintf("Out of %.4g. Shading is the 95%% interval, and n counts dialogues.", f.Best)
	mark := chart.Mark{Interval: f.Interval, Class: settingClass(c.Identity), Href: href, Title: label + ": " + f.Text()}
	note := fmt.Sprintf("%s · n = %s", f.Value.Text(f.Decimals), number.Thousands(f.Dialogues))
	plot.Rows = append(plot.Rows, chart.Row{Label: label, Note: note, Href: href, Marks: []chart.Mark{mark}})
}

const recordMeanNote = "On a benchmark the rank goes by the mean of records, out of 100, which is not the benchmark's " +
	"own figure. That one bears the benchmark's name."

// benchmarkColumns stands in for [figureHeads] and [study.figures] where the lines are
// of benchmarks: each one's headline, and then the performance under a name of its own.
func (s *study) benchmarkColumns(lines []line) (heads []string, figures func(line) []figure) {
	headOf := func(c *report.Cell) string {
		return fmt.Sprintf("%s %s, of %.4g", c.Task, c.Headline, c.Benchmark.All[0].Best)
	}
	played := func(l line) []*report.Cell {
		if l.multi == nil {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(l.multi.cells), func(c *report.Cell) bool { return c.Benchmark == nil })
	}
	var cells []*report.Cell
	for _, l := range lines {
		cells = append(cells, played(l)...)
	}
	own := each(cells, headOf)
	return append(slices.Clone(own), "mean of records"), func(l line) []figure {
		row := slices.Repeat([]figure{unknown}, len(own))
		for _, c := range played(l) {
			f := figureOf(c.Benchmark.All[0].Text(), s.listURL(c.Identity))
			f.Class = cmp.Or(f.Class, "strong")
			row[slices.Index(own, headOf(c))] = f
		}
		return append(row, s.performance(l.multi))
	}
}
