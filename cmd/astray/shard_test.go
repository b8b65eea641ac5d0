package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/astray-eval/astray/internal/testkit"
)

type shardedJSON struct {
	TaskID                      string `json:"task_id"`
	Task, Status, Reason, Notes string
	ShardedBy                   string `json:"sharded_by"`
	Shards                      []struct{ Shard string }
	Runs                        int
	Full, Concat                float64
}

func shardedIn(t *testing.T, out output) (all []shardedJSON) {
	t.Helper()
	for line := range strings.Lines(out.stdout) {
		var rec shardedJSON
		if err := json.Unmarshal([]byte(line), &rec); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		all = append(all, rec)
	}
	return all
}

func statuses(t *testing.T, out output) string {
	t.Helper()
	var all []string
	for _, rec := range shardedIn(t, out) {
		all = append(all, rec.Status)
	}
	return strings.Join(all, " ")
}

// beadPrompts is a table of n prompts with no shards, for carefulAdder.
func beadPrompts(n int) string {
	table := "id,prompt,answer\n"
	for i := range n {
		table += fmt.Sprintf("box-%d,It holds %d red beads. It holds 2000 green beads. It holds 30000 blue beads. How many beads are in box %s?,%d\n", i, 100+i, boxName(i), 32100+i)
	}
	return table
}

func promptsShell(t *testing.T, n int, script func(testkit.Call) testkit.Answer) (*shell, *testkit.Server) {
	sh := newShell(t)
	sh.write("prompts.csv", beadPrompts(n))
	return sh, testkit.NewServer(t, script)
}

// callsDuring returns how many calls the server gets while do runs.
func callsDuring(server *testkit.Server, do func()) int {
	before := len(server.Calls())
	do()
	return len(server.Calls()) - before
}

func jsonAnswer(v any) testkit.Answer {
	text, _ := json.Marshal(v)
	return testkit.Answer{Text: string(text)}
}

var segmentLine = regexp.MustCompile(`(?m)^Segment (\d+): "(.*)"$`)

// cutter shards the prompts of beadPrompts, and else adds with care.
func cutter(c testkit.Call) testkit.Answer {
	if len(c.Said("assistant")) == 0 {
		return carefulAdder(c)
	}
	request := c.Said("user")[1] // after the example
	shards := make(map[string]string)
	for _, m := range segmentLine.FindAllStringSubmatch(request, -1) {
		shards["shard_"+m[1]] = strings.Replace(m[2], "It holds", "The box holds", 1)
	}
	if len(shards) > 0 {
		return jsonAnswer(shards)
	}
	parts := strings.Split(strings.Trim(strings.TrimPrefix(request, "Request: "), `"`), ". ")
	return jsonAnswer(map[string]any{"goal": parts[len(parts)-1], "facts": parts[:len(parts)-1]})
}

func TestShardByRuleGivesRecordsThatRun(t *testing.T) {
	sh, server := promptsShell(t, 2, carefulAdder)
	sh.write("prompts.csv", beadPrompts(2)+"short,What is 2 and 2?,4\nblank,Add 1. Add 2. What is the sum?,\nbox-0,Add 1. Add 2. What is the sum?,3\n")
	out := sh.exits(1, "shard", "prompts.csv")
	wantText(t, out.stderr, `prompts.csv:4: record "short"`, "fewer than 3", `record "blank"`, "duplicate id", "Wrote 2 of 5")
	if got := shardedIn(t, out); len(got) != 2 || got[0].ShardedBy != "rules" || got[0].Status != "unverified" || !strings.HasPrefix(got[0].Shards[0].Shard, "How many") {
		t.Errorf("records: %+v", got)
	}
	if _, err := os.Stat(sh.path("astray.db")); err == nil {
		t.Error("a store was made for nothing")
	}
	sh.write("sums.jsonl", out.stdout)
	sh.ok(runArgs(server, "--runs", "1")...)
	if c := sh.onlyCell("sharded"); c.Instructions != 2 || *c.Performance.Value != 100 {
		t.Errorf("cell: %+v", c)
	}
}

func TestShardFindsPromptsAndAnswers(t *testing.T) {
	const prompt = "A hen lays 3 eggs. There are 400 hens. How many eggs are there?"
	sh := newShell(t)
	sh.write("gsm.jsonl", `{"question": "`+prompt+`", "answer": "3 * 400 = <<3*400=1200>>1200\n#### 1,200"}`)
	sh.write("own.json", `[{"Ticket text": "`+prompt+`", "expected": 1200, "status": "open", "question": "other"}]`)
	sh.write("own.csv", "Our tickets\n\nTicket text;Expected;Status\n"+prompt+";1200;rejected\n")
	book := excelize.NewFile()
	_ = book.SetSheetRow("Sheet1", "A2", &[]any{"Ticket text", "Expected"})
	_ = book.SetSheetRow("Sheet1", "A3", &[]any{prompt, 1200})
	if err := book.SaveAs(sh.path("own.xlsx")); err != nil {
		t.Fatal(err)
	}
	wantText(t, sh.ok("shard", "gsm.jsonl").stdout, `"task_id":"1"`, `"task":"math"`, `#### 1,200"`)
	for _, file := range []string{"own.json", "own.csv", "own.xlsx"} {
		wantText(t, sh.ok("shard", file, "--prompt-column", "ticket text", "--answer-column", "Expected").stdout,
			`"status":"unverified"`, `"task":"custom"`, `"prompt":"`+prompt+`"`, `"checks":[{"number":"1200"}]`)
	}
	wantText(t, sh.exits(2, "shard", "own.json").stderr, `no column "answer"`, "--answer-column", "expected")
	wantText(t, sh.exits(2, "shard", "own.json", "--prompt-column", "text").stderr, `no column "text"`, "ticket text")
	wantText(t, sh.exits(2, "shard", "own.csv").stderr, "--prompt-column")
	wantText(t, sh.exits(2, "shard", "gsm.jsonl", "--verify").stderr, "--verify-model")
	wantText(t, sh.exits(2, "shard", "gsm.jsonl", "--format", "xml").stderr, "jsonl, csv, yaml")
}

func TestShardSendsAFailedCheckBackToTheModel(t *testing.T) {
	sh, server := promptsShell(t, 1, func(c testkit.Call) testkit.Answer {
		a := cutter(c)
		if len(c.Said("user")) == 2 {
			a.Text = strings.Replace(a.Text, "2000", "2500", 1)
		}
		return a
	})
	got := shardedIn(t, sh.ok("shard", "prompts.csv", "--model", server.Model("m")))
	if len(got) != 1 || got[0].ShardedBy != server.Model("m") || got[0].Shards[2].Shard != "The box holds 2000 green beads" {
		t.Errorf("records: %+v", got)
	}
	calls := server.Calls()
	if len(calls) != 4 {
		t.Fatalf("%d calls, want 2 for each step", len(calls))
	}
	wantText(t, calls[1].Heard(), "not in the request word for word")
	wantText(t, calls[3].Heard(), `shard 3 loses "2000"`)
}

func TestShardWritesNothingOfNonsense(t *testing.T) {
	for _, nonsense := range []string{"", "Bananas.", `{}`, `{"goal": "a", "facts": ["b", "c"]}`} {
		sh, server := promptsShell(t, 2, func(testkit.Call) testkit.Answer { return testkit.Answer{Text: nonsense} })
		out := sh.exits(1, "shard", "prompts.csv", "--model", server.Model("m"), "--verify")
		if wantText(t, out.stderr, `"box-0"`, `"box-1"`); out.stdout != "" || len(server.Calls()) != 6 {
			t.Errorf("%q: %d calls, want 3 for each prompt, and printed %q", nonsense, len(server.Calls()), out.stdout)
		}
	}
}

func TestShardResumesWithoutPayingAgain(t *testing.T) {
	var answered, limit atomic.Int32
	sh, server := promptsShell(t, 4, func(c testkit.Call) testkit.Answer {
		if answered.Load() >= limit.Load() {
			return testkit.Answer{Status: http.StatusUnauthorized, Text: "the key has expired"}
		}
		answered.Add(1)
		return cutter(c)
	})
	args := []string{"shard", "prompts.csv", "--model", server.Model("m"), "--verify", "--concurrency", "1"}
	const all = 4 * (2 + 3*5)
	for _, stop := range []int32{3, 7, 30} {
		limit.Store(stop)
		wantText(t, sh.exits(1, args...).stderr, "expired")
		dry := sh.ok(append(args, "--dry-run")...).stdout
		var low, high int32
		if _, err := fmt.Sscanf(dry[strings.Index(dry, "Expect"):], "Expect %d to %d", &low, &high); err != nil || all-stop < low || all-stop > high {
			t.Errorf("with %d calls left: %s", all-stop, dry)
		}
	}
	limit.Store(1000)
	if got := statuses(t, sh.ok(args...)); got != "kept kept kept kept" || answered.Load() != all {
		t.Errorf("%s after %d calls, want %d", got, answered.Load(), all)
	}
	if n := callsDuring(server, func() {
		wantText(t, sh.ok(append(args, "--dry-run")...).stdout, "0 conversations to play")
		sh.ok(args...)
	}); n > 0 {
		t.Errorf("%d calls for a finished job", n)
	}
}

func TestShardKeepsToOneBudgetAcrossStarts(t *testing.T) {
	sh, server := promptsShell(t, 4, cutter)
	sh.write("astray.yaml", "models: {m: {model: '"+server.Model("m")+"'}}\nprices: {m: {input: 0, output: 1000}}\nmax-tokens: 50\n")
	args := []string{"shard", "prompts.csv", "--model", "m", "--verify", "--budget"}
	for _, budget := range []string{"0.3", "0.5"} { // the first ends among the drafts, the second in their verification
		if n := callsDuring(server, func() { wantText(t, sh.exits(1, append(args, budget)...).stderr, "budget") }); n == 0 {
			t.Errorf("$%s bought nothing", budget)
		}
		if n := callsDuring(server, func() { sh.exits(1, append(args, budget)...) }); n > 0 {
			t.Errorf("$%s bought %d more calls at a second start", budget, n)
		}
	}
	if got := statuses(t, sh.ok(append(args, "1")...)); got != "kept kept kept kept" || len(server.Calls()) != 4*17 {
		t.Errorf("%s after %d calls", got, len(server.Calls()))
	}
}

// sevenInTen passes what script passes, but only for 70% of the seeds.
func sevenInTen(script func(testkit.Call) testkit.Answer) func(testkit.Call) testkit.Answer {
	return func(c testkit.Call) testkit.Answer {
		if *c.Seed%10 >= 7 {
			return answerIs(-1)
		}
		return script(c)
	}
}

func TestVerificationRejectsALostFactAndAnOrder(t *testing.T) {
	sh, server := promptsShell(t, 0, sevenInTen(func(c testkit.Call) testkit.Answer {
		n := 0
		for _, step := range regexp.MustCompile(`(?i)start with 5|then double|then add 3|in pairs`).FindAllString(c.Heard(), -1) {
			switch strings.ToLower(step) {
			case "start with 5":
				n = 5
			case "then double", "in pairs":
				n *= 2
			case "then add 3":
				n += 3
			}
		}
		if strings.Contains(c.Heard(), "double the start") && strings.Contains(c.Heard(), "add 3 last") {
			n = 13
		}
		return answerIs(n)
	}))
	// No rule can find fault with any of these.
	sh.write("set.csv", `id,prompt,answer,shard 1,shard 2,shard 3,shard 4
sound,Start with 5. Then double it. Then add 3. What is it?,13,What is it?,start with 5,double the start,add 3 last
lost,Start with 5. They come in pairs. Count the shoes.,10,Count the shoes.,start with 5,they are shoes
order,Start with 5. Then double it. Then add 3. What is it?,13,What is it?,start with 5,then double it,then add 3
`)
	out := sh.ok("shard", "set.csv", "--model", server.Model("m"), "--verify")
	got := shardedIn(t, out)
	if got[0].Status == "rejected" || got[1].Status != "rejected" || got[2].Status != "rejected" || got[1].Concat != 0 || got[1].Full == 0 {
		t.Fatalf("records: %+v", got)
	}
	wantText(t, got[1].Reason, "lose something")
	wantText(t, got[2].Reason, "order")
	if paid := 3 * (got[0].Runs + got[1].Runs + got[2].Runs); len(server.Calls()) != paid || got[1].Runs > 10 {
		t.Errorf("%d calls, though the verdicts rest on %d: %+v", len(server.Calls()), paid, got)
	}

	sh.write("sums.jsonl", out.stdout)
	run := sh.ok(runArgs(server, "--runs", "1")...)
	wantText(t, run.stderr, "status is rejected: 2")
	wantText(t, strings.Join(strings.Fields(run.stdout), " "), "2 records left out", "depend on their order")
	if c := sh.onlyCell("full"); c.Instructions != 1 {
		t.Errorf("%d instructions were played", c.Instructions)
	}
}

func TestVerificationSeldomRejectsFaultlessShards(t *testing.T) {
	const n = 100
	sh, server := promptsShell(t, n, sevenInTen(carefulAdder))
	got := statuses(t, sh.ok("shard", "prompts.csv", "--verify", "--verify-model", server.Model("m")))
	kept, rejected := strings.Count(got, "kept"), strings.Count(got, "rejected")
	if t.Logf("of %d, %d kept and %d rejected, in %d calls", n, kept, rejected, len(server.Calls())); rejected > n*5/100 || kept < n*2/3 {
		t.Fail()
	}
}

func TestVerifyingAgainPlaysOnlyWhatChanged(t *testing.T) {
	sh, server := promptsShell(t, 0, carefulAdder)
	sh.write("prompts.jsonl", `{"id": 7, "prompt": "It holds 1 red bead.\n=It holds 2 green beads, \"é\" <b>.\nIt holds 4 blue beads: no\nHow many beads?\n", "answer": 7, "notes": "=1+1", "group": 3}
{"id": "gsm", "question": "It holds 10 red beads. It holds 20 green beads. It holds 40 blue beads. How many beads?", "answer": "10+20+40\n#### 70"}
{"id": "true", "system": "Be brief.", "prompt": "It holds 5 red beads. It holds 6 green beads. It holds 8 blue beads. How many beads?", "checks": [{"number": 19.0}, {"not_contains": "null"}]}`)
	verify := func(file string, wantCalls int, more ...string) (out output) {
		t.Helper()
		args := append([]string{"shard", file, "--verify", "--verify-model", server.Model("m")}, more...)
		if n := callsDuring(server, func() { out = sh.ok(args...) }); n != wantCalls {
			t.Fatalf("%s took %d calls, want %d\n%s", file, n, wantCalls, out.stdout)
		}
		return out
	}
	table := verify("prompts.jsonl", 45, "--format", "csv").stdout
	wantText(t, table, "'=1+1", "'=It holds")
	sh.write("review.csv", table)
	sh.write("review.yaml", verify("review.csv", 0, "--format", "yaml").stdout)
	again := verify("review.yaml", 0, "--store", "elsewhere.db")
	if got := shardedIn(t, again); statuses(t, again) != "kept kept kept" || got[0].Notes != "=1+1" || got[0].Runs != 5 || got[0].Full != 100 {
		t.Errorf("after two conversions: %+v", got)
	}

	edit := func(pairs ...string) string {
		sh.write("edited.csv", strings.NewReplacer(pairs...).Replace(table))
		return "edited.csv"
	}
	const shard = ",It holds 20 green beads.,"
	for _, c := range []struct {
		name, want string
		edits      []string
		calls      int
	}{
		{name: "a note", edits: []string{"'=1+1", "fine"}, want: "kept kept kept"},
		{name: "a shard", edits: []string{shard, ",There are 20 green ones.,"}, calls: 15, want: "kept kept kept"},
		{name: "a number, which a rule finds", edits: []string{shard, ",It holds 21 green beads.,"}, want: "kept rejected kept"},
		{name: "a status", edits: []string{"gsm,kept", "gsm,Rejected"}, want: "kept rejected kept"},
	} {
		out := verify(edit(c.edits...), c.calls)
		sh.write("once.jsonl", out.stdout)
		if got := statuses(t, out); got != c.want || verify("once.jsonl", 0).stdout != out.stdout {
			t.Errorf("after editing %s: %s, want %s, and the same again", c.name, got, c.want)
		}
	}
	if got := statuses(t, sh.ok("shard", edit(shard, ",20 green beads too.,"))); got != "kept unverified kept" {
		t.Errorf("an edit with no --verify: %s", got)
	}
	byRule := sh.ok("shard", edit(shard, ",It holds 20 green beads from Italy.,")).stdout
	sh.write("overruled.jsonl", strings.Replace(byRule, `"status":"rejected"`, `"status":"unverified"`, 1))
	if got := statuses(t, verify("overruled.jsonl", 15)); got != "kept kept kept" {
		t.Errorf("a rule that was overruled: %s", got)
	}
	wantText(t, sh.exits(2, "data", "check", edit("gsm,kept", "gsm,reject")).stderr, `"reject"`, "rejected")

	for i, file := range []string{"review.csv", "review.yaml"} {
		args := []string{"run", "--model", server.Model("m"), "--data", file, "--setting", "full,concat", "--runs", "6", "--name", fmt.Sprint("run-", i)}
		wantText(t, sh.ok(append(args, "--dry-run")...).stdout, "6 conversations to play, 30 already stored")
		if n := callsDuring(server, func() { sh.ok(args...); sh.ok(args...) }); n != 6 {
			t.Errorf("%s: %d calls, want only the sixth runs", file, n)
		}
		scored := 0
		for _, c := range sh.readReport().Cells {
			scored += c.Conversations
		}
		wantSame(t, "conversations in the report", scored, 36)
	}
}

func TestAFailedConversationLeavesItsRecordUnverified(t *testing.T) {
	var broken atomic.Bool
	sh, server := promptsShell(t, 3, func(c testkit.Call) testkit.Answer {
		if broken.Load() && strings.Contains(c.Heard(), "- It holds 101") {
			return testkit.Answer{Status: http.StatusBadRequest, Text: "the content filter objects"}
		}
		return carefulAdder(c)
	})
	args := []string{"shard", "prompts.csv", "--verify", "--verify-model", server.Model("m")}
	broken.Store(true)
	if out := sh.exits(1, args...); statuses(t, out) != "kept unverified kept" || !strings.Contains(out.stderr, "filter") {
		t.Errorf("%+v", out)
	}
	broken.Store(false)
	if n := callsDuring(server, func() { wantSame(t, "statuses", statuses(t, sh.ok(args...)), "kept kept kept") }); n != 10 {
		t.Errorf("%d calls, want the 10 that failed", n)
	}
}

func TestRubricAndCommandChecksFromATable(t *testing.T) {
	grep := testkit.Program(t, "grep")
	sh, server := promptsShell(t, 0, func(c testkit.Call) testkit.Answer {
		if c.Model == "judge" {
			return testkit.Answer{Text: "```json\n" + `{"verdicts": [{"reason": "It greets her by name.", "verdict": "yes"}]}` + "\n```"}
		}
		return testkit.Answer{Text: "Dear Noor, do join us for a bite on Friday; $(touch pwned)."}
	})
	const prompt = "Write an invitation. It is for Noor. Lunch is on Friday."
	sh.write("prompts.csv", "id,prompt,check,answer\n"+
		"warm,"+prompt+",rubric,The tone is warm.\nday,"+prompt+",command,"+grep+" -q Friday\nplace,"+prompt+",command,"+grep+" -q Mill\n")
	args := []string{"shard", "prompts.csv", "--model", server.Model("m"), "--verify"}
	if wantText(t, sh.exits(2, args...).stderr, "--judge-model", "--allow-commands"); len(server.Calls()) > 0 {
		t.Error("the model was paid before the checks were known to work")
	}
	graders := []string{"--judge-model", server.Model("judge"), "--allow-commands"}
	out := sh.ok(slices.Concat([]string{"shard", "prompts.csv", "--verify-model", server.Model("m"), "--verify"}, graders)...)
	wantSame(t, "statuses", statuses(t, out), "kept kept unverified")
	sh.write("sums.jsonl", out.stdout)
	wantText(t, sh.exits(2, runArgs(server)...).stderr, "--judge-model", "--allow-commands")
	sh.ok(runArgs(server, append(graders, "--runs", "1")...)...)
	if c := sh.onlyCell("sharded"); int(*c.Performance.Value) != 66 {
		t.Errorf("performance %v, want two of three", *c.Performance.Value)
	}
	if stored, err := os.ReadFile(sh.path("astray.db")); err != nil || !strings.Contains(string(stored), "It greets her by name.") {
		t.Errorf("the judge's reason is not stored: %v", err)
	}
	if _, err := os.Stat(sh.path("pwned")); err == nil {
		t.Error("a shell read the reply")
	}
}
