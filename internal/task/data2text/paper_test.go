package data2text

import (
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
)

func TestAgreesWithSacreBLEU(t *testing.T) { gradetest.Agree(t, "data2text", Load, task.Env{}, 1) }

func TestPaperGoldsPass(t *testing.T) {
	for _, p := range gradetest.Paper(t, "data2text", Load) {
		if _, err := p.Check(t.Context(), task.Env{}); err != nil {
			t.Error(err)
		}
	}
}
