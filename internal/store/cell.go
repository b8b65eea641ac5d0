package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/astray-eval/astray/internal/transcript"
)

// A Cell is one task of one version of the data, under one condition: the
// conversations that a figure sums up. An instruction that two versions of the
// data share is played once, and its conversations are in both cells.
type Cell struct {
	ID          int64
	Run         string
	ConditionID int64
	Condition   transcript.Condition // with the judge that scores this cell
	Task        string
	Data        string // the data's name and version; empty if imported
	Scripted    bool   // all its turns are scripted, whoever the condition's user is
	Wording     int    // the revision of the task's messages
	Scorers     string // as in [transcript.Scoring]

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

// Scoring returns how each of the cell's scored conversations was scored.
func (c Cell) Scoring() transcript.Scoring { return c.Condition.Scoring(c.Scorers) }

// A Member is an instruction of a cell, and how many conversations it is to have.
type Member struct {
	Instruction int64
	Runs        int
}

// Cells returns the cells of a run, oldest first.
func (s *Store) Cells(ctx context.Context, run int64) ([]Cell, error) {
	return collect(ctx, s, func(rows *sql.Rows) (c Cell, err error) {
		var condition, scoringText []byte
		var scoring transcript.Scoring
		err = rows.Scan(&c.ID, &c.Run, &c.ConditionID, &condition, &c.Task, &c.Data, &c.Scripted, &c.Wording, &scoringText,
			&c.Runs, &c.Instructions, &c.Planned)
		if err == nil {
			err = errors.Join(json.Unmarshal(condition, &c.Condition), json.Unmarshal(scoringText, &scoring))
		}
		c.Condition, c.Scorers = c.Condition.WithJudgeOf(scoring), scoring.Scorers
		return c, err
	}, `SELECT c.id, r.name, k.id, k.condition, c.task, c.data, c.scripted, c.wording, c.scoring,
			max(m.runs), count(*), sum(m.runs)
		FROM runs r JOIN conditions k ON k.run = r.id JOIN cells c ON c.condition = k.id JOIN members m ON m.cell = c.id
		WHERE r.id = ? GROUP BY c.id ORDER BY c.id`, run)
}

// AddCell stores a cell if it is new to the run, and sets its ids. It goes under
// the condition with its ConditionID, if that is set. Members are added, and their
// runs only ever raised.
//
// The cell's scoring becomes that of all cells of its condition and task. If that
// is a change, their scored conversations become unfinished in the same commit,
// so that no figure mixes two scorings.
func (w *Writer) AddCell(run Run, c *Cell, members []Member) error {
	played := c.Condition
	if !played.Imported { // a log's judge cannot be replaced, so it tells cells apart
		played = played.Unjudged()
	}
	condition, err := json.Marshal(played)
	if err != nil {
		return err
	}
	scoring := encodeScoring(c.Scoring())
	c.Run = run.Name
	return w.commit(func(t *tx) (err error) {
		if c.ConditionID == 0 {
			c.ConditionID, err = t.id(`INSERT INTO conditions (run, hash, condition) VALUES (?, ?, ?)
				ON CONFLICT DO UPDATE SET hash = hash RETURNING id`, run.ID, played.Hash(), string(condition))
		}
		if err == nil {
			err = t.exec(`UPDATE conversations SET state = 0, score = NULL, unsure = 0, ended = '', length = 0, scores = NULL
				WHERE condition = ?1 AND state = 1 AND instruction IN (
					SELECT instruction FROM cells JOIN members ON cell = cells.id
					WHERE condition = ?1 AND task = ?2 AND scoring != ?3)`, c.ConditionID, c.Task, scoring)
		}
		if err == nil {
			err = t.setScoring(c, scoring)
		}
		if err == nil {
			c.ID, err = t.id(`INSERT INTO cells VALUES (NULL, ?, ?, ?, ?, ?, ?)
				ON CONFLICT DO UPDATE SET scripted = scripted AND excluded.scripted RETURNING id`,
				c.ConditionID, c.Task, c.Data, c.Scripted, c.Wording, scoring)
		}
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

// NoteRegraded records that all scored conversations of the cell's condition and
// task now have the cell's scoring.
func (w *Writer) NoteRegraded(c Cell) error {
	return w.commit(func(t *tx) error { return t.setScoring(&c, encodeScoring(c.Scoring())) })
}

func (t *tx) setScoring(c *Cell, scoring string) error {
	return t.exec(`UPDATE cells SET scoring = ?3 WHERE condition = ?1 AND task = ?2 AND scoring != ?3`,
		c.ConditionID, c.Task, scoring)
}

func encodeScoring(s transcript.Scoring) string {
	text, _ := json.Marshal(s) // strings and booleans always encode
	return string(text)
}
