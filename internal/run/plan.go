package run

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Plan is every conversation that a run is to have.
type Plan struct {
	Name     string // of the run
	Data     string // the data's name and version
	Problems []task.Problem
	Runs     int // conversations of each problem under each condition
	Notes    store.Notes
	Borrow   string // a run whose scored conversations serve this one too, or empty

	// Conditions has each recap after the sharded one that it extends.
	Conditions []transcript.Condition
}

// Instruction returns a problem as the store keeps it.
func Instruction(p task.Problem) store.Instruction {
	rec := p.Record()
	return store.Instruction{
		Hash:   transcript.Hash(rec.Raw, p.System()),
		Task:   rec.Task,
		TaskID: rec.ID,
		Group:  rec.Group,
		Shards: len(rec.Shards),
		System: p.System(),
		Record: rec.Raw,
	}
}

// Extended returns the condition whose conversations a recap extends.
func Extended(recap transcript.Condition) transcript.Condition {
	recap.Setting = transcript.Sharded
	return recap
}

// A slot is one conversation of a plan, by indexes into it.
type slot struct{ condition, problem, number int }

func (s slot) known() bool { return s.condition >= 0 && s.problem >= 0 }

// A ledger is a plan set against what a store already has.
type ledger struct {
	*Plan
	instructions []store.Instruction // of each problem
	conditionIDs []int64
	bases        []int // for each condition, the one that it extends, or -1
	begun        map[slot]begun
	samples      map[sampleKey]*sample
	borrowed     []slot           // begun in the run that the plan borrows from
	spent        transcript.Spend // by the whole run
}

// begun is what is known of a stored conversation without reading it.
type begun struct {
	id     int64
	scored bool
}

func newLedger(p *Plan) *ledger {
	l := &ledger{Plan: p, begun: make(map[slot]begun), samples: make(map[sampleKey]*sample)}
	for _, problem := range p.Problems {
		l.instructions = append(l.instructions, Instruction(problem))
	}
	for _, c := range p.Conditions {
		base := -1
		if c.Setting == transcript.Recap {
			want := Extended(c).Hash()
			base = slices.IndexFunc(p.Conditions, func(b transcript.Condition) bool { return b.Hash() == want })
		}
		l.bases = append(l.bases, base)
	}
	return l
}

// register adds the plan's run, instructions and cells to the store.
func (l *ledger) register(w *store.Writer) (store.Run, error) {
	run, err := w.StartRun(l.Name, l.Notes)
	if err != nil {
		return run, err
	}
	if err := w.AddInstructions(l.instructions); err != nil {
		return run, err
	}
	l.conditionIDs = make([]int64, len(l.Conditions))
	for c, condition := range l.Conditions {
		var cells []*store.Cell
		members := make(map[string][]store.Member)
		for i, p := range l.Problems {
			if !sim.Playable(p, condition.Setting) {
				continue
			}
			name := p.Record().Task
			if members[name] == nil {
				cells = append(cells, &store.Cell{Condition: condition, Task: name, Data: l.Data, Scripted: p.Traits().Scripted})
			}
			members[name] = append(members[name], store.Member{Instruction: l.instructions[i].ID, Runs: l.Runs})
		}
		for _, cell := range cells {
			if err := w.AddCell(run, cell, members[cell.Task]); err != nil {
				return run, err
			}
			l.conditionIDs[c] = cell.ConditionID
		}
	}
	return run, nil
}

// slots yields the plan's conversations so that any first part of them is a
// fair sample of every cell: all first runs before any second, the tasks in
// step, their instructions shuffled, and each under every condition in turn.
func (l *ledger) slots() iter.Seq[slot] {
	order := make([]int, len(l.Problems))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(l.instructions[a].Hash, l.instructions[b].Hash) })
	sizes, seen := make(map[string]float64), make(map[string]float64)
	for _, in := range l.instructions {
		sizes[in.Task]++
	}
	share := make([]float64, len(order)) // of its task that comes before each problem
	for _, i := range order {
		name := l.instructions[i].Task
		share[i] = seen[name] / sizes[name]
		seen[name]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(share[a], share[b]) })

	return func(yield func(slot) bool) {
		for number := 1; number <= l.Runs; number++ {
			for _, p := range order {
				for c, condition := range l.Conditions {
					if sim.Playable(l.Problems[p], condition.Setting) && !yield(slot{c, p, number}) {
						return
					}
				}
			}
		}
	}
}

// base returns the conversation that s extends, if it is a recap.
func (l *ledger) base(s slot) (slot, bool) {
	s.condition = l.bases[s.condition]
	return s, s.condition >= 0
}

// open returns a conversation as far as it has been stored.
func (l *ledger) open(ctx context.Context, st *store.Store, s slot) (*store.Conversation, error) {
	if b, ok := l.begun[s]; ok {
		return st.Conversation(ctx, b.id)
	}
	return new(store.Conversation), nil
}

func (l *ledger) scene(s slot) sim.Scene {
	return sim.Scene{Problem: l.Problems[s.problem], Condition: l.Conditions[s.condition], Number: s.number}
}
