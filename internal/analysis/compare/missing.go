package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// A Missing is an instruction that BASE has scored, and that cannot be compared.
type Missing struct {
	Task   string `json:"task"`
	TaskID string `json:"task_id"`
	Edited bool   `json:"edited"` // NEW has its id with other content; otherwise NEW has no score for it
}

// missing returns BASE's instructions that no pair holds. A setting that NEW did
// not play makes none missing, if their task is compared in another.
func missing(base, next *report.Model, pairs []pair) []Missing {
	hashes := make(map[Missing][]string) // of NEW's instructions
	for _, c := range next.Cells {
		for _, s := range c.Scores {
			key := Missing{Task: c.Task, TaskID: s.Instruction.TaskID}
			hashes[key] = append(hashes[key], s.Instruction.Hash)
		}
	}
	found := make(map[Missing]bool)
	for _, b := range base.Cells {
		compared := make(map[string]bool)
		if i := slices.IndexFunc(pairs, func(p pair) bool { return p.base == b }); i >= 0 {
			for _, row := range pairs[i].rows {
				compared[row[0].Instruction.Hash] = true
			}
		} else if comparedElsewhere(b, next, pairs) {
			continue
		}
		for _, s := range b.Scores {
			if m := (Missing{Task: b.Task, TaskID: s.Instruction.TaskID}); !compared[s.Instruction.Hash] {
				m.Edited = hashes[m] != nil && !slices.Contains(hashes[m], s.Instruction.Hash)
				found[m] = true
			}
		}
	}
	return append([]Missing{}, slices.SortedFunc(maps.Keys(found), func(a, b Missing) int {
		return cmp.Or(strings.Compare(a.Task, b.Task), strings.Compare(a.TaskID, b.TaskID))
	})...)
}

// comparedElsewhere reports whether another cell stands in for one of BASE that has
// no partner: one of its setting or, if NEW did not play that, of any.
func comparedElsewhere(b *report.Cell, next *report.Model, pairs []pair) bool {
	played := slices.ContainsFunc(next.Cells, func(n *report.Cell) bool { return n.Task == b.Task && n.Setting == b.Setting })
	return slices.ContainsFunc(pairs, func(p pair) bool {
		return p.base.Task == b.Task && (!played || p.base.Setting == b.Setting)
	})
}

// nameMissing names the first of them, or returns "" if there are none.
func nameMissing(all []Missing) string {
	ids := make(map[bool][]string)
	for _, m := range all {
		ids[m.Edited] = append(ids[m.Edited], safetext.Line(m.TaskID, maxID))
	}
	var sentences []string
	add := func(ids []string, why string) {
		names := strings.Join(ids[:min(len(ids), maxNamed)], ", ")
		if len(ids) > maxNamed {
			names += ", …"
		}
		if len(ids) > 0 {
			sentences = append(sentences, fmt.Sprintf("Not compared: %s of BASE %s (%s).",
				number.Plural(len(ids), "instruction"), why, names))
		}
	}
	add(ids[false], "that NEW lacks or has not scored")
	add(ids[true], "with the same id but different content in NEW")
	return strings.Join(sentences, " ")
}

// coverage cannot tell if an instruction of BASE was left out: a change must not
// pass in silence by dropping or editing what it breaks. A run that was played to a
// precision is meant to stop before the last instruction.
func (c *Comparison) coverage() Check {
	check := Check{Name: "every instruction is compared", Outcome: Undecided, Why: nameMissing(c.Missing)}
	switch {
	case c.mainSeries() == nil:
		check.Why = "No instruction is scored in the same setting on both sides."
	case len(c.Missing) == 0:
		check.Outcome, check.Why = Passed, "NEW has every instruction that BASE has scored."
	case c.New.toPrecision && !slices.ContainsFunc(c.Missing, func(m Missing) bool { return m.Edited }):
		check.Outcome = Passed
	}
	return check
}
