package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Schedule chooses the conversations of a plan, round by round.
type Schedule interface {
	// Next returns the conversations of the next round, in the order to play
	// them. Each is played once in one start of a run, however often it is
	// named, and the run ends with a round that names no new one.
	Next(*Results) []Slot
}

// A Reviewer is a schedule that goes by the run's report.
type Reviewer interface {
	Schedule
	// Review is called after each round that was played to its end. The notes that
	// it leaves in the results are stored before the next round begins.
	Review(context.Context, *store.Store, *Results) (Review, error)
}

// A Review says where a schedule stands between two rounds.
type Review struct {
	Status string // a few words, for the progress line
	Unmet  error  // why it gave up some of its aim, if it did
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

// defaultRuns is [FixedRuns] for a number that the user has not chosen. Benchmarks
// are then played once.
type defaultRuns int

func (n defaultRuns) Next(r *Results) []Slot {
	return slices.DeleteFunc(FixedRuns(n).Next(r), func(s Slot) bool {
		return s.Number > 1 && r.plan.Conditions[s.Condition].Setting == sim.Benchmark
	})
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
// The records of a benchmark's dialogue stay together, since it counts only as a whole.
func (r *Results) fairOrder(problems []int) []int {
	order := slices.Clone(problems)
	keys := make([]string, len(r.instructions))
	for _, i := range order {
		keys[i] = r.instructions[i].Hash
		if rec := r.plan.Problems[i].Record(); rec.IsBenchmark() && rec.Group != "" {
			keys[i] = transcript.Hash(rec.Group) + keys[i]
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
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
