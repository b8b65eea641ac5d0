package report_test

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/analysis/report"
	rt "github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/ui/layout"
)

func readCSV(t *testing.T, text string) (rows []map[string]string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := make(map[string]string)
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestJSONKeepsItsFields(t *testing.T) {
	const identity = `"run": "r", "model": "m", "setting": "sharded", "remedy": "none", "user": "scripted",
		"temperature": 1, "user_temperature": null, "shards": null`
	const promised = `{"version": 1,
		"cells": [{"setting": "full"}, {` + identity + `, "task": "math",
			"runs": 10, "instructions": 2, "conversations": 20, "errors": 0, "unsure": 0,
			"performance": {"value": 40, "low": null, "high": null}, "aptitude": {"value": 100}, "unreliability": {"value": 100}}],
		"drops": [{` + identity + `, "task": "math", "percent": {"value": 50}, "points": {"value": 40}}, {` + identity + `, "task": "all"}],
		"usage": {"calls": 80, "input_tokens": 800, "output_tokens": 400, "usd": null}}`
	var got, want any
	text := write(t, build(t, cell("full", 8, size(2, 10)), cell("sharded", 4, size(2, 10))), "json")
	if json.Unmarshal([]byte(text), &got) != nil || json.Unmarshal([]byte(promised), &want) != nil {
		t.Fatalf("bad JSON:\n%s", text)
	}
	wantEqual(t, prune(got, want), want)
}

// prune removes from got the fields that want does not name.
func prune(got, want any) any {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range object {
			if w, ok := want[key]; ok {
				object[key] = prune(value, w)
			} else {
				delete(object, key)
			}
		}
	case []any:
		list, _ := got.([]any)
		for i := range min(len(list), len(want)) {
			prune(list[i], want[i])
		}
	}
	return got
}

func TestEveryFormatTellsVariantsApart(t *testing.T) {
	reseeded := func(c *rt.Cell) { c.Seed = 2 }
	r := build(t, cell("full", 8), cell("sharded", 4), cell("full", 9, reseeded), cell("sharded", 6, reseeded))
	wantEqual(t, drops(r)[:2], []string{"math sharded, seed 0: 40.0 50.0%", "math sharded, seed 2: 30.0 33.3%"})
	for _, format := range report.Formats {
		wantText(t, write(t, r, format), "seed 2", "seed 0")
	}
}

func TestSpreadNeedsFiveRuns(t *testing.T) {
	for runs, shown := range map[int]bool{4: false, 5: true} {
		r := build(t, cell("full", 2, size(20, runs)))
		wantEqual(t, []bool{strings.Contains(write(t, r, "table"), "unreliability"), r.Cells[0].Unreliability.Value.Known()}, []bool{shown, true})
	}
}

func TestSweepsAreSideBySideAndFitTheScreen(t *testing.T) {
	cells := []rt.Cell{cell("full", 9), cell("sharded", 1), cell("sharded", 3, temperature(0)), cell("sharded", 8, remedy("user-only"))}
	for _, shards := range []int{16, 2, 4} {
		cells = append(cells, cell("sharded", 8-shards/3, func(c *rt.Cell) { c.Shards = shards }))
	}
	r := build(t, cells...)
	r.AddPaper()
	wantText(t, write(t, r, "markdown"), "| task | setting | 2 | 4 | 16 | all |", "| task | setting | 0 | 1 |", "Unreliability by temperature")
	for line := range strings.SplitSeq(r.Page().Text(layout.Screen{Width: 80}), "\n") {
		if utf8.RuneCountInString(line) > 80 {
			t.Errorf("too long: %s", line)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	r := build(t, cell("full", 5, task("a|b\n<img src=x>"), func(c *rt.Cell) { c.Model = "=cmd\x1b[2J" }))
	for _, format := range report.Formats {
		if text := write(t, r, format); strings.Contains(text, "\x1b") {
			t.Errorf("%s holds an escape: %q", format, text)
		}
	}
	wantText(t, write(t, r, "markdown"), `| a\|b &lt;img src=x> |`)
	row := readCSV(t, write(t, r, "csv"))[0]
	wantEqual(t, []string{row["model"][:5], row["performance"], row["usd"]}, []string{"'=cmd", "50", ""})
}

func TestPaperSaysWhereProtocolsDiffer(t *testing.T) {
	named := func(c *rt.Cell) { c.Model = "openai/gpt-4o-mini@http://127.0.0.1/v1" }
	r := build(t, cell("full", 4, named, size(20, 5)), cell("sharded", 2, named, size(20, 5)), cell("full", 4, named, task("custom")))
	r.AddPaper()
	wantText(t, write(t, r, "table"), "GPT-4o-mini paper 88.1 88.0 58.7 33.4", "Laban", "table has no custom", "the user is scripted", "10 in the paper; here 5")
	wantEqual(t, readCSV(t, write(t, r, "csv"))[2]["paper_model"], "58.7")
}

func TestPublishedFiguresAreThePapers(t *testing.T) {
	text, err := os.ReadFile(testkit.Shared(t, "paper", "table1.csv"))
	if err != nil {
		t.Fatal(err)
	}
	var got, want []string
	for _, row := range readCSV(t, string(text)) {
		want = append(want, row["model"]+" "+row["task"]+" "+row["setting"]+" "+row["score"])
	}
	var r report.Report
	r.AddPaper()
	for _, p := range r.Paper.Scores {
		for setting, score := range map[string]float64{"full": p.Full, "concat": p.Concat, "sharded": p.Sharded} {
			got = append(got, p.Model+" "+p.Task+" "+setting+" "+strconv.FormatFloat(score, 'f', 1, 64))
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	wantEqual(t, got, want)
}
