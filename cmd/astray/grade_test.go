package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task/code/sandbox"
	"github.com/astray-eval/astray/internal/testkit"
)

func needSandbox(t *testing.T) {
	t.Helper()
	if err := sandbox.Check(false); err != nil {
		t.Log(err)
		testkit.Missing(t, "Python with a sandbox")
	}
}

const doubling = `{"task_id": "double", "task": "code", "prompt": "Write double(n).", "shards": ["scale a number", "by two"], ` +
	`"metadata": {"func_name": "double"}, "public_test_cases": [{"input": "3", "output": "6"}]}` + "\n"

// verdicts gives the id, kind and score of each line that grade printed.
func verdicts(t *testing.T, out output) string {
	t.Helper()
	var all []string
	for line := range strings.Lines(out.stdout) {
		var v map[string]any
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			t.Fatal(err)
		}
		if (v["score"] == nil) != (v["error"] != nil) {
			t.Errorf("want a score or an error: %s", line)
		}
		all = append(all, fmt.Sprintf("%q %v %v", v["task_id"], v["kind"], v["score"]))
	}
	return strings.Join(all, "\n")
}

const numberedCases = "id,prompt,answer,shard 1\n0042,How many?,18,count\n12345678901234567890,How many?,7,count\nblank,How many?,,count\n"

func TestGradePrintsAVerdictOrAnErrorForEachLine(t *testing.T) {
	sh := newShell(t)
	sh.write("cases.csv", numberedCases)
	sh.write("replies.jsonl", `{"task_id": "0042", "reply": "<think>It is 18.</think>The answer is 318."}
{"task_id": 12345678901234567890, "reply": 7, "model": "m"}
{"task_id": "42", "reply": "18"}
{"task_id": "blank", "reply": "18"}
{"task_id": "0042", "reply": "What should I count?"}
{"task_id": "0042", "reply": null}
`)
	out := sh.exits(1, "grade", "--data", "cases.csv", "replies.jsonl")
	wantSame(t, "verdicts", verdicts(t, out), `"0042" answer_attempt 0
"12345678901234567890" answer_attempt 1
"42" <nil> <nil>
"blank" <nil> <nil>
"0042" clarification 0
"0042" missing 0`)
	wantText(t, out.stdout, `no record \"42\"`, "cases.csv:4")
	wantText(t, out.stderr, "2 of 6 replies")
}

func TestGradeReadsRepliesInAnyForm(t *testing.T) {
	sh := newShell(t)
	sh.write("cases.csv", numberedCases) // its bad record is not asked about
	const want = `"0042" answer_attempt 1`
	for _, replies := range []string{
		"\ufeff{\"task_id\": \"0042\", \"reply\": \"18\"}\r\n\r\n",
		"Replies\r\nTask ID;Reply\r\n0042;\"It comes to\r\n18.\"\r\n",
		"- id: 0042\n  reply: 18\n",
	} {
		cmd := sh.command("grade", "--data", "cases.csv", "-")
		cmd.Stdin = strings.NewReader(replies)
		stdout, err := cmd.Output()
		if got := verdicts(t, output{stdout: string(stdout)}); err != nil || got != want {
			t.Errorf("%q: got %s, %v", replies, got, err)
		}
	}
}

func TestGradeRefusesBadInput(t *testing.T) {
	sh := newShell(t)
	sh.write("cases.csv", numberedCases)
	for replies, want := range map[string]string{
		"":                                 "r.jsonl holds no replies",
		"\n" + `{"reply": "18"}`:           `r.jsonl:2: field "task_id"`,
		`{"task_id": "0042", "text": "1"}`: `r.jsonl:1: record "0042": field "reply"`,
		`{"id": 1, "reply": ""}` + "\n{":   "r.jsonl:2: invalid JSON",
	} {
		sh.write("r.jsonl", replies)
		out := sh.exits(2, "grade", "--data", "cases.csv", "r.jsonl")
		wantText(t, out.stderr, want)
		wantSame(t, "output", out.stdout, "")
	}
	wantText(t, sh.exits(2, "grade", "r.jsonl").stderr, "--data")
	wantText(t, sh.exits(2, "grade", "--data", "cases.csv").stderr, "file of replies")
	wantText(t, sh.exits(2, "grade", "--data", "-", "-").stderr, "not both")
}

func TestCodeIsPlayedAndGraded(t *testing.T) {
	needSandbox(t)
	sh := newShell(t)
	sh.write("code.jsonl", doubling)
	sh.write("replies.csv", "id,reply\ndouble,def f(n): return 2 * n\ndouble,def f(n): return n\n")
	out := sh.ok("grade", "--data", "code.jsonl", "replies.csv")
	wantSame(t, "verdicts", verdicts(t, out), `"double" answer_attempt 1`+"\n"+`"double" answer_attempt 0`)
	wantText(t, out.stdout, "f(3): expected 6, but got 3")

	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if strings.Contains(c.Heard(), "by two") {
			return testkit.Answer{Text: "```python\ndef scale(n):\n    return n * 2\n```"}
		}
		return testkit.Answer{Text: "```python\ndef scale(n):\n    return n * 10\n```"}
	})
	out = sh.ok("run", "--model", server.Model("m"), "--data", "code.jsonl", "--runs", "1", "--setting", "full,sharded")
	wantText(t, out.stdout, sandbox.Version())
	wantSame(t, "full", *sh.onlyCell("full").Performance.Value, 0)
	wantSame(t, "sharded", *sh.onlyCell("sharded").Performance.Value, 100)
}
