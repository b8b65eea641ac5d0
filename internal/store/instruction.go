package store

import (
	"context"
	"database/sql"
)

// An Instruction is a record as it was worded when it was played. Runs that
// play the same one share it.
type Instruction struct {
	ID     int64
	Hash   string
	Task   string
	TaskID string
	Group  string
	Shards int // 0 if unknown

	// Lists of instructions leave these out.
	System string
	Record []byte // JSON; nil if a log was imported without its data
}

const instructionColumns = `i.id, i.hash, i.task, i.task_id, i.grp, i.shards`

const instructionsOfRun = `SELECT instruction FROM members WHERE cell IN (
	SELECT cells.id FROM cells JOIN conditions ON conditions.id = cells.condition WHERE run = ?)`

func (in *Instruction) fields(more ...any) []any {
	return append([]any{&in.ID, &in.Hash, &in.Task, &in.TaskID, &in.Group, &in.Shards}, more...)
}

// Instruction returns one instruction, whole.
func (s *Store) Instruction(ctx context.Context, id int64) (Instruction, error) {
	found, err := collect(ctx, s, func(rows *sql.Rows) (in Instruction, err error) {
		err = rows.Scan(in.fields(&in.System, &in.Record)...)
		return in, err
	}, `SELECT `+instructionColumns+`, system, record FROM instructions i WHERE id = ?`, id)
	if err != nil {
		return Instruction{}, err
	}
	if len(found) == 0 {
		return Instruction{}, notFoundf("the store %s has no instruction %d", s.path, id)
	}
	return found[0], nil
}

// Instructions returns the instructions of a run, by id.
func (s *Store) Instructions(ctx context.Context, run int64) (map[int64]Instruction, error) {
	list, err := collect(ctx, s, func(rows *sql.Rows) (in Instruction, err error) {
		err = rows.Scan(in.fields()...)
		return in, err
	}, `SELECT `+instructionColumns+` FROM instructions i WHERE id IN (`+instructionsOfRun+`)`, run)
	byID := make(map[int64]Instruction, len(list))
	for _, in := range list {
		byID[in.ID] = in
	}
	return byID, err
}

// Members returns the ids of a cell's instructions, in order.
func (s *Store) Members(ctx context.Context, c Cell) ([]int64, error) {
	return collect(ctx, s, func(rows *sql.Rows) (id int64, err error) {
		err = rows.Scan(&id)
		return id, err
	}, `SELECT instruction FROM members WHERE cell = ? ORDER BY 1`, c.ID)
}

// EachRecordWith calls visit for each instruction of a run whose record has the word,
// in any case. The record lasts only until visit returns.
func (s *Store) EachRecordWith(ctx context.Context, run int64, word string, visit func(id int64, record []byte) error) error {
	return s.each(ctx, func(rows *sql.Rows) error {
		var id int64
		var record sql.RawBytes
		if err := rows.Scan(&id, &record); err != nil {
			return err
		}
		return visit(id, record)
	}, `SELECT id, record FROM instructions WHERE id IN (`+instructionsOfRun+`) AND instr(lower(record), lower(?))`, run, word)
}

// AddInstructions stores those whose Hash is new, gives a known one the Record
// that it lacked, and sets every ID.
func (w *Writer) AddInstructions(list ...*Instruction) error {
	return w.commit(func(t *tx) (err error) {
		for _, in := range list {
			record := sql.NullString{String: string(in.Record), Valid: in.Record != nil}
			err = t.exec(`INSERT INTO instructions (hash, task, task_id, grp, shards, system, record) VALUES (?, ?, ?, ?, ?, ?, ?)
				ON CONFLICT DO UPDATE SET task_id = excluded.task_id, grp = excluded.grp, shards = excluded.shards, record = excluded.record
				WHERE record IS NULL AND excluded.record IS NOT NULL`,
				in.Hash, in.Task, in.TaskID, in.Group, in.Shards, in.System, record)
			if err != nil {
				return err
			}
			if in.ID, err = t.id(`SELECT id FROM instructions WHERE hash = ?`, in.Hash); err != nil {
				return err
			}
		}
		return nil
	})
}
