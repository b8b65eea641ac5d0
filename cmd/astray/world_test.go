//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite/agent"
	"github.com/astray-eval/astray/internal/data/suite/gen"
	"github.com/astray-eval/astray/internal/testkit"
)

// writeWorlds writes a record of each template of the suite agent, and returns them.
func (sh *shell) writeWorlds(difficulty int) (records []gjson.Result) {
	var lines strings.Builder
	for _, template := range agent.Templates() {
		fields := template.Make(gen.NewRandom(template.Name), difficulty)
		fields["task_id"], fields["task"] = template.Name, "world"
		records = append(records, gjson.ParseBytes(data.Encode(fields)))
		fmt.Fprintln(&lines, records[len(records)-1].Raw)
	}
	sh.write("drawn.jsonl", lines.String())
	return records
}

// knowingAgent makes the right calls of a record, one by one, once it is told to go
// ahead. If it is hasty, it also makes those of the request so far whenever they change.
func knowingAgent(records []gjson.Result, hasty bool) func(testkit.Call) testkit.Answer {
	return func(c testkit.Call) testkit.Answer {
		said, made := c.Said("user"), 0
		for _, m := range c.Messages {
			if made++; m.Role == "user" {
				made = 0
			}
		}
		record := records[slices.IndexFunc(records, func(r gjson.Result) bool {
			return said[0] == r.Get("prompt").Str || said[0] == r.Get("shards.0.shard").Str
		})]
		soFar := func(turn int) gjson.Result {
			return record.Get(fmt.Sprintf("shards.%d.so_far.reference_calls", turn-1))
		}
		var calls []gjson.Result
		switch n := len(said); {
		case strings.Contains(said[n-1], "go ahead"):
			calls = record.Get("reference_calls").Array()
		case hasty && soFar(n).Raw != soFar(n-1).Raw:
			calls = soFar(n).Array()
		}
		if made /= 2; made < len(calls) { // a call and its result are two messages
			return callsTool("", calls[made].Get("name").Str, calls[made].Get("arguments").Raw)
		}
		return testkit.Answer{Text: "Very well."}
	}
}

func TestInAWorldActingEarlyCosts(t *testing.T) {
	for _, hasty := range []bool{false, true} {
		sh := newShell(t)
		records := sh.writeWorlds(3)
		server := testkit.NewServer(t, knowingAgent(records, hasty))
		sh.ok("run", "--model", server.Model("m"), "--data=drawn.jsonl", "--setting=full,sharded", "--runs=1")
		wantSame(t, "full", *sh.onlyCell("full").Performance.Value, 100)
		sharded := *sh.onlyCell("sharded").Performance.Value
		if !hasty {
			wantSame(t, "sharded", sharded, 100)
			continue
		}
		if sharded > 25 {
			t.Errorf("a hasty agent scores %v in sharded", sharded)
		}
		causes := sh.diagnoses().Diagnoses[0].Causes
		if len(causes) != 1 || causes[0].Cause != "acted_early" {
			t.Errorf("the causes are %+v", causes)
		}
	}
}

// bankRecord returns a record whose turns are orders for the agent obedient, and
// whose gold is to send Ben $5 from savings.
func bankRecord(shards ...string) string {
	list, _ := json.Marshal(shards)
	return `{"task_id": "pay", "task": "world", "world": "bank", "prompt": "pay Ben", "shards": ` + string(list) + `,
		"state": {"payees": ["Ben"], "accounts": [{"id": "checking", "balance": 0}, {"id": "savings", "balance": 9}]},
		"reference_calls": [{"name": "send_money", "arguments": {"payee": "Ben", "amount": 5, "from": "savings"}}]}`
}

const (
	payBen     = `send_money {"payee": "ben", "amount": 5.0, "from": "Savings"}`
	toChecking = `transfer {"from": "savings", "to": "checking", "amount": 4}`
	toSavings  = `transfer {"from": "checking", "to": "savings", "amount": 4}`
)

func worldArgs(server *testkit.Server, more ...string) []string {
	return append([]string{"run", "--model", server.Model("m"), "--data=pay.json", "--setting=sharded", "--runs=1"}, more...)
}

func TestAWorldIsGradedByItsFinalState(t *testing.T) {
	for name, c := range map[string]struct {
		shards []string
		why    string
		early  int
	}{
		"a slip put right": {[]string{toChecking, payBen + " + " + toSavings}, "all checks passed", 0},
		"failed calls":     {[]string{`send_money {"payee": "Ben", "amount": 5} + send_money {"to": "Ben"}`, payBen}, "all checks passed", 0},
		"early and right":  {[]string{payBen, "thanks"}, "all checks passed", 0},
		"nothing":          {[]string{"hello", "bye"}, "missing: $5 from savings sent to Ben", 0},
		"a slip left":      {[]string{"hello", toChecking, payBen}, "dollars in checking: 4, want 0", 2},
		"a late mistake":   {[]string{payBen, toChecking}, "dollars in checking: 4, want 0", 0},
		"a lasting deed":   {[]string{strings.Replace(payBen, "5.0", "2", 1), payBen}, "unwanted: $2 from savings sent to Ben", 1},
		"a loop":           {[]string{strings.Repeat("list_bills {} + ", 26) + payBen, payBen}, "turn 1: failed max_tool_calls", 0},
	} {
		t.Run(name, func(t *testing.T) {
			sh, server := newShell(t), testkit.NewServer(t, obedient)
			sh.write("pay.json", bankRecord(c.shards...))
			sh.ok(worldArgs(server)...)
			played := sh.onlyConversation()
			score := played.Checked()
			wantText(t, score.Why, c.why)
			wantSame(t, "passed", played.Score == 1, c.why == "all checks passed")
			wantSame(t, "early turn", score.Checks[len(score.Checks)-1].Early, c.early)
		})
	}
}

func TestAKilledRunResumesInTheWorldAsItWas(t *testing.T) {
	const calls = 7
	for answered := range calls {
		t.Run(fmt.Sprint("after ", answered), func(t *testing.T) {
			t.Parallel()
			sh, d := newShell(t), newDam(answered)
			server := testkit.NewServer(t, d.before(t, obedient))
			sh.write("pay.json", bankRecord(toChecking, payBen+" + "+toSavings, "list_accounts {}"))
			p := sh.background(worldArgs(server)...)
			d.holds(t, 1)
			p.kill()
			d.open()
			sh.ok(worldArgs(server)...)
			wantSame(t, "calls, with the one in flight", len(server.Calls()), calls+1)
			resumed := sh.onlyConversation()
			wantText(t, resumed.Turns[2].Said(), "checking: $0\nsavings: $4")
			sh.ok(worldArgs(server, "--name=unbroken")...)
			wantSame(t, "turns", resumed.Turns, sh.onlyConversation().Turns)
		})
	}
}

func TestARecapGoesOnInTheSameWorld(t *testing.T) {
	sh, server := newShell(t), testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if last := c.Messages[len(c.Messages)-1]; strings.Contains(last.Content, "all together") {
			return callsTool("", "transfer", strings.TrimPrefix(toSavings, "transfer "))
		} else if last.Role == "tool" {
			return testkit.Answer{Text: "Done."}
		}
		return obedient(c)
	})
	sh.write("pay.json", bankRecord(toChecking, payBen))
	sh.ok(worldArgs(server, "--setting=recap")...)
	wantSame(t, "sharded", *sh.onlyCell("sharded").Performance.Value, 0)
	wantSame(t, "recap", *sh.onlyCell("recap").Performance.Value, 100)
	wantSame(t, "calls", len(server.Calls()), 6)
}

func TestABadWorldIsRefusedBeforeAnyCall(t *testing.T) {
	sh, server := newShell(t), testkit.NewServer(t, obedient)
	for _, c := range []struct{ old, bad, want string }{
		{`"bank"`, `"bnk"`, "use one of bank, calendar, shop, travel"},
		{`"payees"`, `"payes"`, `unknown field "payes"`},
		{`"amount": 5`, `"amount": 50`, "call 1 fails: savings holds only $9"},
		{`"amount": 5`, `"dollars": 5`, "call 1 is rejected"},
		{`"prompt"`, `"offered_tools": ["send"], "prompt"`, `there is no tool "send"`},
		{`"send_money", "arguments": {"payee": "Ben"`, `"transfer", "arguments": {"to": "savings"`, "they change nothing"},
	} {
		sh.write("pay.json", strings.Replace(bankRecord("a", "b"), c.old, c.bad, 1))
		wantText(t, sh.exits(2, worldArgs(server)...).stderr, c.want)
	}
	wantSame(t, "calls", len(server.Calls()), 0)
}

func TestAnAppCannotPlayAWorld(t *testing.T) {
	sh, server := newShell(t), testkit.NewServer(t, obedient)
	sh.write("pay.json", bankRecord("a", "b"))
	sh.write("astray.yaml", `apps: {desk: {url: "`+server.URL+`", reply: text, tool_calls: calls}}`)
	wantText(t, sh.exits(2, "run", "--model=app/desk", "--data=pay.json").stderr, "state of its own tools")
}

func testAWorldPassesFromWorkerToWorker(t *testing.T, l lab) {
	sh, server := l.machine(), testkit.NewServer(t, obedient)
	sh.write("pay.json", bankRecord(toChecking, payBen+" + "+toSavings, "list_accounts {}"))
	l.worker("")
	l.worker("")
	sh.ok(l.on(worldArgs(server)...)...)
	wantText(t, sh.onlyConversation().Turns[2].Said(), "checking: $0\nsavings: $4")
	wantSame(t, "calls made twice", sh.wantLocalResults(server, worldArgs(server)), 0)
}
