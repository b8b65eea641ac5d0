// Package precision chooses the conversations that narrow one figure's interval
// for the fewest calls, and says when to stop.
//
// The figure is a loss against a baseline, or a score. Each task's instructions
// stand in a fixed order, and a [Round] says how far along that order to play. The
// package keeps no state: the next round follows from the last and from the scores.
package precision

import (
	"cmp"
	"hash/fnv"
	"maps"
	"math"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/stats"
)

// A Side is one of the two settings that a loss compares. A score has only the first.
type Side int

// The sides.
const (
	Own Side = iota
	Base
)

// The first round is large enough that its interval is not narrow by luck.
const (
	firstInstructions = 40
	firstOfTask       = 10
	firstUnits        = 30
)

// A probe repeats some instructions, to tell how much more runs could help.
const (
	probeInstructions = 40
	probeRuns         = 4
)

// An Instruction is one that a study may play.
type Instruction struct {
	Unit  stats.Unit // its stratum is the task
	Hash  string     // fixes its place in the order
	Calls float64    // that one conversation of its own side takes; one of the baseline takes 1

	// WithGroup keeps it beside the rest of its group, as the turns of a dialogue that counts only whole.
	WithGroup bool
}

// Options say what a study aims at.
type Options struct {
	Points  float64 // on each side of the figure
	MaxRuns int     // of an instruction, on each side
	Paired  bool    // the figure is a loss
}

// A Study is the instructions from which one figure may be measured.
type Study struct {
	Options
	tasks        []task
	instructions int
	units        int
}

// A task is its instructions, in the order to play them.
type task struct {
	order []int   // indexes among the study's instructions
	unit  []int   // for each of order, from 0
	units int     // how many there are
	calls float64 // the mean of its instructions'
}

// NewStudy returns a study of the instructions, which are known by their index from then on.
func NewStudy(instructions []Instruction, o Options) *Study {
	byTask := make(map[string][]int)
	for i, in := range instructions {
		byTask[in.Unit.Stratum] = append(byTask[in.Unit.Stratum], i)
	}
	s := &Study{Options: o, instructions: len(instructions)}
	for _, name := range slices.Sorted(maps.Keys(byTask)) {
		t := newTask(instructions, byTask[name])
		s.tasks, s.units = append(s.tasks, t), s.units+t.units
	}
	return s
}

// newTask spreads each group's instructions evenly over the order, from a random
// start. So among groups of one size, each is met before any is met again; and in
// any first part of the order, a group has about the weight that it has in the whole.
func newTask(instructions []Instruction, own []int) (t task) {
	slices.SortFunc(own, func(a, b int) int { return cmp.Compare(instructions[a].Hash, instructions[b].Hash) })
	groups := make(map[string][]int)
	for _, i := range own {
		name := instructions[i].Unit.Name
		groups[name] = append(groups[name], i)
		t.calls += instructions[i].Calls / float64(len(own))
	}
	type entry struct {
		place       float64
		index, unit int
	}
	entries := make([]entry, 0, len(own))
	for _, i := range own {
		members := groups[instructions[i].Unit.Name]
		if members[0] != i {
			continue
		}
		start := fraction(instructions[i].Hash)
		for k, member := range members {
			place := (float64(k) + start) / float64(len(members))
			if instructions[member].WithGroup {
				place = fraction(instructions[member].Unit.Name)
			}
			entries = append(entries, entry{place, member, t.units})
		}
		t.units++
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.place, b.place) })
	for _, e := range entries {
		t.order, t.unit = append(t.order, e.index), append(t.unit, e.unit)
	}
	return t
}

// fraction returns a number from 0 to 1 that is as good as random.
func fraction(text string) float64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	const prime = 1_000_003 // a remainder mixes in the low bits, which vary most
	return float64(h.Sum64()%prime) / prime
}

// Units returns the number of groups, counting an instruction that has none as one.
func (s *Study) Units() int { return s.units }

// A Round is all that a study has asked for so far.
type Round struct {
	// Played counts the conversations of each task and side. They go through the
	// task's order once for each run.
	Played [][2]int `json:"played"`
	Probed bool     `json:"probed"`
}

// Runs returns the runs that the round gives each instruction on one side.
func (s *Study) Runs(r Round, side Side) []int {
	runs := make([]int, s.instructions)
	if side == Base && !s.Paired {
		return runs
	}
	for k, t := range s.tasks {
		played, n := r.Played[k][side], len(t.order)
		for place, i := range t.order {
			runs[i] = (played + n - 1 - place) / n
			if r.Probed && runs[i] > 0 && place*len(s.tasks) < probeInstructions {
				runs[i] = max(runs[i], probeRuns)
			}
			runs[i] = min(runs[i], s.MaxRuns)
		}
	}
	return runs
}

// Whole returns the round with so many runs of every instruction.
func (s *Study) Whole(runs int) (r Round) {
	for _, t := range s.tasks {
		r.Played = append(r.Played, [2]int{runs * len(t.order), runs * len(t.order)})
	}
	return r
}

// First returns the first round. Stored, if not nil, has the runs that each
// instruction has on its own side already.
//
// Stored instructions count in the figure, but they may be no fair sample: --limit
// takes the first of a file. So the round goes on until those that lie beyond it
// are at most a tenth of their task's.
func (s *Study) First(stored []int) Round {
	r := Round{Played: make([][2]int, len(s.tasks))}
	seen := make([]map[int]bool, len(s.tasks))
	var instructions, units int
	take := func(k int) {
		t, place := s.tasks[k], r.Played[k][Own]
		if place == len(t.order) {
			return
		}
		if !seen[k][t.unit[place]] {
			seen[k][t.unit[place]] = true
			units++
		}
		r.Played[k] = [2]int{place + 1, place + 1}
		instructions++
	}
	for k, t := range s.tasks {
		seen[k] = make(map[int]bool)
		has := func(i int) bool { return stored != nil && stored[i] > 0 }
		beyond := len(slices.DeleteFunc(slices.Clone(t.order), func(i int) bool { return !has(i) }))
		for place, i := range t.order {
			if place >= firstOfTask && 9*beyond <= place {
				break
			}
			if take(k); has(i) {
				beyond--
			}
		}
	}
	for k := 0; instructions < min(firstInstructions, s.instructions) || units < min(firstUnits, s.units); k++ {
		take(k % len(s.tasks))
	}
	return r
}

// margin returns the distance from the figure to the farther bound of the interval
// that a report gives it, or infinity if it gives none.
func (s *Study) margin(e stats.Estimate) float64 {
	interval := e.Score
	if s.Paired {
		interval = e.Points
	}
	if margin := interval().Margin(); margin.Known() {
		return float64(margin)
	}
	return math.Inf(1)
}
