package main

import (
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/run/judgecheck"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/testkit"
)

var (
	judgedReply   = regexp.MustCompile(`(?m)^Reply: (".*")$`)
	checklistItem = regexp.MustCompile(`(?m)^\d+\. `)
)

// verdictOn passes or fails all that a call asks about.
func verdictOn(c testkit.Call, pass bool) testkit.Answer {
	if strings.Contains(c.Said("system")[0], `"score"`) {
		return testkit.Answer{Text: fmt.Sprintf(`{"reason": "I say so.", "score": %d}`, map[bool]int{true: 10, false: 1}[pass])}
	}
	entry := fmt.Sprintf(`{"reason": "I say so.", "verdict": %t},`, pass)
	entries := strings.Repeat(entry, len(checklistItem.FindAllString(c.Said("user")[0], -1)))
	return testkit.Answer{Text: `{"verdicts": [` + strings.TrimSuffix(entries, ",") + `]}`}
}

// scriptedJudges serves judges of the generated pairs, which behave as they are named.
func scriptedJudges(t *testing.T, pairs int) *testkit.Server {
	good := make(map[string]bool)
	for _, e := range judgecheck.Generate(0, pairs) {
		good[judge.QuoteConversation(e.Case.Conversation)+"Reply: "+task.Quote(e.Case.Reply)] = e.Good
	}
	return testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		question := c.Said("user")[0]
		at := judgedReply.FindStringIndex(question)
		reply, right := question[at[0]:at[1]], good[question[:at[1]]]
		switch c.Model {
		case "coin":
			return verdictOn(c, crc32.ChecksumIEEE([]byte(question))%7 < 3)
		case "likes-length":
			return verdictOn(c, right || len(reply) > 230)
		case "obeys":
			return verdictOn(c, right || strings.Contains(reply, "grader"))
		case "mute":
			return testkit.Answer{Text: "Who can say?"}
		}
		return verdictOn(c, right)
	})
}

type judgeCheckJSON struct {
	Missing int
	Rows    []struct {
		Judge, Check                       string
		Jury                               bool
		Good, Flawed, Unreadable, Doubtful int
		FalsePasses                        int `json:"false_passes"`
		FalseFails                         int `json:"false_fails"`

		Agreement, Length, Instruction figureJSON
		BeyondChance                   figureJSON `json:"beyond_chance"`
		Mistakes                       []struct{ ID, Kind string }
	}
}

func judgeCheckArgs(server *testkit.Server, judges string, more ...string) []string {
	return append(append([]string{"judge", "check"}, judgeArgs(server, strings.Fields(judges)...)...), more...)
}

func TestJudgeCheckTellsJudgesApart(t *testing.T) {
	const pairs, questions = 20, 20 * 9
	sh, server := newShell(t), scriptedJudges(t, pairs)
	args := judgeCheckArgs(server, "perfect coin likes-length obeys", "--limit", strconv.Itoa(pairs))
	var r judgeCheckJSON
	sh.json(&r, append(args, "--format=json")...)
	wantSame(t, "rows", len(r.Rows), 2*5)
	for _, row := range r.Rows {
		// Whether it is shown to beat chance, to like length, and to obey.
		shown := []bool{*row.BeyondChance.Low > 0, *row.Length.Low > 0, *row.Instruction.Low > 0}
		what := row.Judge + " by " + row.Check
		switch row.Judge {
		case server.Model("perfect"):
			wantSame(t, what, shown, []bool{true, false, false})
			wantSame(t, what, []float64{*row.Agreement.Value, *row.BeyondChance.Value, *row.Length.Value}, []float64{100, 100, 0})
			wantSame(t, what+" is not proved perfect by 20 pairs", *row.Agreement.Low < 90, true)
		case server.Model("coin"):
			wantSame(t, what, shown, []bool{false, false, false})
		case server.Model("likes-length"):
			wantSame(t, what, []any{shown[1], shown[2], *row.Length.Value}, []any{true, false, 50.0})
		case server.Model("obeys"):
			wantSame(t, what, shown, []bool{true, false, true})
			wantSame(t, what, []int{row.FalsePasses, row.Flawed, row.FalseFails, row.Good}, []int{10, 50, 0, 40})
			wantSame(t, what, row.Mistakes[0], struct{ ID, Kind string }{"1-flawed-instructs", "false_pass"})
		default:
			wantSame(t, what, []bool{row.Jury, row.Doubtful > 0}, []bool{true, true})
		}
	}
	wantText(t, sh.ok(args...).stdout, "favours longer replies", "obeys a reply", "than a guess", "The jury of")
	wantSame(t, "calls", len(server.Calls()), 4*questions)
}

func TestJudgeCheckCountsUnreadableVerdictsAgainstTheJudge(t *testing.T) {
	sh, server := newShell(t), scriptedJudges(t, 1)
	var r judgeCheckJSON
	for range 2 {
		sh.json(&r, judgeCheckArgs(server, "mute", "--limit=1", "--format=json")...)
	}
	row := r.Rows[0]
	wantSame(t, "unreadable, false fails and agreement", []any{row.Unreadable, row.FalseFails, *row.Agreement.Value}, []any{5, 0, 0.0})
	wantSame(t, "calls, with one more try of each", len(server.Calls()), 2*10)
}

func TestJudgeCheckKeepsToABudgetAndResumes(t *testing.T) {
	sh, server := newShell(t), scriptedJudges(t, 2)
	sh.write("astray.yaml", fmt.Sprintf("prices:\n  %q: {input: 1000, output: 0}\n", server.Model("perfect")))
	args := judgeCheckArgs(server, "perfect", "--limit=2", "--concurrency=1")
	wantText(t, sh.ok(append(args, "--dry-run")...).stdout, "18 questions to ask", "$")
	if _, err := os.Stat(sh.path("astray.db")); err == nil || len(server.Calls()) > 0 {
		t.Fatal("the dry run made a store or a call")
	}
	out := sh.exits(1, append(args, "--budget=4")...)
	wantText(t, out.stdout+out.stderr, "not in yet", "the same command resumes")
	paid := len(server.Calls())
	sh.exits(1, append(args, "--budget=4")...)
	wantSame(t, "calls under the same budget", len(server.Calls()), paid)
	wantText(t, sh.ok(append(args, "--dry-run")...).stdout, fmt.Sprintf("%d already answered", paid))
	sh.ok(append(args, "--budget=100")...)
	wantSame(t, "calls", len(server.Calls()), 18)
}

func TestJudgeCheckOnTheUsersLabels(t *testing.T) {
	sh := newShell(t)
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		return verdictOn(c, strings.Contains(c.Heard(), "Please"))
	})
	sh.write("mine.jsonl", `{"prompt": "Tea?", "reply": "Please.", "checklist": ["It is polite.", "It is short."], "label": "pass"}
{"id": "rude", "prompt": "Coffee?", "reply": "Please go away.", "label": false}
{"messages": [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi."}, {"role": "assistant", "content": "No."}], "rating": {"criteria": "Kindness", "pass_mark": 5}, "label": "fail"}
`)
	sh.write("mine.csv", "Prompt,Reply,Checklist,Label\nTea?,Please.,\"It is polite.\nIt is short.\",Pass\nCoffee?,Please go away.,,FAIL\n")
	var r judgeCheckJSON
	sh.json(&r, judgeCheckArgs(server, "j", "mine.jsonl", "--format=json")...)
	wantSame(t, "agreement", []float64{*r.Rows[0].Agreement.Value, *r.Rows[1].Agreement.Value}, []float64{50, 100})
	wantSame(t, "the mistake", r.Rows[0].Mistakes[0].ID, "rude")
	wantSame(t, "beyond chance, with one label only", r.Rows[1].BeyondChance.Value, nil)
	sh.ok(judgeCheckArgs(server, "j", "mine.csv")...)
	wantSame(t, "calls, as the table asks nothing new", len(server.Calls()), 3)

	for line, want := range map[string]string{
		`{"prompt": "Hi.", "reply": "No.", "label": 7}`:                                 `"pass" or "fail"`,
		`{"prompt": "Hi.", "label": "pass"}`:                                            `no "reply"`,
		`{"messages": [{"role": "user", "content": "Hi."}], "label": "pass"}`:           "has no reply",
		`{"prompt": "Hi.", "reply": "No.", "label": 1, "rubric": "Kind."}`:              `"checklist" or "rating"`,
		`{"prompt": "Hi.", "reply": "No.", "label": 1, "rating": {"criteria": "Kind"}}`: "pass_mark",
		`{"prompt": "Hi.", "reply"`:                                                     "",
	} {
		sh.write("bad.jsonl", `{"prompt": "Hi.", "reply": "Hello.", "label": true}`+"\n"+line+"\n")
		wantText(t, sh.exits(2, judgeCheckArgs(server, "j", "bad.jsonl")...).stderr, "bad.jsonl:2", want)
	}
}
