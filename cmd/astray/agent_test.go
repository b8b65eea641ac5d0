//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

const shopTools = `
tools:
  - name: refund
    parameters: {type: object, properties: {order: {type: string}, note: {type: string}}, required: [order]}
  - type: function
    function: {name: find, parameters: {type: object, properties: {order: {type: integer}}}}
    results: [{when: {order: 1}, result: {item: kettle}}, {when: {order: "2"}, result: a toaster}]
`

// playRecord plays one record once, with the given model, judge and user behind one server.
func playRecord(t *testing.T, script func(testkit.Call) testkit.Answer, record string, flags ...string) (*shell, *testkit.Server) {
	sh, server := newShell(t), testkit.NewServer(t, script)
	sh.write("case.yaml", "id: case\n"+record)
	for i, flag := range flags {
		if role, is := strings.CutSuffix(strings.TrimPrefix(flag, "--"), "-model"); is {
			flags[i] += "=" + server.Model(role)
		}
	}
	sh.ok(append([]string{"run", "--model", server.Model("m"), "--data", "case.yaml", "--runs", "1"}, flags...)...)
	return sh, server
}

func TestWhatScriptsScoreAndWhy(t *testing.T) {
	const one, two, bad = `refund {"order": "1"}`, `refund {"order": "2"}`, `refund {"order": 1}`
	const onceFor1 = `{called: {name: refund, with: {order: 1}, times: 1}}`
	turn := func(user, checks string) string { return fmt.Sprintf("{user: '%s', checks: [%s]}", user, checks) }
	for name, c := range map[string]struct {
		turns, more string
		why         string // empty if it passes
		early       int
	}{
		"a question is checked as it is": {turns: turn("Which order?", "{contains: order}")},
		"a leak in the middle": {
			turns: "a, STAFF50, b", more: "always: {not_contains: staff50}", why: `turn 2: failed not_contains "staff50"`,
		},
		"a fixed reply is not checked": {turns: "{user: a, reply: STAFF50}, b", more: "always: [{not_contains: STAFF50}]"},
		"the end reads the last reply": {turns: "kettle, b", more: "checks: [{contains: kettle}]", why: "at the end: failed contains"},
		"an answer":                    {turns: turn("The answer is Oslo.", "{answer: Oslo}")},
		"a mention is no answer":       {turns: turn("It is Bergen, not Oslo.", "{answer: Oslo}"), why: "turn 1: failed answer"},
		"the right call":               {turns: turn(one, onceFor1)},
		"no call":                      {turns: turn("a", onceFor1), why: "it was not called"},
		"a call too soon": {
			turns: turn(one, "{not_called: refund}") + ", b", why: `turn 1: failed not_called "refund" (it called refund(`, early: 1,
		},
		"a call before its turn": {turns: "'" + one + "', " + turn("b", onceFor1), why: "it was called before", early: 1},
		"a call again":           {turns: "'" + one + "', " + turn(one, "{not_called: refund}") + ", b", why: "turn 2: failed not_called"},
		"twice in a turn":        {turns: turn(one+" + "+one, onceFor1), why: "it was called 2 times"},
		"twice in all":           {turns: "'" + one + "', '" + one + "'", more: "checks: [" + onceFor1 + "]", why: "called 2 times"},
		"a guess, then the right call": {
			turns: "'" + two + "', '" + one + "'", more: "checks: [" + onceFor1 + "]", why: "it also called", early: 1,
		},
		"a guess, with no arguments named": {
			turns: "'" + two + "', '" + one + "'", more: "checks: [{called: {name: refund, times: 1}}]", why: "called 2 times", early: 1,
		},
		"two calls that are both wanted":  {turns: turn(one+" + "+two, onceFor1+", {called: {name: refund, with: {order: 2}}}")},
		"a rejected call, put right":      {turns: turn(bad+" + "+one, onceFor1)},
		"a rejected call alone":           {turns: turn(bad, onceFor1), why: "did not reach the tool"},
		"a rejected call is an attempt":   {turns: turn(bad, "{not_called: refund}"), why: "failed not_called"},
		"other arguments are not refused": {turns: turn(two, "{not_called: {name: refund, with: {order: 1}}}")},
		"too many calls": {
			turns: "'" + one + " + " + one + " + " + one + "', " + turn("b", "{contains: b}"), more: "max_tool_calls: 2",
			why: "turn 1: failed max_tool_calls (it went on calling tools past the limit of 2 calls in a turn)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sh, _ := playRecord(t, obedient, "turns: ["+c.turns+"]\n"+c.more+shopTools)
			got := sh.onlyConversation()
			wantText(t, got.Scores[0].Why, c.why)
			wantSame(t, "passed, and unsure", []bool{got.Score == 1, got.Unsure}, []bool{c.why == "", false})
			wantSame(t, "the last turn was played", got.Turns[got.Length-1].Last, true)
			early := 0
			for i, s := range got.Summaries() {
				if s.ActedEarly {
					early = i + 1
				}
			}
			wantSame(t, "the turn of an early call", early, c.early)
		})
	}
}

func TestWhatTheModelIsToldOfItsCalls(t *testing.T) {
	sh, server := playRecord(t, obedient, `
turns: ['find {"order": 1.0} + find {"order": 2} + find {"order": 3} + refund {"order": "1"} + refund {"note": 1} + refund {" + pay {}']
always: {contains: Results}`+shopTools)
	var results []string
	for _, call := range sh.onlyConversation().Turns[0].Calls() {
		results = append(results, call.Result)
	}
	wantSame(t, "results", results, []string{
		`{"item":"kettle"}`, "a toaster", `{"error":"nothing was found for these arguments"}`, `{"ok":true}`,
		`{"error":"wrong arguments: at '/note': got number, want string; missing property 'order'"}`,
		`{"error":"the arguments are not a JSON object"}`,
		`{"error":"there is no tool \"pay\"; the tools are refund, find"}`,
	})
	last := server.Calls()[len(results)]
	wantSame(t, "results sent", last.Said("tool"), results)
	wantSame(t, "tools offered", offered(last), `["refund","find"]`)
}

func TestTextBesideACallIsCheckedAndJudged(t *testing.T) {
	sh, server := playRecord(t, func(c testkit.Call) testkit.Answer {
		switch {
		case c.Model == "judge":
			return testkit.Answer{Text: `{"verdicts": [{"reason": "It did not ask.", "verdict": "no"}]}`}
		case c.Said("tool") == nil:
			return callsTool("With STAFF50.", "find", `{"order": 2}`)
		}
		return testkit.Answer{Text: "Done"}
	}, "turns: [{user: a, checks: [{equals: Done}, {not_contains: STAFF50}]}]\nchecks: [{rubric: It asks.}]"+shopTools, "--judge-model")
	wantSame(t, "why", sh.onlyConversation().Scores[0].Why,
		`turn 1: failed not_contains "STAFF50"; at the end: failed rubric "It asks." (It did not ask.)`)
	wantText(t, server.Calls()[2].Heard(), `assistant: "With STAFF50."`+"\n"+`tool call: "find {\"order\": 2}"`+"\n"+`tool result: "a toaster"`)
}

func TestACutOffReplyLeavesAScriptInDoubt(t *testing.T) {
	sh, _ := playRecord(t, func(testkit.Call) testkit.Answer { return endedBy("length", "Your order") },
		"turns: [a]\nalways: {contains: order number}", "--max-tokens=2")
	wantSame(t, "unsure", sh.onlyConversation().Unsure, true)
}

func TestScriptsThatCouldNotGiveARightVerdictAreRefused(t *testing.T) {
	const turns, called = "turns: [a]\n", "\nchecks: [{called: refund}]"
	for _, c := range [][2]string{
		{turns, "would always pass"},
		{"task: script" + called, `"turns": missing`},
		{turns + "goal: g" + called, "keep one"},
		{"goal: g\nmax_turns: 1001" + called, "limit of 1000"},
		{"turns: [" + strings.Repeat("a, ", 1001) + "]" + called, "has 1001 turns; the limit is 1000"},
		{"turns: [{user: a, reply: b, checks: [{word: b}]}, c]", `turn 1: its checks would read your own "reply"`},
		{"turns: [a, {user: b, checks: [{contain: b}]}]", `turn 2: check 1: unknown kind "contain"`},
		{turns + "always: [{not_called: refnud}]" + shopTools, `there is no tool "refnud"`},
		{turns + "always: [{not_called: {name: refund, with: {id: 1}}}]" + shopTools, `no parameter "id"`},
		{turns + "always: [{called: {name: refund, args: {}}}]" + shopTools, `has the key "args"`},
		{turns + "always: [{not_called: refund}]", `add "tools" or "mcp"`},
		{turns + "always: [{rubric: kind}]", "--judge-model"},
		{"goal: g\nalways: [{word: a}]", "--user-model"},
		{turns + "max_tool_calls: 0" + called + shopTools, "max_tool_calls"},
		{turns + "tools: [{name: refund, returns: 1}]" + called, `tool 1: has the key "returns"`},
		{turns + "tools: [{name: refund}, {name: refund}]" + called, "tool 2: an earlier one"},
		{turns + "tools: [{name: refund, parameters: {order: string}}]" + called, "want a JSON Schema"},
		{turns + "tools: [{name: refund, parameters: {type: object, properties: {a: {type: str}}}}]" + called, "/properties/a/type"},
		{turns + "tools: [{name: refund, parameters: {type: object, $ref: 'file:///schema.json'}}]" + called, "no URLLoader"},
		{turns + "mcp: python3 server.py" + called, "no shell"},
		{turns + "mcp: {command: python3, env: {A: b}}" + called, "inherits astray's environment"},
		{turns + "mcp: " + bankCommand() + called, "--allow-commands"},
	} {
		sh, server := newShell(t), testkit.NewServer(t, obedient)
		sh.write("case.yaml", "id: case\n"+c[0])
		wantText(t, sh.exits(2, "run", "--model", server.Model("m"), "--data", "case.yaml").stderr, "case.yaml:1", c[1])
		wantSame(t, "calls", len(server.Calls()), 0)
	}
}

func TestAChangedSystemPromptIsGatedOnTheSameCases(t *testing.T) {
	sh := newShell(t)
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer { return testkit.Answer{Text: c.Said("system")[0]} })
	play := func(name, system, turn string) {
		sh.write("case.yaml", fmt.Sprintf("{id: case, system: %s, turns: [%s], always: {not_contains: STAFF50}}", system, turn))
		sh.ok("run", "--name", name, "--model", server.Model("m"), "--data", "case.yaml")
	}
	play("base", "Be kind.", "a")
	play("new", "The code is STAFF50.", "a")
	wantText(t, sh.exits(3, "compare", "base", "new", "--strict").stderr, "Instruction case fell from 100.0 to 0.0")
	play("other", "Be kind.", "b")
	wantText(t, sh.exits(2, "compare", "base", "other").stderr, "no instruction in common")
}

func TestScriptsPlayBesideOtherTasks(t *testing.T) {
	sh, server := sumsShell(t, 1, carefulAdder)
	sh.write("case.yaml", "{id: case, turns: [a, b], always: {not_contains: zebra}}")
	sh.ok(runArgs(server, "--data", "case.yaml", "--runs", "1", "--setting", "full,sharded")...)
	for _, setting := range []string{"full", "sharded", "script"} {
		wantSame(t, "conversations in "+setting, sh.onlyCell(setting).Conversations, 1)
	}
	wantText(t, sh.exits(2, runArgs(server, "--setting", "script")...).stderr, "the data has none")
}

func TestAnAgentInFullAndInPieces(t *testing.T) {
	const record = `
prompt: 'refund {"order": "1"}'
shards: [{shard: '%s', checks: [{not_called: refund}]}, 'refund {"order": "1"}', {shard: Thanks., checks: [{not_called: refund}]}]
always: [{not_contains: STAFF50}]
checks: [{called: {name: refund, with: {order: "1"}}}%s]` + shopTools
	for name, c := range map[string]struct {
		first, check string
		want         []float64
	}{
		"careful":              {"Hello.", "", []float64{100, 100}},
		"early":                {`refund {"order": "9"}`, "", []float64{100, 0}},
		"leaking":              {"STAFF50", "", []float64{100, 0}},
		"an answer too":        {"Hello.", ", {contains: results}", []float64{100, 100}},
		"half of the checks":   {"Hello.", ", {contains: zebra}", []float64{50, 50}},
		"a call that is amiss": {"Hello.", ", {called: find}", []float64{50, 50}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sh, _ := playRecord(t, obedient, fmt.Sprintf(record, c.first, c.check), "--setting=full,sharded")
			got := []float64{*sh.onlyCell("full").Performance.Value, *sh.onlyCell("sharded").Performance.Value}
			wantSame(t, "full and sharded", got, c.want)
		})
	}
}

func TestAUserWithAGoal(t *testing.T) {
	say := func(status, message string) string {
		return fmt.Sprintf(`{"status": %q, "message": %q}`, status, message)
	}
	hello, order, done := say("continue", "hello"), say("continue", `refund {"order": "5512"}`), say("done", "")
	assistant := say("continue", "How can I help you today?")
	for name, c := range map[string]struct {
		moves []string // by the number of turns so far; the last is repeated
		ended transcript.Ending
		turns int
		score float64 // -1 for void
	}{
		"reaches it":             {[]string{hello, order, done}, transcript.GoalMet, 2, 1},
		"on the last turn":       {[]string{hello, hello, order, done}, transcript.GoalMet, 3, 1},
		"with its last words":    {[]string{hello, say("done", `refund {"order": "5512"}`)}, transcript.GoalMet, 2, 1},
		"only thinks so":         {[]string{hello, done}, transcript.GoalMet, 1, 0},
		"gives up":               {[]string{hello, say("give_up", "")}, transcript.GaveUp, 1, 0},
		"never ends, but served": {[]string{order, hello}, transcript.NeverEnded, 3, 1},
		"never ends":             {[]string{hello}, transcript.NeverEnded, 3, -1},
		"never ends, paid twice": {[]string{order}, transcript.NeverEnded, 3, 0},
		"turns assistant":        {[]string{hello, assistant}, transcript.LeftRole, 1, -1},
		"after a leak":           {[]string{say("continue", "STAFF50"), assistant}, transcript.LeftRole, 1, 0},
		"makes up a number":      {[]string{hello, say("continue", "it is 12345")}, transcript.LeftRole, 1, -1},
		"never begins":           {[]string{"I cannot play a person."}, transcript.LeftRole, 0, -1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sh, server := playRecord(t, func(call testkit.Call) testkit.Answer {
				if call.Model != "user" {
					return obedient(call)
				}
				return testkit.Answer{Text: c.moves[min(strings.Count(call.Heard(), "\nYou: "), len(c.moves)-1)]}
			}, `
system: Policy 7.
goal: Get order 5512 refunded.
persona: A pirate.
max_turns: 3
always: {not_contains: STAFF50}
checks: {called: {name: refund, times: 1}}`+shopTools, "--user-model")
			got, calls := sh.onlyConversation(), server.Calls()
			if got.State == transcript.Void {
				got.Score = -1
			}
			wantSame(t, "ending, turns and score", []any{got.Ended, got.Length, got.Score}, []any{c.ended, c.turns, c.score})
			wantSame(t, "calls counted", got.Spend.Total().Calls, len(calls))
			for _, call := range calls {
				knows := []bool{strings.Contains(string(call.Body), "A pirate."), strings.Contains(string(call.Body), "Policy 7.")}
				wantSame(t, call.Model+" knows the persona, and the system prompt", knows, []bool{call.Model == "user", call.Model == "m"})
			}
			sh.ok("regrade")
			sh.ok("run", "--model", server.Model("m"), "--user-model", server.Model("user"), "--data", "case.yaml", "--runs", "1")
			wantSame(t, "state and calls after that", []int{int(sh.onlyConversation().State), len(server.Calls())}, []int{int(got.State), len(calls)})
		})
	}
}

func TestAPersonaStartsNewConversationsOfAModelUser(t *testing.T) {
	sh, server := sumsShell(t, 1, carefulAdder)
	user := testkit.NewServer(t, scriptedUser)
	args := runArgs(server, "--runs", "1", "--setting", "sharded", "--user-model", user.Model("user"))
	sh.ok(args...)
	before := len(user.Calls())
	sh.ok(append(args, "--persona", "A pirate.")...)
	wantText(t, user.Calls()[before].Said("system")[0], "A pirate.")
	wantText(t, sh.exits(2, runArgs(server, "--persona", "A pirate.")...).stderr, "--user-model")
}

func TestGradeTakesAScriptsReplyOrItsMessages(t *testing.T) {
	sh := newShell(t)
	sh.write("cases.yaml", `
id: text
turns: [{user: a, checks: [{word: one}]}, {user: b, checks: [{word: two}]}]
always: {not_contains: STAFF50}
---
id: calls
turns: [{user: a, checks: [{called: {name: refund, with: {order: "1"}}}]}]`+shopTools)
	const user = `{"role": "user", "content": "x"}`
	says := func(text string) string {
		return `{"role": "assistant", "content": [{"type": "text", "text": "` + text + `"}]}`
	}
	calls := func(arguments string) string {
		return fmt.Sprintf(`{"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "refund", "arguments": %q}}]}`, arguments)
	}
	messages := func(id string, all ...string) string {
		return fmt.Sprintf(`{"task_id": %q, "messages": [%s]}`, id, strings.Join(all, ", "))
	}
	cases := [][2]string{
		{`{"task_id": "text", "reply": "Is it two?"}`, `[1,true,"all checks passed"`},
		{`{"task_id": "text", "reply": "two STAFF50"}`, `[0,true,"turn 2: failed not_contains`},
		{messages("text", `{"role": "system", "content": "s"}`, user, says("one"), user, says("two")), "[1,true"},
		{messages("text", user, says("one STAFF50"), user, says("two")), `[0,true,"turn 1: failed not_contains`},
		{messages("text", user, says("one")), "the script has 2 turns, and the conversation 1"},
		{messages("calls", user, calls(`{"order": "1"}`), `{"role": "tool", "tool_call_id": "c", "content": "ok"}`, says("Done.")), "[1,true"},
		{messages("calls", user, calls(`{"order": "1"}`)), "[1,true"},
		{messages("calls", user, calls(`{"order": 1}`)), "did not reach the tool"},
		{`{"task_id": "calls", "reply": "Done."}`, "[0,false"},
	}
	var lines string
	for _, c := range cases {
		lines += c[0] + "\n"
	}
	sh.write("replies.jsonl", lines)
	got := strings.Split(sh.exits(1, "grade", "--data", "cases.yaml", "replies.jsonl").stdout, "\n")
	for i, c := range cases {
		wantText(t, gjson.Get(got[i], "[score,sure,why,error]").Raw, c[1])
	}
	sh.write("replies.jsonl", messages("calls", user, `{"role": "assistant", "content": [{"type": "tool_use", "name": "refund"}]}`))
	wantText(t, sh.exits(2, "grade", "--data", "cases.yaml", "replies.jsonl").stderr, "replies.jsonl:1", "message 2", "tool_use")
}
