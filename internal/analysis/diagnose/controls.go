package diagnose

import (
	"context"
	"slices"
	"sync"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// A cellWithControls is a multi-turn cell beside its single-turn controls.
type cellWithControls struct {
	st           *store.Store
	problems     *problemCache
	cell         *report.Cell
	instructions map[int64]*instructionScores // by the id of the instruction
}

// instructionScores are how one instruction fared in a cell, and in one message.
type instructionScores struct {
	instruction  *store.Instruction
	unit         stats.Unit
	own          float64   // performance in the cell
	full, concat []float64 // the scores of each run; none if it was not run

	checked bool // see [cellWithControls.hasChecks]

	fullID      int64   // the instruction's id in full, which in logs may be another
	inFull      lengths // of the attempts there
	rightInFull lengths
	exemplar    int64 // a right conversation in full, or 0
}

// lengths sums those of some attempts, in characters.
type lengths struct{ answer, reply, count float64 }

func (l *lengths) add(m transcript.TurnSummary) {
	l.answer, l.reply, l.count = l.answer+float64(m.AnswerLen), l.reply+float64(m.ReplyLen), l.count+1
}

// fullScore returns the performance in full, which may be unknown.
func (s *instructionScores) fullScore() stats.Number {
	if len(s.full) == 0 {
		return stats.Unknown
	}
	return stats.Number(report.Scores{Runs: s.full}.Performance())
}

func withControls(st *store.Store, problems *problemCache, m *report.Model, cell *report.Cell) *cellWithControls {
	k := &cellWithControls{st: st, problems: problems, cell: cell, instructions: make(map[int64]*instructionScores, len(cell.Scores))}
	for _, s := range cell.Scores {
		// Which tasks a bin holds is itself chance, so they are no strata here.
		unit := report.UnitOf(s.Instruction)
		unit = stats.Unit{Name: unit.Stratum + "/" + unit.Name}
		k.instructions[s.Instruction.ID] = &instructionScores{instruction: s.Instruction, unit: unit, own: s.Performance()}
	}
	if cell.Baseline == nil {
		return k
	}
	for _, row := range report.Common(cell, cell.Baseline) {
		s := k.instructions[row[0].Instruction.ID]
		s.full, s.fullID = row[1].Runs, row[1].Instruction.ID
	}
	i := slices.IndexFunc(m.Cells, func(c *report.Cell) bool {
		return c.Setting == sim.Concat && c.Remedy == transcript.NoRemedy && c.Baseline == cell.Baseline
	})
	if i >= 0 {
		for _, row := range report.Common(cell, m.Cells[i]) {
			k.instructions[row[0].Instruction.ID].concat = row[1].Runs
		}
	}
	return k
}

// readFull notes what the answers in full were like.
func (k *cellWithControls) readFull(ctx context.Context) error {
	if k.cell.Baseline == nil {
		return nil
	}
	byFullID := make(map[int64]*instructionScores, len(k.instructions))
	for _, s := range k.instructions {
		byFullID[s.fullID] = s
	}
	return k.st.EachInCell(ctx, k.cell.Baseline.Stored, func(r *store.Result) {
		s := byFullID[r.Instruction]
		if s == nil || r.State != transcript.Scored || len(r.Summaries) == 0 || !isAttempt(r.Summaries[0]) {
			return
		}
		s.inFull.add(r.Summaries[0])
		if r.Score >= 1 {
			s.rightInFull.add(r.Summaries[0])
			s.exemplar = r.ID
		}
	})
}

// plays returns the cell's scored conversations, an instruction's together.
func (k *cellWithControls) plays(ctx context.Context) ([][]play, error) {
	var all [][]play
	err := k.st.EachInCell(ctx, k.cell.Stored, func(r *store.Result) {
		s := k.instructions[r.Instruction]
		if s == nil || r.State != transcript.Scored {
			return
		}
		if n := len(all); n == 0 || all[n-1][0].instructionScores != s {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1],
			play{id: r.ID, number: r.Number, score: 100 * r.Score, turns: slices.Clone(r.Summaries), instructionScores: s})
	})
	return all, err
}

// A problemCache makes stored instructions playable, each once. It is safe for
// concurrent use.
type problemCache struct {
	st       *store.Store
	problems sync.Map // by the id of the instruction
}

func newProblemCache(st *store.Store) *problemCache { return &problemCache{st: st} }

// get returns nil if the store lacks the record, or its task cannot load it.
func (c *problemCache) get(ctx context.Context, instruction int64) (task.Problem, error) {
	if known, ok := c.problems.Load(instruction); ok {
		problem, _ := known.(task.Problem)
		return problem, nil
	}
	in, err := c.st.Instruction(ctx, instruction)
	if err != nil {
		return nil, err
	}
	var problem task.Problem
	if in.Record != nil {
		if loaded, err := catalog.LoadJSON(in.Record); err == nil {
			problem = loaded
		}
	}
	c.problems.Store(instruction, problem)
	return problem, nil
}
