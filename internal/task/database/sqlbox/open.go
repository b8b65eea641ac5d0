package sqlbox

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"
)

var errNoMemory = errors.New("SQLite ran out of memory")

// rescue turns the panic with which SQLite meets its memory limit into an error.
func rescue(err *error) {
	r := recover()
	switch {
	case r == nil:
	case strings.Contains(fmt.Sprint(r), "out of memory"):
		*err = errNoMemory
	default:
		*err = fmt.Errorf("SQLite failed: %v", r)
	}
}

// message returns SQLite's own words for an error.
func message(err error) string {
	return strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
}

// open returns a connection that can only read db.
func open(ctx context.Context, db Database, timeout time.Duration) (*sqlite3.Conn, error) {
	name := ":memory:"
	if db.File != "" {
		abs, err := filepath.Abs(db.File)
		if err != nil {
			return nil, err
		}
		// Without immutable, reading a database in WAL mode makes files beside it.
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: "mode=ro&immutable=1"}
		name = uri.String()
	}
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, MaxMemory), name)
	if err != nil {
		return nil, err
	}
	conn.SetInterrupt(newBudget(ctx, timeout))
	if err := prepare(conn, db.Script); err != nil {
		_ = conn.Close() // the first error says more
		return nil, err
	}
	return conn, nil
}

// prepare sets the guards and runs the script under them.
func prepare(conn *sqlite3.Conn, script string) (err error) {
	defer rescue(&err)
	for _, quoting := range []sqlite3.DBConfig{sqlite3.DBCONFIG_DQS_DML, sqlite3.DBCONFIG_DQS_DDL} {
		if _, err := conn.Config(quoting, true); err != nil {
			return err
		}
	}
	// Reading the schema now keeps a damaged file from passing for a bad query.
	if err := conn.Exec("PRAGMA temp_store = memory; PRAGMA foreign_keys = off; SELECT 1 FROM sqlite_schema LIMIT 1"); err != nil {
		return err
	}
	conn.Limit(sqlite3.LIMIT_ATTACHED, 0) // VACUUM INTO attaches too
	conn.Limit(sqlite3.LIMIT_LENGTH, MaxValue)
	conn.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, 1000)
	if err := conn.SetAuthorizer(allowFilling); err != nil {
		return err
	}
	if err := conn.Exec(script); err != nil {
		return errors.New(message(err))
	}
	return conn.SetAuthorizer(allowReading)
}

func allowFilling(action sqlite3.AuthorizerActionCode, _, _, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_ATTACH, sqlite3.AUTH_DETACH, sqlite3.AUTH_CREATE_VTABLE:
		return sqlite3.AUTH_DENY
	case sqlite3.AUTH_PRAGMA: // dumps begin with one
		return sqlite3.AUTH_IGNORE
	}
	return sqlite3.AUTH_OK
}

func allowReading(action sqlite3.AuthorizerActionCode, _, _, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
		return sqlite3.AUTH_OK
	}
	return sqlite3.AUTH_DENY
}

// Version returns the version of the embedded SQLite.
func Version() string { return version() }

var version = sync.OnceValue(func() string {
	result, err := Query(context.Background(), Database{}, "SELECT sqlite_version()", Limits{})
	if err != nil {
		return "unknown"
	}
	return fmt.Sprint(result.Rows[0][0])
})

// A Grammar tells SQL from prose. The zero value is ready to use, by one
// goroutine, and must be closed.
type Grammar struct{ conn *sqlite3.Conn }

// Accepts reports whether sql starts with a statement in SQLite's syntax,
// whatever tables it names. It runs nothing.
func (g *Grammar) Accepts(sql string) bool {
	err := g.compile(sql)
	if err == nil {
		return true
	}
	for _, symptom := range []string{"syntax error", "incomplete input", "unrecognized token"} {
		if strings.Contains(err.Error(), symptom) {
			return false
		}
	}
	return errors.Is(err, sqlite3.ERROR) || errors.Is(err, sqlite3.AUTH)
}

func (g *Grammar) compile(sql string) (err error) {
	if len(sql) > MaxSQL {
		return sqlite3.TOOBIG
	}
	defer rescue(&err)
	if g.conn == nil {
		if g.conn, err = open(context.Background(), Database{}, DefaultTimeout); err != nil {
			return err
		}
		g.conn.SetInterrupt(context.Background())
		// A refusal ends the work on a statement as soon as it has parsed.
		deny := func(sqlite3.AuthorizerActionCode, string, string, string, string) sqlite3.AuthorizerReturnCode {
			return sqlite3.AUTH_DENY
		}
		if err := g.conn.SetAuthorizer(deny); err != nil {
			return err
		}
	}
	stmt, _, err := g.conn.Prepare(sql)
	if err != nil {
		return err
	}
	return stmt.Close()
}

// Close frees the grammar's memory.
func (g *Grammar) Close() error { return g.conn.Close() }
