package main

import (
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestAnEarlierCutOffReplyMattersOnlyIfACheckReadsIt(t *testing.T) {
	const script = "turns: [a, {user: b, checks: [{word: 17}]}]\n"
	for record, want := range map[string]int{
		"task: checkpoints\nshards: [a, {shard: b, answer: 17}]":                      0,
		"task: checkpoints\nshards: [{shard: a, answer: 17}, {shard: b, answer: 17}]": 1,
		script: 0,
		script + "tools: [{name: pay}]\nchecks: [{called: pay}]": 1,
	} {
		sh, _ := playRecord(t, func(c testkit.Call) testkit.Answer {
			if len(c.Said("user")) == 1 {
				return endedBy("length", "Noted, and")
			}
			return testkit.Answer{Text: "Answer: 17"}
		}, record, "--max-tokens=5", "--setting=sharded")
		wantSame(t, record+"\nin doubt", sh.readReport().Cells[0].Doubtful, want)
	}
}
