package main

import (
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

func TestGenerateRefusesWhatItCannotMake(t *testing.T) {
	sh := newShell(t)
	wantText(t, sh.exits(2, "data", "generate", "hard").stderr, `unknown suite "hard"`)
	wantText(t, sh.exits(2, "data", "generate", "--task", "translation").stderr, `has no task "translation"`)
	wantText(t, sh.exits(2, "data", "generate", "--count", "0").stderr, "want 1 or more")
	wantText(t, sh.exits(2, "data", "generate", "demo", "--task", "math", "--count", "1000000").stderr, "different math records; ask for fewer")
}
