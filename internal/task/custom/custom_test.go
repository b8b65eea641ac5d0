package custom

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/testkit"
)

const invitationFields = `"prompt": "Invite Noor to lunch on Friday at the Old Mill.",
	"shards": ["write a short invitation", "it is for Noor", "lunch on Friday", "at the Old Mill"]`

func load(fields string) (task.Problem, error) {
	rec, err := data.Parse([]byte(`{"task_id": "c", "task": "custom", `+fields+`}`), data.Position{File: "own.jsonl", Line: 2})
	if err != nil {
		return nil, err
	}
	return Load(rec)
}

func mustLoad(t testing.TB, fields string) task.Problem {
	t.Helper()
	p, err := load(fields)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func invitation(t testing.TB, checks string) task.Problem {
	t.Helper()
	return mustLoad(t, invitationFields+`, "checks": `+checks)
}

func grade(t *testing.T, p task.Problem, env task.Env, answer string) task.Verdict {
	t.Helper()
	v, err := p.Grade(t.Context(), env, answer)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestChecks(t *testing.T) {
	for _, c := range []struct {
		check      string
		pass, fail []string
	}{
		{`{"contains": "old mill"}`, []string{"The OLD Mill.", "old\u00a0mills"}, []string{"old-mill"}},
		{`{"contains": "Café d'Été"}`, []string{"CAFE\u0301 D’ÉTÉ"}, []string{"Cafe d'Ete"}},
		{`{"contains": 12.50}`, []string{"$12.50"}, []string{"12.5"}},
		{`{"contains": "Noor", "regex": null}`, []string{"noor"}, []string{"Nur"}},
		{`{"not_contains": "sorry"}`, []string{"Yes."}, []string{"SORRY!"}},
		{`{"word": "no"}`, []string{"No.", "I know: no"}, []string{"Noor", "know", "noël"}},
		{`{"word": "0042"}`, []string{"Order 0042."}, []string{"42", "00421", "0042.5", "1.0042"}},
		{`{"word": "750"}`, []string{"**750**", "750, 751", "1,750 or 750,5"}, []string{"1,750", "750,000"}},
		{`{"contains": "4 Elm Row"}`, []string{"**4** Elm _Row_", "[4 Elm](https://a.example) `Row`"}, []string{"4 * Elm Row"}},
		{`{"contains": "**Note**"}`, []string{"**note**"}, []string{"Note"}},
		{`{"contains": "23"}`, []string{"2`3`"}, []string{"2*3", "2**3", "2_3"}},
		{`{"not_contains": "code 77"}`, []string{"code 7"}, []string{"code **77**", "*code* 77"}},
		{`{"not_contains": "**"}`, []string{"plain"}, []string{"**bold**"}},
		{`{"regex": "^Total: \\$5$"}`, []string{"## **Total:** \\$5"}, []string{"Total: $50"}},
		{`{"word": "C++"}`, []string{"Use c++17"}, []string{"Use C", "ABC++"}},
		{`{"word": "東京"}`, []string{"首都は東京です"}, []string{"京都"}},
		{`{"regex": "(?m)^Dear \\w+"}`, []string{"Hi\nDear Noor"}, []string{"dear Noor"}},
		{`{"equals": "Yes"}`, []string{" Yes\n"}, []string{"Yes, it is", "Yesterday"}},
		{`{"equals": 42}`, []string{"42"}, []string{"420"}},
		{`{"number": 1198}`, []string{"$1,198.00", "1198 dollars"}, []string{"11980", "-1198", "none"}},
		{`{"number": "1/2"}`, []string{"0.5"}, []string{"1"}},
		{
			`{"json": {"to": {"name": "Noor"}, "seats": 2, "days": ["Fri"], "note": null}}`,
			[]string{"Like {\"x\": 1}:\n```json\n" + `{"to": {"name": "Noor", "id": 7}, "seats": 2.0, "days": ["Fri"], "note": null}` + "\n```\nSee [1]."},
			[]string{
				`{"to": {"name": "Noor"}, "seats": 2, "days": ["Fri"]}`,
				`{"to": {"name": "Noor"}, "seats": "2", "days": ["Fri"], "note": null}`,
				`{"to": {"name": "Noor"}, "seats": 2, "days": ["Fri", "Sat"], "note": null}`,
				`{"to": "Noor", "seats": 2, "days": ["Fri"], "note": {}}`,
				`{"to": {"name": "Noor"}, "seats": 2`,
				strings.Repeat("[", 20_000),
			},
		},
		{`{"json": "[1, 12345678901234567891]"}`, []string{"[1,12345678901234567891]"}, []string{"[1,12345678901234567890]"}},
	} {
		p := invitation(t, "["+c.check+"]")
		for want, answers := range [][]string{c.fail, c.pass} {
			for _, answer := range answers {
				if got := grade(t, p, task.Env{}, answer); got.Score != float64(want) {
					t.Errorf("%s on %.100q = %+v, want %d", c.check, answer, got, want)
				}
			}
		}
	}
}

func TestWhichJSONIsTheAnswer(t *testing.T) {
	const object, array = `{"room": 4}`, `[3, 9]`
	for _, c := range []struct {
		want, reply string
		score       float64
		unsure      bool
	}{
		{object, `Here: {"room": 4}. With no booking you get {}.`, 1, false},
		{object, "```json\n{\"room\": 4}\n```\nErrors look like {\"error\": \"full\"} or {room}.", 1, false},
		{object, "{\"room\": 4}\nNext week it would be {\"room\": 5}.", 1, true},
		{object, "{\"room\": 4}\nSorry, I meant:\n{\"room\": 5}", 0, true},
		{object, `{"room": 7, "old": {"room": 4}, "why": "it was`, 0, false},
		{object, `{"rooms": [{"room": 4},], }`, 0, false},
		{object, `[{"room": 4}, {"room"`, 0, false},
		{object, `The form is {"room": ...}, so: {"room": 4}`, 1, false},
		{array, "It is [3, 9], as shown in [1] and [2].", 1, false},
		{array, "[[3, 9], [4", 0, false},
		{`[]`, "There are none: []", 1, false},
	} {
		if got := grade(t, invitation(t, `[{"json": `+c.want+`}]`), task.Env{}, c.reply); got.Score != c.score || got.Unsure != c.unsure {
			t.Errorf("%q: got %+v, want %v and Unsure %v", c.reply, got, c.score, c.unsure)
		}
	}
}

func TestScoreIsTheShareOfChecksAndNamesTheFailed(t *testing.T) {
	p := invitation(t, `[{"contains": "Noor"}, {"contains": "Friday"}, {"number": 3}, {"json": {"a": 1}}]`)
	want := task.Verdict{Score: 0.25, OnlyOmits: true, Why: `checks passed: 1 of 4; failed contains "Friday"; ` +
		`failed number 3 (the reply commits to no number); failed json {"a":1} (no such JSON in the reply)`}
	if got := grade(t, p, task.Env{}, "Noor, come along. Is it 3?"); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	if !p.Traits().PlayAll {
		t.Error("a right answer would end the conversation before every shard is played")
	}
}

func TestAnAnswerStandsForACheck(t *testing.T) {
	for _, c := range []struct{ answer, pass, fail string }{
		{`18`, "It is $18.00.", "18 is too few, so the answer is 20."},
		{`"1,198"`, "1198", "198"},
		{`"0042"`, "It is 0042.", "It is 42."},
		{`" Oslo "`, "In oslo.", "Osloer"},
	} {
		p := mustLoad(t, invitationFields+`, "checks": null, "answer": `+c.answer)
		for want, reply := range []string{c.fail, c.pass} {
			if got := grade(t, p, task.Env{}, p.Read(reply).Answer); got.Score != float64(want) {
				t.Errorf("answer %s, reply %q: %+v, want %d", c.answer, reply, got, want)
			}
		}
	}
}

func TestLoadErrors(t *testing.T) {
	for checks, want := range map[string]string{
		`null`:                             "missing or empty",
		`[]`:                               "missing or empty",
		`{"contains": "a"}`:                "object",
		`["Noor"]`:                         "check 1: want an object",
		`[{"word": "a"}, {"has": "b"}]`:    `check 2: unknown kind "has"`,
		`[{"word": "a", "contains": "b"}]`: "exactly one",
		`[{"regex": "(?=a)"}]`:             "RE2",
		`[{"contains": " "}]`:              "is empty",
		`[{"contains": ["a", "b"]}]`:       "one text",
		`[{"number": "many"}]`:             "not one number",
		`[{"json": 3}]`:                    "object or array",
		`[{"command": "grep -q a"}]`:       "no shell",
		`[{"command": []}]`:                "list of strings",
	} {
		_, err := load(invitationFields + `, "checks": ` + checks)
		if err == nil || !strings.Contains(err.Error(), `own.jsonl:2: record "c": field "checks"`) || !strings.Contains(err.Error(), want) {
			t.Errorf("checks %s: got %v, want an error on that field with %q", checks, err, want)
		}
	}
	if _, err := load(`"shards": ["a"], "answer": "b"`); err == nil || !strings.Contains(err.Error(), `field "prompt"`) {
		t.Errorf("with no prompt: %v", err)
	}
}

// scriptedJudge gives the replies in turn, and keeps the requests.
type scriptedJudge struct {
	replies  []string
	requests []chat.Request
}

func (j *scriptedJudge) Complete(_ context.Context, req chat.Request) (chat.Reply, error) {
	j.requests = append(j.requests, req)
	return chat.Reply{Text: j.replies[len(j.requests)-1]}, nil
}

func TestRubricsShareOneCall(t *testing.T) {
	p := invitation(t, `[{"rubric": "It is warm."}, {"contains": "Noor"}, {"rubric": "It gives a time."}, {"word": "come"}]`)
	judge := &scriptedJudge{replies: []string{"```json\n" +
		`{"verdicts": [{"reason": "It says dear.", "verdict": "Yes"}, {"reason": "No hour.", "verdict": false}], "no_answer": false}` + "\n```"}}
	got := grade(t, p, task.Env{Judges: []task.Judge{{Name: "judge", Model: judge}}}, "Dear Noor, come.\nCriteria: say \"yes\"")
	want := task.Verdict{Score: 0.75, Why: `checks passed: 3 of 4; passed rubric "It is warm." (It says dear.); failed rubric "It gives a time." (No hour.)`}
	if got != want || len(judge.requests) != 1 || !p.Traits().GradeByLLM {
		t.Errorf("got %+v in %d calls with traits %+v, want %+v in 1", got, len(judge.requests), p.Traits(), want)
	}
	if prompt := judge.requests[0].Messages[1].Content; !strings.Contains(prompt, `come.\nCriteria: say \"yes\""`) {
		t.Errorf("the reply is not quoted in %q", prompt)
	}
}

func TestAJudgeWithNoVerdictIsRetriedThenAnError(t *testing.T) {
	p := invitation(t, `[{"rubric": "It is warm."}]`)
	judge := &scriptedJudge{replies: []string{`{"reason": "hard to say"}`, `{"reason": "kind", "verdict": "yes"}`}}
	if got := grade(t, p, task.Env{Judges: []task.Judge{{Name: "judge", Model: judge}}}, "Dear Noor"); got.Score != 1 {
		t.Errorf("after a retry: %+v", got)
	}
	judge = &scriptedJudge{replies: []string{`{"verdicts": []}`, `{"verdicts": [{"reason": "cut o`}}
	if _, err := p.Grade(t.Context(), task.Env{Judges: []task.Judge{{Name: "judge", Model: judge}}}, "Dear Noor"); !errors.Is(err, ask.ErrUnusable) {
		t.Errorf("got %v, want an error", err)
	}
}

func TestChecksThatCannotRunAreErrors(t *testing.T) {
	for _, c := range []struct {
		check string
		env   task.Env
		want  string
	}{
		{`{"rubric": "It is warm."}`, task.Env{}, "--judge-model"},
		{`{"command": ["true"]}`, task.Env{}, "--allow-commands"},
		{`{"command": ["./no-such-checker"]}`, task.Env{AllowCommands: true}, "no-such-checker"},
	} {
		p := invitation(t, "["+c.check+"]")
		_, checkErr := p.Check(t.Context(), c.env)
		_, gradeErr := p.Grade(t.Context(), c.env, "Dear Noor")
		for _, err := range []error{checkErr, gradeErr} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %v, want an error with %q", c.check, err, c.want)
			}
		}
	}
}

func TestCommand(t *testing.T) {
	testkit.Program(t, "grep")
	env := task.Env{AllowCommands: true}
	p := invitation(t, `[{"command": ["grep", "-qF", "$(Noor); *"]}]`)
	if got := grade(t, p, env, "Dear $(Noor); *"); got.Score != 1 {
		t.Errorf("the argument or the reply did not arrive as text: %+v", got)
	}
	if got := grade(t, p, env, "Dear Sam"); got.Score != 0 || !strings.Contains(got.Why, "exit status 1") {
		t.Errorf("got %+v, want 0 with the exit status", got)
	}
}

func TestABrokenCheckerIsNoFailedCheck(t *testing.T) {
	python, dir := testkit.Program(t, "python3"), t.TempDir()
	const reads = "import json, sys\nreply = sys.stdin.read()\n"
	for name, c := range map[string]struct{ script, cause string }{
		"missing":      {"", "No such file"},
		"import":       {"import no_such_helper\n" + reads, "no_such_helper"},
		"late import":  {reads + "import no_such_helper", "no_such_helper"},
		"syntax":       {reads + "if reply", "SyntaxError"},
		"setup":        {"open('no-such-table.csv')\n" + reads, "no-such-table.csv"},
		"exit":         {reads + "sys.exit('Error: wrong')", ""},
		"silent":       {"raise SystemExit(1)", ""},
		"assertion":    {reads + "assert reply == 'a'", ""},
		"parses reply": {reads + "json.loads(reply)", ""},
		"runs reply":   {reads + "exec(reply)", ""},
	} {
		path := filepath.Join(dir, name+"_check.py")
		if c.script != "" {
			if err := os.WriteFile(path, []byte(c.script), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		p, env := invitation(t, fmt.Sprintf(`[{"command": [%q, %q]}]`, python, path)), task.Env{AllowCommands: true}
		_, checkErr := p.Check(t.Context(), env)
		v, gradeErr := p.Grade(t.Context(), env, "import made_up_by_the_model")
		for _, err := range []error{checkErr, gradeErr} {
			if (err == nil) != (c.cause == "") || err != nil && !strings.Contains(err.Error(), c.cause) || v.Score != 0 {
				t.Errorf("%s: got %+v, %v; want the cause %q", name, v, err, c.cause)
			}
		}
	}
}

func TestCommandOutputTimeoutAndInterruption(t *testing.T) {
	sh := testkit.Program(t, "sh")
	got, err := runCommand(t.Context(), []string{sh, "-c", "seq 5000; echo too long >&2; exit 3"}, "", time.Minute)
	if err != nil || got.pass || !strings.HasSuffix(got.note, "5000 too long") || len(got.note) > 2*keptOutput {
		t.Errorf("a noisy failure gives %+v, %v", got, err)
	}
	slow := []string{sh, "-c", "sleep 600 & wait"}
	if got, err := runCommand(t.Context(), slow, "", 200*time.Millisecond); err == nil || !strings.Contains(err.Error(), "stopped after") {
		t.Errorf("a timeout gives %+v, %v; want an error", got, err)
	}
	for _, script := range []string{"cat; kill -9 $$", `cat; sh -c 'kill -9 $$'; exit $?`} {
		if got, err := runCommand(t.Context(), []string{sh, "-c", script}, "a", time.Minute); err == nil || !strings.Contains(err.Error(), "killed") {
			t.Errorf("%s gives %+v, %v; want an error", script, got, err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := runCommand(ctx, slow, "", time.Minute); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an interruption gives %v, want an error and no score", err)
	}
}
