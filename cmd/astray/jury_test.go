package main

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

// juryShell has a model "m" that is always right. The judges "fair" and "just" read
// its answer, and "deaf" finds none.
func juryShell(t *testing.T) (sh *shell, server *testkit.Server, jury func(names ...string) []string) {
	sh, server = sumsShell(t, 2, func(c testkit.Call) testkit.Answer {
		switch c.Model {
		case "m":
			return carefulAdder(c)
		case "deaf":
			return testkit.Answer{Text: `{"kind": "discussion", "answer": ""}`}
		}
		return scriptedJudge(c)
	})
	return sh, server, func(names ...string) []string {
		return runArgs(server, append(judgeArgs(server, names...), "--runs=1", "--setting=full", "--judge=always")...)
	}
}

func judgeArgs(server *testkit.Server, names ...string) (args []string) {
	for _, name := range names {
		args = append(args, "--judge-model="+server.Model(name))
	}
	return args
}

func TestJurorsAreEachPaidOnceAndDisagreementIsDoubt(t *testing.T) {
	sh, server, jury := juryShell(t)
	wantCell := func(what string, performance float64, doubtful int) {
		t.Helper()
		cell := sh.onlyCell("full")
		wantSame(t, what, []any{*cell.Performance.Value, cell.Doubtful}, []any{performance, doubtful})
	}
	sh.ok(jury("fair")...)

	var estimate struct {
		Roles []struct {
			Model string
			Calls struct{ Likely int }
		}
	}
	sh.json(&estimate, append(jury("fair", "just"), "--dry-run", "--format=json")...)
	likely := make(map[string]int)
	for _, r := range estimate.Roles {
		likely[r.Model] += r.Calls.Likely
	}
	wantSame(t, "likely calls", []int{likely[server.Model("fair")], likely[server.Model("just")]}, []int{0, 2})

	sh.ok(jury("fair", "just")...)
	wantCell("two that agree", 100, 0)
	if out := sh.ok(jury("just", "fair", "just")...); strings.Contains(out.stderr, "scored again") {
		t.Errorf("the order of the flags matters: %s", out.stderr)
	}
	wantText(t, sh.ok(jury("just", "deaf", "fair")...).stdout, "judges disagree")
	wantCell("two against one", 100, 2)
	sh.ok(jury("deaf", "fair")...)
	wantCell("a tie", 0, 2)
	sh.ok("regrade")
	wantSame(t, "calls", callsOf(server), map[string]int{"m": 2, "fair": 2, "just": 2, "deaf": 2})

	sh.write("astray.yaml", fmt.Sprintf("judge-model: [%q, %q]\n", server.Model("deaf"), server.Model("fair")))
	sh.ok(runArgs(server, "--runs=1", "--setting=full", "--judge-model=")...)
	wantCell("an empty flag, for no judge", 100, 0)
	sh.ok(jury()...)
	wantCell("the jury of astray.yaml", 0, 2)
}

func TestAJudgeThatIsTheModelUnderTestIsWarnedOf(t *testing.T) {
	sh, server := sumsShell(t, 1, carefulAdder)
	sh.write("astray.yaml", fmt.Sprintf("models:\n  alias: %q\n  tuned: {model: %[1]q, extra: {top_p: 0.5}}\n", server.Model("m")))
	for _, name := range []string{server.Model("m"), "alias", "tuned", server.Model("other")} {
		out := sh.ok(runArgs(server, "--runs=1", "--setting=full", "--judge-model", name)...)
		var r struct {
			Runs []struct{ Models []struct{ Warnings []string } }
		}
		sh.json(&r, "report", "--format=json")
		warns := func(text string) bool { return strings.Contains(text, name+" is the model under test") }
		want := name != server.Model("other")
		wantSame(t, name+" before the run, and in the report",
			[]bool{warns(out.stderr), slices.ContainsFunc(r.Runs[0].Models[0].Warnings, warns)}, []bool{want, want})
	}
	twice := runArgs(server, "--judge-model=alias", "--judge-model", server.Model("m"))
	wantText(t, sh.exits(2, twice...).stderr, "would count twice")
}

const ratedRecords = `
- task_id: script
  task: script
  system: Be brief.
  turns:
    - user: Call me Ada.
    - user: Greet me.
      checks: [{rating: {criteria: It is warm., pass_mark: 7, reference: "Hello, Ada!"}}]
- task_id: custom
  task: custom
  prompt: Write a greeting for Ada.
  shards: [Write a greeting., It is for Ada.]
  checks:
    - checklist: {items: [{text: It names Ada., weight: 3}, It rhymes.], pass_mark: 0.75}
    - contains: Ada
`

// rater rates with the number in its name, and finds a checklist's second item met if that is 9.
func rater(c testkit.Call) testkit.Answer {
	if c.Model == "m" {
		return testkit.Answer{Text: "Hello there, Ada, and a very good morning to you!"}
	}
	if strings.Contains(c.Said("system")[0], `"score"`) {
		return testkit.Answer{Text: `{"reason": "So it seems.", "score": ` + c.Model + `}`}
	}
	return testkit.Answer{Text: fmt.Sprintf(`{"verdicts": [{"reason": "It does.", "verdict": "yes"}, {"verdict": %t}]}`, c.Model == "9")}
}

func TestRatingsAndChecklistsInARun(t *testing.T) {
	sh, server := newShell(t), testkit.NewServer(t, rater)
	sh.write("rated.yaml", ratedRecords)
	args := []string{"run", "--model", server.Model("m"), "--data=rated.yaml", "--runs=1", "--setting=sharded"}
	wantText(t, sh.exits(2, args...).stderr, "a rating check needs a judge", "a checklist check needs a judge")
	for jury, want := range map[string][]any{"6": {0.0, 0}, "7": {100.0, 0}, "6 9": {100.0, 1}, "7 9": {100.0, 0}} {
		sh.ok(slices.Concat(args, judgeArgs(server, strings.Fields(jury)...))...)
		script, custom := sh.onlyCell("script"), sh.onlyCell("sharded")
		wantSame(t, "the rating by "+jury, []any{*script.Performance.Value, script.Doubtful}, want)
		wantSame(t, "the checklist by "+jury, []any{*custom.Performance.Value, custom.Doubtful}, []any{100.0, 0})
	}
	var seen []string
	for _, c := range server.Calls() {
		if c.Model == "9" {
			seen = append(seen, c.Heard())
		}
	}
	wantSame(t, "questions to one judge", len(seen), 3)
	wantText(t, strings.Join(seen, "\n"), `system: "Be brief."`, `user: "Call me Ada."`, `"Hello, Ada!"`, `"Write a greeting for Ada."`)
}

func TestAJurorThatCannotBeReadIsAnErrorAndCostsTheOthersNothing(t *testing.T) {
	var mended atomic.Bool
	sh, server := newShell(t), testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if c.Model == "9" && !mended.Load() {
			c.Model = "11"
		}
		return rater(c)
	})
	sh.write("rated.yaml", ratedRecords)
	sh.write("replies.jsonl", `{"task_id": "script", "reply": "Hi."}`)
	grade := func(jury ...string) []string {
		return append([]string{"grade", "--data=rated.yaml", "replies.jsonl"}, judgeArgs(server, jury...)...)
	}
	wantText(t, sh.exits(1, grade("9", "4")...).stdout, `"score":null`, server.Model("9")+": no usable reply", "from 1 to 10")
	mended.Store(true)
	wantText(t, sh.ok(grade("9", "4")...).stdout, `"sure":false,"score":0`, "rated 6.5 of 10", "the judges disagree")
	wantText(t, sh.ok(grade("9")...).stdout, `"sure":true,"score":1`)
	wantSame(t, "calls", callsOf(server), map[string]int{"4": 1, "9": 3})
}

func TestNoJudgeIsAdvisedForATaskThatAsksNone(t *testing.T) {
	sh := newShell(t)
	sh.copyIn("worlds.jsonl")
	server := testkit.NewServer(t, func(testkit.Call) testkit.Answer {
		return testkit.Answer{Body: `{"choices": [{"message": {"role": "assistant", "content": "Let me"}, "finish_reason": "length"}]}`}
	})
	out := sh.ok("run", "--model", server.Model("m"), "--data=worlds.jsonl", "--runs=1", "--setting=full", "--max-tokens=5").stdout
	if wantText(t, out, "verdicts are unsure"); strings.Contains(out, "--judge-model") {
		t.Errorf("got %s", out)
	}
}
