package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// An axis is something that a run can sweep over.
type axis struct {
	name   string
	value  func(Identity) string
	inName func(value string) string // how a label words it
	spread bool                      // it is swept for its effect on unreliability
}

var axes = []axis{
	{name: "shards", inName: func(v string) string { return ", " + v + " shards" }, value: func(id Identity) string {
		if id.Shards == nil {
			return "all"
		}
		return strconv.Itoa(*id.Shards)
	}},
	{name: "temperature", spread: true, inName: func(v string) string { return ", temperature " + v },
		value: func(id Identity) string { return decimal(id.Temperature) }},
	{name: "user temperature", spread: true, inName: func(v string) string { return ", user temperature " + v },
		value: func(id Identity) string { return decimal(id.UserTemperature) }},
	{name: "remedy", inName: func(v string) string { return " + " + v },
		value: func(id Identity) string { return id.Remedy }},
}

// A point is a row of figures in a sweep.
type point struct {
	Identity
	Figures
	depth int
}

// addSweeps sets the values of each swept axis side by side.
func addSweeps(p *layout.Page, m *Model) {
	var points []point
	for _, c := range m.Cells {
		points = append(points, point{c.Identity, c.Figures, c.Depth})
	}
	for _, s := range m.Series {
		if len(s.Cells) > 1 {
			points = append(points, point{s.Identity, s.Figures, s.Depth()})
		}
	}
	// Unreliability is comparable only at one number of runs.
	depths := distinct(points, func(p point) int { return p.depth })
	for _, a := range axes {
		p.AddTable("Performance by "+a.name, a.table(points, func(p point) stats.Interval { return p.Performance }))
		if a.spread && len(depths) == 1 && depths[0] >= MinRuns {
			p.AddTable("Unreliability by "+a.name, a.table(points, func(p point) stats.Interval { return p.Unreliability }))
		}
	}
}

// Depth returns the [Cell.Depth] that all the series' cells share, or else 0.
func (s *Series) Depth() int {
	if depths := distinct(s.Cells, func(c *Cell) int { return c.Depth }); len(depths) == 1 {
		return depths[0]
	}
	return 0
}

// A Sweep is series that differ along one axis alone.
type Sweep struct {
	Axis   string // such as "shards"
	Label  string // what the series have in common
	Series []*Series
	Values []string // of each series, on the axis
}

// Sweeps returns the model's sweeps, over all tasks.
func (m *Model) Sweeps() (all []Sweep) {
	for _, a := range axes {
		for _, line := range groupBy(m.Series, func(s *Series) string { return a.rest(s.Identity) }) {
			sweep := Sweep{Axis: a.name, Label: a.rest(line[0].Identity), Series: line}
			for _, s := range line {
				sweep.Values = append(sweep.Values, a.value(s.Identity))
			}
			if len(line) > 1 {
				all = append(all, sweep)
			}
		}
	}
	return all
}

// rest returns a label without the axis.
func (a axis) rest(id Identity) string {
	return strings.Replace(id.Label, a.inName(a.value(id)), "", 1)
}

// table has a row for each set of points that differ along the axis alone.
func (a axis) table(points []point, figure func(point) stats.Interval) layout.Table {
	rest := func(p point) [2]string { return [2]string{p.Task, a.rest(p.Identity)} }
	value := func(p point) string { return a.value(p.Identity) }
	lines := slices.DeleteFunc(groupBy(points, rest), func(line []point) bool { return len(line) < 2 })
	values := distinct(slices.Concat(lines...), value)
	if i := slices.Index(values, transcript.NoRemedy); i > 0 {
		values = slices.Insert(slices.Delete(values, i, i+1), 0, transcript.NoRemedy)
	}
	t := layout.Table{Keys: 2, Head: append([]string{"task", "setting"}, values...)}
	for _, line := range lines {
		key := rest(line[0])
		row := append(key[:], make([]string, len(values))...)
		for _, p := range line {
			row[t.Keys+slices.Index(values, value(p))] = figure(p).Text(1)
		}
		t.Add(row...)
	}
	return t
}
