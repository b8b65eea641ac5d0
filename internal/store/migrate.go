package store

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3/driver"
)

//go:embed schema.sql
var schema string

// migrations[i] takes a store from format i+1 to the next.
var migrations = [...]func(context.Context, *tx) error{upgradeFormat1}

// Format is the version of the stores that this program writes.
const Format = len(migrations) + 1

// migrate brings a store to today's format, in one transaction: after a failure
// or a kill, it is as it was. An empty file has format 0.
func (t *tx) migrate(ctx context.Context, from int) error {
	if from == Format {
		return nil
	}
	return t.atomically(func() (err error) {
		if from == 0 {
			err = t.script(schema)
		}
		for format := from; 0 < format && format < Format && err == nil; format++ {
			if err = migrations[format-1](ctx, t); err != nil {
				err = fmt.Errorf("upgrading it from format %d, which it keeps: %w", from, err)
			}
		}
		if err != nil {
			return err
		}
		return t.script(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, Format))
	})
}

// upgradedCopy returns a temporary copy of the store in today's format.
func (s *Store) upgradedCopy(ctx context.Context) (_ *Store, err error) {
	dir, err := os.MkdirTemp("", "astray-")
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf(
				"the store %s has an older format, and is read through a temporary copy; TMPDIR says where: %w", s.path, err,
			), os.RemoveAll(dir))
		}
	}()
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "upgraded.db")
	if err := s.copyUpgraded(ctx, file); err != nil {
		return nil, err
	}
	upgraded, err := connect(file, "mode=ro&immutable=1")
	if err != nil {
		return nil, err
	}
	upgraded.path, upgraded.tempDir = s.path, dir
	if err := upgraded.connectAll(ctx); err != nil {
		return nil, errors.Join(err, upgraded.Close())
	}
	// An open file outlives its name, so now not even a kill leaves the copy
	// behind. On Windows this fails, and Close removes it.
	_ = os.RemoveAll(dir)
	return upgraded, nil
}

func (s *Store) copyUpgraded(ctx context.Context, file string) error {
	from, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := from.Raw(func(c any) error { return c.(driver.Conn).Raw().Backup("main", file) }); err != nil {
		return err
	}
	copied, format, err := openAs(ctx, file, "_pragma=synchronous(off)&_pragma=journal_mode(off)")
	if err != nil {
		return err
	}
	t, err := newTx(ctx, copied.db)
	if err == nil {
		err = t.migrate(ctx, format)
	}
	return errors.Join(err, t.close(), copied.Close())
}

// connectAll opens every connection that the store will use.
func (s *Store) connectAll(ctx context.Context) error {
	var open []*sql.Conn
	defer func() {
		for _, c := range open {
			_ = c.Close() // which returns it to the pool
		}
	}()
	for range maxConnections {
		c, err := s.db.Conn(ctx)
		if err != nil {
			return err
		}
		open = append(open, c)
	}
	return nil
}

// IsCopy reports whether s is an upgraded copy, and so shows no later commit.
func (s *Store) IsCopy() bool { return s.tempDir != "" }

// Share returns a Store that reads what s does, and whose Close leaves s open.
func (s *Store) Share() *Store {
	return &Store{path: s.path, db: s.db, queries: s.queries, shared: true}
}
