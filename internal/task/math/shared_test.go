package math

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

// A labelled reply is a real model's, with its right score.
type labelled struct {
	ID     string `json:"task_id"`
	Reply  string
	Expect float64

	problem task.Problem
}

// labelledHalves parts the replies by instruction: in order of id, every other
// instruction is held out. The rules were developed on the rest.
func labelledHalves(t testing.TB) (development, heldOut []labelled) {
	var records []json.RawMessage
	if err := json.Unmarshal(readShared(t, "instructions", "math.json"), &records); err != nil {
		t.Fatal(err)
	}
	problems := make(map[string]task.Problem)
	for _, raw := range records {
		p := mustLoad(t, string(raw))
		problems[p.Record().ID] = p
	}
	byID := make(map[string][]labelled)
	for line := range bytes.Lines(readShared(t, "cases", "math.jsonl")) {
		var c labelled
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		c.problem = problems[c.ID]
		byID[c.ID] = append(byID[c.ID], c)
	}
	var halves [2][]labelled
	for i, id := range slices.Sorted(maps.Keys(byID)) {
		halves[i%2] = append(halves[i%2], byID[id]...)
	}
	return halves[0], halves[1]
}

func readShared(t testing.TB, path ...string) []byte {
	content, err := os.ReadFile(testkit.Shared(t, path...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func mustLoad(t testing.TB, record string) task.Problem {
	t.Helper()
	p, err := load(record)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func load(record string) (task.Problem, error) {
	rec, err := data.Parse([]byte(record), data.Position{File: "math.jsonl", Line: 3})
	if err != nil {
		return nil, err
	}
	return Load(rec)
}

// score reads and grades a reply as a run with no judge does.
func score(t testing.TB, p task.Problem, reply string) (task.Reading, float64) {
	reading := p.Read(reply)
	if reading.Kind != transcript.Attempt {
		return reading, 0
	}
	verdict, err := p.Grade(t.Context(), task.Env{}, reading.Answer)
	if err != nil {
		t.Fatal(err)
	}
	return reading, verdict.Score
}

func TestRealReplies(t *testing.T) {
	development, heldOut := labelledHalves(t)
	for name, cases := range map[string][]labelled{"development": development, "held out": heldOut} {
		n := tallyOf(t, cases)
		n.log(t, name)
		if n.percent(n.wrong) > 1.2 || n.percent(n.wrongSure) > 0.6 || n.percent(n.unsure) > 5 {
			t.Errorf("%s: want at most 1.2%% misjudged, 0.6%% misjudged though sure and 5%% unsure", name)
		}
	}
}
