package custom

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
	"github.com/astray-eval/astray/internal/transcript"
)

// score reads and grades a reply with no judge, as a conversation of one turn does.
func score(t *testing.T, p task.Problem, reply string) (v task.Verdict, sure bool) {
	t.Helper()
	reading := p.Read(reply)
	if reading.Kind != transcript.Attempt {
		return task.Verdict{Why: string(reading.Kind)}, reading.Sure
	}
	v = grade(t, p, task.Env{}, reading.Answer)
	return v, reading.Sure && !v.Unsure
}

type tally struct{ replies, wrong, wrongThoughSure, unsure int }

// measure grades the custom lines of a file of labelled replies. It shows the
// faults of the even lines only, so that the odd ones stay a fair test.
func measure(t *testing.T, file string) tally {
	t.Helper()
	var halves [2]tally
	for i, c := range gradetest.Values[struct {
		Kind, Reply string
		Record      json.RawMessage
		Expect      float64
	}](t, "replies", file) {
		rec, err := data.Parse(c.Record, data.Position{})
		if err != nil {
			t.Fatal(err)
		}
		// Reasoning is taken out of a reply before a task sees it.
		if rec.Task != "custom" || strings.Contains(c.Kind, "reasoning") || strings.Contains(c.Kind, "think") {
			continue
		}
		p, err := Load(rec)
		if err != nil {
			t.Fatal(err)
		}
		v, sure := score(t, p, c.Reply)
		half, wrong := &halves[i%2], v.Score != c.Expect
		half.replies++
		if wrong {
			half.wrong++
		}
		if !sure {
			half.unsure++
		} else if wrong {
			half.wrongThoughSure++
		}
		if i%2 == 0 && (wrong || !sure) {
			t.Logf("%s: %v (%s), want %v, sure %v: …%q", rec.ID, v.Score, v.Why, c.Expect, sure, c.Reply[max(0, len(c.Reply)-120):])
		}
	}
	even, odd := halves[0], halves[1]
	t.Logf("even lines: %+v; odd lines: %+v", even, odd)
	return tally{even.replies + odd.replies, even.wrong + odd.wrong, even.wrongThoughSure + odd.wrongThoughSure, even.unsure + odd.unsure}
}

func TestRealRepliesToChoices(t *testing.T) {
	if n := measure(t, "choice.jsonl"); n.replies == 0 || 200*n.wrongThoughSure > n.replies || 100*n.wrong > n.replies || 10*n.unsure > n.replies {
		t.Errorf("got %+v; want at most 0.5%% wrong though sure, 1%% wrong and 10%% unsure", n)
	}
}

func TestAwkwardReplies(t *testing.T) {
	if n := measure(t, "awkward.jsonl"); n.replies == 0 || n.wrongThoughSure > 0 || 10*n.wrong > n.replies {
		t.Errorf("got %+v; want none wrong though sure, and nine in ten right", n)
	}
}
