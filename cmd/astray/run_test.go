package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/astray-eval/astray/internal/testkit"
)

func wantSame[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// sumsShell returns a shell with n records in sums.jsonl, and a server for them.
func sumsShell(t *testing.T, n int, script func(testkit.Call) testkit.Answer) (*shell, *testkit.Server) {
	sh := newShell(t)
	sh.writeSums("sums.jsonl", n)
	return sh, testkit.NewServer(t, script)
}

func TestRunMeasuresTheDrop(t *testing.T) {
	sh, server := sumsShell(t, 12, forgetfulAdder)
	wantText(t, sh.ok(runArgs(server, "--runs", "2")...).stdout, "full", "concat", "sharded", "scripted")
	wantSame(t, "calls, at one a turn", len(server.Calls()), 12*2*(1+1+4))

	r := sh.readReport()
	scores := make(map[string]float64)
	for _, c := range r.Cells {
		scores[c.Setting] = *c.Performance.Value
	}
	wantSame(t, "performance", scores, map[string]float64{"full": 100, "concat": 100, "sharded": 0})
	wantSame(t, "drop", *r.Drops[0].Percent.Value, 100)
	wantSame(t, "usage", r.Usage.Calls, len(server.Calls()))
}

func TestRunAddsOnlyWhatIsMissing(t *testing.T) {
	sh, server := sumsShell(t, 4, carefulAdder)
	calls := func(more ...string) int {
		before := len(server.Calls())
		sh.ok(runArgs(server, append([]string{"--setting", "full"}, more...)...)...)
		return len(server.Calls()) - before
	}
	wantSame(t, "at first", calls("--runs", "2", "--limit", "3"), 6)
	wantSame(t, "again", calls("--runs", "2", "--limit", "3"), 0)
	wantSame(t, "with more runs and records", calls("--runs", "3"), 6)
	wantSame(t, "conversations", sh.onlyCell("full").Conversations, 12)
	wantSame(t, "with a second model", calls("--runs", "3", "--model", server.Model("n")), 12)
	wantSame(t, "at another temperature", calls("--runs", "1", "--temperature", "0"), 4)
	wantSame(t, "the temperature sent", server.Calls()[len(server.Calls())-1].Temperature, new(0.0))

	// A record with another answer is scored again, and the new data gets a cell of its own.
	data, err := os.ReadFile(sh.path("sums.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	sh.write("sums.jsonl", strings.Replace(string(data), "#### 32100", "#### 5", 1))
	wantSame(t, "after an edit", calls("--runs", "3"), 0)
	var cells []string
	for _, c := range sh.readReport().Cells {
		if c.Model == server.Model("m") && *c.Temperature == 1 {
			cells = append(cells, fmt.Sprint(c.Conversations, " score ", *c.Performance.Value))
		}
	}
	wantText(t, strings.Join(cells, ";"), "12 score 100", "12 score 75")
}

func TestRepeatsAreNotMerged(t *testing.T) {
	var n atomic.Int32
	sh, server := sumsShell(t, 1, func(c testkit.Call) testkit.Answer {
		sum, _ := beadsIn(c.Heard())
		return answerIs(sum + int(n.Add(1)%2))
	})
	sh.ok(runArgs(server, "--setting", "full")...)
	seeds := make(map[int64]bool)
	for _, c := range server.Calls() {
		seeds[*c.Seed] = true
	}
	cell := sh.onlyCell("full")
	wantSame(t, "calls, seeds, performance, unreliability",
		[]float64{float64(n.Load()), float64(len(seeds)), *cell.Performance.Value, *cell.Unreliability.Value}, []float64{10, 10, 50, 100})
}

func TestErrorsStayInTheCountAndAreRetried(t *testing.T) {
	var mended atomic.Bool
	sh, server := sumsShell(t, 8, func(c testkit.Call) testkit.Answer {
		if !mended.Load() && len(c.Said("user")) == 3 && !strings.Contains(c.Heard(), boxName(0)) {
			return testkit.Answer{Status: http.StatusInternalServerError, Text: "oops"}
		}
		return carefulAdder(c)
	})
	sh.env = append(sh.env, "ASTRAY_PATIENCE=5s")
	args := runArgs(server, "--setting", "sharded", "--runs", "1")
	wantText(t, sh.exits(1, args...).stdout, "1 of 8 scored")
	wantSame(t, "errors", sh.onlyCell("sharded").Errors, 7)

	mended.Store(true)
	before := len(server.Calls())
	sh.ok(args...)
	wantSame(t, "calls, from the last stored turn", len(server.Calls())-before, 7*2)
	wantSame(t, "conversations", sh.onlyCell("sharded").Conversations, 8)
}

func TestReasoningIsNeverGraded(t *testing.T) {
	for name, message := range map[string]string{
		"null content":   `{"content": null, "reasoning_content": "The answer is 32100."}`,
		"unclosed think": `{"content": "<think>The answer is 32100."}`,
	} {
		t.Run(name, func(t *testing.T) {
			sh, server := sumsShell(t, 1, func(testkit.Call) testkit.Answer {
				return testkit.Answer{Body: `{"choices": [{"finish_reason": "length", "message": ` + message + `}]}`}
			})
			sh.ok(runArgs(server, "--setting", "sharded", "--runs", "1", "--max-tokens", "50")...)
			cell := sh.onlyCell("sharded")
			wantSame(t, "performance", *cell.Performance.Value, 0)
			wantSame(t, "cut off", cell.CutOff, 4)
			last := server.Calls()[len(server.Calls())-1]
			wantSame(t, "the history", last.Said("assistant"), []string{"(no reply)", "(no reply)", "(no reply)"})
		})
	}
}

func TestBadRecordsStopTheRunBeforeAnyCall(t *testing.T) {
	sh, server := sumsShell(t, 2, carefulAdder)
	sh.write("more.jsonl", "\n"+`{"task_id": "odd", "task": "math", "question": "q", "answer": "none", "shards": ["a", "b"]}
{"task_id": "box-1", "task": "math", "question": "q", "answer": "#### 1", "shards": ["a", "b"]}
`)
	args := runArgs(server, "--data", "more.jsonl", "--runs", "1")
	wantText(t, sh.exits(2, args...).stderr, `more.jsonl:2: record "odd": field "answer"`, "more.jsonl:3", "duplicate id", "--skip-invalid")
	wantSame(t, "calls", len(server.Calls()), 0)
	wantText(t, sh.ok(append(args, "--skip-invalid")...).stdout, `"odd"`)
	wantSame(t, "conversations", sh.onlyCell("full").Conversations, 2)
}

func TestBadFlagsAreBadInput(t *testing.T) {
	sh, server := sumsShell(t, 1, carefulAdder)
	for flags, want := range map[string]string{
		"--runs 0":                  "--runs",
		"--setting shredded":        "sharded",
		"--remedy magic":            "restate",
		"--task poetry":             "math",
		"--task code":               "no code records",
		"--temperature NaN":         "temperature",
		"--judge always":            "--judge-model",
		"--concurrency 0":           "--concurrency",
		"--budget 1":                "price",
		"--data absent.csv":         "absent.csv",
		"--data lic":                "data pull",
		"--model gpt-4o":            "PROVIDER/NAME",
		"--model openai/gpt-4o":     "OPENAI_API_KEY",
		"--user-model nobody/knows": "--user-model",
	} {
		wantText(t, sh.exits(2, runArgs(server, strings.Fields(flags)...)...).stderr, want)
	}
	wantSame(t, "calls", len(server.Calls()), 0)
}

func TestUnreachableServerSaysWhatToTry(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	sh := newShell(t)
	sh.env = append(sh.env, "ASTRAY_PATIENCE=5s")
	wantText(t, sh.exits(1, "run", "--model", "openai/m@http://"+address+"/v1").stderr, address, "running")
}

func TestFatalErrorStopsWithinOneCallAWorker(t *testing.T) {
	const key = "sk-very-secret-0123456789"
	var refuse atomic.Bool
	sh, server := sumsShell(t, 20, func(testkit.Call) testkit.Answer {
		if refuse.Load() {
			return testkit.Answer{Status: http.StatusUnauthorized, Text: "Incorrect API key: " + key}
		}
		return testkit.Answer{Text: "Is your key " + key + "?"}
	})
	sh.env = append(sh.env, "OPENAI_API_KEY="+key)
	args := runArgs(server, "--send-key", "--concurrency", "4", "--setting", "full")
	first := sh.ok(append(args, "--runs", "1")...)
	refuse.Store(true)
	second := sh.exits(1, args...)
	wantText(t, second.stderr, "key")
	if n := len(server.Calls()) - 20; n > 4 {
		t.Errorf("%d calls after the key was refused, want at most 4", n)
	}
	stored, err := os.ReadFile(sh.path("astray.db"))
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, string(stored), "Is your key")
	if all := fmt.Sprint(first, second, string(stored)); strings.Contains(all, key) {
		t.Error("the key is in the store or the output")
	}
}
