package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/astray-eval/astray/internal/transcript"
)

// A Cell is one task of one version of the data, under one condition: the
// conversations that a figure sums up. An instruction that two versions of the
// data share is played once, and its conversations are in both cells.
type Cell struct {
	ID          int64
	Run         string
	ConditionID int64
	Condition   transcript.Condition
	Task        string
	Data        string // the data's name and version; empty if imported
	Scripted    bool   // the task's turns are scripted, whoever the condition's user is

	// What was asked for, whether or not it has been played.
	Runs         int // the most for any instruction
	Instructions int
	Planned      int // conversations
}

// User returns who played the user in this cell.
func (c Cell) User() string {
	if c.Scripted {
		return transcript.ScriptedUser
	}
	return c.Condition.User
}

// A Member is an instruction of a cell, and how many conversations it is to have.
type Member struct {
	Instruction int64
	Runs        int
}

// Cells returns the cells of a run, oldest first.
func (s *Store) Cells(ctx context.Context, run int64) ([]Cell, error) {
	return collect(ctx, s, func(rows *sql.Rows) (c Cell, err error) {
		var condition []byte
		if err := rows.Scan(&c.ID, &c.Run, &c.ConditionID, &condition, &c.Task, &c.Data, &c.Scripted, &c.Runs, &c.Instructions, &c.Planned); err != nil {
			return c, err
		}
		return c, json.Unmarshal(condition, &c.Condition)
	}, `SELECT c.id, r.name, k.id, k.condition, c.task, c.data, c.scripted, max(m.runs), count(*), sum(m.runs)
		FROM runs r JOIN conditions k ON k.run = r.id JOIN cells c ON c.condition = k.id JOIN members m ON m.cell = c.id
		WHERE r.id = ? GROUP BY c.id ORDER BY c.id`, run)
}

// AddCell stores a cell's Condition, Task, Data and Scripted if they are new to
// the run, and sets its ids. Members are added, and their runs only ever raised.
func (w *Writer) AddCell(run Run, c *Cell, members []Member) error {
	condition, err := json.Marshal(c.Condition)
	if err != nil {
		return err
	}
	c.Run = run.Name
	return w.commit(func(t *tx) (err error) {
		c.ConditionID, err = t.id(`INSERT INTO conditions (run, hash, condition) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET hash = hash RETURNING id`, run.ID, c.Condition.Hash(), string(condition))
		if err != nil {
			return err
		}
		c.ID, err = t.id(`INSERT INTO cells (condition, task, data, scripted) VALUES (?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET task = task RETURNING id`, c.ConditionID, c.Task, c.Data, c.Scripted)
		if err != nil {
			return err
		}
		for _, m := range members {
			err := t.exec(`INSERT INTO members VALUES (?, ?, ?)
				ON CONFLICT DO UPDATE SET runs = excluded.runs WHERE runs < excluded.runs`, c.ID, m.Instruction, m.Runs)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
