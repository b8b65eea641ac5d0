package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/transcript"
)

// loggedSchema is made by a store's first audit. Logged conversations are kept
// apart from played ones, so that nothing which reads scores can come upon them.
const loggedSchema = `CREATE TABLE IF NOT EXISTS logged (
    id     INTEGER PRIMARY KEY,
    run    INTEGER NOT NULL REFERENCES runs,
    origin TEXT NOT NULL,    -- the log's own id, or else its place
    place  TEXT NOT NULL,    -- file and line
    model  TEXT NOT NULL,
    length INTEGER NOT NULL, -- in turns
    hash   TEXT NOT NULL,    -- of text
    signs  TEXT NOT NULL,    -- JSON
    review TEXT,             -- JSON; null until a judge has read this very text
    text   TEXT NOT NULL,    -- JSON
    UNIQUE (run, origin)
)`

// AuditNotes mark a run as an audit, which has logged conversations and no cells.
// They name the judge and the model in force; reviews by others do not count.
type AuditNotes struct {
	Judge    string `json:"judge,omitempty"`
	JudgeKey string `json:"judge_key,omitempty"` // as [transcript.Review.By]

	Model     string `json:"model,omitempty"`
	ModelName string `json:"model_name,omitempty"` // as its provider knows it; empty for an app
	ModelKey  string `json:"model_key,omitempty"`  // as [transcript.Comparison.By]
}

// ErrNameTaken marks an attempt to put logged and played conversations in one run.
var ErrNameTaken = errors.New("give another --name")

// checkKind refuses notes that would turn a run into an audit, or the reverse.
func (s *Store) checkKind(name string, notes Notes) error {
	run, err := s.Run(context.Background(), name)
	switch {
	case errors.Is(err, ErrNotFound):
		return nil
	case err != nil || (run.Notes.Audit == nil) == (notes.Audit == nil):
		return err
	case notes.Audit == nil:
		return fmt.Errorf("the run %q is an audit of chat logs; %w", name, ErrNameTaken)
	}
	return fmt.Errorf("the run %q is not an audit; %w", name, ErrNameTaken)
}

// StartAudit is [Writer.StartRun] for an audit.
func (w *Writer) StartAudit(name string, notes AuditNotes) (Run, error) {
	if err := w.commit(func(t *tx) error { return t.script(loggedSchema) }); err != nil {
		return Run{}, err
	}
	return w.StartRun(name, Notes{Audit: &notes})
}

// A Logged is a conversation of a chat log, and what an audit found in it.
type Logged struct {
	ID     int64
	Origin string // the log's own id, or else Place
	Place  string
	Model  string // empty if the log does not tell
	Length int    // in turns
	Hash   string // of what was said

	Signs  []transcript.Finding
	Review *transcript.Review // nil unless it is by the judge in force

	transcript.Logged // empty in lists
}

// Findings returns the signs and the judge's findings, in order of turn.
func (c *Logged) Findings() []transcript.Finding {
	all := slices.Concat(c.Review.Findings(), c.Signs)
	slices.SortStableFunc(all, func(a, b transcript.Finding) int { return cmp.Compare(a.Turn, b.Turn) })
	return all
}

// Identify sets the conversation's Length and Hash, and returns its text as it is stored.
func (c *Logged) Identify() ([]byte, error) {
	text, err := json.Marshal(&c.Logged)
	c.Length, c.Hash = len(c.Turns), transcript.HashBytes(text)
	return text, err
}

// A LoggedBatch gathers conversations for one commit. The zero value is empty.
type LoggedBatch struct {
	rows  []loggedRow
	Bytes int // that it holds
}

type loggedRow struct {
	Logged
	signs, text string
}

// Add adds a conversation to the batch, and sets its Length and Hash.
func (b *LoggedBatch) Add(c *Logged) error {
	text, err := c.Identify()
	signs, signsErr := json.Marshal(c.Signs)
	row := loggedRow{*c, string(signs), string(text)}
	row.Logged.Logged = transcript.Logged{}
	b.rows, b.Bytes = append(b.rows, row), b.Bytes+len(text)
	return errors.Join(err, signsErr)
}

// SaveLogged stores a batch in an audit, empties it, and returns the ids. A conversation
// takes the place of one with the same Origin, whose review it keeps only if the same was said.
func (w *Writer) SaveLogged(run Run, b *LoggedBatch) (ids []int64, err error) {
	err = w.commit(func(t *tx) error {
		for _, r := range b.rows {
			err := t.exec(`INSERT INTO logged VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, NULL, ?8)
				ON CONFLICT DO UPDATE SET place = ?3, model = ?4, length = ?5, hash = ?6, signs = ?7, text = ?8,
					review = iif(hash = ?6, review, NULL)
				WHERE (place, model, hash, signs) != (?3, ?4, ?6, ?7)`,
				run.ID, r.Origin, r.Place, r.Model, r.Length, r.Hash, r.signs, r.text)
			if err != nil {
				return err
			}
			id, err := t.id(`SELECT id FROM logged WHERE run = ? AND origin = ?`, run.ID, r.Origin)
			if err != nil {
				return err
			}
			ids = append(ids, id)
		}
		return nil
	})
	*b = LoggedBatch{}
	return ids, err
}

// SaveReview stores a conversation's review, in place of any other.
func (w *Writer) SaveReview(id int64, r *transcript.Review) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return w.commit(func(t *tx) error { return t.exec(`UPDATE logged SET review = ? WHERE id = ?`, string(text), id) })
}

// DeleteLogged removes conversations from their audit.
func (w *Writer) DeleteLogged(ids []int64) error {
	list, _ := json.Marshal(ids) // numbers always encode
	return w.commit(func(t *tx) error {
		return t.exec(`DELETE FROM logged WHERE id IN (SELECT value FROM json_each(?))`, string(list))
	})
}

// EachLogged calls visit with each conversation of an audit, without its text, in
// the order in which they were first read.
func (s *Store) EachLogged(ctx context.Context, run Run, visit func(*Logged)) error {
	// The plus turns the index off, which would give them by origin.
	return s.eachLogged(ctx, run, false, visit, `+run = ? ORDER BY id`, run.ID)
}

// Logged returns one conversation of an audit, whole.
func (s *Store) Logged(ctx context.Context, run Run, id int64) (found *Logged, err error) {
	err = s.eachLogged(ctx, run, true, func(c *Logged) { found = c }, `run = ? AND id = ?`, run.ID, id)
	if err == nil && found == nil {
		err = notFoundf("the audit %s has no conversation %d", run.Name, id)
	}
	return found, err
}

// FindLogged returns the id of the conversation that a user names: by that id, or
// by the one that it has in its log.
func (s *Store) FindLogged(ctx context.Context, run Run, name string) (id int64, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT id FROM logged WHERE run = ?1 AND id = ?2
		UNION ALL SELECT id FROM logged WHERE run = ?1 AND origin = ?2`, run.ID, name).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, notFoundf("the audit %s has no conversation %q", run.Name, name)
	}
	return id, s.explain(err)
}

func (s *Store) eachLogged(ctx context.Context, run Run, whole bool, visit func(*Logged), where string, args ...any) error {
	text := `'{}'`
	if whole {
		text = "text"
	}
	return s.each(ctx, func(rows *sql.Rows) error {
		c := new(Logged)
		var signs, review, text sql.RawBytes
		err := rows.Scan(&c.ID, &c.Origin, &c.Place, &c.Model, &c.Length, &c.Hash, &signs, &review, &text)
		if err == nil {
			err = errors.Join(json.Unmarshal(signs, &c.Signs), json.Unmarshal(review, &c.Review), json.Unmarshal(text, &c.Logged))
		}
		if err != nil {
			return err
		}
		switch r, inForce := c.Review, run.Notes.Audit; {
		case r == nil:
		case r.By != inForce.JudgeKey:
			c.Review = nil
		case r.Comparison != nil && r.Comparison.By != inForce.ModelKey:
			r.Comparison = nil
		}
		visit(c)
		return nil
	}, `SELECT id, origin, place, model, length, hash, signs, coalesce(review, 'null'), `+text+`
		FROM logged WHERE `+where, args...)
}
