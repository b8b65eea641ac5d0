//go:build unix

package main

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/astray-eval/astray/internal/model/local"
	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
	"github.com/astray-eval/astray/internal/testkit"
)

// TestCluster gives each case a namespace of one server, which is slow to start.
func TestCluster(t *testing.T) {
	cases := []struct {
		name string
		test func(*testing.T, lab)
	}{
		{"killed-worker", testKilledWorker},
		{"stalled-worker", testStalledWorker},
		{"killed-run", testKilledRun},
		{"every-role", testEveryRole},
		{"interrupts", testInterrupts},
		{"budget", testClusterBudget},
		{"budget-and-kills", testBudgetOutlivesKills},
		{"precision", testClusterPrecision},
		{"gates", testGatesOnWorkers},
		{"rate-limit", testSharedRateLimit},
		{"keys", testWorkersKeepTheirKeys},
		{"own-models", testWorkersOwnModels},
		{"default-model", testWorkerServesTheDefaultModel},
		{"graders", testWorkersOwnGraders},
		{"sizes", testPayloadSizes},
		{"stateful", testStatefulAppStaysOnAWorker},
		{"tools", testToolsOnWorkers},
		{"world", testAWorldPassesFromWorkerToWorker},
		{"hosted", testHostedTemporal},
	}
	var namespaces []string
	for _, c := range cases {
		namespaces = append(namespaces, c.name)
	}
	address := testkit.Temporal(t, namespaces...)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.test(t, lab{t, address, c.name})
		})
	}
}

func testKilledWorker(t *testing.T, l lab) {
	const inFlight = 3
	d := newDam(10)
	sh, server := l.sums(3, d.before(t, shakyAdder))
	args := runArgs(server, "--setting", "full,sharded,recap", "--runs", "2")
	doomed := l.worker("", "--concurrency", fmt.Sprint(inFlight))
	run := sh.background(l.on(args...)...)
	d.holds(t, inFlight)
	doomed.kill()
	d.open()
	l.worker("")
	wantText(t, run.exits(0), "fell silent", "billed twice")
	wantSame(t, "repeated calls", sh.wantLocalResults(server, args), inFlight)
}

func testStalledWorker(t *testing.T, l lab) {
	d := newDam(0)
	sh, server := l.sums(2, d.before(t, carefulAdder))
	args := runArgs(server, "--setting", "sharded", "--runs", "1")
	worker := l.worker("")
	run := sh.background(l.on(args...)...)
	d.holds(t, 2)
	worker.signal(syscall.SIGSTOP)
	time.Sleep(8 * time.Second) // until Temporal has given its turns up
	worker.signal(syscall.SIGCONT)
	time.Sleep(7 * time.Second) // and would have offered them again
	d.open()
	run.exits(0)
	wantSame(t, "repeated calls", sh.wantLocalResults(server, args), 0)
}

func testKilledRun(t *testing.T, l lab) {
	const open = 4
	d := newDam(9)
	sh, server := l.sums(4, d.before(t, carefulAdder))
	args := runArgs(server, "--setting", "sharded", "--runs", "3", "--concurrency", fmt.Sprint(open))
	run := sh.background(l.on(args...)...)
	run.says("waiting for a worker")
	l.worker("")
	d.holds(t, open)
	run.kill()
	stored := sh.onlyCell("sharded").Conversations
	d.open()
	eventually(t, "the open conversations to end", func() bool { return len(server.Calls()) == 4*(stored+open) })

	// A local run is warned off.
	copied, err := sqlite3.Open(sh.path("astray.db"))
	if err != nil {
		t.Fatal(err)
	}
	if err := copied.Backup("main", sh.path("copy.db")); err != nil || copied.Close() != nil {
		t.Fatal(err)
	}
	other := testkit.NewServer(t, carefulAdder)
	wantText(t, sh.ok(runArgs(other, "--runs", "1", "--store", "copy.db")...).stderr, "4 conversations of this run are still on Temporal")

	wantText(t, sh.ok(l.on(args...)...).stderr, "Collecting 4 conversations")
	wantSame(t, "repeated calls", sh.wantLocalResults(server, args), 0)
	wantText(t, sh.ok(l.on(args...)...).stderr, "Nothing was played")
}

func testEveryRole(t *testing.T, l lab) {
	var refusing atomic.Bool
	sh, server := l.sums(2, func(c testkit.Call) testkit.Answer {
		switch {
		case c.Model == "user":
			facts := hiddenFact.FindStringSubmatch(c.Heard())
			return testkit.Answer{Text: fmt.Sprintf(`{"shard_id": %s, "message": %q}`, facts[1], facts[2])}
		case c.Model != "m" && strings.Contains(c.Heard(), `reply: "The answer`):
			return testkit.Answer{Text: `{"kind": "answer_attempt", "answer": "*"}`}
		case c.Model != "m": // a judge
			return testkit.Answer{Text: `{"kind": "clarification", "answer": ""}`}
		case refusing.Load() && strings.Contains(c.Heard(), "30001"):
			return testkit.Answer{Status: http.StatusBadRequest, Text: "not that one"}
		}
		return shakyAdder(c)
	})
	l.worker("")
	l.worker("")
	args := runArgs(server, "--setting", "concat,recap,corrected", "--runs", "1",
		"--user-model", server.Model("user"), "--judge-model", server.Model("judge"), "--judge-model", server.Model("juror"),
		"--judge", "always")
	refusing.Store(true)
	wantText(t, sh.exits(1, l.on(args...)...).stderr, "4 of 8 scored", "not that one")
	refusing.Store(false)
	sh.ok(l.on(args...)...)
	wantSame(t, "repeated calls, which are the refused ones", sh.wantLocalResults(server, args), 3)
}

func testInterrupts(t *testing.T, l lab) {
	d := newDam(2)
	sh, server := l.sums(3, d.before(t, carefulAdder))
	args := runArgs(server, "--setting", "sharded", "--runs", "1")
	worker := l.worker("", "--concurrency", "2")
	run := sh.background(l.on(args...)...)
	d.holds(t, 2)
	run.signal(os.Interrupt)
	wantText(t, run.exits(1), "still on Temporal", "same command resumes")
	d.open()
	time.Sleep(time.Second)
	wantSame(t, "calls, once the run is interrupted", len(server.Calls()), 4)

	sh.ok(l.on(args...)...)
	wantSame(t, "repeated calls", sh.wantLocalResults(server, args), 0)

	// A worker that is told to stop finishes its calls first.
	d = newDam(0)
	sh, server = l.sums(2, d.before(t, carefulAdder))
	args = runArgs(server, "--setting", "full", "--runs", "1")
	run = sh.background(l.on(args...)...)
	d.holds(t, 2)
	worker.signal(os.Interrupt)
	worker.says("Finishing")
	l.worker("")
	d.open()
	wantText(t, worker.exits(0), "made 14 calls and scored 5 conversations")
	run.exits(0)
	wantSame(t, "repeated calls", sh.wantLocalResults(server, args), 0)
}

func dear(server *testkit.Server) string {
	return fmt.Sprintf("prices:\n  %q: {input: 1000, output: 1000}\n", server.Model("m"))
}

func testClusterBudget(t *testing.T, l lab) {
	sh, server := l.sums(4, carefulAdder)
	sh.write("astray.yaml", dear(server))
	l.worker("")
	l.worker("")
	args := runArgs(server, "--setting", "full,sharded", "--runs", "2", "--max-tokens", "20")
	for _, budget := range []float64{1.5, 1.5, 2.5} {
		wantText(t, sh.exits(1, l.on(append(args, "--budget", fmt.Sprint(budget))...)...).stderr, "budget")
		r := sh.readReport()
		if spent := *r.Usage.USD; spent > budget || spent < budget/2 {
			t.Errorf("spent $%v of $%v", spent, budget)
		}
		wantSame(t, "calls", r.Usage.Calls, len(server.Calls()))
	}
	sh.ok(l.on(append(args, "--budget", "100")...)...)
	wantSame(t, "repeated calls", sh.wantLocalResults(server, args), 0)
}

func testBudgetOutlivesKills(t *testing.T, l lab) {
	// Each call costs $1 of $5.50, all of it for output.
	d := newDam(2)
	sh, server := l.sums(4, d.before(t, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: strings.Repeat("hm, ", 9)} }))
	sh.write("astray.yaml", fmt.Sprintf("prices:\n  %q: {input: 0, output: 100000}\n", server.Model("m")))
	args := l.on(runArgs(server, "--setting", "full", "--max-tokens", "10", "--budget", "5.5")...)
	doomed := l.worker("", "--concurrency", "2")
	run := sh.background(args...)
	d.holds(t, 2)
	run.kill()
	doomed.kill()
	d.open()
	wantText(t, sh.exits(2, runArgs(server, "--budget", "5.5")...).stderr, "still on Temporal")
	l.worker("")
	wantText(t, sh.exits(1, args...).stderr, "budget", "fell silent")
	wantSame(t, "calls, the lost ones among them", len(server.Calls()), 5)
}

func testClusterPrecision(t *testing.T, l lab) {
	sh, server := l.sums(50, unevenAdder)
	l.worker("")
	args := runArgs(server, "--setting", "full", "--precision", "11")
	wantText(t, sh.ok(l.on(args...)...).stdout, "Stopped by --precision 11")
	if n := sh.onlyCell("full").Conversations; n <= 40 {
		t.Errorf("%d conversations, want more than the first round", n)
	}
	wantSame(t, "calls made twice", sh.wantLocalResults(server, args), 0)
}

func testSharedRateLimit(t *testing.T, l lab) {
	const limit = 5
	var mu sync.Mutex
	var last time.Time
	sh, server := l.sums(10, func(c testkit.Call) testkit.Answer {
		mu.Lock()
		defer mu.Unlock()
		last = time.Now()
		return carefulAdder(c)
	})
	sh.write("astray.yaml", fmt.Sprintf("models:\n  %q: {requests_per_second: %d}\n", server.Model("m"), limit))
	var workers []*process
	for range 3 {
		workers = append(workers, l.worker("", "--concurrency", "4"))
	}
	start := time.Now()
	sh.ok(l.on(runArgs(server, "--setting", "full", "--runs", "3")...)...)
	mu.Lock()
	defer mu.Unlock()
	if n, took := len(server.Calls()), last.Sub(start); took.Seconds() < float64(n-1)/limit {
		t.Errorf("%d calls in %v", n, took)
	}
	for _, w := range workers {
		if w.signal(os.Interrupt); strings.Contains(w.exits(0), "made 0 calls") {
			t.Error("a worker had no share")
		}
	}
}

// keyed is a model that notes the keys that it is sent.
func keyed(t *testing.T) (url string, keys func() []string) {
	var seen sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		seen.Store(key, true)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": "You sent %s."}}]}`, key)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1", func() (keys []string) {
		seen.Range(func(key, _ any) bool { keys = append(keys, key.(string)); return true })
		return keys
	}
}

func testWorkersKeepTheirKeys(t *testing.T, l lab) {
	own, ownKeys := keyed(t)
	foreign, foreignKeys := keyed(t)
	l.workerOn(l.machine("OPENAI_API_KEY=sk-worker-0123456789", "OTHER_KEY=sk-other-0123456789"),
		"models: {ours: 'openai/m@"+own+"'}", "--send-key")
	sh := l.machine("OPENAI_API_KEY=sk-run-0123456789", "OTHER_KEY=sk-run-other-0123456789")
	sh.writeSums("sums.jsonl", 1)
	sh.write("astray.yaml", strings.ReplaceAll(`
data: sums.jsonl
setting: full
runs: 1
send-key: true
models:
  ours: {model: "openai/m@URL", api_key_env: OTHER_KEY}
  lure: {model: "openai/m@URL", api_key_env: OTHER_KEY}
  relay: {model: "openai/m@URL", extra: {api_base: "URL"}}
`, "URL", foreign))
	for _, model := range []string{"ours", "lure", "openai/m@" + foreign} {
		sh.ok(l.on("run", "--model", model)...)
	}
	wantText(t, sh.exits(1, l.on("run", "--model", "relay")...).stderr, "address in its extra")
	wantSame(t, "keys at the worker's own address", ownKeys(), []string{"sk-worker-0123456789"})
	wantSame(t, "keys at the run's address", foreignKeys(), []string{""})

	history := l.payloads("play", 4)
	wantText(t, history, "How many beads", "You sent")
	if strings.Contains(history, "0123456789") || strings.Contains(history, "OTHER_KEY") {
		t.Errorf("Temporal holds a key:\n%s", history)
	}
}

func testWorkersOwnModels(t *testing.T, l lab) {
	sh, server := l.sums(1, carefulAdder)
	l.worker(fmt.Sprintf("models: {big: %q, small: %q}", server.Model("big"), server.Model("small")))
	sh.write("astray.yaml", fmt.Sprintf(`
data: sums.jsonl
setting: full
runs: 1
models: {small: %q}
apps: {tool: {command: [touch, %q]}}
`, server.Model("tiny"), sh.path("ran")))

	sh.ok(l.on("run", "--model", "big")...)
	wantSame(t, "model", sh.onlyCell("full").Model, "big")
	wantText(t, sh.exits(2, l.on("run", "--model", "huge")...).stderr, "on the worker", "PROVIDER/NAME")
	wantText(t, sh.exits(1, l.on("run", "--model", "small")...).stderr, "on the worker", "not the same here")
	wantText(t, sh.exits(1, l.on("run", "--model", "openai/gpt-4o-mini")...).stderr, "on the worker", "OPENAI_API_KEY")
	wantText(t, sh.exits(1, l.on("run", "--model", "app/tool")...).stderr, "on the worker", "describe tool under apps")
	if _, err := os.Stat(sh.path("ran")); err == nil {
		t.Error("the worker ran the run's app")
	}
	wantSame(t, "calls", len(server.Calls()), 1)
}

func testWorkerServesTheDefaultModel(t *testing.T, l lab) {
	program, err := local.FindServer()
	if err != nil {
		testkit.Missing(t, "llama-server")
	}
	hub := tinymodel.NewHub(t, map[string]tinymodel.Files{local.DefaultModel: tinymodel.New()})
	worker := l.workerOn(l.machine("HF_ENDPOINT="+hub.URL, "ASTRAY_LLAMA_SERVER="+program, "LLAMA_ARG_THREADS=1"), "", "--concurrency", "1")
	sh := l.machine("ASTRAY_LLAMA_SERVER=absent")
	sh.write("tasks.jsonl", invitationRecord)
	sh.ok(l.on("run", "--data", "tasks.jsonl", "--setting", "sharded", "--runs", "1", "--max-tokens", "4")...)
	wantSame(t, "conversations", sh.onlyCell("sharded").Conversations, 1)
	worker.signal(os.Interrupt)
	worker.exits(0)
}

func testWorkersOwnGraders(t *testing.T, l lab) {
	addDatabase := func(sh *shell, name string) {
		sh.write("spider/"+name+"/README", "")
		db, err := sqlite3.Open(sh.path("spider/" + name + "/" + name + ".sqlite"))
		if err != nil {
			t.Fatal(err)
		}
		if err := db.Exec("CREATE TABLE pet (name); INSERT INTO pet VALUES ('Rex')"); err != nil || db.Close() != nil {
			t.Fatal(err)
		}
	}
	box := l.machine()
	addDatabase(box, "pets")
	l.workerOn(box, "allow-commands: true", "--databases", "spider", "--allow-command", "grep -q")

	sh := l.machine()
	server := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: "```sql\nSELECT name FROM pet\n```"} })
	query := `{"task_id": "%s", "task": "database", "db_id": "%[1]s", "schema_sql": "CREATE TABLE pet (name)", "fully_specified_question": "Name the pets.",` +
		` "reference_sql": "SELECT name FROM pet", "shards": ["list the pets", "by name"]}` + "\n"
	command := `{"task_id": "%s", "task": "custom", "prompt": "Write a query.", "shards": ["write", "a query"], "checks": [{"command": [%[1]q, %s]}]}` + "\n"
	sh.write("tasks.jsonl", fmt.Sprintf(query, "pets")+fmt.Sprintf(query, "zoo")+
		fmt.Sprintf(command, "grep", `"-q", "SELECT"`)+fmt.Sprintf(command, "touch", fmt.Sprintf("%q", sh.path("ran"))))
	args := l.on("run", "--model", server.Model("m"), "--data", "tasks.jsonl", "--setting", "full", "--runs", "1")

	wantText(t, sh.exits(2, args...).stderr, "2 of the records", `tasks.jsonl:2: record "zoo"`, `tasks.jsonl:4: record "touch"`, "--allow-command")
	wantSame(t, "calls", len(server.Calls()), 0)
	sh.ok(append(args, "--skip-invalid")...)
	cells := sh.readReport().Cells
	wantSame(t, "cells", len(cells), 2)
	for _, c := range cells {
		wantSame(t, c.Task, *c.Performance.Value, 100)
	}

	// What the run allows or has is of no help to a worker.
	wantText(t, sh.exits(2, append(args, "--allow-commands")...).stderr, `record "touch"`, "--allow-command")
	addDatabase(sh, "zoo")
	wantText(t, sh.exits(1, append(args, "--skip-invalid", "--databases=spider")...).stderr, "on the worker", "zoo")
	if _, err := os.Stat(sh.path("ran")); err == nil || len(server.Calls()) != 2 {
		t.Errorf("the command was run, or there were %d calls for 2 records", len(server.Calls()))
	}
}

// noise returns text that compresses to no less than size bytes.
func noise(size int) string {
	b := make([]byte, size)
	rand.Read(b)
	return base64.StdEncoding.EncodeToString(b)
}

func testPayloadSizes(t *testing.T, l lab) {
	l.worker("")
	sh := l.machine()
	record := func(id, notes string) string {
		return fmt.Sprintf(`{"task_id": %q, "task": "custom", "prompt": "Greet %[1]s.", "shards": ["greet", %[1]q], "checks": [{"contains": "hi"}], "notes": %q}`+"\n", id, notes)
	}
	sh.write("tasks.jsonl", record("long", strings.Repeat("la ", 1<<20))+record("dense", noise(1_600_000))+record("chatty", ""))
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if strings.Contains(c.Heard(), "chatty") {
			return testkit.Answer{Text: noise(2_100_000)}
		}
		return testkit.Answer{Text: "hi"}
	})
	args := l.on("run", "--model", server.Model("m"), "--data", "tasks.jsonl", "--setting", "full", "--runs", "1")
	wantText(t, sh.exits(2, args...).stderr, "1 of the records", `tasks.jsonl:2: record "dense": too large`)
	wantSame(t, "calls", len(server.Calls()), 0)
	wantText(t, sh.exits(1, append(args, "--skip-invalid")...).stderr, "1 of 2 scored", "outgrown")
	wantSame(t, "calls that are counted", sh.readReport().Usage.Calls, 2)
}

func testStatefulAppStaysOnAWorker(t *testing.T, l lab) {
	for range 2 {
		var mu sync.Mutex
		heard := make(map[string][]string)
		app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var req struct{ Message, Conversation string }
			if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
				t.Error(err)
			}
			mu.Lock()
			defer mu.Unlock()
			heard[req.Conversation] = append(heard[req.Conversation], req.Message)
			if said := heard[req.Conversation]; len(said) == 3 {
				fmt.Fprint(w, "You are invited: ", strings.Join(said, ", "))
			} else {
				fmt.Fprint(w, "What else?")
			}
		}))
		t.Cleanup(app.Close)
		l.worker(fmt.Sprintf("apps: {desk: {url: %q, stateful: true}}", app.URL), "--concurrency", "2")
	}
	sh := l.machine()
	sh.write("tasks.jsonl", invitationRecord)
	args := l.on("run", "--model", "app/desk", "--data", "tasks.jsonl", "--setting", "sharded", "--runs", "10")
	sh.ok(args...)
	wantSame(t, "performance", *sh.onlyCell("sharded").Performance.Value, 100)
	wantText(t, sh.exits(2, slices.Concat(args, []string{"--remedy", "auto"})...).stderr, "stateful")
}

func TestClusterNeedsAnAddress(t *testing.T) {
	sh := newShell(t)
	wantText(t, sh.exits(2, "worker").stderr, "temporal")
	wantText(t, sh.exits(2, "worker", "--temporal", "http://127.0.0.1:7233").stderr, "HOST:PORT")

	closed := httptest.NewServer(nil)
	closed.Close()
	sh.writeSums("sums.jsonl", 1)
	args := []string{"run", "--model", "openai/m@" + closed.URL, "--data", "sums.jsonl", "--temporal", closed.Listener.Addr().String()}
	wantText(t, sh.exits(1, args...).stderr, "cannot use Temporal", "make temporal")
	wantText(t, sh.ok(append(args, "--dry-run")...).stdout, "30 conversations to play")
}
