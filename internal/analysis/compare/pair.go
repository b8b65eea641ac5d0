package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/text/number"
)

const (
	power      = 0.8 // the chance that Difference.Detectable is for
	maxChanged = 10
)

// A pair is a cell of each side, and the instructions that both have.
type pair struct {
	base, next *report.Cell
	rows       [][]report.Scores // scored on both sides
	played     [][]report.Scores // scored or void on both sides
}

func newPair(base, next *report.Cell, same aliases) pair {
	withVoid := func(c report.Cell) *report.Cell {
		c.Scores = slices.Concat(c.Scores, c.AllVoid)
		return &c
	}
	renamed := same.apply(next)
	p := pair{base: base, next: next, rows: report.Common(base, renamed)}
	if p.played = p.rows; len(base.AllVoid)+len(next.AllVoid) > 0 {
		p.played = report.Common(withVoid(*base), withVoid(*renamed))
	}
	return p
}

// A series is the pairs of one condition, one for each task.
type series struct {
	condition string
	pairs     []pair
	overall   *Difference // nil if no instruction is scored on both sides
}

// cells returns those of NEW.
func (s *series) cells() (cells []*report.Cell) {
	for _, p := range s.pairs {
		cells = append(cells, p.next)
	}
	return cells
}

// counts returns those of NEW.
func (s *series) counts() (total report.Counts) {
	for _, p := range s.pairs {
		total = total.Add(p.next.Counts)
	}
	return total
}

func (p pair) condition() string {
	if p.base.Label == p.next.Label {
		return p.base.Label
	}
	return p.base.Label + " → " + p.next.Label
}

// crossed reports whether the cells differ in their remedy or number of shards.
func (p pair) crossed() bool {
	return p.base.Remedy != p.next.Remedy || p.base.Stored.Condition.Shards != p.next.Stored.Condition.Shards
}

func (p pair) distance() []int {
	var crossed int
	if p.crossed() {
		crossed = 1
	}
	return []int{crossed, len(report.Differences(p.base, p.next)), -len(p.rows)}
}

// pairCells gives each cell at most one partner of its task and setting, the
// most alike first. Different remedies are paired only if nothing else is: the
// remedy is then the change under test.
func pairCells(base, next *report.Model, same aliases) []pair {
	var options, pairs []pair
	for _, n := range next.Cells {
		for _, b := range base.Cells {
			if b.Task != n.Task || b.Setting != n.Setting {
				continue
			}
			if p := newPair(b, n, same); len(p.played) > 0 {
				options = append(options, p)
			}
		}
	}
	slices.SortStableFunc(options, func(a, b pair) int { return slices.Compare(a.distance(), b.distance()) })
	for _, o := range options {
		if !slices.ContainsFunc(pairs, func(p pair) bool {
			alike := p.next.Task == o.next.Task && p.next.Setting == o.next.Setting
			return p.base == o.base || p.next == o.next || o.crossed() && alike
		}) {
			pairs = append(pairs, o)
		}
	}
	return pairs
}

func newComparison(base, next *report.Model, same aliases) *Comparison {
	c := &Comparison{Base: sideOf(base), New: sideOf(next), Differences: []*Difference{}}
	pairs := pairCells(base, next, same)
	for _, condition := range next.Series {
		own := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.next.Label != condition.Label })
		if len(own) == 0 {
			continue
		}
		slices.SortFunc(own, func(a, b pair) int { return strings.Compare(a.next.Task, b.next.Task) })
		s := &series{condition: own[0].condition(), pairs: own}
		c.series = append(c.series, s)
		scored := slices.DeleteFunc(slices.Clone(own), func(p pair) bool { return len(p.rows) == 0 })
		for _, p := range scored {
			c.Differences = append(c.Differences, difference(p.next.Task, p))
		}
		if len(scored) > 0 {
			s.overall = difference(report.AllTasks, scored...)
			c.Differences = append(c.Differences, s.overall)
		}
	}
	c.Moved = changes(pairs)
	c.Changed, c.Missing, c.Verdict = largest(c.Moved, pairs), missing(base, next, pairs), c.verdict()
	if c.Warnings = caveats(base, next, pairs); len(c.Missing) > 0 {
		c.Warnings = append(c.Warnings, nameMissing(c.Missing))
	}
	if len(same) > 0 {
		c.Warnings = append(c.Warnings, fmt.Sprintf("The system prompt, the tools or must_pass differ in %s, compared all the same.",
			number.Plural(len(same), "instruction")))
	}
	return c
}

// difference is the mean of the pairs' differences.
func difference(task string, pairs ...pair) *Difference {
	d := &Difference{Task: task, Setting: pairs[0].next.Setting, Condition: pairs[0].condition(), pairs: pairs}
	var bases, nexts, points, doubts, spreads []stats.Estimate
	for _, p := range pairs {
		base, next := report.Column(p.rows, 0, report.Scores.Performance), report.Column(p.rows, 1, report.Scores.Performance)
		bases, nexts, points = append(bases, base), append(nexts, next), append(points, next.Sub(base))
		doubts = append(doubts, report.Column(p.rows, 1, report.Scores.Doubt).Sub(report.Column(p.rows, 0, report.Scores.Doubt)))
		if p.base.Depth == p.next.Depth && p.base.Depth >= report.MinRuns {
			rows := slices.DeleteFunc(slices.Clone(p.rows), func(row []report.Scores) bool {
				return !p.base.HasUsualRuns(row[0]) || !p.next.HasUsualRuns(row[1])
			})
			spread := func(column int) stats.Estimate {
				return report.Column(rows, column, report.Scores.Unreliability)
			}
			if len(rows) > 0 {
				spreads = append(spreads, spread(1).Sub(spread(0)))
			}
		}
		d.Instructions += len(p.rows)
	}
	if len(spreads) < len(pairs) {
		spreads = nil
	}
	change := stats.Average(points...)
	d.Base, d.New = stats.Average(bases...).Score(), stats.Average(nexts...).Score()
	d.Unreliability, d.Doubt = stats.Average(spreads...).Points(), stats.Average(doubts...).Points()
	d.Points, d.Detectable, d.units = change.Points(), change.Detectable(0, power), change.Units()
	return d
}

// changes returns the instructions whose score differs, the worst fall first.
func changes(pairs []pair) (all []Change) {
	for _, p := range pairs {
		singleTurn := sim.SettingOf(p.next.Setting).SingleTurn
		for _, row := range p.rows {
			if base, next := stats.Round(row[0].Performance()), stats.Round(row[1].Performance()); base != next {
				all = append(all, Change{p.next.Task, row[1].Instruction.TaskID, p.condition(), base, next, singleTurn})
			}
		}
	}
	slices.SortFunc(all, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Points(), b.Points()), breakTie(a, b)) })
	return all
}

func breakTie(a, b Change) int {
	return cmp.Or(cmp.Compare(a.New, b.New),
		cmp.Compare(a.Task, b.Task), cmp.Compare(a.TaskID, b.TaskID), cmp.Compare(a.Condition, b.Condition))
}

// largest returns the few changes that are largest either way: in the multi-turn
// settings, if there are any.
func largest(moved []Change, pairs []pair) []Change {
	multiTurn := slices.ContainsFunc(pairs, func(p pair) bool { return !sim.SettingOf(p.next.Setting).SingleTurn })
	all := slices.DeleteFunc(append([]Change{}, moved...), func(c Change) bool { return multiTurn && c.singleTurn })
	size := func(c Change) float64 { return math.Abs(float64(c.Points())) }
	slices.SortFunc(all, func(a, b Change) int { return cmp.Or(cmp.Compare(size(b), size(a)), breakTie(a, b)) })
	return all[:min(len(all), maxChanged)]
}

// caveats says what else differs between the sides, and what was not compared.
func caveats(base, next *report.Model, pairs []pair) []string {
	var differing, unpaired []string
	for _, p := range pairs {
		after := report.Differences(p.next, p.base)
		for i, before := range report.Differences(p.base, p.next) {
			differing = append(differing, before+" → "+after[i])
		}
	}
	for _, c := range slices.Concat(base.Cells, next.Cells) {
		i := slices.IndexFunc(pairs, func(p pair) bool { return p.base == c || p.next == c })
		if i < 0 {
			unpaired = append(unpaired, c.Task+" "+c.Label)
		} else if n := len(c.Scores) - len(pairs[i].rows); n > 0 {
			unpaired = append(unpaired, fmt.Sprintf("%s of %s %s", number.Plural(n, "instruction"), c.Task, c.Label))
		}
	}
	all := []string{}
	add := func(lead string, items []string) {
		if slices.Sort(items); len(items) > 0 {
			all = append(all, lead+strings.Join(slices.Compact(items), "; ")+".")
		}
	}
	add("The sides also differ in: ", differing)
	add("Not scored on both sides, so left out: ", unpaired)
	for _, m := range []*report.Model{base, next} {
		if side := sideOf(m); 10*side.Unsure > side.Conversations {
			all = append(all, fmt.Sprintf("In %s, %d of %d verdicts are unsure; %s.",
				side, side.Unsure, side.Conversations, adviceOnUnsure(m.Cells)))
		}
	}
	return all
}

// mainSeries returns the first series in sharded that has a difference, or else the
// last that has one, or nil.
func (c *Comparison) mainSeries() (main *series) {
	for _, s := range c.series {
		if s.overall == nil {
			continue
		}
		if main = s; s.overall.Setting == sim.Sharded {
			break
		}
	}
	return main
}

// Main returns the difference that the verdict is on, or nil if there is none.
func (c *Comparison) Main() *Difference {
	if s := c.mainSeries(); s != nil {
		return s.overall
	}
	return nil
}

func (c *Comparison) verdict() string {
	d := c.Main()
	if d == nil {
		return "No instruction is scored on both sides."
	}
	return d.finding() + " " + d.reach()
}

// movement begins a sentence about the difference.
func (d *Difference) movement() string {
	return fmt.Sprintf("Performance in %s went from %s to %s", d.Condition, d.Base.Value.Text(1), d.New.Value.Text(1))
}

// finding says in a sentence whether performance changed, on instructions like these.
func (d *Difference) finding() string {
	lead := d.movement()
	switch p := d.Points; {
	case !p.Bounded():
		return fmt.Sprintf("%s, but there are too few runs to tell: "+
			"an interval needs %d instructions or groups of them, and there are only %d.", lead, stats.MinUnits, d.units)
	case p.High < 0:
		return fmt.Sprintf("%s: it fell by %s points (95%% interval %s to %s).",
			lead, (-p.Value).Text(1), (-p.High).Text(1), (-p.Low).Text(1))
	case p.Low > 0:
		return fmt.Sprintf("%s: it rose by %s points (95%% interval %s to %s).", lead, p.Value.Text(1), p.Low.Text(1), p.High.Text(1))
	}
	return fmt.Sprintf("%s: no clear change (95%% interval %s to %s points).",
		lead, report.Signed(d.Points.Low, 1), report.Signed(d.Points.High, 1))
}

// reach says what size of regression the data could have shown.
func (d *Difference) reach() string {
	if !d.Detectable.Known() {
		return "These data could not have detected a regression of any size."
	}
	return fmt.Sprintf("These data could have detected a regression of %s points or more, 4 times in 5.", d.Detectable.Text(1))
}

// adviceOnUnsure says what to do about the cells' unsure verdicts.
func adviceOnUnsure(cells []*report.Cell) string {
	if slices.ContainsFunc(cells, func(c *report.Cell) bool { return c.Unsure > 0 && c.JudgeWouldHelp() }) {
		return "--judge-model settles those that were hard to read"
	}
	return "astray view lists them"
}
