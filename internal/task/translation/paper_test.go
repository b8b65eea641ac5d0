package translation

import (
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
)

func TestAgreesWithSacreBLEU(t *testing.T) { gradetest.Agree(t, "translation", Load, task.Env{}, 1) }

func TestPaperGoldsPass(t *testing.T) {
	for _, p := range gradetest.Paper(t, "translation", Load) {
		if _, err := p.Check(t.Context(), task.Env{}); err != nil {
			t.Error(err)
		}
	}
}
