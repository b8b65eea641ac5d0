package database

import (
	"errors"
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
	"github.com/astray-eval/astray/internal/testkit"
)

func TestAgreesWithSpider(t *testing.T) {
	gradetest.Agree(t, "database", Load, task.Env{Databases: testkit.Shared(t, "spider")}, 0.995)
}

func TestCheckOfPaperRecords(t *testing.T) {
	env := task.Env{Databases: testkit.Shared(t, "spider")}
	missing, warned := 0, 0
	for id, p := range gradetest.Paper(t, "database", Load) {
		switch warnings, err := p.Check(t.Context(), env); {
		case errors.Is(err, ErrNoDatabase):
			missing++
		case err != nil:
			t.Error(err)
		case len(warnings) > 0:
			t.Log(id, warnings)
			warned++
		}
	}
	if missing != 5 || warned < 9 {
		t.Errorf("%d records lack a database and %d have warnings, want 5 and at least 9", missing, warned)
	}
}
