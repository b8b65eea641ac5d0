package main

import (
	"bytes"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestShardKeepsToolsAndChecksInEveryFormat(t *testing.T) {
	sh := newShell(t)
	sh.write("cases.yaml", `
id: a
prompt: Refund order 5512, which came broken.
must_pass: true
max_tool_calls: 3
tools: [{name: refund, parameters: {type: object, properties: {order: {type: string}, cause: {type: string}}}, result: ok}]
always: [{not_contains: STAFF50}]
checks: {called: refund}
shards:
  - {shard: I want a refund, checks: [{not_called: refund}]}
  - it is order 5512
  - it came broken
`)
	want := sh.ok("shard", "cases.yaml").stdout
	wantText(t, want, `{"checks":[{"not_called":"refund"}],"shard":"I want a refund"`, `"must_pass":true`,
		`"max_tool_calls":3`, `"always":[{"not_contains":"STAFF50"}]`, `{"order":{"type":"string"},"cause":`)
	for _, format := range []string{"csv", "yaml"} {
		sh.write("review", sh.ok("shard", "cases.yaml", "--format", format).stdout)
		if got := sh.ok("shard", "review").stdout; got != want {
			t.Errorf("through %s:\n got %swant %s", format, got, want)
		}
	}
}

func TestShardRefusesScripts(t *testing.T) {
	sh := newShell(t)
	sh.write("scripts.csv", "id,user 1,check 1\nhi,Hello.,word: hello\n")
	wantText(t, sh.exits(2, "shard", "scripts.csv").stderr, "holds only scripts", "astray run")

	sh.write("mixed.csv", "id,prompt,answer,user 1,check 1\nhi,,,Hello.,word: hello\n"+
		"a,It has 2 red beads. It has 3 blue beads. How many beads has it?,5,,\n"+
		"b,It has 2 red beads. It has 4 blue beads. How many beads has it?,6,,word: beads\n")
	out := sh.exits(1, "shard", "mixed.csv")
	wantText(t, out.stderr, `record "hi": a script has its own turns`, "its shard is empty", "Wrote 1 of 3")
}

func TestShardVerifiesWithTheRecordsTools(t *testing.T) {
	sh := newShell(t)
	sh.write("cases.csv", "prompt,checks,tools\n"+
		"Refund order 5512. It came broken. Pay it to my card.,called: refund,name: refund\n")
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if c.Said("tool") != nil || !bytes.Contains(c.Body, []byte(`"name":"refund"`)) {
			return testkit.Answer{Text: "It is refunded."}
		}
		return testkit.Answer{Body: `{"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant",
			"tool_calls": [{"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}]}}]}`}
	})
	out := sh.ok("shard", "cases.csv", "--verify", "--verify-model", server.Model("m"))
	wantText(t, out.stdout, `"status":"kept"`, `"full":100`)
}
