package store

import (
	"context"
	"database/sql"
	"encoding/json"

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
	State     transcript.State
	Score     float64 // 0 to 1, if Scored
	Unsure    bool
	Ended     transcript.Ending
	Error     string
	Origin    string // an imported conversation's own id
	Spend     transcript.Spend
	Summaries []transcript.TurnSummary // none while it is unfinished

	AnsweredBy []string // as [transcript.Conversation.AnsweredBy]
}

const resultColumns = `v.id, v.condition, v.instruction, v.number, v.state, coalesce(v.score, 0), v.unsure, v.ended, v.error, v.origin, v.digest`

// eachResult visits the rows of a query that follows the result's columns. It
// reuses one Result and its summaries, so that a run of any size takes no memory.
func (s *Store) eachResult(ctx context.Context, visit func(*Result), from string, args ...any) error {
	var r Result
	var number, state, unsure int64 // database/sql scans other integer types by way of text
	var ended, digest sql.RawBytes
	fields := []any{&r.ID, &r.ConditionID, &r.Instruction, &number, &state, &r.Score, &unsure, &ended, &r.Error, &r.Origin, &digest}
	return s.each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		r.Number, r.State, r.Unsure = int(number), transcript.State(state), unsure != 0
		if string(r.Ended) != string(ended) { // most rows repeat the last, and so allocate nothing
			r.Ended = transcript.Ending(ended)
		}
		err := r.decodeDigest(digest)
		if r.State == transcript.Unfinished {
			r.Summaries = r.Summaries[:0] // they are of an earlier scoring
		}
		if err == nil {
			visit(&r)
		}
		return err
	}, `SELECT `+resultColumns+` FROM `+from, args...)
}

// EachInCell calls visit for the conversations of a cell that have begun, by
// instruction and number. The result and its summaries last only until it returns.
func (s *Store) EachInCell(ctx context.Context, c Cell, visit func(*Result)) error {
	return s.eachResult(ctx, visit, `members m
		CROSS JOIN conversations v ON v.condition = ? AND v.instruction = m.instruction AND v.number <= m.runs
		WHERE m.cell = ? ORDER BY m.instruction, v.number`, c.ConditionID, c.ID)
}

// scan visits the conversations of some conditions as they lie in the file. That
// reads each page once, where the index would fetch a page for each of them.
func (s *Store) scan(ctx context.Context, conditions []int64, visit func(*Result)) error {
	if len(conditions) == 0 {
		return nil
	}
	list, err := json.Marshal(conditions)
	if err != nil {
		return err
	}
	// The plus turns the index off.
	return s.eachResult(ctx, visit, `conversations v WHERE +condition IN (SELECT value FROM json_each(?))`, string(list))
}

// EachInCells is [Store.EachInCell] for many cells at once, in no set order. Each
// conversation comes once, with the indexes of the cells that hold it.
func (s *Store) EachInCells(ctx context.Context, cells []Cell, visit func(r *Result, holders []int)) error {
	type place struct{ condition, instruction int64 }
	type holder struct{ cell, runs int }
	members := make(map[place][]holder)
	var conditions []int64
	for i, c := range cells {
		conditions = append(conditions, c.ConditionID)
		err := s.each(ctx, func(rows *sql.Rows) error {
			var instruction, runs int64
			err := rows.Scan(&instruction, &runs)
			at := place{c.ConditionID, instruction}
			members[at] = append(members[at], holder{i, int(runs)})
			return err
		}, `SELECT instruction, runs FROM members WHERE cell = ?`, c.ID)
		if err != nil {
			return err
		}
	}
	var holders []int
	return s.scan(ctx, conditions, func(r *Result) {
		holders = holders[:0]
		for _, h := range members[place{r.ConditionID, r.Instruction}] {
			if r.Number <= h.runs {
				holders = append(holders, h.cell)
			}
		}
		if len(holders) > 0 {
			visit(r, holders)
		}
	})
}

// EachResult calls visit once for every conversation of a run that has begun, as
// [Store.EachInCells] does.
func (s *Store) EachResult(ctx context.Context, run int64, visit func(*Result)) error {
	conditions, err := collect(ctx, s, func(rows *sql.Rows) (id int64, err error) {
		err = rows.Scan(&id)
		return id, err
	}, `SELECT id FROM conditions WHERE run = ?`, run)
	if err != nil {
		return err
	}
	return s.scan(ctx, conditions, visit)
}
