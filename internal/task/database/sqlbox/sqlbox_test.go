package sqlbox

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/ncruces/go-sqlite3"
)

const (
	script  = `CREATE TABLE t (a, b); INSERT INTO t VALUES (1, "x"), (2.0, CAST(x'ff41' AS TEXT)), (2.5, x'00'), (NULL, '');`
	endless = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) `
)

// newFile makes a database in WAL mode, under a name that a URI must escape.
func newFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a #%41.sqlite")
	conn, err := sqlite3.OpenFlags(path, 0)
	if err != nil {
		t.Fatal(err)
	}
	_, err = conn.Config(sqlite3.DBCONFIG_DQS_DML, true)
	if err := errors.Join(err, conn.Exec("PRAGMA journal_mode = wal;"+script), conn.Close()); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestValues(t *testing.T) {
	want := []Row{{int64(1), "x"}, {int64(2), "\xffA"}, {2.5, Blob("\x00")}, {nil, ""}}
	for _, db := range []Database{{Script: script}, {File: newFile(t)}} {
		got, err := Query(t.Context(), db, "-- all\nSELECT * FROM t WHERE b != \"none\"; -- done", Limits{})
		if diff := cmp.Diff(want, got.Rows); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
}

func TestUsualFunctionsWork(t *testing.T) {
	got, err := Query(t.Context(), Database{}, `SELECT sum(value), sqrt(9), strftime('%Y', '2001-02-03'), rank() OVER () FROM json_each('[1,2]')`, Limits{})
	if diff := cmp.Diff([]Row{{int64(3), int64(3), "2001", int64(1)}}, got.Rows); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestHarmIsAFaultAndTouchesNoFile(t *testing.T) {
	path := newFile(t)
	other := filepath.Join(filepath.Dir(path), "other.db")
	before, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for sql, want := range map[string]string{
		"DROP TABLE t":                           "only reading",
		"WITH x AS (SELECT 1) DELETE FROM t":     "only reading",
		"CREATE TEMP TABLE u (a)":                "only reading",
		"PRAGMA journal_mode = delete":           "only reading",
		"ATTACH '" + other + "' AS o":            "only reading",
		"VACUUM INTO '" + other + "'":            "only reading",
		"SELECT 1; DROP TABLE t":                 "more than one statement",
		"SELECT load_extension('" + other + "')": "function",
		"-- nothing":                             "empty",
		"SELECT * FROM t WHERE a = ?":            "parameter",
		"SELECT c FROM t":                        "no such column: c",
		"SELECT zeroblob(1e9)":                   "larger than 1 MB",
		endless + "SELECT i FROM n":              "more than 100 rows",
		endless + "SELECT count(*) FROM n":       "more than 50ms",
		"SELECT " + strings.Repeat("(", 40_000) + "1" + strings.Repeat(")", 40_000): "",
		"SELECT 1" + strings.Repeat(" ", MaxSQL):                                    "longer than",
	} {
		for _, db := range []Database{{File: path}, {Script: script}} {
			_, err := Query(t.Context(), db, sql, Limits{Timeout: 50 * time.Millisecond, Rows: 100})
			if fault, ok := errors.AsType[*Fault](err); !ok || !strings.Contains(fault.Reason, want) {
				t.Errorf("%.80s: got %.200v, want a fault with %q", sql, err, want)
			}
		}
	}
	for _, sql := range []string{"ATTACH '" + other + "' AS o; CREATE TABLE o.u (a)", "VACUUM INTO '" + other + "'"} {
		if _, err := Query(t.Context(), Database{Script: sql}, "SELECT 1", Limits{}); err == nil {
			t.Errorf("the script %s ran", sql)
		}
	}
	after, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || !bytes.Equal(before, after) {
		t.Errorf("the folder holds %v, and the database changed: %v", files, !bytes.Equal(before, after))
	}
}

func TestMemoryIsLimited(t *testing.T) {
	for _, sql := range []string{"SELECT i, zeroblob(900000) FROM n ORDER BY -i", "SELECT zeroblob(900000) FROM n"} {
		_, err := Query(t.Context(), Database{}, endless+sql, Limits{Timeout: time.Minute})
		if fault, ok := errors.AsType[*Fault](err); !ok || !strings.Contains(fault.Reason, "memory") {
			t.Errorf("%s: got %v", sql, err)
		}
	}
}

func TestOthersFailuresAreNoFault(t *testing.T) {
	junk := filepath.Join(t.TempDir(), "junk.sqlite")
	if err := os.WriteFile(junk, bytes.Repeat([]byte("not a database"), 100), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, db := range []Database{{File: junk}, {File: junk + "2"}, {Script: "INSERT INTO nowhere VALUES (1)"}} {
		_, err := Query(t.Context(), db, "SELECT 1", Limits{})
		if _, isFault := errors.AsType[*Fault](err); err == nil || isFault {
			t.Errorf("%+v: got %v", db, err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Query(ctx, Database{}, endless+"SELECT count(*) FROM n", Limits{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a cancelled query gives %v", err)
	}
}

func TestWaitingCostsAQueryNoTime(t *testing.T) {
	for range cap(slots) {
		slots <- struct{}{}
	}
	const timeout = 200 * time.Millisecond
	var wg sync.WaitGroup
	for range 32 {
		wg.Go(func() {
			if _, err := Query(t.Context(), Database{Script: script}, "SELECT * FROM t", Limits{Timeout: timeout}); err != nil {
				t.Error(err)
			}
		})
	}
	time.Sleep(timeout + timeout/4)
	for range cap(slots) {
		<-slots
	}
	wg.Wait()
}

func TestGrammar(t *testing.T) {
	var g Grammar
	defer g.Close()
	for sql, want := range map[string]bool{
		"SELECT a FROM nowhere": true, "DROP TABLE t": true, "WITH x AS (SELECT 1) SELECT * FROM x": true,
		"SELECT a FROM t x y": false, "SELECT a FROM": false, "SELECT 'a": false, "With this in mind": false,
		"DROP TABLE t if you like": false,
	} {
		if g.Accepts(sql) != want {
			t.Errorf("%s: want %v", sql, want)
		}
	}
}

func TestVersion(t *testing.T) {
	if !strings.HasPrefix(Version(), "3.") {
		t.Error(Version())
	}
}
