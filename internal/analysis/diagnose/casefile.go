package diagnose

import (
	"context"
	"slices"
	"sync"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// A caseFile is a multi-turn cell beside its single-turn controls.
type caseFile struct {
	st       *store.Store
	problems *library
	cell     *report.Cell
	subjects map[int64]*subject // by the id of the instruction
}

// A subject is one instruction of a cell, and how it fared in one message.
type subject struct {
	instruction  *store.Instruction
	unit         stats.Unit
	own          float64   // performance in the cell
	full, concat []float64 // the scores of each run; none if it was not run

	fullID      int64   // the instruction's id in full, which in logs may be another
	inFull      lengths // of the attempts there
	rightInFull lengths
	exemplar    int64 // a right conversation in full, or 0
}

// lengths sums those of some attempts, in characters.
type lengths struct{ answer, reply, count float64 }

func (l *lengths) add(m transcript.Mark) {
	l.answer, l.reply, l.count = l.answer+float64(m.AnswerLen), l.reply+float64(m.ReplyLen), l.count+1
}

// fullScore returns the performance in full, which may be unknown.
func (s *subject) fullScore() stats.Number {
	if len(s.full) == 0 {
		return stats.Unknown
	}
	return stats.Number(report.Scores{Runs: s.full}.Performance())
}

func newCase(st *store.Store, problems *library, m *report.Model, cell *report.Cell) *caseFile {
	k := &caseFile{st: st, problems: problems, cell: cell, subjects: make(map[int64]*subject, len(cell.Scores))}
	for _, s := range cell.Scores {
		// Which tasks a bin holds is itself chance, so they are no strata here.
		unit := report.UnitOf(s.Instruction)
		unit = stats.Unit{Name: unit.Stratum + "/" + unit.Name}
		k.subjects[s.Instruction.ID] = &subject{instruction: s.Instruction, unit: unit, own: s.Performance()}
	}
	if cell.Baseline == nil {
		return k
	}
	for _, row := range report.Common(cell, cell.Baseline) {
		s := k.subjects[row[0].Instruction.ID]
		s.full, s.fullID = row[1].Runs, row[1].Instruction.ID
	}
	i := slices.IndexFunc(m.Cells, func(c *report.Cell) bool {
		return c.Setting == transcript.Concat && c.Remedy == transcript.NoRemedy && c.Baseline == cell.Baseline
	})
	if i >= 0 {
		for _, row := range report.Common(cell, m.Cells[i]) {
			k.subjects[row[0].Instruction.ID].concat = row[1].Runs
		}
	}
	return k
}

// readFull notes what the answers in full were like.
func (k *caseFile) readFull(ctx context.Context) error {
	if k.cell.Baseline == nil {
		return nil
	}
	byFullID := make(map[int64]*subject, len(k.subjects))
	for _, s := range k.subjects {
		byFullID[s.fullID] = s
	}
	return k.st.EachInCell(ctx, k.cell.Baseline.Stored, func(r *store.Result) {
		s := byFullID[r.Instruction]
		if s == nil || r.State != transcript.Scored || len(r.Marks) == 0 || !isAttempt(r.Marks[0]) {
			return
		}
		s.inFull.add(r.Marks[0])
		if r.Score >= 1 {
			s.rightInFull.add(r.Marks[0])
			s.exemplar = r.ID
		}
	})
}

// plays returns the cell's scored conversations, an instruction's together.
func (k *caseFile) plays(ctx context.Context) ([][]play, error) {
	var all [][]play
	err := k.st.EachInCell(ctx, k.cell.Stored, func(r *store.Result) {
		s := k.subjects[r.Instruction]
		if s == nil || r.State != transcript.Scored {
			return
		}
		if n := len(all); n == 0 || all[n-1][0].subject != s {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], play{id: r.ID, number: r.Number, score: 100 * r.Score, marks: slices.Clone(r.Marks), subject: s})
	})
	return all, err
}

// A library makes stored instructions playable, each once. It is safe for
// concurrent use.
type library struct {
	st       *store.Store
	problems sync.Map // by the id of the instruction
}

func newLibrary(st *store.Store) *library { return &library{st: st} }

// get returns nil if the store lacks the record, or its task cannot load it.
func (l *library) get(ctx context.Context, instruction int64) (task.Problem, error) {
	if known, ok := l.problems.Load(instruction); ok {
		problem, _ := known.(task.Problem)
		return problem, nil
	}
	in, err := l.st.Instruction(ctx, instruction)
	if err != nil {
		return nil, err
	}
	var problem task.Problem
	if rec, err := in.Parse(); err == nil && rec != nil {
		if loaded, err := catalog.Load(rec); err == nil {
			problem = loaded
		}
	}
	l.problems.Store(instruction, problem)
	return problem, nil
}
