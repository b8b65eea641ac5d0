package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/transcript"
)

// A Conversation is a transcript and its place in the store.
type Conversation struct {
	ID int64 // 0 until it is first saved
	Key
	Origin string // an imported conversation's own id
	transcript.Conversation
}

// Conversation returns the conversation with the given id.
func (s *Store) Conversation(ctx context.Context, id int64) (*Conversation, error) {
	return s.conversation(ctx, strconv.FormatInt(id, 10), `v.id = ?`, id)
}

// ConversationAt returns the conversation with the given key.
func (s *Store) ConversationAt(ctx context.Context, k Key) (*Conversation, error) {
	return s.conversation(ctx, "there", `v.condition = ? AND v.instruction = ? AND v.number = ?`, k.ConditionID, k.Instruction, k.Number)
}

// FindConversation returns the conversation that a user names: by its id, or
// by the id that it had in an imported log.
func (s *Store) FindConversation(ctx context.Context, name string) (*Conversation, error) {
	if id, err := strconv.ParseInt(strings.TrimPrefix(name, "#"), 10, 64); err == nil {
		if c, err := s.Conversation(ctx, id); !errors.Is(err, ErrNotFound) {
			return c, err
		}
	}
	return s.conversation(ctx, strconv.Quote(name), `v.origin = ? AND v.origin != '' ORDER BY v.id DESC LIMIT 1`, name)
}

func (s *Store) conversation(ctx context.Context, name, where string, args ...any) (*Conversation, error) {
	var c *Conversation
	err := s.eachResult(ctx, func(r *Result) {
		c = &Conversation{ID: r.ID, Key: r.Key, Origin: r.Origin}
		c.State, c.Score, c.Unsure, c.Error, c.Spend = r.State, r.Score, r.Unsure, r.Error, r.Spend
	}, `conversations v WHERE `+where, args...)
	if err != nil {
		return nil, err
	}
	if c == nil {
		return nil, notFoundf("the store %s has no conversation %s", s.path, name)
	}
	c.Turns, err = collect(ctx, s, func(rows *sql.Rows) (t transcript.Turn, err error) {
		var text sql.RawBytes
		if err = rows.Scan(&text); err == nil {
			err = json.Unmarshal(text, &t)
		}
		return t, err
	}, `SELECT turn FROM turns WHERE conversation = ? ORDER BY number`, c.ID)
	return c, err
}

// CellOf returns the run of a conversation, and the latest cell that holds it.
func (s *Store) CellOf(ctx context.Context, k Key) (Run, Cell, error) {
	var name string
	var id int64
	err := s.db.QueryRowContext(ctx, `SELECT r.name, c.id
		FROM conditions k JOIN runs r ON r.id = k.run JOIN cells c ON c.condition = k.id JOIN members m ON m.cell = c.id
		WHERE k.id = ? AND m.instruction = ? ORDER BY m.runs >= ? DESC, c.id DESC`, k.ConditionID, k.Instruction, k.Number).Scan(&name, &id)
	if err != nil {
		return Run{}, Cell{}, s.explain(err)
	}
	run, err := s.Run(ctx, name)
	if err != nil {
		return Run{}, Cell{}, err
	}
	cells, err := s.Cells(ctx, run.ID)
	for _, c := range cells {
		if c.ID == id {
			return run, c, nil
		}
	}
	return Run{}, Cell{}, errors.Join(err, notFoundf("the store %s has no cell %d", s.path, id))
}

// Save stores a conversation and sets its ID. The turns before index from must
// be stored already, unchanged; from 0, any stored turns are replaced.
// Concurrent saves share a commit.
func (w *Writer) Save(c *Conversation, from int) error {
	turns := make([]string, 0, len(c.Turns)-from)
	for _, t := range c.Turns[from:] {
		text, err := json.Marshal(t)
		if err != nil {
			return err
		}
		turns = append(turns, string(text))
	}
	var score any
	if c.State == transcript.Scored {
		score = c.Score
	}
	var marks []transcript.Mark
	if c.State != transcript.Unfinished {
		marks = c.Marks()
	}
	digest := encodeDigest(c.Spend, marks)

	id := c.ID
	err := w.commit(func(t *tx) (err error) {
		if id == 0 {
			id, err = t.insert(`INSERT INTO conversations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				c.ConditionID, c.Instruction, c.Number, int64(c.State), score, c.Unsure, c.Error, c.Origin, digest)
		} else {
			err = t.exec(`UPDATE conversations SET state = ?, score = ?, unsure = ?, error = ?, digest = ? WHERE id = ?`,
				int64(c.State), score, c.Unsure, c.Error, digest, id)
			if err == nil && from == 0 {
				err = t.exec(`DELETE FROM turns WHERE conversation = ? AND number > ?`, id, len(turns))
			}
		}
		for i := 0; i < len(turns) && err == nil; i++ {
			err = t.exec(`INSERT INTO turns VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET turn = excluded.turn`, id, from+i+1, turns[i])
		}
		return err
	})
	if err == nil {
		c.ID = id
	}
	return err
}
