package run

import (
	"cmp"
	"slices"

	"github.com/astray-eval/astray/internal/sim"
)

// A Schedule chooses the conversations of a plan, round by round.
type Schedule interface {
	// Next returns the conversations of the next round, in the order to play
	// them. Each is played once in one start of a run, however often it is
	// named, and the run ends with a round that names no new one.
	Next(*Results) []Slot
}

// FixedRuns is the schedule that plays every problem so many times under every
// condition.
type FixedRuns int

// Next returns all of the conversations.
func (n FixedRuns) Next(r *Results) []Slot {
	all := make([]int, len(r.plan.Problems))
	for i := range all {
		all[i] = i
	}
	return r.Slots(all, int(n))
}

// Slots returns so many conversations of each given problem, by its index, under
// each condition that can play it.
//
// Any first part of them is a fair sample of every cell: all first runs come
// before any second, the tasks advance in step, their instructions are shuffled,
// and each is played under every condition before the next.
func (r *Results) Slots(problems []int, runs int) []Slot {
	var first []Slot
	for _, p := range r.fairOrder(problems) {
		for c, condition := range r.plan.Conditions {
			if sim.SettingOf(condition.Setting).Plays(r.plan.Problems[p]) {
				first = append(first, Slot{Condition: c, Problem: p})
			}
		}
	}
	slots := make([]Slot, 0, runs*len(first))
	for number := 1; number <= runs; number++ {
		for _, s := range first {
			s.Number = number
			slots = append(slots, s)
		}
	}
	return slots
}

// fairOrder shuffles the problems by their hashes, and interleaves the tasks.
func (r *Results) fairOrder(problems []int) []int {
	order := slices.Clone(problems)
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(r.instructions[a].Hash, r.instructions[b].Hash) })
	sizes, seen := make(map[string]float64), make(map[string]float64)
	for _, i := range order {
		sizes[r.instructions[i].Task]++
	}
	share := make([]float64, len(r.instructions)) // of its task that comes before each problem
	for _, i := range order {
		name := r.instructions[i].Task
		share[i] = seen[name] / sizes[name]
		seen[name]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(share[a], share[b]) })
	return order
}
