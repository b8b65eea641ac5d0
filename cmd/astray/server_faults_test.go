package main

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/testkit"
)

// endedFor returns a response with the given fields in its message, which ends for a reason.
func endedFor(reason, fields string, tokens int) testkit.Answer {
	return testkit.Answer{Body: fmt.Sprintf(`{"choices":[{"finish_reason":%q,"message":{%s}}],
		"usage":{"prompt_tokens":20,"completion_tokens":%d}}`, reason, fields, tokens)}
}

// unfinishedReplies are the server's doing, and not the model's.
var unfinishedReplies = []testkit.Answer{
	endedFor("abort", `"content":"The answer is 3"`, 4),
	endedFor("insufficient_system_resource", `"content":"The answer is 3"`, 4),
	endedFor("network_error", `"content":"The answer is 3"`, 4),
	endedFor("stop", `"content":null`, 0),
	endedFor("never_seen", `"content":""`, 4),
}

// wantAllRight wants every conversation of every cell scored, right and sure.
func (sh *shell) wantAllRight(conversations int) {
	sh.t.Helper()
	for _, setting := range []string{"full", "sharded"} {
		c := sh.onlyCell(setting)
		wantSame(sh.t, setting+": conversations, errors, unsure",
			[]int{c.Conversations, c.Errors, c.Unsure}, []int{conversations, 0, 0})
		wantSame(sh.t, setting+": performance", c.Performance.Value, new(100.0))
	}
}

func TestRepliesThatAServerEndsAreNoLoss(t *testing.T) {
	var seen sync.Map
	var faults atomic.Int64
	sh, server := sumsShell(t, 5, func(c testkit.Call) testkit.Answer {
		if _, again := seen.LoadOrStore(c.Heard(), true); !again && len(c.Said("user")) > 1 {
			return unfinishedReplies[int(faults.Add(1))%len(unfinishedReplies)]
		}
		return endedFor("eos", fmt.Sprintf(`"content":%q`, carefulAdder(c).Text), 4)
	})
	sh.write("astray.yaml", "prices:\n  m: {input: 1000000, output: 0}\n")
	sh.ok(runArgs(server, "--runs", "1")...)
	sh.wantAllRight(5)
	wantSame(t, "faults", faults.Load(), 5*3)
	wantSame(t, "dollars, at 20 a call", sh.readReport().Usage.USD, new(float64(20*len(server.Calls()))))
}

func TestLastingFaultOfAServerIsAnErrorThatTheNextRunPlays(t *testing.T) {
	for name, answer := range map[string]testkit.Answer{
		"abort":          unfinishedReplies[0],
		"null":           unfinishedReplies[3],
		"content_filter": {Status: 400, Body: `{"error":{"code":"content_filter","message":"Blocked."}}`},
		"invalid_prompt": {Status: 400, Body: `{"error":{"code":"invalid_prompt","message":"Flagged."}}`},
	} {
		t.Run(name, func(t *testing.T) {
			var mended atomic.Bool
			var billed atomic.Int64
			sh, server := sumsShell(t, 4, func(c testkit.Call) testkit.Answer {
				a := carefulAdder(c)
				if !mended.Load() && len(c.Said("user")) == 4 && !strings.Contains(c.Heard(), boxName(0)) {
					a = answer
				}
				if a.Status == 0 {
					billed.Add(1)
				}
				return a
			})
			sh.env = append(sh.env, "ASTRAY_PATIENCE=5s")
			args := runArgs(server, "--runs", "1")
			sh.exits(1, args...)
			c := sh.onlyCell("sharded")
			wantSame(t, "errors", c.Errors, 3)
			wantSame(t, "performance", c.Performance.Value, new(100.0))

			mended.Store(true)
			before := len(server.Calls())
			sh.ok(args...)
			sh.wantAllRight(4)
			wantSame(t, "calls, from the last stored turn", len(server.Calls())-before, 3)
			wantSame(t, "calls counted", sh.readReport().Usage.Calls, int(billed.Load()))
		})
	}
}

func TestReasoningIsSentBackAfterAResumeUnlessTheHistoryIsRewritten(t *testing.T) {
	var mended, remedied atomic.Bool
	sh, server := sumsShell(t, 3, func(c testkit.Call) testkit.Answer {
		turn := len(c.Said("user"))
		kept := gjson.GetBytes(c.Body, "messages.#.reasoning_content").Array()
		switch {
		case remedied.Load() && len(kept) > 0:
			return testkit.Answer{Status: 401, Text: "reasoning from another history"}
		case turn == 3 && !mended.Load():
			return testkit.Answer{Status: 413, Text: "not now"}
		case !remedied.Load() && turn > 1 && (len(kept) != turn-1 || kept[turn-2].Str != fmt.Sprint("step ", turn-1)):
			return answerIs(0)
		}
		return endedFor("stop", fmt.Sprintf(`"content":%q,"reasoning_content":"step %d"`, carefulAdder(c).Text, turn), 9)
	})
	args := runArgs(server, "--runs", "1")
	sh.exits(1, args...)
	mended.Store(true)
	sh.ok(args...)
	sh.wantAllRight(3)

	sh.ok(append(args, "--name", "hint", "--remedy", "hint")...) // which leaves the history as it is
	for _, c := range sh.readReport().Cells {
		wantSame(t, c.Setting+" with "+c.Remedy, c.Performance.Value, new(100.0))
	}

	remedied.Store(true)
	sh.ok(append(args, "--store", "remedy.db", "--setting", "sharded", "--remedy", "remind")...)
}

func TestStandInKeyIsGradedAndReplayedAsWritten(t *testing.T) {
	for _, flags := range [][]string{nil, {"--send-key"}} {
		sh := newShell(t)
		sh.env = append(sh.env, "OPENAI_API_KEY=anything")
		sh.write("sums.jsonl", `{"task_id":"motto","question":"What is the motto of the help desk?",`+
			`"shards":["What is the motto?","That of the help desk."],"checks":[{"contains":"us anything"}]}`+"\n")
		server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
			if !strings.Contains(c.Heard(), "help desk") {
				return testkit.Answer{Text: "Can you tell me anything more?"}
			}
			return testkit.Answer{Text: "Ask us anything"}
		})
		sh.ok(runArgs(server, append(flags, "--runs", "1", "--setting", "sharded")...)...)
		wantSame(t, "performance", sh.onlyCell("sharded").Performance.Value, new(100.0))
		calls := server.Calls()
		wantSame(t, "replayed", calls[len(calls)-1].Said("assistant"), []string{"Can you tell me anything more?"})
	}
}
