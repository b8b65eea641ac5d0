package viewer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/viewer/chart"
)

// mark draws a score's performance. Settings differ in shape as well as colour.
func (s *study) mark(name string, sc *score) chart.Mark {
	class := settingClass(sc.Identity)
	return chart.Mark{
		Interval: sc.Performance, Class: class, Href: s.listURL(sc.Identity),
		Shape: map[string]chart.Shape{"full": chart.Square, "control": chart.Diamond}[class],
		Title: fmt.Sprintf("%s, %s: %s", name, sc.Label, sc.Performance.Text(1)),
	}
}

// fallChart shows each line's fall from full to its multi-turn setting.
func (s *study) fallChart(lines []line) chart.Chart {
	c := chart.Chart{Title: "From one turn to many", Caption: "Performance out of 100. Shading is the 95% interval."}
	if !slices.ContainsFunc(lines, func(l line) bool { return !l.ofScripts() }) {
		c.Title = "Scripts passed"
	}
	for _, l := range lines {
		row := chart.Row{Label: l.name, Arrow: l.full != nil && l.multi != nil}
		for _, sc := range l.scores() {
			m := s.mark(l.name, sc)
			m.Key = string(sc.Setting)
			row.Marks = append(row.Marks, m)
		}
		if row.Arrow {
			row.Note = l.full.Performance.Value.Text(1) + " → " + l.multi.Performance.Value.Text(1)
			row.Href = s.exampleURL(l.multi.Identity, l.multi.cells)
		}
		if len(row.Marks) > 0 {
			c.Rows = append(c.Rows, row)
		}
	}
	return c
}

// bandChart shows aptitude and unreliability, where there are enough runs and
// the same number of them as in the first such score.
func (s *study) bandChart(lines []line) chart.Chart {
	c := chart.Chart{Title: "Best and worst runs"}
	var depth int
	for _, l := range lines {
		row := chart.Row{Label: l.name}
		var widths []string
		for _, sc := range l.scores() {
			if depth == 0 && sc.depth >= report.MinRuns {
				depth = sc.depth
			}
			if depth == 0 || sc.depth != depth || !sc.Aptitude.Value.Known() {
				continue
			}
			m := s.mark(l.name, sc)
			m.Shape, m.Key = chart.Band, string(sc.Setting)
			m.Low, m.High = sc.Aptitude.Value-sc.Unreliability.Value, sc.Aptitude.Value
			m.Title += fmt.Sprintf("; aptitude %s; unreliability %s", sc.Aptitude.Text(1), sc.Unreliability.Text(1))
			if row.Marks = append(row.Marks, m); sc != l.concat {
				widths = append(widths, sc.Unreliability.Value.Text(0))
			}
		}
		if len(widths) == 2 {
			row.Note = "unreliability " + strings.Join(widths, " → ")
		}
		if len(row.Marks) > 0 {
			c.Rows = append(c.Rows, row)
		}
	}
	c.Caption = fmt.Sprintf("10th to 90th percentile of %d runs. A band ends at aptitude; its length is unreliability.", depth)
	return c
}

// seriesChart has a row for each series, over all tasks.
func (s *study) seriesChart(title, caption string, series []*report.Series, names []string) chart.Chart {
	c := chart.Chart{Title: title, Caption: caption}
	for i, one := range series {
		sc := scoreOf(one, report.AllTasks)
		m := s.mark(s.ShortName(sc.Model), sc)
		m.Shape = chart.Dot
		c.Rows = append(c.Rows, chart.Row{Label: names[i], Note: sc.Performance.Text(1), Href: m.Href, Marks: []chart.Mark{m}})
	}
	return c
}

// sweepCharts shows what was run besides the three main settings.
func (s *study) sweepCharts(m *report.Model) (charts []chart.Chart) {
	usual := []transcript.Setting{sim.Full, sim.Concat, sim.Sharded, sim.Script, sim.Benchmark}
	plain := slices.DeleteFunc(slices.Clone(m.Series), func(one *report.Series) bool {
		return one.Remedy != transcript.NoRemedy || one.Shards != nil
	})
	if slices.ContainsFunc(plain, func(one *report.Series) bool { return !slices.Contains(usual, one.Setting) }) {
		names := each(plain, func(one *report.Series) string { return one.Label })
		charts = append(charts, s.seriesChart("Performance by setting", "Out of 100, on all that each has scored.", plain, names))
	}
	for _, sweep := range m.Sweeps() {
		names := make([]string, len(sweep.Values))
		for i, value := range sweep.Values {
			names[i] = sweep.Axis + ": " + value
		}
		caption := "Out of 100, over all tasks, in " + sweep.Label + "."
		charts = append(charts, s.seriesChart("Performance by "+sweep.Axis, caption, sweep.Series, names))
		if strings.HasSuffix(sweep.Axis, "temperature") {
			lines := make([]line, len(names))
			for i, one := range sweep.Series {
				lines[i] = line{name: names[i], multi: scoreOf(one, report.AllTasks)}
			}
			bands := s.bandChart(lines)
			bands.Title += " by " + sweep.Axis + ", in " + sweep.Label
			charts = append(charts, bands)
		}
	}
	return drawn(charts...)
}

// drawn returns the charts that have anything to show.
func drawn(charts ...chart.Chart) []chart.Chart {
	return slices.DeleteFunc(charts, chart.Chart.Empty)
}

// withUnit puts a unit between the value and the bounds of an interval's text.
func withUnit(text, unit string) string {
	f := figureOf(text, "")
	return strings.TrimSpace(f.Text + unit + " " + f.Small)
}

// remedies are what each remedy won back, and at what price.
type remedies struct {
	Table  table
	Charts []chart.Chart
}

// remediesOf shows the remedies of one model in each task, or those of several
// in the given one. It returns nil if there are none.
func (s *study) remediesOf(models []*report.Model, task string) *remedies {
	t := table{Keys: 2, Head: []string{"model", "remedy", "gap closed", "points gained", "extra calls", "extra tokens", "extra seconds"}}
	closed := chart.Chart{Title: "Share of the gap closed", Unit: "%", Caption: "At 100%, a remedy wins back all that is lost against full."}
	gained := chart.Chart{Title: "Points gained", Open: true, Caption: "Against the same instructions with no remedy."}
	for _, m := range models {
		for _, r := range m.Remedies() {
			key, name := s.ShortName(m.Name), strings.TrimPrefix(r.Label, "sharded + ")
			label, shown := key+": "+name, r.Task == task
			if len(models) == 1 {
				t.Head[0], key, label = "task", r.Task, name
				shown = r.Task != report.AllTasks || len(tasksOf(m.Cells)) > 1
			}
			href := s.listURL(r.Identity)
			plot := func(c *chart.Chart, value stats.Interval, decimals int) {
				if text := value.Text(decimals); r.Task == task && value.Value.Known() {
					mark := chart.Mark{Interval: value, Class: "remedy", Title: label + ": " + text, Href: href}
					c.Rows = append(c.Rows, chart.Row{Label: label, Note: withUnit(text, c.Unit), Href: href, Marks: []chart.Mark{mark}})
				}
			}
			plot(&closed, r.GapClosed, 0)
			plot(&gained, r.Points, 1)
			if !shown {
				continue
			}
			gap := figureOf(r.GapClosed.Text(0), href)
			if gap.Class = "strong"; r.GapClosed.Value.Known() {
				gap.Text += "%"
			}
			t.add(figure{Text: key}, figure{Text: name, Href: href}, gap, figureOf(r.Points.Text(1), href),
				figure{Text: report.Signed(r.ExtraCalls, 2)}, figure{Text: report.Signed(r.ExtraTokens, 0)},
				figure{Text: report.Signed(r.ExtraSeconds, 2)})
		}
	}
	if len(t.Rows) == 0 {
		return nil
	}
	return &remedies{t, drawn(closed, gained)}
}
