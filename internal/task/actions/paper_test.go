package actions

import (
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
)

func TestAgreesWithBFCL(t *testing.T) {
	rightInJSON := []int{193, 436, 441, 449, 470, 922, 944, 958, 1066, 1100} // lines that BFCL fails for their form
	problems := gradetest.Paper(t, "actions", Load)
	cases := gradetest.Values[gradetest.Case](t, "cases", "actions.jsonl")
	unsure := 0
	for i, c := range cases {
		v := verdict(t, problems[c.ID], c.Reply)
		if slices.Contains(rightInJSON, i+1) {
			c.Expect = 1
		}
		if v.Score != c.Expect {
			t.Errorf("line %d: scored %v (%s), want %v", i+1, v.Score, v.Why, c.Expect)
		}
		if v.Unsure {
			unsure++
		}
	}
	t.Logf("%d of %d are unsure", unsure, len(cases))
	if len(cases) == 0 || unsure > len(cases)*3/100 {
		t.Error("want at most 3% unsure")
	}
}

func TestPaperGoldsPass(t *testing.T) {
	for _, p := range gradetest.Paper(t, "actions", Load) {
		if _, err := p.Check(t.Context(), task.Env{}); err != nil {
			t.Error(err)
		}
	}
}

func TestMergeRescuesSpreadAnswers(t *testing.T) {
	type conversation struct {
		ID      string `json:"task_id"`
		Setting string `json:"conv_type"`
		Correct bool   `json:"is_correct"`
		Score   float64
		Trace   []struct {
			Role    string
			Content any
		}
	}
	problems := gradetest.Paper(t, "actions", Load)
	failed, alone, merged := 0, 0, 0
	for _, c := range gradetest.Values[conversation](t, "logs", "actions.jsonl") {
		if c.Setting != "sharded" || c.Correct || c.Score == 1 {
			continue
		}
		failed++
		p := problems[strings.Replace(c.ID, "BFCL-", "BFCL/", 1)]
		var answers []string
		solved := false
		for _, m := range c.Trace {
			if reply, ok := m.Content.(string); ok && m.Role == "assistant" {
				answers = append(answers, p.Read(reply).Answer)
				solved = solved || gradetest.Score(t, p, task.Env{}, reply).Score == 1
			}
		}
		if solved {
			alone++
		} else if gradetest.Score(t, p, task.Env{}, p.(task.Merger).Merge(answers)).Score == 1 {
			merged++
		}
	}
	t.Logf("of %d failed conversations, %d have a right reply and %d more pass when merged", failed, alone, merged)
	if failed != 160 || merged < 45 || merged > 55 {
		t.Error("want about 50 of 160 to pass when merged")
	}
}
