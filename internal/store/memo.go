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
