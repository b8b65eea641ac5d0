package compare

import (
	"context"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/store"
)

// aliases has, by its hash, each instruction of NEW that is the same case as one of
// BASE under another system prompt or other tools, and gives the hash of that one.
// Such an edit is the change under test, so the two are paired.
type aliases map[string]string

// findAliases reads only the records whose id stands on both sides with other content.
func findAliases(ctx context.Context, st *store.Store, base, next []*store.Instruction) (aliases, error) {
	type name struct{ task, id string }
	byName, inBase := make(map[name][]*store.Instruction), make(map[string]bool)
	for _, in := range base {
		if !inBase[in.Hash] {
			byName[name{in.Task, in.TaskID}], inBase[in.Hash] = append(byName[name{in.Task, in.TaskID}], in), true
		}
	}
	found, seen := make(aliases), make(map[string]bool)
	for _, in := range next {
		if inBase[in.Hash] || seen[in.Hash] {
			continue
		}
		seen[in.Hash] = true
		for _, other := range byName[name{in.Task, in.TaskID}] {
			a, err := st.Instruction(ctx, in.ID)
			if err != nil {
				return nil, err
			}
			b, err := st.Instruction(ctx, other.ID)
			if err != nil {
				return nil, err
			}
			if data.DifferOnlyInAgent(a.Record, b.Record) {
				found[in.Hash] = other.Hash
			}
		}
	}
	return found, nil
}

func instructionsOf(m *report.Model) (all []*store.Instruction) {
	for _, c := range m.Cells {
		for _, s := range slices.Concat(c.Scores, c.AllVoid) {
			all = append(all, s.Instruction)
		}
	}
	return all
}

// apply returns a cell of NEW whose instructions have the hashes that BASE knows them by.
func (a aliases) apply(c *report.Cell) *report.Cell {
	if len(a) == 0 {
		return c
	}
	renamed := *c
	renamed.Scores, renamed.AllVoid = slices.Clone(c.Scores), slices.Clone(c.AllVoid)
	for _, scores := range [][]report.Scores{renamed.Scores, renamed.AllVoid} {
		for i, s := range scores {
			if hash, ok := a[s.Instruction.Hash]; ok {
				in := *s.Instruction
				in.Hash, scores[i].Instruction = hash, &in
			}
		}
	}
	return &renamed
}
