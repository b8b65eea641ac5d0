package viewer

import (
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/report"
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
		plot := chart.Chart{
			Title: c.BenchmarkLabel() + " by " + by, Unit: "%",
			Caption: "The axis is the share of the best score. Shading is the 95% interval, and n counts dialogues.",
		}
		for _, f := range c.Benchmark.All {
			if name, ok := strings.CutPrefix(f.Name, by+"/"); ok && !strings.Contains(name, "/turn/") {
				href := s.listURL(c.Identity)
				plot.Rows = append(plot.Rows, chart.Row{
					Label: name, Note: fmt.Sprintf("%s · n = %d", f.Value.Text(f.Decimals), f.Dialogues), Href: href,
					Marks: []chart.Mark{{Interval: f.Percent(), Class: settingClass(c.Identity), Href: href, Title: name + ": " + f.Text()}},
				})
			}
		}
		charts = append(charts, plot)
	}
	return drawn(charts...)
}
