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

func scanResult(rows *sql.Rows) (r Result, err error) {
	var number, state, unsure int64 // database/sql scans other integer types by way of text
	var digest sql.RawBytes
	if err := rows.Scan(&r.ID, &r.ConditionID, &r.Instruction, &number, &state, &r.Score, &unsure, &r.Error, &r.Origin, &digest); err != nil {
		return r, err
	}
	r.Number, r.State, r.Unsure = int(number), transcript.State(state), unsure != 0
	r.Spend, r.Marks, err = decodeDigest(digest)
	return r, err
}

// Results returns the conversations of a cell that have begun, by instruction
// and number.
func (s *Store) Results(ctx context.Context, c Cell) ([]Result, error) {
	return collect(ctx, s, scanResult, `SELECT `+resultColumns+`
		FROM members m CROSS JOIN conversations v ON v.condition = ? AND v.instruction = m.instruction AND v.number <= m.runs
		WHERE m.cell = ? ORDER BY m.instruction, v.number`, c.ConditionID, c.ID)
}

// EachResult calls visit for every conversation of a run that has begun, with
// the hash of its condition. Each comes once, even if it is in two cells.
func (s *Store) EachResult(ctx context.Context, run int64, visit func(condition string, r Result)) error {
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
		_, err := collect(ctx, s, func(rows *sql.Rows) (struct{}, error) {
			r, err := scanResult(rows)
			if err == nil {
				visit(c.hash, r)
			}
			return struct{}{}, err
		}, `SELECT `+resultColumns+` FROM conversations v WHERE condition = ?`, c.id)
		if err != nil {
			return err
		}
	}
	return nil
}
