// Package sqlbox runs untrusted queries on embedded SQLite: read-only, with no
// access to other files, and within limits of time, memory and rows.
package sqlbox

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// The limits of one query.
const (
	DefaultTimeout = 5 * time.Second
	MaxRows        = 1_000_000
	MaxMemory      = 256 << 20 // bytes, for SQLite, and again for the result
	MaxValue       = 1 << 20   // bytes in one string, blob or row
	MaxSQL         = 100 << 10 // bytes in a query
)

// A Database is a SQLite file or, if File is empty, what Script leaves in a
// fresh database in memory.
type Database struct {
	File   string
	Script string
}

// Limits bound one query. The zero value is the default.
type Limits struct {
	Timeout time.Duration // of CPU time, where the system can tell it
	Rows    int
}

// A Result is what a query returns.
type Result struct {
	Columns int
	Rows    []Row
}

// A Row holds nil, int64, float64, string and [Blob] values. A real that is a
// whole number, and too small to have been rounded to one, is an int64, so that
// == compares as SQL does.
type Row []any

// A Blob is a binary value.
type Blob string

// A Fault is an error of the query itself: it is invalid, forbidden or past a
// limit. Any other error is the database's or the machine's.
type Fault struct{ Reason string }

func (f *Fault) Error() string { return f.Reason }

func faultf(format string, args ...any) error { return &Fault{fmt.Sprintf(format, args...)} }

// slots bounds how many queries run at once, and so their memory and their
// share of the processors. Waiting for one costs a query none of its time.
var slots = make(chan struct{}, min(runtime.GOMAXPROCS(0), 8))

// Query runs one read-only statement on a connection of its own.
func Query(ctx context.Context, db Database, sql string, limits Limits) (Result, error) {
	if limits.Timeout <= 0 {
		limits.Timeout = DefaultTimeout
	}
	if limits.Rows <= 0 || limits.Rows > MaxRows {
		limits.Rows = MaxRows
	}
	if len(sql) > MaxSQL {
		return Result{}, faultf("it is longer than %d KB", MaxSQL>>10)
	}
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
	// SQLite cannot be interrupted within one call of a function, so the
	// caller does not wait for it once ctx is done.
	var result Result
	done := make(chan error, 1)
	go func() {
		defer func() { <-slots }()
		var err error
		result, err = query(ctx, db, sql, limits)
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
		return result, err
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
}

func query(ctx context.Context, db Database, sql string, limits Limits) (result Result, err error) {
	runtime.LockOSThread() // for the thread's clock
	defer runtime.UnlockOSThread()
	conn, err := open(ctx, db, max(limits.Timeout, DefaultTimeout))
	if err != nil {
		return Result{}, err
	}
	defer conn.Close()
	defer func() {
		if errors.Is(err, errNoMemory) {
			err = faultf("it needs more than %d MB of memory", MaxMemory>>20)
		}
	}()
	defer rescue(&err)

	conn.SetInterrupt(newBudget(ctx, limits.Timeout))
	stmt, tail, err := conn.Prepare(sql)
	if err != nil {
		return Result{}, blame(err, limits)
	}
	if stmt == nil {
		return Result{}, faultf("it is empty")
	}
	defer stmt.Close()
	rows, err := collect(stmt, tail, limits.Rows)
	return Result{stmt.ColumnCount(), rows}, blame(err, limits)
}

// collect runs a statement. tail is the text that followed it.
func collect(stmt *sqlite3.Stmt, tail string, maxRows int) ([]Row, error) {
	switch {
	case !stmt.ReadOnly():
		return nil, sqlite3.AUTH
	case len(Statements(tail)) > 0:
		return nil, faultf("it is more than one statement")
	case stmt.BindCount() > 0:
		return nil, faultf("it has a parameter with no value")
	}
	var rows []Row
	for size := 0; stmt.Step(); {
		if len(rows) == maxRows {
			return nil, faultf("it returns more than %d rows", maxRows)
		}
		row, n := readRow(stmt)
		if size += n; size > MaxMemory {
			return nil, errNoMemory
		}
		rows = append(rows, row)
	}
	return rows, stmt.Err()
}

// readRow returns the current row and about how many bytes it takes.
func readRow(stmt *sqlite3.Stmt) (row Row, size int) {
	const cellSize = 32
	row = make(Row, stmt.ColumnCount())
	for i := range row {
		switch stmt.ColumnType(i) {
		case sqlite3.INTEGER:
			row[i] = stmt.ColumnInt64(i)
		case sqlite3.FLOAT:
			if f := stmt.ColumnFloat(i); f == math.Trunc(f) && math.Abs(f) < 1<<53 {
				row[i] = int64(f)
			} else {
				row[i] = f
			}
		case sqlite3.TEXT:
			text := stmt.ColumnText(i)
			row[i], size = text, size+len(text)
		case sqlite3.BLOB:
			blob := stmt.ColumnRawBlob(i)
			row[i], size = Blob(blob), size+len(blob)
		}
	}
	return row, size + cellSize*len(row)
}

// blame turns the errors that a query can cause into a [*Fault].
func blame(err error, limits Limits) error {
	switch {
	case errors.Is(err, sqlite3.INTERRUPT):
		return faultf("it ran for more than %v", limits.Timeout)
	case errors.Is(err, sqlite3.AUTH), errors.Is(err, sqlite3.READONLY):
		return faultf("only reading the database is allowed")
	case errors.Is(err, sqlite3.TOOBIG):
		return faultf("it makes a value larger than %d MB", MaxValue>>20)
	case errors.Is(err, sqlite3.ERROR), errors.Is(err, sqlite3.MISMATCH), errors.Is(err, sqlite3.RANGE):
		return faultf("%s", message(err))
	}
	return err
}
