// Package store keeps runs in one SQLite file. One process writes it at a
// time, and any number may read meanwhile. docs/formats.md gives the format.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

// applicationID marks a SQLite file as a store: "astr".
const applicationID = 0x61737472

// ErrNotFound marks a store, run or conversation that does not exist.
var ErrNotFound = errors.New("not found")

type notFound struct{ error }

func (notFound) Is(target error) bool { return target == ErrNotFound }

func notFoundf(format string, args ...any) error { return notFound{fmt.Errorf(format, args...)} }

// A Store reads a store file. It is safe for concurrent use.
type Store struct {
	path    string
	db      *sql.DB
	queries *sync.Map // prepared statements by their text; they close with db

	tempDir string // holds the file that is read in place of an older store; else empty
	shared  bool   // another Store closes db
}

// Open opens an existing store for reading, and never changes what it holds. A
// store of an older format is read through an upgraded temporary copy.
func Open(ctx context.Context, path string) (*Store, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, notFoundf(`there is no store at %s; make one with "astray run" or "astray import", or name another with --store`, path)
	}
	// Not mode=ro: the last connection to close must be able to fold the
	// write-ahead log back in, or the file alone would not be the whole store.
	s, format, err := openAs(ctx, path, "mode=rw&_pragma=query_only(1)")
	if (errors.Is(err, sqlite3.READONLY) || errors.Is(err, sqlite3.CANTOPEN)) && !hasLog(path) {
		// SQLite cannot make its index of the log in a read-only folder, and needs none.
		s, format, err = openAs(ctx, path, "mode=ro&immutable=1")
	}
	switch {
	case err != nil || format == Format:
		return s, err
	case format == 0:
		err = notFoundf(`the store %s is empty; fill it with "astray run" or "astray import"`, path)
		return nil, errors.Join(err, s.Close())
	}
	defer s.Close()
	return s.upgradedCopy(ctx)
}

func openAs(ctx context.Context, path, options string) (*Store, int, error) {
	s, err := connect(path, options)
	if err != nil {
		return nil, 0, err
	}
	format, err := s.format(ctx)
	if err != nil {
		return nil, 0, errors.Join(err, s.Close())
	}
	return s, format, nil
}

// hasLog reports whether some of a store's commits may be in its write-ahead log.
func hasLog(path string) bool {
	info, err := os.Stat(realPath(path) + "-wal")
	return err == nil && info.Size() > 0
}

// realPath returns the file that path links to, or else path.
func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// maxConnections bounds the queries that run at once.
const maxConnections = 8

func connect(path, options string) (*Store, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	name := url.URL{
		Scheme:   "file",
		OmitHost: true,
		Path:     filepath.ToSlash(abs),
		RawQuery: "_pragma=busy_timeout(30000)&" + options,
	}
	db, err := driver.Open(name.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	return &Store{path: path, db: db, queries: new(sync.Map)}, nil
}

// format returns the store's format version, 0 for an empty file. It refuses
// what this program must not touch.
func (s *Store) format(ctx context.Context) (int, error) {
	var id, format, tables int
	err := s.db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &format, &tables)
	switch {
	case errors.Is(err, sqlite3.NOTADB), err == nil && tables > 0 && id != applicationID:
		return 0, fmt.Errorf("%s is not an astray store, and was left as it is; name another file with --store", s.path)
	case err != nil:
		return 0, s.explain(err)
	case format > Format:
		return 0, fmt.Errorf("the store %s has format %d, from a newer version of astray than this one, which reads up to %d; upgrade astray, or name another file with --store", s.path, format, Format)
	}
	return format, nil
}

// Close releases the file.
func (s *Store) Close() error {
	if s.shared {
		return nil
	}
	return errors.Join(s.db.Close(), os.RemoveAll(s.tempDir))
}

// explain says what a failure of SQLite means for the user.
func (s *Store) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sqlite3.FULL), errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return fmt.Errorf("the disk that holds %s is full (%w); all that was stored is safe: free some space and run the same command again", s.path, err)
	case errors.Is(err, sqlite3.IOERR):
		return fmt.Errorf("store %s: %w; all that was stored is safe: see whether the disk is full, and run the same command again", s.path, err)
	}
	return fmt.Errorf("store %s: %w", s.path, err)
}

// prepare parses a query once, which takes longer than to read a conversation.
func (s *Store) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, ok := s.queries.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	stmt, err := s.db.PrepareContext(ctx, strings.TrimSpace(query))
	if err == nil {
		s.queries.Store(query, stmt)
	}
	return stmt, err
}

// each runs a query and scans each row.
func (s *Store) each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	stmt, err := s.prepare(ctx, query)
	if err != nil {
		return s.explain(err)
	}
	rows, err := stmt.QueryContext(ctx, args...)
	if err != nil {
		return s.explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return s.explain(err)
		}
	}
	return s.explain(rows.Err())
}

// collect returns what scan makes of each row of a query.
func collect[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := s.each(ctx, func(rows *sql.Rows) error {
		v, err := scan(rows)
		all = append(all, v)
		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return all, nil
}
