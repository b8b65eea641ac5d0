package main

import (
	"fmt"
	"math"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

// unevenAdder has a skill of its own for each box, and loses part of it over several turns.
func unevenAdder(c testkit.Call) testkit.Answer {
	sum, complete := beadsIn(c.Heard())
	if !complete {
		return carefulAdder(c)
	}
	skill := 0.7 + 0.3*seeded(sum).Float64()
	if len(c.Said("user")) > 1 {
		skill *= 0.3 + 0.7*seeded(sum, "kept").Float64()
	}
	if seeded(c.Heard(), *c.Seed).Float64() >= skill {
		sum++
	}
	return answerIs(sum)
}

type precisionJSON struct {
	Setting, Figure, State string
	Points, Margin         float64
	Interval               figureJSON
	Shortfall              *struct {
		Best             float64
		MoreInstructions int `json:"more_instructions"`
	}
}

// onlyPrecision returns the one figure that the latest run was played for.
func (sh *shell) onlyPrecision() precisionJSON {
	sh.t.Helper()
	var r struct {
		Runs []struct{ Precision []precisionJSON }
	}
	if sh.json(&r, "report", "--format", "json"); len(r.Runs[0].Precision) != 1 {
		sh.t.Fatalf("the report has the precisions %+v, want one", r.Runs[0].Precision)
	}
	return r.Runs[0].Precision[0]
}

type precisionEstimateJSON struct {
	Conversations int
	Calls         struct{ Low, Likely, High int }
	Precision     struct {
		Assumption string
		Fixed      struct {
			Conversations int
			Calls         struct{ Likely int }
		}
	}
}

func TestPrecisionTakesAQuarterOfTheCalls(t *testing.T) {
	const fixedCalls = 400 * 10 * (1 + 1 + 4)
	sh, server := sumsShell(t, 400, unevenAdder)
	args := func(points string, more ...string) []string {
		return runArgs(server, append(more, "--concurrency=64", "--precision", points)...)
	}
	wantText(t, sh.ok(args("5", "--dry-run")...).stdout, "Dry run: about", "--precision 5", "fixed, 10 runs",
		"12,000", "assumes a model")
	var assumed, informed, after precisionEstimateJSON
	sh.json(&assumed, args("5", "--dry-run", "--format=json")...)
	if _, err := os.Stat(sh.path("astray.db")); err == nil || len(server.Calls()) > 0 {
		t.Fatal("the dry run made a store or a call")
	}

	sh.ok(args("12")...)
	loose := len(server.Calls())
	sh.json(&informed, args("5", "--dry-run", "--format=json")...)
	wantText(t, sh.ok(args("5")...).stdout, "Stopped by --precision 5: the loss in sharded is", "gets lost")
	calls, r, p := len(server.Calls()), sh.readReport(), sh.onlyPrecision()
	t.Logf("%d calls of %d; forecast %d, and %d after %d", calls, fixedCalls, assumed.Calls.Likely,
		loose+informed.Calls.Likely, loose)
	if calls > fixedCalls/4 || p.State != "reached" || p.Margin > 5 || p.Margin < 4.5 {
		t.Errorf("%+v after %d calls", p, calls)
	}
	wantSame(t, "the figure that it stopped on", p.Interval, r.Drops[len(r.Drops)-1].Points)
	wantSame(t, "calls that count, so none twice", r.Usage.Calls, calls)
	wantSame(t, "conversations of the control", sh.onlyCell("concat").Conversations, 40)
	wantSame(t, "instructions", sh.onlyCell("sharded").Instructions, 400)
	for _, likely := range []int{assumed.Calls.Likely, loose + informed.Calls.Likely} {
		if math.Abs(float64(likely-calls)) > 0.4*float64(calls) || assumed.Calls.Low > calls ||
			assumed.Calls.High < calls {
			t.Errorf("the dry runs gave %+v and %+v for %d calls", assumed, informed, calls)
		}
	}
	if assumed.Precision.Assumption == "" || informed.Precision.Assumption != "" ||
		assumed.Precision.Fixed.Conversations != 12_000 {
		t.Errorf("the dry runs gave %+v and %+v", assumed, informed)
	}

	sh.json(&after, args("5", "--dry-run", "--format=json")...)
	sh.ok(args("5")...)
	sh.ok(args("12")...)
	wantSame(t, "conversations forecast, and calls made, after that",
		[]int{after.Conversations, len(server.Calls())}, []int{0, calls})
}

func TestAStoppedDesignIsCompleteToEveryReader(t *testing.T) {
	sh, server := sumsShell(t, 60, unevenAdder)
	sh.write("astray.yaml", "precision: 11\n")
	sh.ok(runArgs(server, "--name", "before")...)
	sh.ok(runArgs(server, "--name", "after", "--precision", "25")...)
	table := sh.ok("report", "before").stdout
	wantText(t, table, "Stopped by --precision 11", "Runs an instruction: ", "up to ")
	if strings.Contains(table, "unfinished") {
		t.Errorf("the report has something unfinished:\n%s", table)
	}
	wantText(t, sh.ok("compare", "before", "after", "--max-regression", "15").stdout, "The gate passed",
		"left out: 20 instructions")
	wantText(t, sh.ok("diagnose", "before").stdout, "sharded", "also fails in full")
	wantText(t, sh.ok("report", "before", "--format", "html").stdout, "Stopped by --precision 11")
	_, url := startViewer(sh)
	for _, page := range []string{"/", "/model", "/diagnosis", "/grid", "/conversations", "/compare"} {
		wantText(t, fetchPage(t, url+page+"?run=before"), "before")
	}
	wantText(t, fetchPage(t, url+"/?run=before"), "Stopped by --precision 11")
}

func TestPrecisionResumesAfterItsBudget(t *testing.T) {
	sh, server := sumsShell(t, 60, unevenAdder)
	sh.write("astray.yaml", fmt.Sprintf("prices:\n  %q: {input: 1000, output: 1000}\n", server.Model("m")))
	args := runArgs(server, "--precision", "11", "--max-tokens", "20")
	sh.ok(append(args, "--store", "unbroken.db")...)
	whole, calls := sh.readReport("--store", "unbroken.db"), len(server.Calls())
	for _, share := range []float64{0.3, 0.7, 0.99} {
		out := sh.exits(1, append(args, "--budget", fmt.Sprint(share**whole.Usage.USD))...)
		wantText(t, out.stdout, "stopped short of --precision 11")
		wantSame(t, "state", sh.onlyPrecision().State, "unfinished")
	}
	// Under 5% of it is unfinished, and still it must not pass.
	wantText(t, sh.exits(3, "compare", "sums", "sums", "--max-regression", "5").stderr,
		"stopped short of --precision 11")
	sh.ok(args...)
	wantSame(t, "cells", sh.readReport().Cells, whole.Cells)
	wantSame(t, "calls", len(server.Calls()), 2*calls)
}

func TestPrecisionThatIsOutOfReachSaysWhatWouldDo(t *testing.T) {
	sh, server := sumsShell(t, 100, unevenAdder)
	args := runArgs(server, "--precision", "1")
	wantText(t, sh.ok(append(args, "--dry-run")...).stdout, "unlikely to reach --precision 1")
	out := sh.exits(3, args...)
	wantText(t, out.stderr, "cannot reach --precision 1", "would give about", "more instructions")
	wantText(t, out.stdout, "cannot reach --precision 1")
	calls, p := len(server.Calls()), sh.onlyPrecision()
	if p.State != "out_of_reach" || p.Shortfall.Best < 3 || p.Shortfall.Best > 9 ||
		p.Shortfall.MoreInstructions < 800 || calls > 6000/5 {
		t.Errorf("%+v with %+v after %d calls", p, p.Shortfall, calls)
	}
	sh.exits(3, args...)
	wantSame(t, "calls after the same command", len(server.Calls()), calls)
}

func TestPrecisionOfAScore(t *testing.T) {
	sh, server := sumsShell(t, 200, unevenAdder)
	wantText(t, sh.ok(runArgs(server, "--setting", "full", "--precision", "4")...).stdout, "the score in full is")
	p := sh.onlyPrecision()
	if wantSame(t, "figure", p.Interval, sh.onlyCell("full").Performance); p.Figure != "score" || p.Margin > 4 {
		t.Errorf("got %+v", p)
	}
}

func TestPrecisionNeitherCountsNorChasesFailures(t *testing.T) {
	var failing atomic.Int32 // of ten boxes
	sh, server := sumsShell(t, 200, func(c testkit.Call) testkit.Answer {
		sum, complete := beadsIn(c.Heard())
		if complete && len(c.Said("user")) > 1 && int32(sum%10) < failing.Load() {
			return testkit.Answer{Status: 400,
				Body: `{"error": {"code": "content_filter", "message": "The prompt was filtered."}}`}
		}
		return carefulAdder(c)
	})
	args := runArgs(server, "--setting", "full,sharded", "--precision", "5")
	failing.Store(8)
	sh.exits(1, args...)
	c := sh.onlyCell("sharded")
	wantSame(t, "conversations tried, and the state",
		[]any{c.Conversations + c.Errors, sh.onlyPrecision().State}, []any{40, "unfinished"})

	failing.Store(2)
	wantText(t, sh.exits(1, args...).stderr, "ended in an error")
	c, p := sh.onlyCell("sharded"), sh.onlyPrecision()
	if p.State != "reached" || *p.Interval.Value != 0 || c.Conversations < 72 || c.Errors == 0 {
		t.Errorf("got %+v on %+v, want no loss on the 72 scores that it takes to show that", p, c)
	}
	failing.Store(0)
	sh.ok(args...)
	wantSame(t, "scored once nothing fails", sh.onlyCell("sharded").Conversations, c.Conversations+c.Errors)
}

func TestPrecisionRefusesBadInput(t *testing.T) {
	sh, server := sumsShell(t, 9, carefulAdder)
	for _, points := range []string{"0", "-5", "0.05", "51", "NaN", "Inf"} {
		wantText(t, sh.exits(2, runArgs(server, "--precision", points)...).stderr, "--precision is",
			"want 0.1 to 50 points")
	}
	wantText(t, sh.exits(2, runArgs(server, "--precision", "5%")...).stderr, "--precision")
	wantText(t, sh.exits(2, runArgs(server, "--precision", "5")...).stderr, "takes 10 instructions or groups",
		"sharded has 9")
	wantSame(t, "calls", len(server.Calls()), 0)
}
