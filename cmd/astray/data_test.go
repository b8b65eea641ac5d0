package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestDataCheckNamesThePapersMissingDatabase(t *testing.T) {
	instructions, spider := testkit.Shared(t, "instructions"), testkit.Shared(t, "spider")
	needSandbox(t)
	out := newShell(t).exits(2, "data", "check", instructions, "--databases", spider)
	wantText(t, out.stdout, "475 records: 470 usable", "5 unusable")
	wantSame(t, "records without wta_1", strings.Count(out.stderr, "missing database wta_1"), 5)
	wantSame(t, "times that the advice is given", strings.Count(out.stderr, "test-suite-sql-eval"), 1)
	wantText(t, out.stderr, "val-433-", "val-455-", "val-457-", "val-467-", "val-475-", "returns no rows", "has a tie")
}

func TestEveryKindOfBadRecordIsPlacedBeforeAnyCall(t *testing.T) {
	sh, server := sumsShell(t, 1, carefulAdder)
	const sql = `"task": "database", "schema_sql": "CREATE TABLE t (a);", "fully_specified_question": "q", "shards": ["s"]`
	sh.write("bad.csv", "\ufeffOur cases\r\nid,prompt,answer,shard 1\r\nragged,red, or blue,red,s\r\nblank,p,,s\r\n")
	sh.write("bad.jsonl", `{"task_id": "poem", "task": "poetry", "shards": ["s"]}
{"task_id": "typed", "task": "math", "question": 7, "answer": "#### 1", "shards": ["s"]}
{"task_id": "no-db", `+sql+`, "db_id": "absent", "reference_sql": "SELECT a FROM t"}
{"task_id": "bad-gold", `+sql+`, "fillings": ["INSERT INTO t VALUES (1);"], "reference_sql": "SELECT b FROM t"}
{"task_id": "cut
`)
	faults := []string{
		`bad.csv:3: record "ragged": the row has 5 cells`,
		`bad.csv:4: record "blank": field "answer"`,
		`bad.jsonl:1: record "poem": field "task"`,
		`bad.jsonl:2: record "typed": field "question"`,
		`bad.jsonl:3: record "no-db": field "db_id"`,
		`bad.jsonl:4: record "bad-gold": field "reference_sql"`,
		`bad.jsonl:5: invalid JSON`,
	}
	wantText(t, sh.exits(2, "data", "check", ".").stderr, faults...)

	args := runArgs(server, "--data", "bad.csv", "--data", "bad.jsonl", "--runs", "1", "--setting", "full")
	wantText(t, sh.exits(2, args...).stderr, faults...)
	wantSame(t, "calls", len(server.Calls()), 0)

	sh.ok(append(args, "--skip-invalid")...)
	wantSame(t, "calls", len(server.Calls()), 1)
	for _, format := range []string{"table", "json", "markdown", "html"} {
		wantText(t, sh.ok("report", "--format", format).stdout, "ragged", "blank", "poem", "typed", "no-db", "bad-gold", "invalid JSON")
	}
}

func TestCodeWithoutPythonIsRefusedBeforeAnyCall(t *testing.T) {
	sh, server := sumsShell(t, 1, carefulAdder)
	sh.write("code.jsonl", doubling)
	sh.env = append(sh.env, "ASTRAY_PYTHON="+sh.path("absent"))
	wantText(t, sh.exits(2, runArgs(server, "--data", "code.jsonl")...).stderr, "code.jsonl:1", "needs Python", "ASTRAY_PYTHON")
	wantSame(t, "calls", len(server.Calls()), 0)
}

func TestGeneratedRecordsDependOnlyOnTheSeedAndPassTheCheck(t *testing.T) {
	sh := newShell(t)
	generate := func(seed string) string {
		return sh.ok("data", "generate", "--task", "math,actions", "--count", "3", "--data-seed", seed).stdout
	}
	records := generate("1")
	if records != generate("1") || records == generate("2") {
		t.Error("the seed does not decide the records")
	}
	sh.write("made.jsonl", records)
	wantText(t, sh.ok("data", "check", "made.jsonl").stdout, "6 usable (3 actions, 3 math), 0 unusable")
	wantText(t, sh.ok("data", "check", "made.jsonl", "--data", "traps").stdout, "70 usable")
	sh.write("astray.yaml", "data: traps\n")
	wantText(t, sh.ok("data", "check", "made.jsonl").stdout, "6 records: 6 usable")
	wantText(t, sh.exits(2, "data", "generate", "--count", "0").stderr, "--count")
	wantText(t, sh.exits(2, "data", "generate", "--task", "poetry").stderr, "math")
}

// paperSample stands for the paper's file, which gives every record every task's keys.
const paperSample = `[
{"task_id": "sum", "task": "math", "question": "1 red, 2 green, 3 blue?", "answer": "#### 6", "db_id": null, "shards": [{"shard_id": 1, "shard": "add"}]},
{"task_id": "sql-a", "task": "database", "question": null, "db_id": "a", "schema_sql": "-", "fully_specified_question": "q", "reference_sql": "SELECT 1", "shards": ["s"]},
{"task_id": "sql-b", "task": "database", "question": null, "db_id": "b", "schema_sql": "-", "fully_specified_question": "q", "reference_sql": "SELECT 1", "shards": ["s"]}
]`

// useHub points the shell at a loopback server, and counts its requests.
func (sh *shell) useHub(serve http.HandlerFunc) *atomic.Int32 {
	requests := new(atomic.Int32)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if !strings.HasPrefix(r.URL.Path, "/datasets/microsoft/lost_in_conversation/resolve/") {
			sh.t.Errorf("a request for %s", r.URL)
		}
		serve(w, r)
	}))
	sh.t.Cleanup(hub.Close)
	sh.env = append(sh.env, "HF_ENDPOINT="+hub.URL)
	return requests
}

func sends(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }
}

func TestPullKeepsOnlyAWholeDataSet(t *testing.T) {
	sh := newShell(t)
	for want, serve := range map[string]http.HandlerFunc{
		"404":            http.NotFound,
		"not the data":   sends("<html>Sign in to this network</html>"),
		"ends too early": sends(paperSample[:200]),
	} {
		sh.useHub(serve)
		wantText(t, sh.exits(1, "data", "pull").stderr, want, "by other means")
		wantText(t, sh.exits(2, "data", "check", "lic").stderr, "astray data pull")
	}

	var broken atomic.Bool
	requests := sh.useHub(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(paperSample)))
		if broken.Swap(true) {
			sends(paperSample)(w, r)
		} else {
			sends(paperSample[:200])(w, r)
		}
	})
	out := sh.ok("data", "pull")
	wantText(t, out.stderr, "test-suite-sql-eval", sh.path(filepath.Join(".cache", "spider")))
	path := strings.TrimSpace(out.stdout)
	saved, _ := os.ReadFile(path)
	wantSame(t, "the saved file", string(saved), paperSample)
	beside, _ := os.ReadDir(filepath.Dir(path))
	wantSame(t, "files in its folder", len(beside), 1)
	sh.ok("data", "pull")
	wantSame(t, "requests", requests.Load(), 2)
}

func TestPapersDatabaseTaskWaitsForSpider(t *testing.T) {
	sh, server := newShell(t), testkit.NewServer(t, carefulAdder)
	sh.useHub(sends(paperSample))
	sh.ok("data", "pull")
	run := []string{"run", "--model", server.Model("m"), "--data", "lic", "--runs", "1", "--setting", "full"}

	wantText(t, sh.exits(2, append(run, "--task", "math,database")...).stderr, "missing database a")
	out := sh.ok(run...)
	wantText(t, out.stderr, "the database task is left out", "test-suite-sql-eval")
	wantText(t, out.stdout, "2 records left out", "sql-a")
	wantSame(t, "calls", len(server.Calls()), 1)

	// An empty file is a valid database.
	sh.write(".cache/spider/a/a.sqlite", "")
	wantText(t, sh.exits(2, run...).stderr, "1 of the records", "missing database b")
	sh.write(".cache/spider/b/b.sqlite", "")
	sh.ok(run...)
	wantSame(t, "calls", len(server.Calls()), 3)
}
