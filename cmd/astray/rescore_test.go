package main

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

// callsOf counts a server's calls by model.
func callsOf(server *testkit.Server) map[string]int {
	counts := make(map[string]int)
	for _, c := range server.Calls() {
		counts[c.Model]++
	}
	return counts
}

// judgedShell has two sums, and a model "m" that blurts out the right one in its
// second turn, and is wrong in the others. The judge "fair" reads as the rules
// do, and "deaf" finds an answer in no reply.
func judgedShell(t *testing.T) (sh *shell, server *testkit.Server, judge func(name string) []string) {
	sh, server = sumsShell(t, 2, func(c testkit.Call) testkit.Answer {
		switch red, _ := beadsIn(c.Heard()); {
		case c.Model == "fair":
			return scriptedJudge(c)
		case c.Model == "deaf":
			return testkit.Answer{Text: `{"kind": "discussion", "answer": ""}`}
		case len(c.Said("user")) == 2:
			return answerIs(3*red + 31800)
		}
		return answerIs(1)
	})
	return sh, server, func(name string) []string {
		return runArgs(server, "--runs=1", "--setting=recap", "--judge=always", "--judge-model", server.Model(name))
	}
}

func TestAnotherJudgeScoresTheStoredReplies(t *testing.T) {
	sh, server, judge := judgedShell(t)
	byRule := runArgs(server, "--runs=1", "--setting=recap")
	sh.ok(byRule...)
	wantSame(t, "calls", callsOf(server), map[string]int{"m": 2 * 2})

	var estimate struct {
		Rescored int
		Calls    struct{ Low, Likely int }
	}
	sh.json(&estimate, append(judge("fair"), "--dry-run", "--format=json")...)
	wantSame(t, "the dry run", []int{estimate.Rescored, estimate.Calls.Low, estimate.Calls.Likely}, []int{4, 0, 4})

	// A recap shares its first turns with sharded, and so the verdicts on them.
	wantText(t, sh.ok(judge("fair")...).stderr, "4 stored conversations had to be scored again")
	wantSame(t, "calls with a judge that agrees", callsOf(server), map[string]int{"m": 4, "fair": 4})
	wantSame(t, "performance", *sh.onlyCell("sharded").Performance.Value, 100)

	sh.ok(judge("deaf")...)
	paid := map[string]int{"m": 2 * 5, "fair": 4, "deaf": 2 * 5}
	wantSame(t, "calls once the verdicts that ended them no longer hold", callsOf(server), paid)
	wantSame(t, "performance", *sh.onlyCell("sharded").Performance.Value, 0)

	for _, args := range [][]string{judge("fair"), judge("deaf"), {"regrade"}, byRule} {
		sh.ok(args...)
	}
	wantSame(t, "calls after going back and forth", callsOf(server), paid)
	wantSame(t, "performance", *sh.onlyCell("recap").Performance.Value, 100)
	wantSame(t, "calls reported", sh.readReport().Usage.Calls, 24)
}

func TestNoFigureMixesTwoJudges(t *testing.T) {
	sh, server, judge := judgedShell(t)
	sh.ok(judge("deaf")...)
	wantText(t, sh.ok(append(judge("fair"), "--limit=1")...).stderr, "2 conversations beyond", "astray regrade")
	cell := sh.onlyCell("sharded")
	wantSame(t, "scored, unfinished and performance",
		[]int{cell.Conversations, cell.Unfinished, int(*cell.Performance.Value)}, []int{1, 1, 100})
	wantSame(t, "calls of the new judge", callsOf(server)["fair"], 2)

	sh.ok("regrade")
	wantSame(t, "scored", sh.onlyCell("sharded").Conversations, 2)
	wantSame(t, "calls of the model", callsOf(server)["m"], 2*5)
}

func TestAJudgesUselessRepliesAreAskedForAgain(t *testing.T) {
	var mended atomic.Bool
	sh := newShell(t)
	sh.copyIn("every-task.jsonl")
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if c.Model == "judge" && mended.Load() {
			return scriptedJudge(c)
		}
		return testkit.Answer{Text: "We shut on Friday."}
	})
	args := []string{"run", "--model", server.Model("m"), "--judge-model", server.Model("judge"),
		"--data=every-task.jsonl", "--task=custom", "--setting=full", "--runs=1"}
	sh.exits(1, args...)
	mended.Store(true)
	sh.ok(args...)
	sh.ok("regrade")
	wantSame(t, "calls", callsOf(server), map[string]int{"m": 1, "judge": 2 + 1})
}

func TestBlameKeepsItsReplaysWhenTheJudgeChanges(t *testing.T) {
	sh, server := sumsShell(t, 1, studyScript)
	args := runArgs(server, "--runs=1", "--setting=sharded")
	sh.ok(args...)
	sh.ok("blame", "1", "--samples=10")
	sh.ok(append(args, "--judge=always", "--judge-model", server.Model("judge"))...)
	sh.ok("blame", "1", "--samples=10")
	wantSame(t, "calls", callsOf(server), map[string]int{"m": 4 + 40, "judge": 4 + 40})
}

func TestOnlySettingsThatUseShardsNeedThem(t *testing.T) {
	sh := newShell(t)
	sh.write("quiz.csv", "question,answer\nWhat is 6 times 7?,42\n")
	server := testkit.NewServer(t, func(testkit.Call) testkit.Answer { return answerIs(42) })
	args := []string{"run", "--model", server.Model("m"), "--data=quiz.csv", "--runs=1"}
	wantText(t, sh.exits(2, args...).stderr, "quiz.csv:2", "astray shard", "--setting full")
	wantText(t, sh.ok("data", "check", "quiz.csv").stderr, "only --setting full")
	sh.ok(append(args, "--setting=full")...)
	wantSame(t, "performance", *sh.onlyCell("full").Performance.Value, 100)
}

func TestEveryTaskPlaysInFullWithoutShards(t *testing.T) {
	testkit.Program(t, "python3", "python")
	sh := newShell(t)
	var records strings.Builder
	for line := range strings.Lines(sh.testdata("every-task.jsonl")) {
		record, _, _ := strings.Cut(line, `, "shards"`)
		fmt.Fprintln(&records, record, "}")
	}
	sh.write("whole.jsonl", records.String())
	server := testkit.NewServer(t, pinnedScript)
	args := []string{"run", "--model", server.Model("m"), "--judge-model", server.Model("judge"),
		"--data=whole.jsonl", "--setting=full", "--runs=1"}
	sh.ok(append(args, "--dry-run")...)
	wantText(t, sh.ok(args...).stdout, "8 of 8 scored")
	sh.ok("report", "--format=html")
}
