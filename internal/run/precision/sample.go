package precision

import (
	"math"
	"slices"
)

// A sample counts what one task has of conversations, or would have after more steps.
type sample struct {
	*task
	sides  int    // 2 for a loss, 1 for a score
	played [2]int // as in a [Round]

	// By side, then by place in the order. What is yet to be played counts as scored.
	asked, scored [2][]int

	// These are of the instructions that are scored on every side.
	sizes        []int // of each unit
	seen         int   // units
	instructions float64
	squares      float64    // the sum of the squared sizes
	inverses     [2]float64 // the sum of 1/runs
}

// samples returns each task's sample as the evidence has it.
func (s *Study) samples(r Round, ev Evidence) []*sample {
	all := make([]*sample, len(s.tasks))
	for k := range s.tasks {
		t := &s.tasks[k]
		m := &sample{task: t, sides: 1, played: r.Played[k], sizes: make([]int, t.units)}
		if s.Paired {
			m.sides = 2
		}
		for side := range m.sides {
			m.asked[side], m.scored[side] = make([]int, len(t.order)), make([]int, len(t.order))
			for place, i := range t.order {
				m.asked[side][place], m.scored[side][place] = ev.Runs[side][i].Asked, len(ev.Runs[side][i].Scores)
			}
		}
		for place := range t.order {
			m.count(place, 1)
		}
		all[k] = m
	}
	return all
}

// with returns a copy of the sample in which every instruction has so many runs or more.
func (m *sample) with(runs int) *sample {
	c := *m
	c.sizes = slices.Clone(m.sizes)
	for side := range m.sides {
		c.asked[side], c.scored[side] = slices.Clone(m.asked[side]), slices.Clone(m.scored[side])
	}
	for side := range Side(m.sides) {
		for place := range m.order {
			c.ask(side, place, runs)
		}
	}
	return &c
}

// counts reports whether an instruction is part of the figure.
func (m *sample) counts(place int) bool {
	return m.scored[Own][place] > 0 && m.scored[m.sides-1][place] > 0
}

// count adds an instruction to the sums, or with a sign of -1 takes it out.
func (m *sample) count(place, sign int) {
	if !m.counts(place) {
		return
	}
	before := m.sizes[m.unit[place]]
	after := before + sign
	m.sizes[m.unit[place]] = after
	m.seen += min(after, 1) - min(before, 1)
	m.squares += float64(after*after - before*before)
	m.instructions += float64(sign)
	for side := range m.sides {
		m.inverses[side] += float64(sign) / float64(m.scored[side][place])
	}
}

// cost returns the calls of one conversation.
func (m *sample) cost(side Side) float64 {
	if side == Base {
		return 1
	}
	return m.calls
}

// ask raises an instruction's runs, and returns the calls that this takes.
func (m *sample) ask(side Side, place, runs int) (calls float64) {
	more := runs - m.asked[side][place]
	if more <= 0 {
		return 0
	}
	m.count(place, -1)
	m.asked[side][place] += more
	m.scored[side][place] += more
	m.count(place, 1)
	return float64(more) * m.cost(side)
}

// step adds the next conversation of a side, and returns the calls that it takes:
// none if it is stored. An instruction's first run is played on every side.
func (m *sample) step(side Side) (calls float64) {
	place, run := m.played[side]%len(m.order), m.played[side]/len(m.order)+1
	m.played[side]++
	if run == 1 && side == Own && m.sides == 2 {
		m.played[Base] = max(m.played[Base], m.played[Own])
		calls = m.ask(Base, place, 1)
	}
	return calls + m.ask(side, place, run)
}

// worth returns by how much the next step of a side lowers the task's variance for
// each call, or -1 if there is no such step.
func (m *sample) worth(side Side, v variation, maxRuns int) float64 {
	place, run := m.played[side]%len(m.order), m.played[side]/len(m.order)+1
	n := max(m.instructions, 1)
	switch {
	case run > maxRuns, side == Base && m.played[Own] < len(m.order):
		return -1
	case run <= m.asked[side][place]:
		return math.Inf(1)
	case run > 1:
		return v.run[side] / float64(run*(run-1)) / (n * n) / m.cost(side)
	}
	variance := v.instruction + v.run[Own] + v.run[Base]
	if m.seen < m.units {
		variance += v.group
	}
	return variance / (n * (n + 1)) / (m.calls + float64(m.sides-1))
}

// spent returns the calls of all that was asked for.
func (m *sample) spent() (calls float64) {
	for side := range Side(m.sides) {
		for _, runs := range m.asked[side] {
			calls += float64(runs) * m.cost(side)
		}
	}
	return calls
}
