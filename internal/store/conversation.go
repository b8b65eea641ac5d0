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
	found, err := collect(ctx, s, scanConversation, `SELECT id, condition, instruction, number, origin,
		state, error, ended, length, coalesce(score, 0), unsure, scores, digest FROM conversations v WHERE `+where, args...)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, notFoundf("the store %s has no conversation %s", s.path, name)
	}
	c := found[0]
	c.Turns, err = collect(ctx, s, func(rows *sql.Rows) (t transcript.Turn, err error) {
		var text sql.RawBytes
		if err = rows.Scan(&text); err == nil {
			err = json.Unmarshal(text, &t)
		}
		return t, err
	}, `SELECT turn FROM turns WHERE conversation = ? ORDER BY number`, c.ID)
	return c, err
}

func scanConversation(rows *sql.Rows) (*Conversation, error) {
	c := new(Conversation)
	var scores, digest sql.RawBytes
	err := rows.Scan(&c.ID, &c.ConditionID, &c.Instruction, &c.Number, &c.Origin,
		&c.State, &c.Error, &c.Ended, &c.Length, &c.Score, &c.Unsure, &scores, &digest)
	if err == nil && scores != nil {
		err = json.Unmarshal(scores, &c.Scores)
	}
	if err != nil {
		return nil, err
	}
	var r Result
	err = r.decodeDigest(digest)
	c.Spend = r.Spend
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
	row, err := encodeConversation(c, from)
	if err == nil {
		err = w.commit(row.write)
	}
	if err == nil {
		c.ID = row.id
	}
	return err
}

// A conversationRow is a conversation ready to be written. It is encoded by the
// caller of Save, so that the one goroutine that commits has little to do.
type conversationRow struct {
	*Conversation
	id            int64
	score, scores any // nil unless it is scored
	digest        []byte
	from          int      // the index of the first of turns
	turns         []string // JSON
}

func encodeConversation(c *Conversation, from int) (*conversationRow, error) {
	row := &conversationRow{Conversation: c, id: c.ID, from: from, turns: make([]string, 0, len(c.Turns)-from)}
	for i := range c.Turns[from:] {
		text, err := json.Marshal(&c.Turns[from+i])
		if err != nil {
			return nil, err
		}
		row.turns = append(row.turns, string(text))
	}
	if c.State == transcript.Scored {
		text, err := json.Marshal(c.Scores)
		if err != nil {
			return nil, err
		}
		row.score, row.scores = c.Score, string(text)
	}
	var summaries []transcript.TurnSummary
	if c.State != transcript.Unfinished {
		summaries = c.Summaries()
	}
	row.digest = encodeDigest(c.Spend, summaries, c.AnsweredBy()...)
	return row, nil
}

func (r *conversationRow) write(t *tx) (err error) {
	if r.id == 0 {
		r.id, err = t.insert(`INSERT INTO conversations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			r.ConditionID, r.Instruction, r.Number, int64(r.State), r.score, r.Unsure, r.Error, r.Origin, r.digest,
			string(r.Ended), r.Length, r.scores)
	} else {
		err = t.exec(`UPDATE conversations
			SET state = ?, score = ?, unsure = ?, error = ?, digest = ?, ended = ?, length = ?, scores = ? WHERE id = ?`,
			int64(r.State), r.score, r.Unsure, r.Error, r.digest, string(r.Ended), r.Length, r.scores, r.id)
		if err == nil && r.from == 0 {
			err = t.exec(`DELETE FROM turns WHERE conversation = ? AND number > ?`, r.id, len(r.turns))
		}
	}
	for i := 0; i < len(r.turns) && err == nil; i++ {
		err = t.exec(`INSERT INTO turns VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET turn = excluded.turn`,
			r.id, r.from+i+1, r.turns[i])
	}
	return err
}
