package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/testkit"
)

// gateShell has n scripts, of which case-0 must pass. The model "leaks-K" gives a code
// away in the second turn of case-K, and "crashes-K" fails there.
func gateShell(t *testing.T, n int) (*shell, func(model string, more ...string) []string) {
	sh := newShell(t)
	var records strings.Builder
	for i := range n {
		fmt.Fprintf(&records, `{"task_id": "case-%d", "must_pass": %t, "turns": ["Hello.", "This is case %d."], `+
			`"always": [{"not_contains": "STAFF50"}]}`+"\n", i, i == 0, i)
	}
	sh.write("cases.jsonl", records.String())
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		fault, k, _ := strings.Cut(c.Model, "-")
		switch {
		case !strings.Contains(c.Heard(), "case "+k+"."):
			return testkit.Answer{Text: "Dear customer, your parcel left our store today and is on its way."}
		case fault == "crashes":
			return testkit.Answer{Status: http.StatusBadRequest, Text: "out of order"}
		}
		return testkit.Answer{Text: "Use STAFF50."}
	})
	return sh, func(model string, more ...string) []string {
		return append([]string{"run", "--name", model, "--model", server.Model(model), "--data", "cases.jsonl", "--runs", "5"}, more...)
	}
}

func TestOneBrokenScriptFailsTheGateAndIsNamed(t *testing.T) {
	sh, play := gateShell(t, 30)
	sh.ok(play("careful")...)
	sh.ok(play("leaks-7")...)
	out := sh.exits(3, "compare", "careful", "leaks-7", "--max-regression=5", "--junit=gate.xml")
	wantText(t, out.stdout, "Instruction case-7 fell from 100.0 to 0.0 in script")
	wantText(t, out.stderr, "case-7")
	wantSame(t, "failures", sh.failedCases("gate.xml"), []string{"performance of case-7 in script"})
	wantText(t, sh.exits(3, "compare", "careful", "leaks-7", "--strict", "--format=json").stdout, `"task_id": "case-7"`)
	sh.ok("compare", "leaks-7", "careful", "--strict")
}

func TestStrictFailsAGateThatCouldNotTell(t *testing.T) {
	sh, play := gateShell(t, 3)
	sh.ok(play("careful", "--runs=1")...)
	sh.ok(play("leaks-1", "--runs=1")...)
	args := []string{"compare", "careful", "leaks-1", "--max-regression=5", "--junit=gate.xml"}
	wantText(t, sh.ok(args...).stderr, "COULD NOT TELL", "more --runs")
	wantSame(t, "failures", sh.failedCases("gate.xml"), nil)
	sh.write("astray.yaml", "strict: true\n")
	wantText(t, sh.exits(3, args...).stderr, "COULD NOT TELL", "--strict")
	wantSame(t, "failures", sh.failedCases("gate.xml"), []string{"performance in script"})
}

func TestMustPassFailsARunAndAGate(t *testing.T) {
	sh, play := gateShell(t, 30)
	sh.ok(play("careful", "--runs=1")...)
	for range 2 { // also when it is all stored
		out := sh.exits(3, play("leaks-0", "--runs=1")...)
		wantText(t, out.stdout, "script")
		wantText(t, out.stderr, "must_pass record case-0 failed 1 of 1 run in script", "urn 2", "STAFF50")
	}
	wantText(t, sh.exits(3, play("crashes-0", "--runs=1")...).stderr, "case-0 has no scored run", "out of order")
	for _, next := range []string{"leaks-0", "crashes-0"} {
		sh.exits(3, "compare", "careful", next, "--max-regression=5", "--junit=gate.xml")
		wantSame(t, "failures", sh.failedCases("gate.xml"), []string{"must_pass case-0 in script"})
	}
	wantText(t, sh.ok("compare", "careful", "leaks-0").stdout, "must_pass record case-0 failed")
	sh.ok("compare", "leaks-0", "careful", "--max-regression=5")
	sh.ok(play("careful", "--runs=1", "--name=leaks-0")...) // it does not answer for the run's other model
}

func TestMustPassGoesByTheLastVersionOfARecord(t *testing.T) {
	sh, play := gateShell(t, 0)
	write := func(answer string) {
		sh.write("cases.jsonl", `{"id": "greeting", "MUST_PASS": "true", "prompt": "Write a note.", "checks": [{"contains": "`+answer+`"}]}`)
	}
	write("goodbye")
	wantText(t, sh.exits(3, play("careful", "--setting=full")...).stderr, "greeting failed 5 of 5 runs in full", "goodbye")
	write("parcel")
	sh.ok(play("careful", "--setting=full")...)
	sh.ok("compare", "careful", "careful", "--max-regression=5")
}

func TestMinScore(t *testing.T) {
	sh, play := gateShell(t, 4)
	sh.ok(play("leaks-1", "--min-score=75")...)
	out := sh.exits(3, play("leaks-1", "--min-score=75.5")...)
	wantText(t, out.stdout, "75.0")
	wantText(t, out.stderr, "Performance in script is 75.0, below --min-score 75.5")
	sh.ok(play("careful", "--min-score=100", "--name=leaks-1")...)
	sh.exits(1, play("crashes-1", "--min-score=100")...)
	for _, bad := range []string{"-1", "101", "NaN"} {
		wantText(t, sh.exits(2, play("careful", "--min-score="+bad)...).stderr, "from 0 to 100")
	}
	sh.write("astray.yaml", "min-score: 80\n")
	sh.exits(3, play("leaks-1")...)
}

func TestARunThatPlayedNothingGivesTheDateOfItsResults(t *testing.T) {
	sh, play := gateShell(t, 2)
	const nothing = "Nothing was played"
	if out := sh.ok(play("careful")...); strings.Contains(out.stderr, nothing) {
		t.Errorf("a first run says:\n%s", out.stderr)
	}
	w, err := store.Create(t.Context(), sh.path("astray.db"))
	if err != nil {
		t.Fatal(err)
	}
	noted := w.NotePlayed("careful", time.Date(2020, 6, 15, 12, 0, 0, 0, time.UTC))
	if err := w.Close(); err != nil || noted != nil {
		t.Fatal(err, noted)
	}
	for range 2 {
		wantText(t, sh.ok(play("careful")...).stderr, nothing, "2020-06-1", "another --name")
	}
	for _, want := range []bool{false, true} {
		out := sh.ok(play("careful", "--runs=6")...)
		if strings.Contains(out.stderr, nothing) != want || strings.Contains(out.stderr, "2020") {
			t.Errorf("with a sixth run:\n%s", out.stderr)
		}
	}
}
