package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestRefusalOfOneConversationBlocksNoResume(t *testing.T) {
	for name, refusal := range map[string]testkit.Answer{
		"flagged":     {Status: 403, Text: "m requires moderation on OpenAI. Your input was flagged for violence."},
		"overflow":    {Status: 403, Text: "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4097"},
		"unknown 403": {Status: 403, Text: "Forbidden"},
		"unknown 400": {Status: 400, Text: "Bad request"},
	} {
		t.Run(name, func(t *testing.T) {
			sh, server := sumsShell(t, 4, func(c testkit.Call) testkit.Answer {
				if strings.Contains(c.Heard(), boxName(0)) {
					return refusal
				}
				return carefulAdder(c)
			})
			for range 2 { // the second time, it is the only one left
				said := sh.exits(1, runArgs(server, "--runs", "1", "--setting", "full", "--concurrency", "1")...).stderr
				if wantText(t, said, refusal.Text[:9]); strings.Contains(said, "--send-key") {
					t.Errorf("the key is blamed:\n%s", said)
				}
				c := sh.onlyCell("full")
				wantSame(t, "errors", c.Errors, 1)
				wantSame(t, "performance", c.Performance.Value, new(100.0))
			}
		})
	}
}

func TestRefusalOfEveryCallStopsTheRunAtOnce(t *testing.T) {
	for advice, refusal := range map[string]testkit.Answer{
		"--send-key":       {Status: 403, Text: "Forbidden"},
		"model's settings": {Status: 400, Text: "Unsupported value: 'reasoning_effort' does not support 'most'."},
		"spending limit": {Status: 429, Body: `{"type":"error","error":{"type":"rate_limit_error","message":"Limit.",
			"details":{"error_code":"contract_spend_limit_reached"}}}`},
	} {
		t.Run(advice, func(t *testing.T) {
			sh, server := sumsShell(t, 20, func(testkit.Call) testkit.Answer { return refusal })
			wantText(t, sh.exits(1, runArgs(server, "--runs", "10")...).stderr, advice)
			if calls := len(server.Calls()); calls > 16+3+2 { // with those taken on trust, and the greetings
				t.Errorf("%d calls, for 16 workers", calls)
			}
		})
	}
}

func TestServerThatHangsStopsTheRunWhichResumes(t *testing.T) {
	var calls atomic.Int64
	mended := make(chan struct{})
	sh, server := sumsShell(t, 10, func(c testkit.Call) testkit.Answer {
		if calls.Add(1) > 10 {
			<-mended
		}
		return carefulAdder(c)
	})
	args := runArgs(server, "--runs", "1")
	func() {
		defer close(mended)
		sh.env = append(sh.env, "ASTRAY_PATIENCE=1s")
		wantText(t, sh.exits(1, args...).stderr, "still waiting", "does not answer", "resume")
	}()
	sh.env = sh.env[:len(sh.env)-1]
	sh.ok(args...)
	sh.wantAllRight(10)
}

func TestReplyThatIsStillArrivingIsNoHang(t *testing.T) {
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), "bead") {
			<-r.Context().Done() // a greeting, which waits its turn
			return
		}
		for range 75 * (calls.Add(1) - 1) {
			fmt.Fprint(w, " ")
			_ = http.NewResponseController(w).Flush()
			time.Sleep(20 * time.Millisecond)
		}
		fmt.Fprint(w, endedFor("stop", `"content":"The answer is 3"`, 4).Body)
	}))
	defer server.Close()
	sh := newShell(t)
	sh.writeSums("sums.jsonl", 2)
	sh.env = append(sh.env, "ASTRAY_PATIENCE=1s")
	sh.ok("run", "--model", "openai/m@"+server.URL, "--data", "sums.jsonl", "--runs", "1", "--setting", "full",
		"--concurrency", "1")
	wantSame(t, "calls", calls.Load(), 2)
}
