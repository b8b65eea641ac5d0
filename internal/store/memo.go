package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
)

// Memo decodes into v the value kept under kind and key, and reports whether
// there is one. Memos hold paid work that is no conversation, such as replays.
func (s *Store) Memo(ctx context.Context, kind, key string, v any) (bool, error) {
	var value []byte
	err := s.db.QueryRowContext(ctx, `SELECT value FROM memos WHERE kind = ? AND key = ?`, kind, key).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	if err == nil {
		err = json.Unmarshal(value, v)
	}
	return err == nil, s.explain(err)
}

// PutMemo keeps v's JSON under kind and key, in place of any earlier value.
func (w *Writer) PutMemo(kind, key string, v any) error {
	value, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return w.commit(func(t *tx) error {
		return t.exec(`INSERT OR REPLACE INTO memos VALUES (?, ?, ?)`, kind, key, string(value))
	})
}

// Memos returns all the values of a kind, by key.
func Memos[T any](ctx context.Context, s *Store, kind string) (map[string]T, error) {
	all := make(map[string]T)
	err := s.each(ctx, func(rows *sql.Rows) (err error) {
		var key string
		var value []byte
		var v T
		if err = rows.Scan(&key, &value); err == nil {
			err = json.Unmarshal(value, &v)
		}
		all[key] = v
		return err
	}, `SELECT key, value FROM memos WHERE kind = ?`, kind)
	return all, err
}

// DeleteMemo removes the value under kind and key, if there is one.
func (w *Writer) DeleteMemo(kind, key string) error {
	return w.commit(func(t *tx) error { return t.exec(`DELETE FROM memos WHERE kind = ? AND key = ?`, kind, key) })
}
