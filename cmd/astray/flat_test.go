package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// flatLines returns an export's lines. It wants the same columns in all, and no
// value that nests.
func (sh *shell) flatLines(run, format string) (lines []map[string]any) {
	sh.t.Helper()
	for text := range strings.Lines(sh.ok("export", run, "--format", format).stdout) {
		var line map[string]any
		if err := json.Unmarshal([]byte(text), &line); err != nil {
			sh.t.Fatal(err)
		}
		lines = append(lines, line)
		wantSame(sh.t, "columns", slices.Sorted(maps.Keys(line)), slices.Sorted(maps.Keys(lines[0])))
		for name, value := range line {
			switch value.(type) {
			case []any, map[string]any:
				sh.t.Errorf("%s is not flat: %v", name, value)
			}
		}
	}
	return lines
}

func TestFlatExportsAgreeWithTheReport(t *testing.T) {
	sh, _ := studyShell(t)
	sh.write("astray.db", sh.testdata("format-1.db"))
	scores, turns := sh.flatLines("plain", "scores"), sh.flatLines("plain", "turns")
	means, calls, length := make(map[string]float64), 0.0, 0.0
	for _, line := range scores {
		means[fmt.Sprint(line["setting"], line["remedy"])] += 100 * line["score"].(float64) / 2
		calls, length = calls+line["calls"].(float64), length+line["turns"].(float64)
	}
	r := sh.readReport("plain")
	for _, c := range r.Cells {
		wantSame(t, c.Setting+" "+c.Remedy, means[c.Setting+c.Remedy], *c.Performance.Value)
	}
	wantSame(t, "calls and turns", []int{int(calls), int(length)}, []int{r.Usage.Calls, len(turns)})

	i := slices.IndexFunc(turns, func(line map[string]any) bool { return line["conversation"] == 15.0 && line["turn"] == 2.0 })
	for name, want := range map[string]any{
		"task_id": "box-0", "setting": "sharded", "message": "It holds 100 red beads.", "shards_revealed": 2.0,
		"reply": "The answer is 100.", "kind": "answer_attempt", "answer": "100", "score": 0.0, "sure": true, "read_by": nil,
	} {
		wantSame(t, name, turns[i][name], want)
	}
}

func TestFlatExportsGiveAnErrorNoScore(t *testing.T) {
	sh, _ := studyShell(t)
	sh.write("astray.db", sh.testdata("format-1.db"))
	line := sh.flatLines("broken", "scores")[0]
	wantSame(t, "state, score and ending", []any{line["state"], line["score"], line["ended"]}, []any{"error", nil, nil})
	wantText(t, line["error"].(string), "not today")
	wantSame(t, "the reply that never came", sh.flatLines("broken", "turns")[2]["reply"], nil)
}
