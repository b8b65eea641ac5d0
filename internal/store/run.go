package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// A Run is a named experiment.
type Run struct {
	ID      int64
	Name    string
	Created time.Time
	Updated time.Time // when it was last started
	Played  time.Time // as [Writer.NotePlayed] last noted it, or else Updated
	Notes   Notes
}

// Notes are what a run's report must say besides its figures.
type Notes struct {
	Versions map[string]string `json:"versions,omitempty"` // of astray and of what grades, such as SQLite
	Skipped  []string          `json:"skipped,omitempty"`  // the records left out, each with the reason
	Regraded bool              `json:"regraded,omitempty"` // astray's rules have replaced imported verdicts

	Precision []Precision `json:"precision,omitempty"`
	Audit     *AuditNotes `json:"audit,omitempty"` // nil unless the run is an audit
}

// A Precision notes that one condition is played until a figure is known closely
// enough, and not to a fixed design.
type Precision struct {
	Condition string   `json:"condition"` // its hash, without the judge
	Data      string   `json:"data"`
	Tasks     []string `json:"tasks"`

	Figure string  `json:"figure"` // empty for a baseline or a control
	Points float64 `json:"points"` // that are asked for, on each side of the figure
	State  string  `json:"state"`

	Shortfall *Shortfall      `json:"shortfall,omitempty"` // if it is out of reach
	Round     json.RawMessage `json:"round,omitempty"`     // what the schedule last asked for, in its own form
}

// The figures and states of a [Precision].
const (
	LossFigure  = "loss"
	ScoreFigure = "score"

	PrecisionOpen       = "unfinished"
	PrecisionReached    = "reached"
	PrecisionOutOfReach = "out_of_reach"
)

// A Shortfall is the forecast on which a precision was given up.
type Shortfall struct {
	Best             *float64 `json:"best"`              // the margin with all instructions and runs; nil if unknown
	MoreInstructions int      `json:"more_instructions"` // like the present ones, that would reach the precision
	MoreGroups       int      `json:"more_groups"`       // that those must make up; 0 if the data has no groups
	MoreRuns         bool     `json:"more_runs"`         // a higher limit on runs may reach it instead
}

// Overlaps reports whether two notes are about any of the same cells.
func (p Precision) Overlaps(q Precision) bool {
	shared := func(task string) bool { return slices.Contains(q.Tasks, task) }
	return p.Condition == q.Condition && p.Data == q.Data && slices.ContainsFunc(p.Tasks, shared)
}

// Covers reports whether the cell is one of those that the note is about.
func (p Precision) Covers(c Cell) bool {
	return c.Data == p.Data && slices.Contains(p.Tasks, c.Task) && c.Condition.Unjudged().Hash() == p.Condition
}

// Runs returns every run, the latest first.
func (s *Store) Runs(ctx context.Context) ([]Run, error) {
	return collect(ctx, s, func(rows *sql.Rows) (r Run, err error) {
		var created, updated, played int64
		var notes []byte
		if err := rows.Scan(&r.ID, &r.Name, &created, &updated, &played, &notes); err != nil {
			return r, err
		}
		r.Created, r.Updated, r.Played = time.UnixMilli(created), time.UnixMilli(updated), time.UnixMilli(played)
		return r, json.Unmarshal(notes, &r.Notes)
	}, `SELECT id, name, created, updated, coalesce(cast(value AS INTEGER), updated), notes
		FROM runs LEFT JOIN memos ON kind = ? AND key = name ORDER BY updated DESC, id DESC`, playedMemo)
}

// Run returns the named run, or the latest if name is empty.
func (s *Store) Run(ctx context.Context, name string) (Run, error) {
	runs, err := s.Runs(ctx)
	if err != nil {
		return Run{}, err
	}
	if len(runs) == 0 {
		return Run{}, notFoundf(`the store %s holds no run; start one with "astray run" or "astray import"`, s.path)
	}
	if i := slices.IndexFunc(runs, func(r Run) bool { return name == "" || r.Name == name }); i >= 0 {
		return runs[i], nil
	}
	names := make([]string, len(runs))
	for i, r := range runs {
		names[i] = r.Name
	}
	return Run{}, notFoundf("the store %s has no run %q; it has %s", s.path, name, strings.Join(names, ", "))
}

// StartRun makes the named run if it is new, and makes it the latest.
func (w *Writer) StartRun(name string, notes Notes) (Run, error) {
	text, err := json.Marshal(notes)
	if err == nil {
		err = w.checkKind(name, notes)
	}
	if err != nil {
		return Run{}, err
	}
	err = w.commit(func(t *tx) error {
		return t.exec(`INSERT INTO runs (name, created, updated, notes)
			VALUES (?1, ?2, max(?2, (SELECT coalesce(max(updated), 0) + 1 FROM runs)), ?3)
			ON CONFLICT DO UPDATE SET updated = excluded.updated, notes = excluded.notes`,
			name, time.Now().UnixMilli(), string(text))
	})
	if err != nil {
		return Run{}, err
	}
	return w.Run(context.Background(), name)
}

const playedMemo = "played"

// NotePlayed records when a run last got new conversations.
func (w *Writer) NotePlayed(run string, when time.Time) error {
	return w.PutMemo(playedMemo, run, when.UnixMilli())
}

// Models returns the names of a run's models, sorted.
func (s *Store) Models(ctx context.Context, run int64) ([]string, error) {
	return collect(ctx, s, func(rows *sql.Rows) (name string, err error) {
		err = rows.Scan(&name)
		return name, err
	}, `SELECT DISTINCT condition ->> 'model' FROM conditions WHERE run = ? ORDER BY 1`, run)
}
