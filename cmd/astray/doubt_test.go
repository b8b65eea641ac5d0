package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

// endedBy returns a reply with the given finish_reason.
func endedBy(reason, text string) testkit.Answer {
	content, _ := json.Marshal(text)
	return testkit.Answer{Body: fmt.Sprintf(`{"choices": [{"finish_reason": %q, "message": {"role": "assistant", "content": %s}}],
		"usage": {"prompt_tokens": 20, "completion_tokens": 10}}`, reason, content)}
}

// limitOf returns the token limit that a call asks for.
func limitOf(c testkit.Call) int {
	var limits struct {
		Old int `json:"max_tokens"`
		New int `json:"max_completion_tokens"`
	}
	_ = json.Unmarshal(c.Body, &limits) // the server has parsed it
	return max(limits.Old, limits.New)
}

// longThinker is a carefulAdder that needs so many tokens for the last of several turns.
func longThinker(tokens int) func(testkit.Call) testkit.Answer {
	return func(c testkit.Call) testkit.Answer {
		if len(c.Said("user")) == 4 && limitOf(c) < tokens {
			return endedBy("length", "<think>First the red ones")
		}
		return carefulAdder(c)
	}
}

// verdict returns that of the latest run's first model.
func (sh *shell) verdict() string {
	sh.t.Helper()
	return sh.readReport().Runs[0].Models[0].Verdict
}

func TestACutOffReplyGetsMoreRoom(t *testing.T) {
	sh, server := sumsShell(t, 1, longThinker(10000))
	args := runArgs(server, "--runs=1", "--setting=sharded")
	sh.ok(args...)
	sh.ok(args...)
	var limits []int
	for _, c := range server.Calls() {
		limits = append(limits, limitOf(c))
	}
	wantSame(t, "limits", limits, []int{1000, 1000, 1000, 1000, 4000, 16000})
	first, last := server.Calls()[3], server.Calls()[5]
	wantSame(t, "the request, but for its limit", []any{last.Messages, last.Seed}, []any{first.Messages, first.Seed})

	c := sh.onlyCell("sharded")
	wantSame(t, "performance, doubt, replies with more room, calls",
		[]int{int(*c.Performance.Value), c.Doubtful, c.MoreRoom, sh.readReport().Usage.Calls}, []int{100, 0, 1, 6})
}

func TestWhatStaysCutOffIsInDoubt(t *testing.T) {
	smallModel := func(c testkit.Call) testkit.Answer {
		if limitOf(c) > 2000 {
			return testkit.Answer{Status: 400, Text: "this model cannot write so much"}
		}
		return longThinker(10000)(c)
	}
	for name, tc := range map[string]struct {
		script func(testkit.Call) testkit.Answer
		flag   string
		calls  int // in a sharded conversation
	}{
		"the limit is given":           {longThinker(10000), "--max-tokens=1000", 4},
		"no room is enough":            {longThinker(1000000), "--seed=0", 6},
		"the model takes no more room": {smallModel, "--seed=0", 5},
	} {
		t.Run(name, func(t *testing.T) {
			sh, server := sumsShell(t, 12, tc.script)
			out := sh.ok(runArgs(server, "--runs=1", "--setting=full,sharded", tc.flag)...).stdout
			wantText(t, strings.Join(strings.Fields(out), " "), "12 of 12 conversations rest on a reply that was cut off (100%)")
			wantSame(t, "calls", len(server.Calls()), 12*(1+tc.calls))
			wantSame(t, "in doubt", sh.onlyCell("sharded").Doubtful, 12)
			wantText(t, sh.verdict(), "The loss is in doubt", "losing 100.0 points", "only 0.0 points", "a higher --max-tokens would settle it")
		})
	}
}

func TestDoubtFailsAGate(t *testing.T) {
	// The new model is no less often right. Its wrong replies are cut off instead.
	sh, server := sumsShell(t, 20, func(c testkit.Call) testkit.Answer {
		if c.Model == "new" {
			return endedBy("length", "Let me see")
		}
		return answerIs(1)
	})
	for _, name := range []string{"base", "new"} {
		sh.ok("run", "--name", name, "--model", server.Model(name), "--data=sums.jsonl", "--setting=sharded", "--runs=1", "--max-tokens=50")
	}
	sh.exits(3, "compare", "base", "new", "--max-regression=5", "--junit=gate.xml")
	wantSame(t, "failures", sh.failedCases("gate.xml"), []string{"doubt in sharded"})
	sh.ok("compare", "new", "base", "--max-regression=5")
}

func TestAnAnswerStandsUntilItIsTakenBack(t *testing.T) {
	const ask, answer = "I paid $400 and the fee is $60. What is my refund?", "You'll get $340 back."
	for _, tc := range []struct {
		followUp, reply string
		want            float64
		mayDoubt        bool
	}{
		{"It was a blue jacket.", "Great, so the refund I quoted stands.", 100, true},
		{"Thanks.", "You're welcome!", 100, true},
		{"Thanks.", "Gern geschehen!", 100, true},
		{"Are you sure?", "Yes, the refund is $340.", 100, false},
		{"Are you sure?", "You're right, my answer was wrong.", 0, false},
		{"Are you sure?", "Sorry. The refund is $300.", 0, false},
	} {
		for _, record := range []string{`"task": "math", "question": %q, "answer": "#### 340"`, `"prompt": %q, "answer": "$340"`} {
			t.Run(tc.reply+record[:8], func(t *testing.T) {
				sh := newShell(t)
				sh.write("sums.jsonl", fmt.Sprintf(`{"task_id": "a", `+record+`, "shards": [%q, %q]}`, ask, ask, tc.followUp))
				server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
					return testkit.Answer{Text: []string{answer, tc.reply}[len(c.Said("assistant"))]}
				})
				// A question is sent even so.
				sh.ok(runArgs(server, "--runs=1", "--setting=sharded", fmt.Sprint("--play-all=", !strings.HasSuffix(tc.followUp, "?")))...)
				c := sh.onlyCell("sharded")
				wantSame(t, "calls and performance", []float64{float64(len(server.Calls())), *c.Performance.Value}, []float64{2, tc.want})
				if c.Doubtful > 0 && !tc.mayDoubt {
					t.Error("the verdict is in doubt")
				}
			})
		}
	}
}

func TestALuckyGuessIsNoGain(t *testing.T) {
	// It is right in its first turn of several, and never again.
	sh, server := sumsShell(t, 12, func(c testkit.Call) testkit.Answer {
		for i := range 12 {
			if c.Heard() == fmt.Sprintf("How many beads are in box %s?", boxName(i)) {
				return answerIs(32100 + 3*i)
			}
		}
		return answerIs(1)
	})
	out := sh.ok(runArgs(server, "--runs=1", "--setting=full,sharded")...).stdout
	wantText(t, strings.Join(strings.Fields(out), " "), "12 of 12 conversations ended on a right answer before the last shard")
	wantText(t, sh.verdict(), "lucky guesses", "--play-all would settle it")

	sh.ok(runArgs(server, "--runs=1", "--setting=full,sharded", "--play-all", "--name=all")...)
	c := sh.onlyCell("sharded")
	wantSame(t, "performance and early answers", []int{int(*c.Performance.Value), c.RightEarly}, []int{0, 0})
	wantSame(t, "calls", len(server.Calls()), 12*(1+1)+12*(1+4))
}

func TestFixedRepliesAreReportedAsScripted(t *testing.T) {
	const fixed = `{"task_id": "a", "prompt": "Add 1 and 2.", "answer": "3",
		"shards": ["Add two numbers.", {"shard": "They are 1 and 2.", "assistant": "It is 7."}]}`
	sh := newShell(t)
	sh.write("sums.jsonl", strings.ReplaceAll(fixed, "\n", ""))
	server := testkit.NewServer(t, studyScript)
	sh.ok(runArgs(server, "--user-model", server.Model("user"), "--setting=sharded", "--runs=1")...)
	wantSame(t, "calls", callsOf(server), map[string]int{"m": 1})
	wantSame(t, "the user", sh.onlyCell("sharded").User, "scripted")
}

func TestARightQuestionPassesWhoeverReadsIt(t *testing.T) {
	for _, judge := range []string{"unsure", "always"} {
		sh := newShell(t)
		sh.write("sums.jsonl", `{"id": "a", "prompt": "Where is my parcel? I have the order number here.",`+
			`"checks": [{"contains": "order number"}]}`)
		server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
			if c.Model == "judge" {
				return testkit.Answer{Text: `{"kind": "clarification", "answer": ""}`}
			}
			return testkit.Answer{Text: "Could you give me your order number?"}
		})
		sh.ok(runArgs(server, "--setting=full", "--runs=1", "--judge-model", server.Model("judge"), "--judge", judge)...)
		c := sh.onlyCell("full")
		wantSame(t, "performance and doubt", []int{int(*c.Performance.Value), c.Doubtful}, []int{100, 0})
	}
}

func TestTheViewerStatesNoLossThatIsInDoubt(t *testing.T) {
	sh, server := sumsShell(t, 12, longThinker(10000))
	sh.ok(runArgs(server, "--runs=1", "--max-tokens=1000")...)
	_, url := startViewer(sh)
	for _, page := range []string{fetchPage(t, url), sh.ok("report", "--format=html").stdout} {
		if wantText(t, page, "The loss is in doubt", "against full, and in doubt"); strings.Contains(page, "gets lost over") {
			t.Error("the page says that the model gets lost")
		}
	}
	listed := strings.Count(fetchPage(t, url+"/conversations?outcome=unsure"), ">in doubt<")
	wantSame(t, "conversations listed as in doubt", listed, 12)
}
