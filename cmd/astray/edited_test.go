package main

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestAnEditOfChecksAlonePaysForNoReply(t *testing.T) {
	sh := newShell(t)
	server := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: "Your parcel is late."} })
	script := `{id: a, task: script, turns: [Hello., {user: "Any news?", checks: [{contains: refund}]}]}`
	args := []string{"run", "--model", server.Model("m"), "--data", "a.yaml", "--runs", "2"}
	for _, c := range []struct {
		from, to    string
		exit, calls int
	}{
		{"", "", 0, 4},
		{"id: a,", "id: a, must_pass: true,", 3, 4},
		{"refund", "parcel", 0, 4},
		{"Hello.,", "{user: Hello., checks: [{contains: hello}]},", 3, 4},
		{"contains: hello", "contains: late", 0, 4},
		{"Any news?", "And now?", 0, 8},
		{"id: a,", "id: a, system: Be brief.,", 0, 12},
	} {
		script = strings.Replace(script, c.from, c.to, 1)
		sh.write("a.yaml", "- "+script)
		sh.exits(c.exit, args...)
		wantSame(t, "calls after "+c.to, len(server.Calls()), c.calls)
	}
	wantSame(t, "calls in the report", sh.readReport().Usage.Calls, 12)
}

func TestAnEditedAnswerContinuesWhatEndedOnTheOldOne(t *testing.T) {
	sh := newShell(t)
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer { return answerIs(40 + len(c.Said("user"))) })
	play := func(answer string, more ...string) output {
		sh.write("sums.jsonl", `{"id": "a", "task": "math", "question": "How many? Ann has 20. Bo has 23.", `+
			`"shards": ["How many?", "Ann has 20.", "Bo has 23."], "answer": "#### `+answer+`"}`)
		return sh.ok(runArgs(server, append(more, "--setting", "sharded", "--runs", "1")...)...)
	}
	play("42")
	wantSame(t, "calls", len(server.Calls()), 2)
	wantText(t, play("43", "--dry-run").stdout, "have their replies already", "Expect 0 to 1 calls")
	wantText(t, play("43").stdout, "100.0")
	wantSame(t, "calls after the edit", len(server.Calls()), 3)
}
