package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/transcript/format1"
)

// upgradeFormat1 gives each cell its scoring, each turn its steps and named
// scores, and each conversation its ending. All ids and hashes stay.
func upgradeFormat1(ctx context.Context, t *tx) error {
	err := t.script(`
		PRAGMA defer_foreign_keys = on;
		CREATE TABLE old_cells AS SELECT * FROM cells;
		DROP TABLE cells;
		CREATE TABLE cells (
			id        INTEGER PRIMARY KEY,
			condition INTEGER NOT NULL REFERENCES conditions,
			task      TEXT NOT NULL,
			data      TEXT NOT NULL,
			scripted  INTEGER NOT NULL,
			wording   INTEGER NOT NULL,
			scoring   TEXT NOT NULL,
			UNIQUE (condition, task, data, wording)
		);
		INSERT INTO cells SELECT *, 0, '' FROM old_cells;
		DROP TABLE old_cells;
		ALTER TABLE conversations ADD ended TEXT NOT NULL DEFAULT '';
		ALTER TABLE conversations ADD length INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE conversations ADD scores TEXT;`)
	if err != nil {
		return err
	}
	conditions, err := rows(t, scanKeyed[int64, transcript.Condition], `SELECT id, condition FROM conditions`)
	if err != nil {
		return err
	}
	scorings := make(map[int64]transcript.Scoring)
	for _, c := range conditions {
		scorings[c.key] = format1.ScoringOf(c.value)
		if err := t.exec(`UPDATE cells SET scoring = ? WHERE condition = ?`, encodeScoring(scorings[c.key]), c.key); err != nil {
			return err
		}
		// A conversation that is open on Temporal will come back with this scoring.
		err := t.exec(`UPDATE memos SET value = json_set(value, '$.Scoring', json(?))
			WHERE kind = 'temporal' AND value ->> '$.Key.ConditionID' = ?`, encodeScoring(scorings[c.key]), c.key)
		if err != nil {
			return err
		}
	}
	if err := upgradeConversations1(ctx, t, scorings); err != nil {
		return err
	}
	return upgradeReplays1(t)
}

// keyed is a row of two columns, the second of which is JSON.
type keyed[K, V any] struct {
	key   K
	value V
}

func scanKeyed[K, V any](rows *sql.Rows) (row keyed[K, V], err error) {
	var text sql.RawBytes
	if err = rows.Scan(&row.key, &text); err == nil {
		err = json.Unmarshal(text, &row.value)
	}
	return row, err
}

type conversation1 struct {
	id, condition int64
	format1.Conversation
}

// upgradeConversations1 rewrites the conversations, a few at a time.
func upgradeConversations1(ctx context.Context, t *tx, scorings map[int64]transcript.Scoring) error {
	for after := int64(0); ctx.Err() == nil; {
		batch, err := rows(t, scanConversation1, `SELECT id, condition, state, coalesce(score, 0), unsure, error, digest
			FROM conversations WHERE id > ? ORDER BY id LIMIT 1000`, after)
		if len(batch) == 0 {
			return err
		}
		for _, old := range batch {
			if err := old.upgrade(t, scorings[old.condition]); err != nil {
				return fmt.Errorf("conversation %d: %w", old.id, err)
			}
			after = old.id
		}
	}
	return ctx.Err()
}

func scanConversation1(rows *sql.Rows) (c conversation1, err error) {
	var digest sql.RawBytes
	if err := rows.Scan(&c.id, &c.condition, &c.State, &c.Score, &c.Unsure, &c.Error, &digest); err != nil {
		return c, err
	}
	// The digest has the three roles, the turns, and then any dollars at risk.
	d := digestReader{rest: digest}
	for _, role := range c.Spend.Roles() {
		d.usage(role.Usage)
	}
	for range d.length() {
		d.turn(new(transcript.TurnSummary))
	}
	if len(d.rest) > 0 {
		for _, role := range c.Spend.Roles() {
			role.Usage.AtRiskUSD = math.Float64frombits(d.number())
		}
	}
	return c, d.err
}

func (old conversation1) upgrade(t *tx, scoring transcript.Scoring) error {
	turns, err := rows(t, scanKeyed[int64, format1.Turn],
		`SELECT number, turn FROM turns WHERE conversation = ? ORDER BY number`, old.id)
	if err != nil {
		return err
	}
	for _, turn := range turns {
		old.Turns = append(old.Turns, turn.value)
	}
	row, err := encodeConversation(&Conversation{ID: old.id, Conversation: old.Upgrade(scoring)}, 0)
	if err != nil {
		return err
	}
	return row.write(t)
}

// upgradeReplays1 rewrites the memos of blame. A design's key names a
// conversation, and starts the key of each of that conversation's replays.
func upgradeReplays1(t *tx) error {
	type design struct {
		Condition transcript.Condition `json:"condition"`
		Samples   int                  `json:"samples"`
		Scoring   string               `json:"scoring"`
	}
	type replay struct {
		format1.Turn
		Spend transcript.Spend `json:"spend"`
	}
	update := func(kind, key string, v any) error {
		text, err := json.Marshal(v)
		return errors.Join(err, t.exec(`UPDATE memos SET value = ? WHERE kind = ? AND key = ?`, string(text), kind, key))
	}
	designs, err := rows(t, scanKeyed[string, design], `SELECT key, value FROM memos WHERE kind = 'blame'`)
	if err != nil {
		return err
	}
	for _, d := range designs {
		scoring := format1.ScoringOf(d.value.Condition)
		d.value.Scoring = scoring.Hash()
		replays, err := rows(t, scanKeyed[string, replay],
			`SELECT key, value FROM memos WHERE kind = 'blame-replay' AND key GLOB ?`, d.key+"/*")
		if err := errors.Join(err, update("blame", d.key, d.value)); err != nil {
			return err
		}
		for _, r := range replays {
			upgraded := map[string]any{"turn": r.value.Upgrade(scoring), "spend": r.value.Spend}
			if err := update("blame-replay", r.key, upgraded); err != nil {
				return err
			}
		}
	}
	return nil
}
