package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestABenchmarkBesideASuiteIsPlayedOnce(t *testing.T) {
	t.Parallel()
	sh, server := newShell(t), testkit.NewServer(t, judging)
	sh.write("own.jsonl", `{"task_id": "b", "task": "mathchat", "turns": [{"user": "FROM THE BENCHMARK", "answer": "3"}]}`)
	sh.playBenchmark(server, "own.jsonl", "--data=demo", "--limit=1", "--setting=full")
	var own int
	for _, c := range server.Calls() {
		own += strings.Count(c.Heard(), "FROM THE BENCHMARK")
	}
	wantSame(t, "the benchmark's calls, and all", fmt.Sprint(own, len(server.Calls())), "1 21")
}

func TestPrecisionPlaysWholeDialogues(t *testing.T) {
	t.Parallel()
	sh, server := newShell(t), testkit.NewServer(t, judging)
	var records strings.Builder
	for i := range 400 {
		fmt.Fprintf(&records, `{"task_id": "t%d", "task": "mt-bench-101", "group": "d%d", "category": "TS", "parts": 4, `+
			`"turns": [{"user": "Message %[1]d", "rated": true}]}`+"\n", i, i/4)
	}
	sh.write("own.jsonl", records.String())
	r := sh.playBenchmark(server, "own.jsonl", "--precision=20", "--judge-model", server.Model("7"))
	wantText(t, r.Runs[0].Models[0].Verdict, fmt.Sprintf("from %d dialogues", len(callsTo(server, "m"))/4))
}
