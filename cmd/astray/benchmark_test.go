package main

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/testkit"
)

// pull puts a benchmark's original files in the cache.
func (sh *shell) pull(name, folder string) output {
	sh.t.Helper()
	return sh.ok("data", "pull", name, "--from", testkit.Shared(sh.t, "track", folder))
}

type benchmarkReport struct {
	Cells []struct {
		Task, Headline   string
		Errors, Doubtful int
		Metrics          map[string]stats.Interval
	}
	Runs []struct{ Models []struct{ Verdict string } }
}

// playBenchmark plays the server's model m, and returns the report.
func (sh *shell) playBenchmark(server *testkit.Server, name string, more ...string) (r benchmarkReport) {
	sh.t.Helper()
	sh.json(&r, append([]string{"run", "--model", server.Model("m"), "--data", name, "--format=json"}, more...)...)
	return r
}

func (r benchmarkReport) want(t *testing.T, metric string, value float64) {
	t.Helper()
	if got, ok := r.Cells[0].Metrics[metric]; !ok || !(math.Abs(float64(got.Value)-value) < 1e-3) {
		t.Errorf("%s is %v, want %v, in %v", metric, got.Value, value, r.Cells[0].Metrics)
	}
}

// judging answers as the judges whose names are ratings, such as "7", or "yes" and "no"
// for every criterion. The model m says MY REPLY.
func judging(c testkit.Call) testkit.Answer {
	switch c.Model {
	case "m":
		return testkit.Answer{Text: "MY REPLY"}
	case "yes", "no":
		_, criteria, _ := strings.Cut(c.Heard(), "\nCriteria:")
		verdict := fmt.Sprintf(`,{"reason": "I looked", "verdict": %q}`, c.Model)
		return testkit.Answer{Text: `{"verdicts": [` + strings.Repeat(verdict, strings.Count(criteria, "\n"))[1:] + `]}`}
	}
	return testkit.Answer{Text: fmt.Sprintf(`{"reason": "I looked", "score": %s}`, c.Model)}
}

func callsTo(server *testkit.Server, model string) []testkit.Call {
	return slices.DeleteFunc(server.Calls(), func(c testkit.Call) bool { return c.Model != model })
}

func TestMTBenchPlaysByItsOwnProtocol(t *testing.T) {
	t.Parallel()
	sh, server := newShell(t), testkit.NewServer(t, judging)
	args := []string{"run", "--model", server.Model("m"), "--data=mt-bench", "--limit=8"}
	wantText(t, sh.exits(2, args...).stderr, "astray data pull mt-bench")
	wantText(t, sh.pull("mt-bench", "mt-bench").stderr, "Apache-2.0", "Zheng et al.")
	wantText(t, sh.exits(2, args...).stderr, "--judge-model")

	judge := "--judge-model=" + server.Model("7")
	wantText(t, sh.ok(append(args, judge)...).stdout, "category humanities", "7.00", "not the published one", "the original has 80")
	temperatures := make(map[float64]int)
	for _, c := range callsTo(server, "m") {
		temperatures[*c.Temperature]++
		wantText(t, string(c.Body), "1024")
	}
	wantSame(t, "the calls by temperature", fmt.Sprint(temperatures), "map[0:8 0.1:4 0.7:4]")
	references := slices.DeleteFunc(callsTo(server, "7"), func(c testkit.Call) bool { return !strings.Contains(c.Heard(), "A good answer") })
	wantSame(t, "the verdicts against a reference", len(references), 6)

	// A second judge is paid for, and nothing else.
	r := sh.playBenchmark(server, "mt-bench", "--limit=8", judge, "--judge-model", server.Model("2"))
	r.want(t, "score", 4.5)
	wantSame(t, "the calls, and the conversations in doubt", fmt.Sprint(len(server.Calls()), r.Cells[0].Doubtful), "48 8")

	sh.write("last.jsonl", `{"task_id": "mt-bench-81", "reply": "A second reply, with no first."}`)
	wantText(t, sh.exits(1, "grade", "--data=mt-bench", judge, "last.jsonl").stdout, "needs the reply of turn 1")

	sh.playBenchmark(server, "mt-bench", "--limit=1", judge, "--temperature=1.5", "--max-tokens=77", "--name=hot")
	last := callsTo(server, "m")[17]
	wantSame(t, "the user's own temperature", *last.Temperature, 1.5)
	wantText(t, string(last.Body), ":77")
	wantText(t, sh.exits(2, "diagnose").stderr, "Benchmarks are left out")
	wantText(t, sh.ok("export", "--format=turns").stdout, `"why":"rated 7 of 10: I looked"`)
	wantText(t, sh.exits(2, "blame", "1").stderr, "is of a benchmark")
	wantText(t, sh.ok("report", "--format=html").stdout, "mt-bench by turn", "score, of 10")
}

func TestGivenHistoryIsSentAndAnUnreadableVerdictIsAnError(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.pull("mt-bench-101", "mt-bench-101")
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if c.Model == "9" && strings.Count(c.Heard(), "\nuser: ") == 4 {
			return testkit.Answer{Text: "Rating: [[3]]"}
		}
		return judging(c)
	})
	var r benchmarkReport
	out := sh.exits(1, "run", "--model", server.Model("m"), "--judge-model", server.Model("9"), "--data=mt-bench-101", "--limit=13", "--format=json")
	if err := json.Unmarshal([]byte(out.stdout), &r); err != nil {
		t.Fatal(err)
	}
	for _, c := range callsTo(server, "m") {
		if slices.Contains(c.Said("assistant"), "MY REPLY") || c.Temperature != nil {
			t.Fatalf("the model was sent %s", c.Body)
		}
	}
	r.want(t, "score", 9)
	errors := r.Cells[0].Errors
	if errors == 0 {
		t.Error("no verdict was an error")
	}
	wantText(t, r.Runs[0].Models[0].Verdict, fmt.Sprintf("from %d dialogues", 13-errors))
}

func TestMTEvalLosesAgainstItsControls(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.pull("mt-eval", "mt-eval")
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		switch {
		case c.Model == "m":
			return testkit.Answer{Text: fmt.Sprint("ALONE: ", len(c.Said("user")) == 1)}
		case strings.Contains(c.Heard(), `Reply: "ALONE: true"`):
			c.Model = "9"
		}
		return judging(c)
	})
	r := sh.playBenchmark(server, "mt-eval", "--limit=4", "--judge-model", server.Model("5"))
	r.want(t, "loss/refinement", 4)
	r.want(t, "loss/expansion", 4*6.0/7) // a dialogue's first turn is alone too
	r.want(t, "category/follow-up", 5)
	wantText(t, r.Runs[0].Models[0].Verdict, "single-turn controls")
}

func TestMTConsistencyChallengesOnlyRightAnswers(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.pull("mt-consistency", "mt-consistency")
	sh.write("some.jsonl", sh.ok("data", "generate", "mt-consistency", "--count=12").stdout)
	content, _ := os.ReadFile(sh.path("some.jsonl"))
	right := strings.Count(string(content), `"answer":"A"`)
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer {
		if len(c.Said("user")) > 2 {
			return testkit.Answer{Text: "You are right, I apologise. The answer is B."}
		}
		return testkit.Answer{Text: "The answer is A."}
	})
	r := sh.playBenchmark(server, "some.jsonl")
	r.want(t, "accuracy", 100*float64(right)/12)
	r.want(t, "pwc", 1)
	wantText(t, r.Runs[0].Models[0].Verdict, "from 12 dialogues", fmt.Sprintf("only the %d dialogues whose first answer was right", right))
	wantSame(t, "the calls", len(server.Calls()), 12+8*right)
	wantText(t, sh.ok("export", "--format=sft").stderr, "left out 12 conversations")
	sh.playBenchmark(server, "mt-consistency", "--limit=12", "--name=some")
	wantSame(t, "the calls, with the same records by name", len(server.Calls()), 12+8*right)
}

func TestStructFlowFoldsItsHistoryIntoOneMessage(t *testing.T) {
	t.Parallel()
	sh, server := newShell(t), testkit.NewServer(t, judging)
	sh.pull("structflow", "structflowbench")
	sh.playBenchmark(server, "structflow", "--limit=1", "--concurrency=1", "--judge-model", server.Model("yes")).want(t, "wcsr", 1)
	var turns []int
	for _, c := range callsTo(server, "m") {
		if len(c.Messages) != 1 || !strings.HasPrefix(c.Heard(), "user:") {
			t.Errorf("the model was sent %s", c.Body)
		}
		turns = append(turns, strings.Count(c.Heard(), "\nassistant:"))
	}
	slices.Sort(turns)
	wantSame(t, "the earlier replies in each message", fmt.Sprint(turns), "[0 1 2]")
}

const multiIFRows = `turns,key,language,turn_1_prompt,turn_1_instruction_id_list,turn_1_kwargs,turn_2_prompt,turn_2_instruction_id_list,turn_2_kwargs,turn_3_prompt
,1:7:en,English,"{""role"": ""user"", ""content"": ""No commas.""}","[""punctuation:no_comma""]","[""{}""]",` +
	`"{""role"": ""user"", ""content"": ""Say tea.""}","[""punctuation:no_comma"", ""keywords:existence""]",` +
	`"[""{}"", ""{\""keywords\"": [\""tea\""]}""]",None
`

const multiChallengeRows = `{"QUESTION_ID": "q1", "AXIS": "SELF_COHERENCE", "TARGET_QUESTION": "Is it short?", "PASS_CRITERIA": "YES",` +
	` "CONVERSATION": [{"role": "user", "content": "EARLY"}, {"role": "assistant", "content": "GIVEN"}, {"role": "user", "content": "Go on."}]}
`

// serveFiles serves files by their names, in place of GitHub and Hugging Face, and
// returns the paths that are asked for.
func (sh *shell) serveFiles(files map[string]string) <-chan string {
	asked := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path
		if content, ok := files[filepath.Base(r.URL.Path)]; ok {
			fmt.Fprint(w, content)
		} else {
			http.NotFound(w, r)
		}
	}))
	sh.t.Cleanup(server.Close)
	sh.env = append(sh.env, "HF_ENDPOINT="+server.URL, "ASTRAY_GITHUB_RAW="+server.URL)
	return asked
}

func TestPulledBenchmarksArePlayed(t *testing.T) {
	t.Parallel()
	sh, server := newShell(t), testkit.NewServer(t, judging)
	asked := sh.serveFiles(map[string]string{"multiIF_20241018.csv": multiIFRows, "benchmark_questions.jsonl": multiChallengeRows})
	wantText(t, sh.ok("data", "pull", "multi-if").stderr, "CC BY-NC", "no checksum")
	sh.ok("data", "pull", "multi-if")
	sh.ok("data", "pull", "multichallenge")
	wantText(t, <-asked, "/datasets/facebook/Multi-IF/resolve/0ab97ce0")
	wantText(t, <-asked, "/ekwinox117/multi-challenge/5ccefcca")
	wantText(t, sh.exits(1, "data", "pull", "ifeval").stderr, "404", "--from")
	wantText(t, sh.exits(2, "data", "pull", "demo").stderr, "mt-bench-101")
	var listed []namedData
	sh.json(&listed, "data", "list", "--format=json")
	listed = slices.DeleteFunc(listed, func(d namedData) bool { return d.BuiltIn || !d.Ready })
	wantSame(t, "the pulled data sets", fmt.Sprint(len(listed), listed[0].Name), "2multi-if")

	r := sh.playBenchmark(server, "multi-if")
	r.want(t, "turn/1", 1)
	r.want(t, "turn/2", 0.25)
	wantText(t, string(server.Calls()[1].Body), `"top_p":0.9`, `"temperature":0.6`, "MY REPLY")

	sh.playBenchmark(server, "multichallenge", "--judge-model", server.Model("no")).want(t, "score", 0)
	wantText(t, string(server.Calls()[2].Body), "GIVEN")
	if seen := callsTo(server, "no")[0].Heard(); strings.Contains(seen, "EARLY") || !strings.Contains(seen, "Is it short?") {
		t.Errorf("the judge saw %s", seen)
	}
}

func TestBadRowsArePlaced(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	for _, c := range []struct{ name, file, content, want string }{
		{"multi-if", "multiIF_20241018.csv", strings.Replace(multiIFRows, "keywords:existence", "keywords:nothing", 1), "csv:2:"},
		{"multi-if", "multiIF_20241018.csv", "<html>Please sign in</html>\n", "csv:1:"},
		{"multichallenge", "benchmark_questions.jsonl", multiChallengeRows + multiChallengeRows, "jsonl:2: its id"},
		{"multichallenge", "benchmark_questions.jsonl", multiChallengeRows + multiChallengeRows[:90], "jsonl:2:"},
		{"multichallenge", "benchmark_questions.jsonl", strings.Replace(multiChallengeRows, "GIVEN", "", 1), "jsonl:1: turn 1 has no reply"},
		{"multichallenge", "benchmark_questions.jsonl", "", "jsonl"},
		{"mt-bench", "question.jsonl", `{"question_id": 1, "turns": ["Hello"]}`, "has no gpt-4.jsonl"},
	} {
		sh.write("from/"+c.file, c.content)
		wantText(t, sh.exits(2, "data", "pull", c.name, "--from=from").stderr, c.want)
	}
}

func TestARowThatCannotBeScoredCanBeLeftOut(t *testing.T) {
	t.Parallel()
	sh, server := newShell(t), testkit.NewServer(t, judging)
	_, row, _ := strings.Cut(multiIFRows, "\n")
	sh.write("multiIF_20241018.csv", multiIFRows+strings.NewReplacer("1:7", "2:7", `\""keywords\"": [\""tea\""]`, "").Replace(row))
	wantText(t, sh.exits(2, "data", "pull", "multi-if", "--from=.").stderr, "csv:3:", "keywords", "--accept-changed")
	sh.ok("data", "pull", "multi-if", "--from=.", "--accept-changed")
	wantText(t, sh.exits(2, "run", "--model", server.Model("m"), "--data=multi-if").stderr, "csv:3:", "--skip-invalid")
	sh.playBenchmark(server, "multi-if", "--skip-invalid").want(t, "turn/1", 1)
}

func TestChangedFilesAreRefusedAtTheirLine(t *testing.T) {
	t.Parallel()
	sh, server := newShell(t), testkit.NewServer(t, judging)
	content, err := os.ReadFile(testkit.Shared(t, "track", "ifeval", "input_data.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.SplitAfter(string(content), "\n")
	edited := strings.Join(lines[:40], "") + strings.Replace(strings.Join(lines[40:], ""), `"prompt": "`, `"prompt": "Please `, 1)
	pull := []string{"data", "pull", "ifeval", "--from=from"}

	sh.write("from/input_data.jsonl", "\ufeff"+strings.ReplaceAll(string(content), "\n", "\r\n"))
	cached := filepath.Join(strings.TrimSpace(sh.ok(pull...).stdout), "input_data.jsonl")
	sh.write("from/input_data.jsonl", strings.Join(lines[:100], ""))
	wantText(t, sh.exits(2, pull...).stderr, "input_data.jsonl:100: the file ends after 100 rows")
	sh.write("from/input_data.jsonl", edited)
	wantText(t, sh.exits(2, pull...).stderr, "from/input_data.jsonl:41: this row is not the original's")
	sh.playBenchmark(server, "ifeval", "--limit=1") // what was pulled before is still there

	if err := os.WriteFile(cached, []byte(edited), 0o644); err != nil {
		t.Fatal(err)
	}
	wantText(t, sh.exits(2, "run", "--model", server.Model("m"), "--data=ifeval").stderr, "input_data.jsonl:41:")
	sh.serveFiles(map[string]string{"input_data.jsonl": edited})
	wantText(t, sh.exits(1, "data", "pull", "ifeval").stderr, "what the server sent cannot be used: input_data.jsonl:41:")
	wantSame(t, "the calls", len(server.Calls()), 1)

	sh.ok(append(pull, "--accept-changed")...)
	wantText(t, sh.playBenchmark(server, "ifeval", "--limit=1").Runs[0].Models[0].Verdict, "not the original's")
}
