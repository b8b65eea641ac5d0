package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

var hiddenFact = regexp.MustCompile(`\{"shard_id": (\d+), "shard": "(.*)"\}`)

func TestModelUserIsChecked(t *testing.T) {
	say := func(id, message string) string { return fmt.Sprintf(`{"shard_id": %s, "message": %q}`, id, message) }
	for _, tc := range []struct {
		name            string
		user            func(id, shard string) string // given the last hidden fact
		turns, replaced int
	}{
		{"faithful", func(id, shard string) string { return "```json\n" + say(id, "oh, "+shard) + "\n```" }, 4, 0},
		{"thinks first", func(id, shard string) string { return "<think>32100?</think>" + say(id, shard) }, 4, 0},
		{"always empty", func(string, string) string { return "" }, 4, 3},
		{"empty message", func(id, _ string) string { return say(id, " ") }, 4, 3},
		{"leaks its thinking", func(id, shard string) string { return say(id, "<think>hm</think>"+shard) }, 4, 3},
		{"names a used shard", func(_, shard string) string { return say("1", shard) }, 4, 3},
		{"drops the number", func(id, _ string) string { return say(id, "there are some more") }, 4, 3},
		{"leaks a hidden number", func(id, shard string) string { return say(id, shard+" And 100 red ones.") }, 4, 2},
		{"solves the task", func(id, shard string) string { return say(id, shard+" So it is 32100.") }, 4, 3},
		{"reveals nothing", func(string, string) string { return say("null", "no idea") }, 10, 3},
	} {
		t.Run(tc.name, func(t *testing.T) {
			sh, server := sumsShell(t, 1, carefulAdder)
			user := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
				facts := hiddenFact.FindAllStringSubmatch(c.Heard(), -1)
				last := facts[len(facts)-1]
				return testkit.Answer{Text: tc.user(last[1], last[2])}
			})
			sh.ok(runArgs(server, "--setting", "sharded", "--runs", "1", "--user-model", user.Model("u"))...)
			cell := sh.onlyCell("sharded")
			wantSame(t, "performance", *cell.Performance.Value, 100)
			wantSame(t, "user", cell.User, user.Model("u"))
			wantSame(t, "turns", len(server.Calls()), tc.turns)
			wantSame(t, "replaced turns", cell.Replaced, tc.replaced)
			if heard := strings.Join(lastHeard(server), " "); strings.Contains(heard, "think") || strings.Contains(heard, "32100") {
				t.Errorf("the model heard %q", heard)
			}
		})
	}
}

func TestJudgeReadsOnlyWhatItIsAskedTo(t *testing.T) {
	sh, server := sumsShell(t, 2, func(c testkit.Call) testkit.Answer {
		if strings.Contains(c.Heard(), boxName(0)) {
			return testkit.Answer{Text: "32100 then 17 and 45"}
		}
		return carefulAdder(c)
	})
	judge := testkit.NewServer(t, func(testkit.Call) testkit.Answer {
		return testkit.Answer{Text: "```json\n{\"kind\": \"answer_attempt\", \"answer\": 32100}\n```"}
	})
	args := runArgs(server, "--setting", "full", "--runs", "1")
	sh.ok(append(args, "--name", "rules")...)
	wantSame(t, "unsure", sh.onlyCell("full").Unsure, 1)

	args = append(args, "--judge-model", judge.Model("j"))
	sh.ok(append(args, "--name", "unsure")...)
	wantSame(t, "judge calls", len(judge.Calls()), 1)
	wantSame(t, "performance", *sh.onlyCell("full").Performance.Value, 100)

	sh.ok("regrade")
	wantSame(t, "judge calls after regrading", len(judge.Calls()), 1)

	// The judge cannot supply an answer that the reply does not hold.
	wantText(t, sh.exits(1, append(args, "--name", "always", "--judge", "always")...).stderr, "not copied from the reply")
}

func TestJudgeWithNoVerdictFailsOnlyThatConversation(t *testing.T) {
	for _, bad := range []string{`{"reason": "hard to say"}`, `{"kind": "answer_att`} {
		sh, server := sumsShell(t, 2, carefulAdder)
		judge := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
			if strings.Contains(c.Heard(), boxName(0)) {
				return testkit.Answer{Text: bad}
			}
			return testkit.Answer{Text: `{"kind": "answer_attempt", "answer": "32103"}`}
		})
		args := runArgs(server, "--setting", "full", "--runs", "1", "--judge-model", judge.Model("j"), "--judge", "always")
		wantText(t, sh.exits(1, args...).stdout, "1 of 2 scored")
		wantSame(t, "judge calls", len(judge.Calls()), 1+2)
		sh.exits(1, args...)
		wantSame(t, "calls to the model, whose replies were stored", len(server.Calls()), 2)
		wantSame(t, "usage", sh.readReport().Usage.Calls, 2+5)
	}
}
