package run

import (
	"slices"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Plan says which conversations a run is to have.
type Plan struct {
	Name       string // of the run
	Data       string // the data's name and version
	Problems   []task.Problem
	Conditions []transcript.Condition // one that extends another stands after it
	Schedule   Schedule
	MoreRoom   bool // as in [sim.Setup]
	Notes      store.Notes
	ReuseFrom  string // a run whose conversations serve this one too, or empty
}

// A Slot is the place of one conversation in a plan.
type Slot struct {
	Condition, Problem int // indexes into the plan
	Number             int // from 1
}

func (p *Plan) setup(s Slot) sim.Setup {
	return sim.Setup{Problem: p.Problems[s.Problem], Condition: p.Conditions[s.Condition], Number: s.Number, MoreRoom: p.MoreRoom}
}

func (p *Plan) hasPrecision() bool {
	_, is := p.Schedule.(*toPrecision)
	return is
}

// bases returns, for each condition, the index of the one that it extends, or -1.
func (p *Plan) bases() []int {
	bases := make([]int, len(p.Conditions))
	for i, c := range p.Conditions {
		c.Setting = sim.SettingOf(c.Setting).Extends
		want := withRevisions(simplify(c, true)).Hash() // a single turn has no remedy
		bases[i] = slices.IndexFunc(p.Conditions, func(b transcript.Condition) bool { return b.Hash() == want })
	}
	return bases
}

// Shows reports whether a stored cell belongs in the report that ends the plan's
// run: it is on the same data, and worded as this astray words it.
func (p *Plan) Shows(c store.Cell) bool {
	i := slices.IndexFunc(p.Problems, func(problem task.Problem) bool { return problem.Record().Task == c.Task })
	return c.Data == p.Data && IsCurrent(c.Condition) && (i < 0 || p.Problems[i].Traits().Revisions.Wording == c.Wording)
}

// Instruction returns a problem as the store keeps it.
func Instruction(p task.Problem) store.Instruction {
	rec := p.Record()
	identity := []any{rec.Raw, p.System()}
	if revision := p.Traits().Revisions.Wording; revision > 0 {
		identity = append(identity, revision)
	}
	if p.Traits().Tools.Offered { // format 1 has such records, played without their tools
		identity = append(identity, "tools")
	}
	return store.Instruction{
		Hash:   transcript.Hash(identity...),
		Task:   rec.Task,
		TaskID: rec.ID,
		Group:  rec.Group,
		Shards: len(rec.Shards),
		System: p.System(),
		Record: rec.Raw,
	}
}
