package main

import (
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestGeneratedRecordsCheckAndRunAsTheyAre(t *testing.T) {
	testkit.Program(t, "python3", "python")
	sh := newShell(t)
	sh.write("mine.jsonl", sh.ok("data", "generate", "--data-seed", "5", "--count", "2").stdout)
	wantText(t, sh.ok("data", "check", "mine.jsonl", "--unsafe-code").stdout, "14 records: 14 usable", "0 warnings")

	parrot := testkit.NewServer(t, func(c testkit.Call) testkit.Answer { return testkit.Answer{Text: c.Heard()} })
	out := sh.ok("run", "--model", parrot.Model("m"), "--data", "mine.jsonl", "--setting", "full,sharded,corrected", "--runs", "1", "--unsafe-code")
	wantText(t, out.stderr, "2 records have no shard with a \"wrong\" version") // the summaries
	var played []string
	for _, c := range sh.readReport().Cells {
		played = append(played, c.Task+"/"+c.Setting)
		if c.Conversations != 2 || c.Errors != 0 {
			t.Errorf("%s in %s: %d conversations and %d errors, want 2 and 0", c.Task, c.Setting, c.Conversations, c.Errors)
		}
	}
	if len(played) != 7*3-1 {
		t.Errorf("played %s; want 7 tasks in 3 settings, but for summary in corrected", strings.Join(played, " "))
	}
}

func TestGuessingDoesNoBetterOverSeveralTurns(t *testing.T) {
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		luck := crc32.ChecksumIEEE(fmt.Append(nil, *c.Seed, c.Heard()))
		return answerIs(2 + int(luck%19))
	})
	sh := newShell(t)
	out := sh.ok("run", "--model", server.Model("m"), "--data", "demo", "--task", "math",
		"--setting", "full,sharded", "--runs", "20")
	wantSame(t, "calls, with every shard played", len(server.Calls()), 24*20*(1+3))
	full, sharded := *sh.onlyCell("full").Performance.Value, *sh.onlyCell("sharded").Performance.Value
	t.Logf("%.1f in full and %.1f in sharded", full, sharded)
	if max(full, sharded) > 5 || strings.Contains(out.stdout, "does better") {
		t.Errorf("want 5 at most in both, and no gain:\n%s", out.stdout)
	}
}

func TestIdleModelsScoreNextToNothingInEverySetting(t *testing.T) {
	const guess = "Dear Priya, welcome to Lisbon on Monday: the blue cake costs $12."
	idlers := map[string]func(said []string) string{
		"constant":  func([]string) string { return guess },
		"echo-last": func(said []string) string { return said[len(said)-1] },
		"echo-all":  func(said []string) string { return strings.Join(said, "\n") },
	}
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		return testkit.Answer{Text: idlers[c.Model](c.Said("user"))}
	})
	const settings, tasks = "full,concat,shuffle-concat,sharded,snowball,recap,corrected", " --task custom,data2text"
	for _, chosen := range []string{"demo", "traps", "easy" + tasks, "standard --limit 16" + tasks} {
		sh := newShell(t)
		args := strings.Fields("run --runs 1 --setting " + settings + " --data " + chosen)
		for name := range idlers {
			args = append(args, "--model", server.Model(name))
		}
		sh.ok(args...)
		for _, c := range sh.readReport().Cells {
			if score := *c.Performance.Value; score > 5 || c.Errors > 0 {
				t.Errorf("%s: %s scores %.1f on %s in %s, with %d errors",
					chosen, c.Model, score, c.Task, c.Setting, c.Errors)
			}
		}
	}
}

func TestGenerateRefusesWhatItCannotMake(t *testing.T) {
	sh := newShell(t)
	wantText(t, sh.exits(2, "data", "generate", "tough").stderr, `unknown suite "tough"`)
	wantText(t, sh.exits(2, "data", "generate", "--task", "translation").stderr, `has no task "translation"`)
	wantText(t, sh.exits(2, "data", "generate", "--count", "0").stderr, "want 1 or more")
	wantText(t, sh.exits(2, "data", "generate", "demo", "--task", "custom", "--count", "1000000").stderr, "different custom records; ask for fewer")
}
