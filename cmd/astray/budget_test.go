package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/testkit"
)

// A till is a server that bills a cent for each token that it writes, as soon as
// a request arrives.
type till struct {
	*testkit.Server
	cents atomic.Int64
}

const tillPrice = "{input: 0, output: 10000}"

// newTill returns a till whose replies have the tokens that length gives for a
// request's limit.
func newTill(t *testing.T, length func(limit int) int, script func(testkit.Call) testkit.Answer) *till {
	s := new(till)
	s.Server = testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		var req struct {
			Limit int `json:"max_tokens"`
		}
		if err := json.Unmarshal(c.Body, &req); err != nil {
			t.Error(err)
		}
		tokens := length(req.Limit)
		s.cents.Add(int64(tokens))
		return testkit.Answer{Body: fmt.Sprintf(
			`{"choices": [{"finish_reason": "stop", "message": {"content": %q}}], "usage": {"prompt_tokens": 9, "completion_tokens": %d}}`,
			script(c).Text, tokens)}
	})
	return s
}

func (s *till) billed() float64 { return float64(s.cents.Load()) / 100 }

// app returns the entry under apps of an app behind the till.
func (s *till) app(body string) string {
	return fmt.Sprintf(`apps:
  bot:
    url: %s/chat/completions
    body: %s
    reply: choices.0.message.content
    input_tokens: usage.prompt_tokens
    output_tokens: usage.completion_tokens
`, s.URL, body)
}

func wholeLimit(limit int) int { return limit }

func TestBudgetHoldsThroughKillsAtRandomMoments(t *testing.T) {
	script := func(c testkit.Call) testkit.Answer {
		time.Sleep(8 * time.Millisecond)
		switch c.Model {
		case "judge":
			return testkit.Answer{Text: `{"kind": "discussion"}`}
		case "user":
			return testkit.Answer{Text: `{"shard_id": null, "message": "hm"}`}
		}
		return carefulAdder(c)
	}
	for seed, tc := range []struct {
		flags  string
		budget float64
	}{
		{"--model MODEL", 60},
		{"--model MODEL --remedy restate,auto --setting sharded", 90},
		{"--model MODEL --judge-model JUDGE --judge always --user-model USER", 900},
		{"--model app/bot --remedy none,remind", 60},
	} {
		t.Run(tc.flags, func(t *testing.T) {
			t.Parallel()
			var mu sync.Mutex
			random := rand.New(rand.NewPCG(uint64(seed), 16))
			draw := func(n int) int {
				mu.Lock()
				defer mu.Unlock()
				return random.IntN(n)
			}
			server := newTill(t, func(limit int) int { return limit - draw(2)*draw(limit/2) }, script)
			sh := newShell(t)
			sh.writeSums("sums.jsonl", 40)
			sh.write("astray.yaml", server.app(`{messages: "{{messages}}", max_tokens: "{{max_tokens}}"}`)+
				fmt.Sprintf("prices: {m: %[1]s, judge: %[1]s, user: %[1]s, app/bot: %[1]s}\n", tillPrice))
			names := strings.NewReplacer("MODEL", server.Model("m"), "JUDGE", server.Model("judge"), "USER", server.Model("user"))
			args := strings.Fields(names.Replace("run --data sums.jsonl --max-tokens 50 --concurrency 8 " + tc.flags))
			args = append(args, "--budget", fmt.Sprint(tc.budget))

			for range 6 {
				due := len(server.Calls()) + 1 + draw(14)
				run := sh.background(args...)
				for len(server.Calls()) < due && !run.ended() {
					time.Sleep(time.Millisecond)
				}
				time.Sleep(time.Duration(draw(10_000)) * time.Microsecond)
				run.kill()
			}
			wantText(t, sh.exits(1, args...).stderr, "budget", "used up", "never stored")
			if billed := server.billed(); billed > tc.budget || billed < tc.budget/2 {
				t.Errorf("$%v was billed on a budget of $%v", billed, tc.budget)
			}
		})
	}
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func TestBudgetRemembersAKillAcrossACommandWithoutOne(t *testing.T) {
	d := newDam(1)
	server := newTill(t, wholeLimit, d.before(t, carefulAdder))
	sh := newShell(t)
	sh.writeSums("sums.jsonl", 30)
	sh.write("astray.yaml", "prices: {m: "+tillPrice+"}")
	args := runArgs(server.Server, "--setting", "full", "--runs", "1", "--max-tokens", "100", "--concurrency", "4") // $1 a call
	run := sh.background(append(args, "--budget", "20")...)
	d.holds(t, 4)
	run.kill()
	d.open()
	sh.ok(append(args, "--limit", "10")...)
	wantText(t, sh.exits(1, append(args, "--budget", "20")...).stderr, "used up")
	if billed := server.billed(); billed > 20 || billed < 19 {
		t.Errorf("$%v was billed on a budget of $20", billed)
	}
}

// shortThenLong is a server that ignores the limit: its first reply is short.
func shortThenLong(long int) func(int) int {
	var begun atomic.Bool
	return func(int) int {
		if begun.Swap(true) {
			return long
		}
		return 5
	}
}

func TestBudgetRefusesAnAppThatIsToldNoLimit(t *testing.T) {
	server := newTill(t, shortThenLong(400), carefulAdder)
	sh := newShell(t)
	sh.writeSums("sums.jsonl", 30)
	app := server.app(`{messages: "{{messages}}"}`)
	args := strings.Fields("run --model app/bot --data sums.jsonl --max-tokens 100 --budget 20")

	sh.write("astray.yaml", app+"prices: {app/bot: "+tillPrice+"}")
	wantText(t, sh.exits(2, args...).stderr, "{{max_tokens}}", "max_output")
	wantSame(t, "calls", len(server.Calls()), 0)

	sh.write("astray.yaml", app+"prices: {app/bot: {input: 0, output: 10000, max_output: 400}}")
	wantText(t, sh.exits(1, args...).stderr, "used up")
	wantSame(t, "billed", server.billed(), 16.05)
}

func TestBudgetHoldsAgainstAServerThatIgnoresTheLimit(t *testing.T) {
	var calls atomic.Int64
	for name, tc := range map[string]struct {
		length      func(int) int
		concurrency string
		said        string
	}{
		"by as much each time": {shortThenLong(400), "16", "used up"},
		"by ever more":         {func(int) int { return 60 * int(calls.Add(1)) }, "1", "max_output"},
	} {
		server := newTill(t, tc.length, func(c testkit.Call) testkit.Answer {
			time.Sleep(20 * time.Millisecond)
			return carefulAdder(c)
		})
		sh := newShell(t)
		sh.writeSums("sums.jsonl", 30)
		sh.write("astray.yaml", "prices: {m: "+tillPrice+"}")
		args := runArgs(server.Server, "--max-tokens", "100", "--budget", "20", "--concurrency", tc.concurrency)
		wantText(t, sh.exits(1, args...).stderr, tc.said)
		if billed := server.billed(); billed > 20 {
			t.Errorf("%s: $%v was billed on a budget of $20", name, billed)
		}
	}
}

func TestBudgetPricesCallsThatHadNoPrice(t *testing.T) {
	server := newTill(t, wholeLimit, carefulAdder)
	sh := newShell(t)
	sh.writeSums("sums.jsonl", 30)
	flags := []string{"--setting", "full", "--runs", "1", "--max-tokens", "100"} // $1 a call
	sh.ok(runArgs(server.Server, append(flags, "--limit", "6")...)...)

	sh.write("astray.yaml", "prices: {other: "+tillPrice+"}")
	other := append([]string{"run", "--model", server.Model("other"), "--data", "sums.jsonl", "--budget", "10.5"}, flags...)
	wantText(t, sh.exits(2, other...).stderr, "6 earlier calls", server.Model("m"), "--name")

	sh.write("astray.yaml", "prices: {m: "+tillPrice+"}")
	for range 2 {
		wantText(t, sh.exits(1, runArgs(server.Server, append(flags, "--budget", "10.5")...)...).stderr, "used up")
		wantSame(t, "billed", server.billed(), 10)
	}
}

func TestGradeResumesWithinItsBudget(t *testing.T) {
	sh, server := sumsShell(t, 10, func(testkit.Call) testkit.Answer {
		return testkit.Answer{Body: `{"choices": [{"message": {"content": "{\"kind\": \"discussion\"}"}}]}`} // charged in full
	})
	var replies strings.Builder
	for i := range 20 { // each twice
		fmt.Fprintf(&replies, `{"task_id": "box-%d", "reply": "Let me think about that."}`+"\n", i%10)
	}
	sh.write("replies.jsonl", replies.String())
	sh.write("astray.yaml", "prices: {judge: {input: 0, output: 100}}")
	args := []string{"grade", "--data", "sums.jsonl", "replies.jsonl", "--judge-model", server.Model("judge"), "--judge", "always"}

	wantText(t, sh.exits(1, append(args, "--budget", "1")...).stderr, "used up")
	if n := len(server.Calls()); n == 0 || n >= 10 {
		t.Fatalf("the budget allowed %d of 10 calls", n)
	}
	wantSame(t, "calls on the same budget", callsDuring(server, func() { sh.exits(1, append(args, "--budget", "1")...) }), 0)
	whole := sh.ok(append(args, "--budget", "100")...).stdout
	wantSame(t, "verdicts", strings.Count(whole, `"kind":"discussion"`), 20)
	wantSame(t, "verdicts from the store", sh.ok(args...).stdout, whole)
	wantSame(t, "calls", len(server.Calls()), 10)
}

func TestADeletedOrMovedStoreStopsTheRun(t *testing.T) {
	for _, moved := range []bool{false, true} {
		d := newDam(8)
		sh, server := sumsShell(t, 100, d.before(t, carefulAdder))
		args := runArgs(server, "--setting", "full", "--runs", "1", "--concurrency", "1")
		run := sh.background(args...)
		d.holds(t, 1)
		err := os.Rename(sh.path("astray.db"), sh.path("moved.db"))
		if !moved && err == nil {
			err = os.Remove(sh.path("moved.db"))
		}
		if err != nil {
			t.Fatal(err)
		}
		d.open()
		wantText(t, run.exits(1), "deleted, moved or replaced")
		wantSame(t, "calls", len(server.Calls()), 9)
		if moved {
			sh.ok(append(args, "--store", "moved.db")...)
			wantSame(t, "calls after resuming", len(server.Calls()), 100)
		}
	}
}
