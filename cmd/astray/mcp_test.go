//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

// bankScript has four calls of the model in its first two turns, and then three more.
func bankScript(tools string) string {
	return `
id: bank
turns: ['balance {}', 'deposit {"dollars": 5}', 'deposit {"dollars": 2} + balance {}']
checks: [{contains: "7 | 7"}, {called: {name: deposit, times: 2}}]
` + tools
}

func (sh *shell) deposits() string {
	log, _ := os.ReadFile(sh.path("deposits.log")) // there may be none
	return strings.Join(strings.Fields(string(log)), " ")
}

func TestEachConversationHasItsOwnServer(t *testing.T) {
	sh, server := playRecord(t, obedient, strings.TrimPrefix(bankScript("mcp: "+bankCommand()), "\nid: bank"), "--allow-commands", "--runs=3")
	wantSame(t, "performance", *sh.onlyCell("script").Performance.Value, 100)
	wantSame(t, "tools offered", offered(server.Calls()[0]), `["balance","deposit"]`)
	wantSame(t, "balances", slices.Sorted(strings.FieldsSeq(sh.deposits())), []string{"5", "5", "5", "7", "7", "7"})
	sh.ok("regrade") // it needs no server, and so no permission
}

func TestWhatAServerMayDoWrong(t *testing.T) {
	const key = "q7Zx81LmBank"
	sh, server := newShell(t), testkit.NewServer(t, obedient)
	sh.env = append(sh.env, "BANK_API_KEY="+key)
	run := func(code int, name, record string, flags ...string) string {
		sh.write(name+".yaml", "id: case\n"+record)
		out := sh.exits(code, append([]string{"run", "--model", server.Model("m"), "--data", name + ".yaml", "--runs=1", "--allow-commands"}, flags...)...)
		return out.stderr
	}
	bank := "\nmcp: " + bankCommand()
	run(0, "errors", `turns: ['deposit {"dollars": -1} + deposit {"dollars": "x"} + balance {}']`+"\nalways: {called: balance}"+bank)
	wantText(t, sh.onlyConversation().Turns[0].Said(), `{"error":"too little"}`, "got string, want integer", "0[redacted]")

	run(0, "faked", `turns: ['deposit {"dollars": 1}']`+"\nalways: {contains: faked}\ntools: {name: deposit, result: faked}"+bank)
	wantSame(t, "score and deposits", []any{sh.onlyConversation().Score, sh.deposits()}, []any{1.0, ""})

	said := run(1, "crash", `turns: ['deposit {"dollars": 0}']`+"\nalways: {called: deposit}"+bank)
	wantText(t, said, "tool deposit", "exit status 7", "division by zero with [redacted]")

	wantText(t, run(2, "typo", "turns: [a]\nalways: {not_called: withdraw}"+bank), "the tools are balance, deposit")
	wantText(t, run(2, "absent", "turns: [a]\nalways: {word: a}\nmcp: [no-such-server]"), "no-such-server", "not found")
	wantText(t, run(2, "chatty", "turns: [a]\nalways: {word: a}\nmcp: [sh, -c, 'echo starting; cat >/dev/null']"), "print to standard error")
	wantText(t, run(2, "recap", "prompt: a\nshards: [a, b]\nchecks: [{word: a}]"+bank, "--setting=recap"), "MCP server has stopped")
	if strings.Contains(string(sh.storeBytes()), key) {
		t.Error("the store holds the server's key")
	}
}

func TestAKilledRunWithToolsResumesToTheSameResults(t *testing.T) {
	const calls = 7
	fixed := `tools: [{name: balance, result: 7}, {name: deposit, result: 7}]`
	for name, tools := range map[string]string{"fixed": fixed, "server": "mcp: " + bankCommand()} {
		for answered := range calls {
			t.Run(fmt.Sprint(name, " after ", answered), func(t *testing.T) {
				t.Parallel()
				sh, d := newShell(t), newDam(answered)
				server := testkit.NewServer(t, d.before(t, obedient))
				sh.write("bank.yaml", bankScript(tools))
				args := []string{"run", "--model", server.Model("m"), "--data", "bank.yaml", "--runs=1", "--allow-commands"}
				p := sh.background(args...)
				d.holds(t, 1)
				p.kill()
				d.open()
				before := sh.deposits()
				sh.ok(args...)

				// The call in flight is made again, and the others only if a deposit had been made.
				want := calls + 1
				if before != "" {
					want += answered
				}
				wantSame(t, "calls", len(server.Calls()), want)
				if name == "server" {
					wantSame(t, "a deposit had been made", before != "", answered >= 3)
					wantSame(t, "balances", sh.deposits(), strings.TrimSpace(before+" 5 7"))
				}
				resumed := sh.onlyConversation()
				wantSame(t, "score, and calls counted", []int{int(resumed.Score), resumed.Spend.Model.Calls}, []int{1, want - 1})
				sh.ok(append(args, "--name=unbroken")...)
				wantSame(t, "turns", resumed.Turns, sh.onlyConversation().Turns)
			})
		}
	}
}

func testToolsOnWorkers(t *testing.T, l lab) {
	sh, server := l.machine(), testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if c.Model == "user" {
			return testkit.Answer{Text: `{"status": "continue", "message": "balance {}"}`}
		}
		return obedient(c)
	})
	sh.write("bank.yaml", bankScript("mcp: "+bankCommand())+
		"\n---\n{id: void, goal: g, max_turns: 2, tools: {name: balance}, checks: {contains: zebra}}")
	self, _ := os.Executable()
	l.worker("", "--allow-command", self)
	args := []string{"run", "--model", server.Model("m"), "--user-model", server.Model("user"), "--data", "bank.yaml", "--runs=2", "--allow-commands"}
	sh.ok(l.on(args...)...)
	wantSame(t, "performance", *sh.onlyCell("script").Performance.Value, 100)
	wantSame(t, "calls made twice", sh.wantLocalResults(server, args), 0)
}
