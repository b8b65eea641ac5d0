package store

import (
	"context"
	"database/sql"
	"errors"
)

// A tx is the one writing connection, which prepares each statement once.
type tx struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

func newTx(ctx context.Context, db *sql.DB) (tx, error) {
	conn, err := db.Conn(ctx)
	return tx{conn, make(map[string]*sql.Stmt)}, err
}

func (t *tx) close() error {
	var errs []error
	for _, stmt := range t.prepared {
		errs = append(errs, stmt.Close())
	}
	if t.conn != nil {
		errs = append(errs, t.conn.Close())
	}
	return errors.Join(errs...)
}

func (t *tx) atomically(do func() error) error {
	if err := t.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	err := do()
	if err == nil {
		err = t.exec("COMMIT")
	}
	if err != nil {
		_ = t.script("ROLLBACK") // SQLite may have rolled back already
	}
	return err
}

func (t *tx) script(statements string) error {
	_, err := t.conn.ExecContext(context.Background(), statements)
	return err
}

func (t *tx) prepare(query string) (*sql.Stmt, error) {
	if stmt, ok := t.prepared[query]; ok {
		return stmt, nil
	}
	stmt, err := t.conn.PrepareContext(context.Background(), query)
	if err == nil {
		t.prepared[query] = stmt
	}
	return stmt, err
}

func (t *tx) exec(query string, args ...any) error {
	_, err := t.insert(query, args...)
	return err
}

// insert returns the id of the row that the query added.
func (t *tx) insert(query string, args ...any) (int64, error) {
	stmt, err := t.prepare(query)
	if err != nil {
		return 0, err
	}
	res, err := stmt.Exec(args...)
	if err != nil {
		return 0, err
	}
	return res.LastInsertId()
}

// id returns the one number that the query yields.
func (t *tx) id(query string, args ...any) (id int64, err error) {
	stmt, err := t.prepare(query)
	if err == nil {
		err = stmt.QueryRow(args...).Scan(&id)
	}
	return id, err
}

// rows returns what scan makes of each row of a query.
func rows[T any](t *tx, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	stmt, err := t.prepare(query)
	if err != nil {
		return nil, err
	}
	found, err := stmt.Query(args...)
	if err != nil {
		return nil, err
	}
	defer found.Close()
	var all []T
	for found.Next() {
		v, err := scan(found)
		if err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, found.Err()
}
