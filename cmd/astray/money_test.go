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

func TestDryRunHoldsTheRealUse(t *testing.T) {
	idle := func(c testkit.Call) testkit.Answer {
		if c.Model == "user" {
			return testkit.Answer{Text: `{"shard_id": null, "message": "hm"}`}
		}
		if c.Model == "judge" {
			return testkit.Answer{Text: `{"kind": "discussion"}`}
		}
		return shakyAdder(c)
	}
	for _, flags := range []string{
		"--setting full,concat,shuffle-concat",
		"--setting sharded,recap,snowball,corrected --shards 0,2",
		"--remedy none,restate,auto --setting sharded,corrected",
		"--setting recap --user-model USER --judge-model JUDGE --judge always",
	} {
		sh, server := sumsShell(t, 3, idle)
		flags = strings.NewReplacer("USER", server.Model("user"), "JUDGE", server.Model("judge")).Replace(flags)
		args := runArgs(server, append(strings.Fields(flags), "--runs", "2")...)
		var estimate struct {
			Calls       struct{ Low, High int }
			InputTokens struct{ Low, High int } `json:"input_tokens"`
		}
		sh.json(&estimate, append(args, "--dry-run", "--format", "json")...)
		if _, err := os.Stat(sh.path("astray.db")); err == nil || len(server.Calls()) > 0 {
			t.Fatal("the dry run made a store or a call")
		}
		var real struct {
			Usage struct {
				Calls       int
				InputTokens int `json:"input_tokens"`
			}
		}
		sh.json(&real, append(args, "--format", "json")...)
		if u := real.Usage; u.Calls < estimate.Calls.Low || u.Calls > estimate.Calls.High || u.InputTokens < estimate.InputTokens.Low || u.InputTokens > estimate.InputTokens.High {
			t.Errorf("%s: used %+v, outside %+v", flags, u, estimate)
		}
		wantText(t, sh.ok(append(args, "--dry-run")...).stdout, "0 conversations to play")
	}
}

func TestBudgetCapsTheWholeRun(t *testing.T) {
	sh, server := sumsShell(t, 10, carefulAdder)
	sh.write("astray.yaml", fmt.Sprintf("prices:\n  %q: {input: 1000, output: 1000}\n", server.Model("m")))
	args := runArgs(server, "--runs", "2", "--max-tokens", "20")
	var spent float64
	for _, budget := range []float64{2, 2, 4} {
		wantText(t, sh.exits(1, append(args, "--budget", fmt.Sprint(budget))...).stderr, "budget")
		r := sh.readReport()
		if spent = *r.Usage.USD; spent > budget || spent < budget/2 {
			t.Errorf("spent $%v of $%v", spent, budget)
		}
		wantSame(t, "calls", r.Usage.Calls, len(server.Calls()))
	}
	sh.ok(append(args, "--budget", "100")...)
	wantSame(t, "calls in all", len(server.Calls()), 10*2*(1+1+4))
}

func TestDryRunLearnsFromAPilot(t *testing.T) {
	sh, server := sumsShell(t, 10, carefulAdder)
	sh.write("astray.yaml", "prices:\n  m: {input: 100, output: 400}\n")
	args := runArgs(server, "--runs", "3")
	guess := sh.ok(append(args, "--dry-run")...)
	wantText(t, guess.stdout+guess.stderr, "90 conversations to play", "Expect 90 to 180 calls", "likely", "$", "--limit 2")

	sh.ok(runArgs(server, "--limit", "2", "--runs", "1")...)
	pilot := *sh.readReport().Usage.USD
	var estimate struct{ USD struct{ Likely float64 } }
	sh.json(&estimate, append(args, "--dry-run", "--format", "json")...)
	sh.ok(args...)
	if rest := *sh.readReport().Usage.USD - pilot; math.Abs(estimate.USD.Likely-rest) > rest/100 {
		t.Errorf("the rest cost $%v, and was put at $%v", rest, estimate.USD.Likely)
	}
}

// A server may bill a call whose reply never arrives.
func TestBudgetCountsLostRepliesAcrossResumes(t *testing.T) {
	var n atomic.Int32
	sh, server := sumsShell(t, 40, func(c testkit.Call) testkit.Answer {
		if n.Add(1)%2 == 0 {
			return testkit.Answer{Body: `{"choices": []}`}
		}
		return testkit.Answer{Body: `{"choices": [{"message": {"content": "7"}}], "usage": {"prompt_tokens": 9, "completion_tokens": 100}}`}
	})
	sh.write("astray.yaml", "prices:\n  m: {input: 0, output: 10000}\n") // $1 a call
	for range 3 {
		wantText(t, sh.exits(1, runArgs(server, "--setting", "full", "--max-tokens", "100", "--budget", "10.5")...).stderr, "budget")
	}
	wantSame(t, "calls", len(server.Calls()), 10)
	wantSame(t, "the cost that is known", *sh.readReport().Usage.USD, 5)
}
