package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/astray-eval/astray/internal/testkit"
)

// logLine returns a sharded conversation about box-0 of writeSums, in the
// authors' format. Each reply is followed by its logged score, or by "".
func logLine(id string, score any, repliesAndScores ...string) string {
	type object = map[string]any
	trace := []object{{"role": "system", "content": "Add."}}
	log := func(content object) { trace = append(trace, object{"role": "log", "content": content}) }
	for pair := range slices.Chunk(repliesAndScores, 2) {
		trace = append(trace, object{"role": "user", "content": "Go on."})
		log(object{"type": "hint_revealed", "hint_id": strings.Count(fmt.Sprint(trace), "Go on.")})
		trace = append(trace, object{"role": "assistant", "content": pair[0], "cost_usd": 0.25})
		if pair[1] != "" {
			log(object{"type": "answer-evaluation", "exact_answer": pair[0], "score": json.Number(pair[1])})
		}
	}
	line, _ := json.Marshal(object{
		"conv_id": id, "conv_type": "sharded", "task": "math", "task_id": "box-0", "assistant_model": "m",
		"user_model": "t-u", "is_correct": nil, "score": score, "trace": trace,
	})
	return string(line) + "\n"
}

func TestALoggedCostOfZeroIsUnknown(t *testing.T) {
	sh := newShell(t)
	sh.write("a.jsonl", strings.ReplaceAll(logLine("unpriced", 1, "It is 32100.", "1"), "0.25", "0"))
	sh.ok("import", "a.jsonl")
	if usd := sh.readReport().Usage.USD; usd != nil {
		t.Errorf("the cost is $%v, want it unknown", *usd)
	}
}

func TestBlameReplaysALogWithItsOwnSystemPrompt(t *testing.T) {
	server, sh := testkit.NewServer(t, carefulAdder), newShell(t)
	sh.writeSums("sums.jsonl", 1)
	sh.write("a.jsonl", logLine("lost", 0, "It is 4.", "0", "It is 5.", "0"))
	sh.ok("import", "a.jsonl", "--data", "sums.jsonl")
	sh.ok("blame", "lost", "--replay-model", server.Model("m"), "--samples", "10")
	wantText(t, fmt.Sprint(server.Calls()[0].Said("system")), "[Add.]")
}

func TestImportKeepsVerdictsUntilItRegrades(t *testing.T) {
	sh := newShell(t)
	sh.writeSums("logs/sums.jsonl", 1)
	sh.write("logs/math/sharded/a.jsonl", ""+
		logLine("went-on", 0, "It is 32100.", "1", "It is 5.", "0")+
		logLine("misread", 0, "It is $32,100.", "0")+
		logLine("silent", nil, "Which box?", "")+
		logLine("right", 1, "It is 32100.", "1"))
	args := []string{"import", "logs", "--data", "logs/sums.jsonl"}
	wantText(t, sh.ok("import", "logs/math").stdout, "Imported 4 ")
	wantSame(t, "as logged", *sh.onlyCell("sharded").Performance.Value, 25)
	wantSame(t, "dollars", *sh.readReport().Usage.USD, 1.25)
	wantText(t, sh.ok("regrade").stderr, "4 were left as they are")

	wantText(t, sh.ok(args...).stdout, "Imported 0 ", "4 were there already")
	wantSame(t, "with their data", *sh.onlyCell("sharded").Performance.Value, 25)
	wantText(t, sh.ok(append(args, "--regrade")...).stdout, "2 changed score")
	wantSame(t, "regraded", *sh.onlyCell("sharded").Performance.Value, 75)
	wantText(t, sh.ok("report").stdout, "regraded")
}

func TestLazyLogsAreRegradedAsSharded(t *testing.T) {
	sh := newShell(t)
	sh.write("data.jsonl", `{"task_id": "sharded-GSM8K/856", "task": "math", "question": "What is 40 and 2?", `+
		`"answer": "#### 42", "shards": ["What is the sum?", "One is 40.", "The other is 2."]}`)
	lazy := strings.NewReplacer(`"sharded"`, `"lazy"`, "box-0", "LazyGSM8K/856")
	sh.write("a.jsonl", lazy.Replace(logLine("misread", 0, "Of what?", "", "And?", "", "It is $42.", "0")))
	args := []string{"import", "a.jsonl", "--data", "data.jsonl", "--regrade"}
	wantText(t, sh.ok(args...).stdout, "Imported 1 ", "1 changed score")
	wantSame(t, "regraded", *sh.onlyCell("sharded").Performance.Value, 100)
	wantText(t, sh.ok(args...).stdout, "Imported 0 ", "1 were there already")
}

func TestImportSaysWhatItCannotRead(t *testing.T) {
	sh, server := sumsShell(t, 1, carefulAdder)
	a, b := logLine("a", 1, "1", "1"), logLine("b", 0, "2", "0")
	sh.write("torn.jsonl", a+b[:len(b)/2])
	wantText(t, sh.ok("import", "torn.jsonl").stderr, "warning: torn.jsonl:2: skipped the last line")

	sh.write("bad.jsonl", a[:40]+"\n"+b+logLine("c", 62, "3", ""))
	out := sh.exits(2, "import", "bad.jsonl")
	wantText(t, out.stderr, "bad.jsonl:1: the line is cut short", `bad.jsonl:3: field "score"`)
	wantSame(t, "conversations", sh.onlyCell("sharded").Conversations, 2)

	sh.write("empty.jsonl", "\n")
	wantText(t, sh.exits(2, "import", "empty.jsonl").stderr, "no conversation")
	wantText(t, sh.exits(2, "import", "absent").stderr, "no file or folder absent")
	wantText(t, sh.exits(2, "import", "sums.jsonl").stderr, "sums.jsonl:1", "--data")
	wantText(t, sh.exits(2, "import", "torn.jsonl", "--regrade").stderr, "--data")
	sh.ok(runArgs(server, "--runs", "1", "--name", "played")...)
	wantText(t, sh.exits(2, "import", "torn.jsonl", "--name", "played").stderr, "--name")
}

// wantRoundTrip exports the latest run, imports it elsewhere, and wants every
// figure of the report unchanged.
func wantRoundTrip(sh *shell, name string) {
	sh.t.Helper()
	var before, after struct{ Cells, Drops, Remedies, Usage any }
	sh.json(&before, "report", "--format", "json")
	sh.write("export.jsonl", sh.ok("export", "--format", "lic").stdout)
	sh.ok("import", "export.jsonl", "--store", "copy.db", "--name", name)
	sh.json(&after, "report", "--format", "json", "--store", "copy.db")
	if diff := cmp.Diff(before, after); diff != "" {
		sh.t.Errorf("export and import changed the report:\n%.4000s", diff)
	}
}

func TestExportThenImportChangesNoFigure(t *testing.T) {
	sh, server := sumsShell(t, 10, func(c testkit.Call) testkit.Answer {
		if strings.Contains(c.Heard(), boxName(3)) && *c.Seed%2 == 0 {
			return testkit.Answer{Status: 400, Text: "no"}
		}
		return shakyAdder(c)
	})
	sh.exits(1, runArgs(server, "--name", "r", "--runs", "2", "--setting", "full,recap,corrected", "--temperature", "0,1", "--remedy", "none,user-only")...)
	wantRoundTrip(sh, "r")
	wantText(t, sh.ok("import", "export.jsonl", "--store", "copy.db", "--name", "r").stdout, "Imported 0 ")
	wantText(t, sh.ok("import", "export.jsonl", "--store", "copy.db", "--name", "r", "--data", "sums.jsonl", "--regrade").stdout, " 0 changed score")
	wantText(t, sh.ok("export", "--format", "lic").stdout,
		`"conv_type":"full"`, `"conv_type":"sharded-at0.0"`, `"conv_type":"recap-concat-user-only"`, `"conv_type":"full-error"`)
}

func TestImportOfThePapersLogs(t *testing.T) {
	logs, sh := testkit.Shared(t, "logs"), newShell(t)
	args := []string{"import", logs + "/math.jsonl", logs + "/actions.jsonl"}
	sh.ok(args...)
	got := make(map[string][]float64)
	for _, c := range sh.readReport().Cells {
		got[c.Model+c.Task+c.Setting] = []float64{
			float64(c.Instructions), float64(c.Conversations), *c.Performance.Value, *c.Aptitude.Value, *c.Unreliability.Value,
		}
	}
	expected, err := os.ReadFile(logs + "/expected-metrics.csv")
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(expected))).ReadAll()
	if err != nil || len(rows)-1 != len(got) {
		t.Fatalf("%d cells, want %d; %v", len(got), len(rows)-1, err)
	}
	for _, row := range rows[1:] {
		figures := got[strings.Join(row[:3], "")]
		if !slices.EqualFunc(figures, row[3:], func(v float64, text string) bool {
			want, err := strconv.ParseFloat(text, 64)
			return err == nil && math.Abs(v-want) < 1e-4
		}) {
			t.Errorf("got %v, want %v", figures, row)
		}
	}
	wantText(t, sh.ok("import", logs+"/selected.jsonl").stdout, "Imported 18 ")
	wantRoundTrip(sh, "imported")
}

func TestRegradingThePapersMathLiftsItsScores(t *testing.T) {
	sh := newShell(t)
	means := func(more ...string) map[string]float64 {
		sh.ok(append([]string{"import", testkit.Shared(t, "logs", "math.jsonl")}, more...)...)
		bySetting := map[string]float64{}
		for line := range strings.Lines(sh.ok("export", "--format", "lic").stdout) {
			var r struct {
				Type  string `json:"conv_type"`
				Score float64
			}
			if err := json.Unmarshal([]byte(line), &r); err != nil {
				t.Fatal(err)
			}
			bySetting[r.Type] += 100 * r.Score / 300
		}
		return bySetting
	}
	logged, regraded := means(), means("--regrade", "--data", testkit.Shared(t, "instructions", "math.json"))
	wanted := map[string]struct{ logged, least, most float64 }{"full": {90, 95, 98}, "sharded": {62, 75, 79}}
	for setting, want := range wanted {
		from, to := logged[setting], regraded[setting]
		t.Logf("%s: from %.1f to %.1f", setting, from, to)
		if math.Round(from) != want.logged || to < want.least || to > want.most {
			t.Errorf("%s: want from %v to between %v and %v", setting, want.logged, want.least, want.most)
		}
	}
}
