package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// The chances that an unchanged model fails a test over all instructions, and a test
// of one. Each covers all models, settings and measures, and they add up to 3.5%.
const (
	overallChance = 0.02
	singleChance  = 0.015
)

// A measure is something about a conversation that the gate does not let get worse.
type measure struct {
	name   string
	weight float64                       // of its tests, in the chance of a false alarm
	values func(report.Scores) []float64 // one for each run, from 0 to 100; more is better

	// These are of the conversations that count against it, unless it is performance.
	state  string
	advice func([]*report.Cell) string
}

var (
	performance = &measure{name: "performance", weight: 1, values: func(s report.Scores) []float64 { return s.Runs }}

	// A change must not pass by making its replies harder to read.
	doubt = &measure{
		name: "doubt", weight: 0.25, state: "in doubt",
		advice: func(cells []*report.Cell) string {
			return adviceOnUnsure(cells) + ", and a higher --max-tokens helps where replies were cut off"
		},
		values: func(s report.Scores) []float64 {
			doubtful := int(math.Round(s.Doubt() * float64(len(s.Runs)) / 100))
			return outcomes(len(s.Runs)-doubtful, doubtful)
		},
	}

	// Nor by stalling, so that its simulated user never ends.
	void = &measure{
		name: "void conversations", weight: 0.25, state: "void",
		advice: func([]*report.Cell) string { return "read them to see whether the model stalls" },
		values: func(s report.Scores) []float64 { return outcomes(len(s.Runs), s.Void) },
	}
)

func outcomes(good, bad int) []float64 {
	return append(slices.Repeat([]float64{100}, good), make([]float64, bad)...)
}

// A change is a measure's mean on both sides, over one instruction or over all.
type change struct {
	base, next float64
	test       int     // its index in its family
	collapse   float64 // the P that it would have if every run of NEW were as bad as can be
}

func (c change) fall() float64 { return float64(stats.Round(c.base - c.next)) }

// A finding is what became of one measure in one series.
type finding struct {
	*measure
	overall change
	singles []change
	rows    [][]report.Scores // of the singles
}

// tests are all the tests of a gate. They ask whether the instructions at hand got
// worse, by more than their runs differ by chance.
type tests struct {
	limit    float64
	findings map[*series][]*finding // of performance first, if any instruction is scored on both sides

	overall, single             stats.Family
	overallFailed, singleFailed []bool
}

func newTests(comparisons []*Comparison, limit float64) *tests {
	t := &tests{limit: limit, findings: make(map[*series][]*finding)}
	t.overall.Chance, t.single.Chance = overallChance, singleChance
	for _, c := range comparisons {
		for _, s := range c.series {
			if s.overall != nil {
				scored := func(p pair) [][]report.Scores { return p.rows }
				t.add(s, performance, s.overall.pairs, scored)
				t.add(s, doubt, s.overall.pairs, scored)
			}
			if slices.ContainsFunc(s.pairs, func(p pair) bool { return p.base.Void+p.next.Void > 0 }) {
				t.add(s, void, s.pairs, func(p pair) [][]report.Scores { return p.played })
			}
		}
	}
	t.overallFailed, t.singleFailed = t.overall.Failed(), t.single.Failed()
	return t
}

// add tests a measure in each instruction, and in their mean. That gives each task
// the same weight, as a report does.
func (t *tests) add(s *series, m *measure, pairs []pair, rowsOf func(pair) [][]report.Scores) {
	f := &finding{measure: m, overall: change{collapse: 1}}
	var cases []stats.Case
	for _, p := range pairs {
		rows := rowsOf(p)
		weight := 1 / float64(len(pairs)*len(rows))
		for _, row := range rows {
			base, next := m.values(row[0]), m.values(row[1])
			c := stats.NewCase(base, next)
			one := change{mean(base), mean(next), t.single.Add(stats.Fall(c), m.weight), stats.CollapseChance(base, len(next))}
			f.singles, f.rows, cases = append(f.singles, one), append(f.rows, row), append(cases, c.Weighted(weight))
			f.overall.base += weight * one.base
			f.overall.next += weight * one.next
			f.overall.collapse *= one.collapse
		}
	}
	f.overall.test = t.overall.Add(stats.Fall(cases...), m.weight)
	t.findings[s] = append(t.findings[s], f)
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// fails reports whether a change is beyond chance and, in performance, beyond the limit.
func (t *tests) fails(m *measure, c change, beyondChance []bool) bool {
	return beyondChance[c.test] && (m != performance || c.fall() > t.limit)
}

// couldFail reports whether performance could have failed overall, and in a single
// instruction: whether it would have, had every run of NEW scored 0.
func (t *tests) couldFail(f *finding) (overall, single bool) {
	overall = f.overall.base > t.limit && t.overall.WouldFail(f.overall.test, f.overall.collapse)
	best := change{collapse: 1}
	for _, c := range f.singles {
		if c.base > t.limit && c.collapse < best.collapse {
			best = c
		}
	}
	return overall, t.single.WouldFail(best.test, best.collapse)
}

// checks returns a check of each measure over a series, and one for each
// instruction that fails by itself.
func (t *tests) checks(s *series) (checks []Check) {
	if s.overall == nil {
		checks = append(checks, Check{Name: "performance in " + s.condition, Outcome: Undecided,
			Why: fmt.Sprintf("No instruction is scored in %s on both sides.", s.condition)})
	}
	for _, f := range t.findings[s] {
		if f.measure == performance {
			checks = append(checks, t.performance(s))
		} else {
			checks = append(checks, t.share(s, f))
		}
		for _, i := range t.fallen(f) {
			checks = append(checks, f.failure(i, s))
		}
	}
	return checks
}

// fallen returns the indexes of the instructions that fail by themselves.
func (t *tests) fallen(f *finding) (indexes []int) {
	for i, c := range f.singles {
		if t.fails(f.measure, c, t.singleFailed) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// performance judges a series' performance over all its instructions.
func (t *tests) performance(s *series) Check {
	f, d := t.findings[s][0], s.overall
	overall, single := t.couldFail(f)
	outcome, fall := Passed, f.overall.fall()
	var why string
	switch {
	case t.fails(performance, f.overall, t.overallFailed):
		outcome, why = Failed, fmt.Sprintf(": it fell by %.1f points, which is beyond chance. The limit is %g.", fall, t.limit)
	case f.overall.base <= t.limit && f.overall.next > t.limit:
		return Check{Name: "performance in " + s.condition, Outcome: Passed, Why: d.movement() + ": it did not fall."}
	case !overall && !single && f.overall.base <= t.limit:
		outcome, why = Undecided, fmt.Sprintf(": BASE is too low for it to fall by more than %g points.", t.limit)
	case !overall && !single:
		outcome, why = Undecided, ", but there are too few runs to tell: not even a fall to 0 would be beyond chance. "+
			"Play both sides with more --runs."
	case fall > t.limit:
		why = fmt.Sprintf(": chance could explain that fall of %.1f points; more --runs would tell.", fall)
	case fall > 0 && (t.overallFailed[f.overall.test] || d.Points.High < 0):
		why = fmt.Sprintf(": it fell by %.1f points, which is within the limit of %g.", fall, t.limit)
	case d.Points.Low > 0:
		why = fmt.Sprintf(": it rose by %.1f points.", -fall)
	case fall < -t.limit:
		why = ": it did not fall."
	default:
		why = ": no clear change overall."
	}
	if outcome == Passed {
		why += " " + t.reach(d, single)
	}
	return Check{Name: "performance in " + s.condition, Outcome: outcome, Why: d.movement() + why}
}

// reach says what the gate could have caught.
func (t *tests) reach(d *Difference, single bool) string {
	text := "These runs could not have detected an even regression of any size, 4 times in 5."
	if size := t.detectable(d); size.Known() {
		text = fmt.Sprintf("These runs could have detected an even regression of %s points or more, 4 times in 5.", size.Text(1))
	}
	if !single {
		text += " They are too few for one broken instruction to fail the gate by itself."
	}
	return text
}

// share judges the share of a series' conversations that are in doubt, or void.
func (t *tests) share(s *series, f *finding) Check {
	check := Check{Name: f.name + " in " + s.condition, Outcome: Passed,
		Why: fmt.Sprintf("The share of conversations that are %s in %s did not clearly rise.", f.state, s.condition)}
	if t.fails(f.measure, f.overall, t.overallFailed) {
		check.Outcome, check.Why = Failed, f.rise(f.overall, "in "+s.condition, s.cells())
	} else if why := tooVoid(s.condition, s.counts()); f.measure == void && why != "" {
		check.Outcome, check.Why = Undecided, why
	}
	return check
}

func (m *measure) rise(c change, where string, cells []*report.Cell) string {
	return fmt.Sprintf("The share of conversations that are %s rose from %s%% to %s%% %s, which is beyond chance; %s.",
		m.state, stats.Round(100-c.base).Text(1), stats.Round(100-c.next).Text(1), where, m.advice(cells))
}

// failure is the check of an instruction that fails by itself.
func (f *finding) failure(i int, s *series) Check {
	condition := s.condition
	c, base, next := f.singles[i], f.rows[i][0], f.rows[i][1]
	id := safetext.Line(next.Instruction.TaskID, maxID)
	check := Check{
		Name: fmt.Sprintf("%s of %s in %s", f.name, id, condition), Outcome: Failed,
		Task: next.Instruction.Task, TaskID: next.Instruction.TaskID,
	}
	if f.measure == performance {
		check.Why = fmt.Sprintf("Instruction %s fell from %.1f to %.1f in %s, over %d and %d runs, which is beyond chance.",
			id, c.base, c.next, condition, len(base.Runs), len(next.Runs))
	} else {
		own := slices.DeleteFunc(s.cells(), func(c *report.Cell) bool { return c.Task != next.Instruction.Task })
		check.Why = f.rise(c, fmt.Sprintf("for instruction %s in %s", id, condition), own)
	}
	return check
}

// verdict sums up a comparison by the first series whose performance failed, or else by its main one.
func (t *tests) verdict(c *Comparison) string {
	for _, s := range append([]*series{c.mainSeries()}, c.series...) {
		if s.overall == nil {
			continue
		}
		f, check := t.findings[s][0], t.performance(s)
		if check.Outcome == Failed {
			return check.Why
		}
		if fallen := len(t.fallen(f)); fallen > 0 {
			return fmt.Sprintf("%s, and %s fell beyond chance.", s.overall.movement(), number.Plural(fallen, "instruction"))
		}
	}
	return t.performance(c.mainSeries()).Why
}
