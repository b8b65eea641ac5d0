package math

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/number"
)

// A tally counts the verdicts on labelled replies.
type tally struct{ replies, wrong, wrongSure, unsure int }

func tallyOf(t *testing.T, cases []labelled) (n tally) {
	for _, c := range cases {
		reading, got := score(t, c.problem, c.Reply)
		n.replies++
		if !reading.Sure {
			n.unsure++
		}
		if got != c.Expect {
			n.wrong++
			if reading.Sure {
				n.wrongSure++
			}
		}
	}
	return n
}

func (n tally) percent(count int) float64 { return 100 * float64(count) / float64(n.replies) }

func (n tally) log(t *testing.T, name string) {
	t.Helper()
	t.Logf("%s: of %d replies, misjudged %d (%.2f%%), %d of them sure; unsure of %d (%.2f%%)",
		name, n.replies, n.wrong, n.percent(n.wrong), n.wrongSure, n.unsure, n.percent(n.unsure))
}

// replyHalves returns those lines of a file of replies that ask for one number.
// The rules were developed on the even lines.
func replyHalves(t testing.TB, file string) (halves [2][]labelled) {
	for i, line := range bytes.Split(bytes.TrimSpace(readShared(t, "replies", file)), []byte("\n")) {
		var c struct {
			labelled
			Kind   string
			Record json.RawMessage
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		// Reasoning is removed before a task sees the reply.
		if strings.Contains(c.Kind, "reasoning") || strings.Contains(c.Kind, "think") {
			continue
		}
		if c.problem = numberProblem(t, c.Record); c.problem != nil {
			halves[i%2] = append(halves[i%2], c.labelled)
		}
	}
	return halves
}

// numberProblem loads a math record, or a custom one whose only check is a number. For others it returns nil.
func numberProblem(t testing.TB, record []byte) task.Problem {
	rec, err := data.Parse(record, data.Position{})
	if err != nil {
		return nil // some lines are about records that must be refused
	}
	var f struct {
		Task, Prompt string
		Checks       []struct{ Number json.RawMessage }
	}
	if err := json.Unmarshal(record, &f); err != nil {
		t.Fatal(err)
	}
	switch {
	case f.Task == "math":
		return mustLoad(t, string(record))
	case len(f.Checks) != 1 || f.Checks[0].Number == nil:
		return nil
	}
	gold, ok := number.Parse(strings.Trim(string(f.Checks[0].Number), `"`))
	if !ok {
		t.Fatalf("%s is no number", f.Checks[0].Number)
	}
	return &problem{question: NewQuestion(f.Prompt, rec.Shards, gold)}
}

func TestRepliesBeyondWordProblems(t *testing.T) {
	for _, c := range []struct {
		file                     string
		wrong, wrongSure, unsure float64 // at most, in percent
	}{
		{"languages.jsonl", 3, 0.5, 100},
		{"latex.jsonl", 1, 0.5, 10},
		{"latex-hard.jsonl", 10, 0, 100},
		{"awkward.jsonl", 10, 0, 100},
	} {
		t.Run(c.file, func(t *testing.T) {
			halves := replyHalves(t, c.file)
			tallyOf(t, halves[0]).log(t, "development")
			tallyOf(t, halves[1]).log(t, "held out")
			n := tallyOf(t, append(halves[0], halves[1]...))
			if n.replies == 0 || n.percent(n.wrong) > c.wrong || n.percent(n.wrongSure) > c.wrongSure ||
				n.percent(n.unsure) > c.unsure {
				t.Errorf("got %+v; want at most %v%% misjudged, %v%% misjudged though sure and %v%% unsure",
					n, c.wrong, c.wrongSure, c.unsure)
			}
		})
	}
}
