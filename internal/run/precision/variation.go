package precision

import (
	"math"

	"github.com/astray-eval/astray/internal/analysis/stats"
)

// A variation is the variance of one task's figure, for one run of one instruction,
// by its sources. An estimate of the first two can be negative, by chance.
type variation struct {
	group       float64    // between units: only more units lower it
	instruction float64    // between the instructions of a group
	run         [2]float64 // between the runs of an instruction, on each side
}

// Assumption words what is assumed until scores tell better.
const Assumption = "a model that passes 80% of conversations in full and 50% over several turns, " +
	"with three quarters of the variance between the runs of an instruction"

const (
	assumedBase, assumedOwn = 80, 50 // percent of conversations pass

	assumedGroupShare = 0.15
	assumedRunShare   = 0.75
)

// variance returns that of the task's figure in a sample.
func (v variation) variance(m *sample) float64 {
	n := max(m.instructions, 1)
	return (v.group*m.squares + v.instruction*n + v.runSum(m)) / (n * n)
}

func (v variation) runSum(m *sample) float64 {
	return v.run[Own]*m.inverses[Own] + v.run[Base]*m.inverses[Base]
}

// A model forecasts the margin of a study's figure in samples that it may come to have.
type model struct {
	tasks []variation
	fixed float64 // variance that no conversation lowers, as that of a task with one unit
	// margin is that of the figure with so many of the study's units, and that variance.
	margin func(units int, variance float64) float64

	// The degrees of freedom behind the variation within groups, and between runs.
	groupFreedom, runFreedom int
}

// variance returns that of the figure: the mean over tasks.
func (f *model) variance(samples []*sample) float64 {
	var sum float64
	for k, m := range samples {
		sum += f.tasks[k].variance(m)
	}
	return f.fixed + max(sum, 0)/float64(len(samples)*len(samples))
}

func (f *model) marginOf(samples []*sample) float64 {
	return f.margin(unitsIn(samples), f.variance(samples))
}

func unitsIn(samples []*sample) (units int) {
	for _, m := range samples {
		units += m.seen
	}
	return units
}

// assumed returns the model for a study that has no interval yet.
func (s *Study) assumed() *model {
	sides := [2]float64{Own: assumedOwn * (100 - assumedOwn)}
	if s.Paired {
		sides[Base] = assumedBase * (100 - assumedBase)
	}
	all := sides[Own] + sides[Base]
	f := &model{margin: func(_ int, variance float64) float64 { return 2 * math.Sqrt(variance) }}
	for range s.tasks {
		f.tasks = append(f.tasks, variation{
			group:       assumedGroupShare * all,
			instruction: (1 - assumedGroupShare - assumedRunShare) * all,
			run:         [2]float64{assumedRunShare * sides[Own], assumedRunShare * sides[Base]},
		})
	}
	return f
}

// fit returns the model that gives the evidence its own variance, shared out among
// the sources as the scores show.
func (s *Study) fit(samples []*sample, ev Evidence) *model {
	if ev.Figure.Units() < stats.MinUnits {
		return s.assumed()
	}
	outside := ev.Figure.Units() - unitsIn(samples) // stored, but not among the study's instructions
	f := &model{margin: func(units int, variance float64) float64 {
		return s.margin(ev.Figure.Suppose(units+outside, variance))
	}}
	observed := make([]observation, len(samples))
	var total, within, runs float64 // each is part of the one before
	for k, m := range samples {
		o := m.observe(ev)
		n := max(m.instructions, 1)
		observed[k], total, within, runs = o, total+o.variance, within+o.within/n, runs+o.runSum(m)/(n*n)
		f.groupFreedom, f.runFreedom = f.groupFreedom+o.groupFreedom, f.runFreedom+o.runFreedom
	}
	// By chance a part can come out larger than its whole. That is mended over all
	// tasks at once: task by task, it would overstate what cannot be lowered.
	whole := ev.Figure.Variance() * float64(len(samples)*len(samples))
	totalScale := scaleToFit(total, whole)
	withinScale := scaleToFit(within, totalScale*total)
	runScale := scaleToFit(runs, withinScale*within)
	f.fixed = (whole - totalScale*total) / float64(len(samples)*len(samples))
	for k, m := range samples {
		o, n := observed[k], max(m.instructions, 1)
		v := variation{run: [2]float64{runScale * o.run[Own], runScale * o.run[Base]}}
		v.instruction = withinScale*o.within - v.runSum(m)/n
		v.group = (totalScale*o.variance - withinScale*o.within/n) * n * n / max(m.squares, 1)
		f.tasks = append(f.tasks, v)
	}
	return f
}

// scaleToFit returns the factor, at most 1, that keeps part within whole.
func scaleToFit(part, whole float64) float64 {
	if part <= whole {
		return 1
	}
	return whole / part
}

// cautious returns the variations to spend by. Each is drawn towards the mean of
// all, so that a task which has looked steady by luck is not neglected for good.
func (f *model) cautious() []variation {
	blend := func(k int, least float64, of func(variation) float64) float64 {
		var mean float64
		for _, v := range f.tasks {
			mean += max(of(v), 0) / float64(len(f.tasks))
		}
		return max((3*max(of(f.tasks[k]), 0)+mean)/4, least)
	}
	all := make([]variation, len(f.tasks))
	for k := range all {
		// Where nothing varies, it is still instructions that narrow the interval.
		all[k].instruction = blend(k, 1, func(v variation) float64 { return v.instruction })
		all[k].group = blend(k, 0, func(v variation) float64 { return v.group })
		for side := range all[k].run {
			all[k].run[side] = blend(k, 0, func(v variation) float64 { return v.run[side] })
		}
	}
	return all
}

// An observation is what one task's scores show. Of its variation, only run is set.
type observation struct {
	variation
	variance float64 // of the task's figure
	within   float64 // of an instruction's figure, about its group's

	groupFreedom, runFreedom int
}

func (m *sample) observe(ev Evidence) (o observation) {
	groups := make([]moments, m.units)
	var all moments
	var means [2]moments
	var runSquares [2]float64
	var runFreedom [2]int
	for place, i := range m.order {
		if !m.counts(place) {
			continue
		}
		var sides [2]moments
		for side := range m.sides {
			for _, score := range ev.Runs[side][i].Scores {
				sides[side].add(score)
			}
			means[side].add(sides[side].mean)
			runSquares[side] += sides[side].squares
			runFreedom[side] += sides[side].count - 1
		}
		value := sides[Own].mean - sides[Base].mean
		groups[m.unit[place]].add(value)
		all.add(value)
	}
	if all.count < 2 {
		return o
	}
	var groupSquares float64
	for _, g := range groups {
		distance := float64(g.count) * (g.mean - all.mean) / m.instructions
		o.variance += distance * distance * float64(m.seen) / float64(max(m.seen-1, 1))
		groupSquares += g.squares
	}
	switch o.groupFreedom = all.count - m.seen; {
	case o.groupFreedom > 0:
		o.within = groupSquares / float64(o.groupFreedom)
	case m.units < len(m.order):
		o.within = (1 - assumedGroupShare) * o.variance * m.instructions
	default:
		o.within = o.variance * m.instructions
	}
	for side := range m.sides {
		if o.run[side] = assumedRunShare * means[side].squares / float64(all.count-1); runFreedom[side] > 0 {
			o.run[side] = runSquares[side] / float64(runFreedom[side])
		}
	}
	o.runFreedom = runFreedom[Own]
	return o
}

// moments are the running mean of some values, and their squared distances from it.
type moments struct {
	count         int
	mean, squares float64
}

func (m *moments) add(value float64) {
	m.count++
	distance := value - m.mean
	m.mean += distance / float64(m.count)
	m.squares += distance * (value - m.mean)
}
