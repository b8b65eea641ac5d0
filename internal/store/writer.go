package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy marks a store that another process is writing.
var ErrBusy = errors.New("in use by another astray process")

// A Writer is a [Store] that also writes. Its methods return once the change
// is on disk, and take no context: paid work is stored even after Ctrl-C.
type Writer struct {
	*Store
	lock  *flock.Flock
	abs   string      // its path, wherever the process goes
	file  os.FileInfo // as it was opened
	tx    tx
	queue chan change
	done  chan struct{}
	err   error // of the first commit that failed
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
	w := &Writer{lock: flock.New(realPath(path) + ".lock"), queue: make(chan change, maxGroup), done: make(chan struct{})}
	// A viewer holds the lock for an instant, to learn whether a run is being played.
	briefly, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
	defer cancel()
	if _, err := w.lock.TryLockContext(briefly, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("the store %s is %w; wait for it to end, or name another file with --store", path, ErrBusy)
	} else if err != nil {
		return nil, fmt.Errorf("store %s: %w", path, err)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, w.release())
		}
	}()
	if w.abs, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if w.file, err = touch(path); err != nil {
		return nil, fmt.Errorf("the store cannot be written: %w; name another file with --store", err)
	}
	// With mode=rw, a later connection never makes an empty store in place of a deleted one.
	if w.Store, err = connect(path, "mode=rw&_pragma=synchronous(full)"); err != nil {
		return nil, err
	}
	format, err := w.format(ctx)
	if err != nil {
		return nil, err
	}
	if w.tx, err = newTx(ctx, w.db); err != nil {
		return nil, w.explain(err)
	}
	const pragmas = "PRAGMA journal_mode = wal; PRAGMA wal_autocheckpoint = 8000; PRAGMA cache_size = -8000"
	if err = w.tx.script(pragmas); err == nil {
		err = w.tx.migrate(ctx, format)
	}
	if err != nil {
		return nil, w.explain(err)
	}
	go w.commitGroups()
	return w, nil
}

// touch makes the file if there is none, and describes it.
func touch(path string) (os.FileInfo, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	return info, errors.Join(err, f.Close())
}

// Err returns the error of the first write that failed. Call it after Close.
func (w *Writer) Err() error { return w.err }

// Close releases the file. No write may be under way.
func (w *Writer) Close() error {
	close(w.queue)
	<-w.done
	return w.release()
}

func (w *Writer) release() error {
	errs := []error{w.tx.close()}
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
		err = cmp.Or(w.checkFile(), err)
		w.err = cmp.Or(w.err, err)
		for _, c := range group {
			c.done <- err
		}
		clear(group)
	}
}

// checkFile returns an error if the store is no longer under its name. SQLite
// would go on writing to a file that nobody can open.
func (w *Writer) checkFile() error {
	now, err := os.Stat(w.abs)
	if err == nil && os.SameFile(now, w.file) {
		return nil
	}
	_ = w.tx.script("PRAGMA wal_checkpoint(truncate)") // so that a file that was moved is whole
	return fmt.Errorf("the store %s was deleted, moved or replaced while in use; if it was moved, name it with --store to resume", w.path)
}
