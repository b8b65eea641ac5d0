package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/blame"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/testkit"
)

// poisonedAdder makes a claim in its second reply, and is wrong whenever it sees that.
func poisonedAdder(c testkit.Call) testkit.Answer {
	const claim = "Red beads count twice.\n\x1b[31mWhat else is in the box?"
	sum, complete := beadsIn(c.Heard())
	switch said := c.Said("assistant"); {
	case len(said) == 1:
		return testkit.Answer{Text: claim}
	case complete && slices.Contains(said, claim):
		return answerIs(sum + 100)
	}
	return carefulAdder(c)
}

// lostShell returns a shell with one failed conversation, and its id as diagnose gives it.
func lostShell(t *testing.T, script func(testkit.Call) testkit.Answer) (*shell, *testkit.Server, string) {
	sh, server := sumsShell(t, 1, script)
	sh.ok(runArgs(server, "--runs", "1", "--setting", "full,sharded", "--max-tokens", "20")...)
	return sh, server, fmt.Sprint(sh.diagnoses().Diagnoses[0].Suspects[0])
}

const callsOfTheRun = 1 + 4

func TestBlameQuotesTheWrongTurnAndPaysOnce(t *testing.T) {
	sh, server, id := lostShell(t, poisonedAdder)
	wantText(t, sh.ok("blame", id, "--dry-run").stdout, "120 replays to make", "Nothing was called")
	wantSame(t, "calls after a dry run", len(server.Calls()), callsOfTheRun)

	first := sh.ok("blame", id, "--samples", "10")
	if !strings.HasPrefix(first.stderr, "40 replays to make") || strings.Contains(first.stdout, "\x1b") {
		t.Errorf("want the cost first, and no control code:\n%q", first)
	}
	wantText(t, first.stdout, "Reply 2 is the wrong turn", "from 100% to 0%", "│ Red beads count twice.")
	wantSame(t, "the second time", sh.ok("blame", id, "--samples", "10").stdout, first.stdout)
	wantSame(t, "calls", len(server.Calls()), callsOfTheRun+40)

	var got struct {
		Outcome string
		Turn    int
	}
	sh.json(&got, "blame", id, "--samples", "12", "--format", "json")
	wantSame(t, "result", fmt.Sprint(got), "{wrong_turn 2}")
	wantSame(t, "calls with more samples", len(server.Calls()), callsOfTheRun+48)
	wantSame(t, "calls in the run's report", sh.readReport().Usage.Calls, callsOfTheRun)

	stored := sh.storedBlame(id)
	wantSame(t, "the stored turn and samples", []int{stored.Turn, len(stored.Cuts[0].Replays)}, []int{2, 12})
}

func (sh *shell) storedBlame(id string) *blame.Result {
	sh.t.Helper()
	st, err := store.Open(sh.t.Context(), sh.path("astray.db"))
	if err != nil {
		sh.t.Fatal(err)
	}
	defer st.Close()
	c, err := st.FindConversation(sh.t.Context(), id)
	if err != nil {
		sh.t.Fatal(err)
	}
	results, err := blame.Load(sh.t.Context(), st, c)
	if err != nil {
		sh.t.Fatal(err)
	}
	if len(results) == 0 {
		return nil
	}
	return results[0]
}

func TestBlameObeysItsBudgetAndResumes(t *testing.T) {
	sh, server, id := lostShell(t, poisonedAdder)
	wantText(t, sh.exits(2, "blame", id, "--budget", "1").stderr, "needs a price")
	if sh.storedBlame(id) != nil {
		t.Error("a result is stored before any replay")
	}
	sh.write("astray.yaml", fmt.Sprintf("prices:\n  %q: {input: 1000, output: 1000}\n", server.Model("m")))
	for range 2 {
		out := sh.exits(1, "blame", id, "--samples", "10", "--budget", "1")
		wantText(t, out.stderr, "budget", "at $")
		wantText(t, out.stdout, "no verdict yet")
		if spent := sh.storedBlame(id).Spend.Total().USD; spent > 1 || spent < 0.5 {
			t.Errorf("spent $%v of $1", spent)
		}
	}
	wantText(t, sh.ok("blame", id, "--samples", "10", "--budget", "100").stdout, "Reply 2 is the wrong turn")
	wantSame(t, "calls", len(server.Calls()), callsOfTheRun+40)
}

func TestAFailedReplayIsNoScore(t *testing.T) {
	var broken atomic.Bool
	sh, _, id := lostShell(t, func(c testkit.Call) testkit.Answer {
		if broken.Load() && c.Said("assistant")[0] != question.Text {
			return testkit.Answer{Status: http.StatusBadRequest, Text: "out of order"}
		}
		return poisonedAdder(c)
	})
	broken.Store(true)
	out := sh.exits(1, "blame", id, "--samples", "10")
	wantText(t, out.stderr, "replays are missing", "out of order")
	wantText(t, out.stdout, "no verdict yet")
	broken.Store(false)
	wantText(t, sh.ok("blame", id, "--samples", "10").stdout, "from 100% to 0%")
}

func TestBlameRefusesWhatItCannotReplay(t *testing.T) {
	sh, server, id := lostShell(t, poisonedAdder)
	right := map[string]string{"1": "2", "2": "1"}[id]
	wantText(t, sh.exits(2, "blame").stderr, "astray diagnose")
	wantText(t, sh.exits(2, "blame", "99").stderr, "no conversation", "astray diagnose")
	wantText(t, sh.exits(2, "blame", right).stderr, "ended right")
	wantText(t, sh.exits(2, "blame", id, "--samples", "3").stderr, "want 10 to")
	wantSame(t, "calls", len(server.Calls()), callsOfTheRun)
}

func TestBlameRefusesAStatefulApp(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "The answer is %d.", calls.Add(1))
	}))
	defer server.Close()
	sh := newShell(t)
	sh.writeSums("sums.jsonl", 1)
	sh.write("astray.yaml", fmt.Sprintf("apps:\n  desk: {url: %q, stateful: true}\n", server.URL))
	sh.ok("run", "--model", "app/desk", "--data", "sums.jsonl", "--runs", "1", "--setting", "sharded")
	wantText(t, sh.exits(2, "blame", "1").stderr, "app/desk keeps the history itself")
	wantSame(t, "calls", calls.Load(), 4)
}
