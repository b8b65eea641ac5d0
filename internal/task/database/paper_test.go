package database

import (
	"errors"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
	"github.com/astray-eval/astray/internal/testkit"
)

func TestAgreesWithSpider(t *testing.T) {
	spiderIsWrong := map[int]string{ // by line
		46:  "both results are empty, but have different columns",
		377: "DISTINCT is dropped inside COUNT",
		379: "DISTINCT is dropped inside COUNT",
		380: "DISTINCT is dropped inside COUNT",
	}
	env := task.Env{Databases: testkit.Shared(t, "spider")}
	problems := gradetest.Paper(t, "database", Load)
	cases := gradetest.Values[gradetest.Case](t, "cases", "database.jsonl")
	doubts := map[string]int{}
	for i, c := range cases {
		v := gradetest.Score(t, problems[c.ID], env, c.Reply)
		if fault, differs := spiderIsWrong[i+1]; (v.Score != c.Expect) != differs {
			t.Errorf("line %d: scored %v (%s); Spider gives %v. %s", i+1, v.Score, v.Why, c.Expect, fault)
		}
		switch {
		case v.Unsure && strings.Contains(v.Why, "neither"):
			doubts["empty"]++
		case v.Unsure && strings.Contains(v.Why, "DISTINCT"):
			doubts["distinct"]++
		case v.Unsure || !problems[c.ID].Read(c.Reply).Sure:
			doubts["other"]++
		}
	}
	t.Logf("unsure, of %d: %v", len(cases), doubts)
	if len(cases) == 0 || doubts["distinct"]+doubts["other"] > len(cases)/25 {
		t.Error("want at most 4% unsure, besides empty results")
	}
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
