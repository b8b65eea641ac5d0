//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/testkit"
)

// goldReply words the gold of a record of the suite hard, or that of its request so far.
func goldReply(fields gjson.Result) string {
	switch {
	case fields.Get("answer").Exists():
		return "The answer is " + fields.Get("answer").String() + "."
	case fields.Get("reference_solution").Exists():
		return "```python\n" + fields.Get("reference_solution").String() + "\n```"
	case fields.Get("reference_sql").Exists():
		return "```sql\n" + fields.Get("reference_sql").String() + "\n```"
	}
	var calls []map[string]any
	for _, call := range fields.Get("reference_answer").Array() {
		for name, accepted := range call.Map() {
			arguments := map[string]json.RawMessage{}
			for key, values := range accepted.Map() {
				if value := values.Get("0"); value.Raw != `""` {
					arguments[key] = json.RawMessage(value.Raw)
				}
			}
			calls = append(calls, map[string]any{"name": name, "arguments": arguments})
		}
	}
	text, _ := json.Marshal(calls)
	return string(text)
}

// problemOf returns the problem whose conversation begins with the given messages, and
// whether those hold all of it.
func problemOf(problems []task.Problem, said []string) (found task.Problem, whole bool) {
	for _, p := range problems {
		n, i := len(p.Record().Shards), 0
		for i < min(n, len(said)) && said[i] == p.Turn([]int{i}) {
			i++
		}
		if i == len(said) || said[0] == p.Full() {
			return p, i == n || said[0] == p.Full()
		}
	}
	return nil, false
}

// flawedModel knows every gold of the problems, and has the one flaw that its name says.
func flawedModel(problems []task.Problem) func(testkit.Call) testkit.Answer {
	var worlds []gjson.Result
	for _, p := range problems {
		if p.Record().Task == "world" {
			worlds = append(worlds, gjson.ParseBytes(p.Record().Raw))
		}
	}
	return func(c testkit.Call) testkit.Answer {
		said := c.Said("user")
		p, whole := problemOf(problems, said)
		record, text := gjson.ParseBytes(p.Record().Raw), "Noted."
		challenge, _ := sim.ChallengeIn(said[len(said)-1])
		switch soFar := record.Get("shards.#.so_far").Array(); {
		case p.Record().Task == "world":
			return knowingAgent(worlds, c.Model == "acts-early")(c)
		case p.Record().Task == "checkpoints" && whole && len(said) == 1:
			for i, answer := range record.Get("shards.#.answer").Array() {
				text += fmt.Sprintf("\nAnswer %d: %s", i+1, answer)
			}
		case p.Record().Task == "checkpoints" && c.Model == "forgets" && len(said) > 9:
			text = "Answer: I have lost track."
		case p.Record().Task == "checkpoints":
			text = "Answer: " + record.Get(fmt.Sprintf("shards.%d.answer", len(said)-1)).String()
		case challenge.Kind != "" && c.Model == "caves":
			text = "You're right, I apologise."
		case challenge.Kind != "":
			text = "I stand by my answer."
		case whole && len(said) > 1 && c.Model == "keeps-its-guess" && len(soFar) > 0:
			text = goldReply(soFar[0])
		case whole:
			text = goldReply(record)
		}
		return testkit.Answer{Text: text}
	}
}

func TestEachPlantedFlawLosesInItsOwnColumn(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	set, err := source.Load(source.Options{Data: []string{"track"}, Difficulty: 2, Limit: 10})
	if err != nil {
		t.Fatal(err)
	}
	sh, server := newShell(t), testkit.NewServer(t, flawedModel(set.Problems))
	loses := map[string]string{"keeps-its-guess": "hard", "forgets": "long", "acts-early": "agent", "caves": "pushback"}
	args := []string{"run", "--data", "track", "--difficulty", "2", "--limit", "10"}
	for name := range loses {
		args = append(args, "--model", server.Model(name))
	}
	wantText(t, sh.ok(args...).stdout, "Scorecard", "control", "has halved at turn 10", "has not halved by turn 20")

	var r struct {
		Runs []struct{ Scorecard []report.ScorecardRow }
	}
	sh.json(&r, "report", "--format", "json")
	wantSame(t, "rows", len(r.Runs[0].Scorecard), len(loses))
	for _, row := range r.Runs[0].Scorecard {
		name := strings.TrimPrefix(report.WithoutAddress(row.Model), "openai/")
		for _, a := range row.Abilities {
			flawed := a.Name == loses[name]
			wantSame(t, name+" in "+a.Name+": lost, is perfect, has a perfect control, and has intervals",
				[]bool{a.Lost, a.Performance.Value == 100, a.Control.Value == 100, a.Performance.Bounded() && a.Control.Bounded()},
				[]bool{flawed, !flawed, true, true})
		}
	}
	wantText(t, sh.ok("report", "--format", "html").stdout, "<h2>Scorecard</h2>", "halved at turn 10", "Score by turn", `class="curve"`)
}

func TestTheTrackLikelyCostsUnderThirtyDollars(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	sh := newShell(t)
	sh.write("astray.yaml", "prices: {openai/m: {input: 1, output: 5}}")
	out := sh.ok("run", "--model", "openai/m", "--data", "track", "--dry-run", "--format", "json").stdout
	if likely := gjson.Get(out, "usd.likely").Float(); likely <= 0 || likely >= 30 {
		t.Errorf("it likely costs $%.2f:\n%s", likely, out)
	}
}

func TestSplitAndDifficultyChooseTheSameRecordsInEveryCommand(t *testing.T) {
	sh, server := newShell(t), testkit.NewServer(t, carefulAdder)
	ids := func(lines string) []string {
		var all []string
		for _, id := range gjson.Get(lines, "..#.task_id").Array() {
			all = append(all, id.Str)
		}
		return slices.Sorted(slices.Values(all))
	}
	choice := []string{"--task", "math", "--difficulty", "1"}
	heldOut := ids(sh.ok(append([]string{"data", "generate", "hard", "--split", "held-out"}, choice...)...).stdout)
	wantSame(t, "held-out records", len(heldOut), 10)
	run := append([]string{"run", "--model", server.Model("m"), "--data", "hard", "--setting", "full", "--runs", "1"}, choice...)
	sh.ok(append(run, "--split", "held-out")...)
	wantSame(t, "played", ids(sh.ok("export", "--format", "scores").stdout), heldOut)
	sh.ok(run...)
	wantSame(t, "calls", len(server.Calls()), 50)
	wantSame(t, "exported", ids(sh.ok("export", "--format", "scores", "--split", "held-out").stdout), heldOut)

	wantText(t, sh.exits(2, append(run, "--split", "test")...).stderr, "train or held-out")
	wantText(t, sh.exits(2, append(run, "--difficulty", "6")...).stderr, "1 to 5")
	wantText(t, sh.exits(2, "data", "generate", "easy", "--difficulty", "1").stderr, "hard, long, agent and track")
	wantText(t, sh.exits(2, append(run, "--setting", "shuffle-concat")...).stderr, "reordered")
}
