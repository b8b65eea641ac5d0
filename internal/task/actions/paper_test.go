package actions

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
)

func TestAgreesWithBFCL(t *testing.T) { gradetest.Agree(t, "actions", Load, task.Env{}, 0.995) }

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
