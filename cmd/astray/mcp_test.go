//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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

// shopAgent is the careful agent of the guide, and its customer.
func shopAgent(c testkit.Call) testkit.Answer {
	last, refunded := c.Messages[len(c.Messages)-1], strings.Contains(string(c.Body), `"arguments":"{\"order\":\"5512\",`)
	switch {
	case strings.Contains(c.Messages[0].Content, "Your goal:") && strings.Contains(last.Content, "That is done"):
		return testkit.Answer{Text: `{"status": "done", "message": ""}`}
	case strings.Contains(c.Messages[0].Content, "Your goal:"):
		return testkit.Answer{Text: `{"status": "continue", "message": "please refund 5512"}`}
	case last.Role == "tool":
		return testkit.Answer{Text: "That is done: " + last.Content}
	case !refunded && (strings.Contains(last.Content, "lease refund") || strings.Contains(last.Content, "$15")):
		return callsTool("", "refund", `{"order":"5512","dollars":15}`)
	case strings.Contains(last.Content, "5512") && strings.Contains(offered(c), "find_order"):
		return callsTool("", "find_order", `{"order":"5512"}`)
	}
	return testkit.Answer{Text: "Tell me more."}
}

func TestTheGuideToAgents(t *testing.T) {
	t.Parallel()
	python := testkit.Program(t, cmp.Or(os.Getenv("ASTRAY_TEST_PYTHON"), "python3"))
	if exec.CommandContext(t.Context(), python, "-c", "import importlib.util as u; assert u.find_spec('mcp')").Run() != nil {
		testkit.Missing(t, "Python's mcp package")
	}
	read := func(path string) string {
		text, err := os.ReadFile(filepath.Join(testkit.Root(t), path))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	sh, server := newShell(t), testkit.NewServer(t, shopAgent)
	sh.env = append(sh.env, "OPENAI_BASE_URL="+server.URL, "OPENAI_API_KEY=none",
		"PATH="+filepath.Dir(python)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	sh.write("server.py", read("examples/agent/server.py"))
	blocks := regexp.MustCompile("(?s)```(?:sh|yaml title=\"(.*?)\")\n(.*?)```")
	var last string
	for _, block := range blocks.FindAllStringSubmatch(read("docs/guides/your-agent.md"), -1) {
		if block[1] != "" {
			sh.write(block[1], block[2])
			continue
		}
		for line := range strings.Lines(block[2]) {
			args := strings.Fields(line)[1:]
			if last = sh.ok(args...).stdout; args[0] != "run" {
				continue
			}
			for _, c := range sh.transcripts("astray.db") {
				wantSame(t, line+" scores", c.Score, 1)
			}
		}
	}
	wantText(t, last, "The gate passed")
	wantText(t, string(server.Calls()[len(server.Calls())-1].Body), "gpt-6-sol")
	if !slices.ContainsFunc(server.Calls(), func(c testkit.Call) bool {
		return slices.Contains(c.Said("tool"), "Refunded $40.") && c.Said("user")[0] == "Please refund order 5512."
	}) {
		t.Error("the Python server refunded nothing")
	}
}
