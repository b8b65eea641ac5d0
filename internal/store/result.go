package store

import (
	"context"
	"database/sql"

	"github.com/astray-eval/astray/internal/transcript"
)

// A Key names a conversation within its run.
type Key struct {
	ConditionID int64
	Instruction int64
	Number      int // from 1
}

// A Result is a conversation without its text.
type Result struct {
	ID int64
	Key
	State  transcript.State
	Score  float64 // 0 to 1, if Scored
	Unsure bool
	Error  string
	Origin string // an imported conversation's own id
	Spend  transcript.Spend
	Marks  []transcript.Mark // none while it is unfinished
}

const resultColumns = `v.id, v.condition, v.instruction, v.number, v.state, coalesce(v.score, 0), v.unsure, v.error, v.origin, v.digest`

// eachResult visits the rows of a query that follows the result's columns. It
// reuses one Result and its marks, so that a run of any size takes no memory.
func (s *Store) eachResult(ctx context.Context, visit func(*Result), from string, args ...any) error {
	var r Result
	var number, state, unsure int64 // database/sql scans other integer types by way of text
	var digest sql.RawBytes
	fields := []any{&r.ID, &r.ConditionID, &r.Instruction, &number, &state, &r.Score, &unsure, &r.Error, &r.Origin, &digest}
	return s.each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		r.Number, r.State, r.Unsure = int(number), transcript.State(state), unsure != 0
		err := r.decodeDigest(digest)
		if err == nil {
			visit(&r)
		}
		return err
	}, `SELECT `+resultColumns+` FROM `+from, args...)
}

// EachInCell calls visit for the conversations of a cell that have begun, by
// instruction and number. The result and its marks last only until it returns.
func (s *Store) EachInCell(ctx context.Context, c Cell, visit func(*Result)) error {
	return s.eachResult(ctx, visit, `members m
		CROSS JOIN conversations v ON v.condition = ? AND v.instruction = m.instruction AND v.number <= m.runs
		WHERE m.cell = ? ORDER BY m.instruction, v.number`, c.ConditionID, c.ID)
}

// EachResult calls visit for every conversation of a run that has begun, with
// the hash of its condition. Each comes once, even if it is in two cells, and
// lasts as in [Store.EachInCell].
func (s *Store) EachResult(ctx context.Context, run int64, visit func(condition string, r *Result)) error {
	type condition struct {
		id   int64
		hash string
	}
	conditions, err := collect(ctx, s, func(rows *sql.Rows) (c condition, err error) {
		err = rows.Scan(&c.id, &c.hash)
		return c, err
	}, `SELECT id, hash FROM conditions WHERE run = ?`, run)
	if err != nil {
		return err
	}
	for _, c := range conditions {
		// By id, which reads each page once; the index's order would jump among them.
		err := s.eachResult(ctx, func(r *Result) { visit(c.hash, r) },
			`conversations v WHERE id IN (SELECT id FROM conversations WHERE condition = ?)`, c.id)
		if err != nil {
			return err
		}
	}
	return nil
}
