package viewer

import (
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
)

// A score is the figures of a cell, or of a series over all its tasks.
type score struct {
	report.Identity
	report.Figures
	cells []*report.Cell
	depth int

	drop, control *report.Drop
}

// scoreOf returns a series' score in one task or in all, or nil if it has none.
func scoreOf(s *report.Series, task string) *score {
	if s == nil {
		return nil
	}
	if task == report.AllTasks {
		return &score{s.Identity, s.Figures, s.Cells, s.Depth(), s.Drop, s.Control}
	}
	i := slices.IndexFunc(s.Cells, func(c *report.Cell) bool { return c.Task == task })
	if i < 0 {
		return nil
	}
	c := s.Cells[i]
	return &score{c.Identity, c.Figures, s.Cells[i : i+1], c.Depth, c.Drop, c.Control}
}

// A line is a model's scores in the three main settings, any of which may be nil.
type line struct {
	name                string
	full, concat, multi *score
	narrowed            bool // some scored instructions are left out, as another setting lacks them
}

func (l line) scores() []*score {
	return slices.DeleteFunc([]*score{l.full, l.concat, l.multi}, func(s *score) bool { return s == nil })
}

func lineOf(name string, m *report.Model, task string) line {
	multi := m.Main()
	if task != report.AllTasks && scoreOf(m.Scripts(), task) != nil {
		multi = m.Scripts()
	} else if task != report.AllTasks && scoreOf(m.Benchmarks(), task) != nil {
		multi = m.Benchmarks()
	}
	var baseline *report.Cell
	if multi != nil {
		if i := slices.IndexFunc(multi.Cells, func(c *report.Cell) bool { return c.Baseline != nil }); i >= 0 {
			baseline = multi.Cells[i].Baseline
		}
	}
	find := func(setting transcript.Setting) *report.Series {
		i := slices.IndexFunc(m.Series, func(s *report.Series) bool {
			return s.Setting == setting && slices.ContainsFunc(s.Cells, func(c *report.Cell) bool {
				return baseline == nil || c == baseline || c.Baseline == baseline
			})
		})
		if i < 0 {
			return nil
		}
		return m.Series[i]
	}
	l := line{
		name: name, full: scoreOf(find(sim.Full), task), concat: scoreOf(find(sim.Concat), task), multi: scoreOf(multi, task),
	}

	if l.ofScripts() { // full and concat are of other tasks
		return line{name: name, multi: l.multi}
	}

	// Scores stand beside a drop only on the instructions that it rests on.
	narrow := func(sc *score, to stats.Interval) {
		l.narrowed = l.narrowed || sc.Performance.Value.Text(1) != to.Value.Text(1)
		sc.Performance = to
	}
	if d := l.drop(); d != nil && l.full != nil {
		narrow(l.full, d.Base)
		narrow(l.multi, d.Own)
		if l.concat != nil && l.concat.control != nil {
			narrow(l.concat, l.concat.control.Own)
		}
	}
	return l
}

func (l line) ofScripts() bool { return l.multi != nil && sim.SettingOf(l.multi.Setting).Scripts }

func (l line) ofBenchmarks() bool { return l.multi != nil && l.multi.Setting == sim.Benchmark }

// caveatsOf says why the lines' figures may seem not to agree, with each other or
// with the text report's.
func caveatsOf(lines []line) (notes []string) {
	if slices.ContainsFunc(lines, func(l line) bool { return l.narrowed }) {
		notes = append(notes, "Scores beside a drop rest on the instructions that are scored both in full and in the other "+
			"setting. Elsewhere, each setting counts all of its own.")
	}
	if slices.ContainsFunc(lines, func(l line) bool { return l.drop() != nil && l.drop().DiffersFromScores() }) {
		notes = append(notes, "The drop over all tasks is the mean of the tasks' drops, so it does not follow from the "+
			"two scores beside it.")
	}
	return notes
}

// drop returns what the multi-turn setting loses, or nil if that is unknown.
func (l line) drop() *report.Drop {
	if l.multi == nil || l.multi.drop == nil || !l.multi.drop.Points.Value.Known() {
		return nil
	}
	return l.multi.drop
}

// tasks counts the tasks on which the line's multi-turn figures rest.
func (l line) tasks() (n int) {
	if l.multi == nil {
		return 0
	}
	for _, c := range l.multi.cells {
		if len(c.Scores) > 0 && (l.drop() == nil || c.Drop != nil && c.Drop.Points.Value.Known()) {
			n++
		}
	}
	return n
}

// multiTurnName returns what the lines' multi-turn setting is called.
func multiTurnName(lines []line) string {
	played := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.multi == nil })
	if names := each(played, func(l line) string { return string(l.multi.Setting) }); len(names) == 1 {
		return names[0]
	}
	return "multi-turn"
}

var unknown = figureOf(stats.Unknown.Text(0), "")

func (s *study) performance(sc *score) figure {
	if sc == nil {
		return unknown
	}
	return figureOf(sc.Performance.Text(1), s.listURL(sc.Identity))
}

// dropFigure gives a drop in percent, or else in points. It leads to a failure.
func (s *study) dropFigure(l line) figure {
	d := l.drop()
	if d == nil {
		return unknown
	}
	size, unit := d.Percent.Text(0), "%"
	if !d.Percent.Value.Known() {
		size, unit = d.Points.Text(1), " points"
	}
	f := figureOf(size, s.exampleURL(l.multi.Identity, l.multi.cells))
	if f.Text += unit; d.Lost() {
		f.Class = "loss"
	}
	return f
}

// figures returns the cells of a table that stand under [figureHeads].
func (s *study) figures(l line) []figure {
	multi := s.performance(l.multi)
	if multi.Class == "" {
		multi.Class = "strong"
	}
	return []figure{s.performance(l.full), s.performance(l.concat), multi, s.dropFigure(l)}
}

func figureHeads(lines []line) []string {
	return []string{"full", "concat", multiTurnName(lines), "drop"}
}
