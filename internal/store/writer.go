package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrBusy marks a store that another process is writing.
var ErrBusy = errors.New("in use by another astray process")

// A Writer is a [Store] that also writes. Its methods return once the change
// is on disk, and take no context: paid work is stored even after Ctrl-C.
type Writer struct {
	*Store
	lock  *flock.Flock
	tx    tx
	queue chan change
	done  chan struct{}
}

// A change is a write that waits for its commit.
type change struct {
	apply func(*tx) error
	done  chan error
}

// maxGroup bounds the changes of one commit.
const maxGroup = 1024

// Create opens a store for writing, making or upgrading it if need be.
func Create(ctx context.Context, path string) (_ *Writer, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	w := &Writer{lock: flock.New(target + ".lock"), queue: make(chan change, maxGroup), done: make(chan struct{})}
	if locked, err := w.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("store %s: %w", path, err)
	} else if !locked {
		return nil, fmt.Errorf("the store %s is %w; wait for it to end, or name another file with --store", path, ErrBusy)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, w.release())
		}
	}()
	if w.Store, err = connect(path, "_pragma=synchronous(full)"); err != nil {
		return nil, err
	}
	format, err := w.format(ctx)
	if err != nil {
		return nil, err
	}
	if w.tx.conn, err = w.db.Conn(ctx); err != nil {
		return nil, w.explain(err)
	}
	w.tx.prepared = make(map[string]*sql.Stmt)
	if err := w.migrate(format); err != nil {
		return nil, w.explain(err)
	}
	go w.commitGroups()
	return w, nil
}

func (w *Writer) migrate(from int) error {
	if err := w.tx.script("PRAGMA journal_mode = wal; PRAGMA wal_autocheckpoint = 8000; PRAGMA cache_size = -8000"); err != nil || from == Format {
		return err
	}
	return w.tx.atomically(func() error {
		for _, step := range migrations[from:] {
			if err := w.tx.script(step); err != nil {
				return err
			}
		}
		return w.tx.script(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, Format))
	})
}

// Close releases the file. No write may be under way.
func (w *Writer) Close() error {
	close(w.queue)
	<-w.done
	return w.release()
}

func (w *Writer) release() error {
	var errs []error
	for _, stmt := range w.tx.prepared {
		errs = append(errs, stmt.Close())
	}
	if w.tx.conn != nil {
		errs = append(errs, w.tx.conn.Close())
	}
	if w.Store != nil {
		errs = append(errs, w.Store.Close())
	}
	return errors.Join(append(errs, w.lock.Close())...)
}

// commit applies a change and waits until it is on disk.
func (w *Writer) commit(apply func(*tx) error) error {
	c := change{apply, make(chan error, 1)}
	w.queue <- c
	return <-c.done
}

// commitGroups commits, with one sync, all the changes that arrived during
// the previous commit. They succeed or fail together.
func (w *Writer) commitGroups() {
	defer close(w.done)
	var group []change
	for first := range w.queue {
		group = append(group[:0], first)
		for len(w.queue) > 0 && len(group) < maxGroup {
			group = append(group, <-w.queue)
		}
		err := w.explain(w.tx.atomically(func() error {
			for _, c := range group {
				if err := c.apply(&w.tx); err != nil {
					return err
				}
			}
			return nil
		}))
		for _, c := range group {
			c.done <- err
		}
		clear(group)
	}
}

// A tx is the one writing connection, which prepares each statement once.
type tx struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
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
