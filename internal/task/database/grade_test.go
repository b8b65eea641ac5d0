package database

import (
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
)

type outcome struct {
	score float64
	sure  bool
}

var right, wrong, maybeRight, maybeWrong = outcome{1, true}, outcome{0, true}, outcome{1, false}, outcome{0, false}

// wantOutcomes grades the queries of each reference.
func wantOutcomes(t *testing.T, cases map[string]map[string]outcome) {
	t.Helper()
	for reference, queries := range cases {
		p := gradetest.Problem(t, Load, record(reference, filling))
		for query, want := range queries {
			if v := gradetest.Score(t, p, task.Env{}, query); (outcome{v.Score, !v.Unsure}) != want {
				t.Errorf("%s\nagainst %s\ngot %+v, want %+v", query, reference, v, want)
			}
		}
	}
}

func TestDistinctIsForgivenOnlyForRepeatedRows(t *testing.T) {
	wantOutcomes(t, map[string]map[string]outcome{
		"SELECT count(DISTINCT age) FROM pet": {
			"SELECT count(*) FROM pet":                            wrong,
			"SELECT count(*) FROM (SELECT DISTINCT age FROM pet)": right,
		},
		"SELECT sum(age) FROM pet":                             {"SELECT sum(DISTINCT age) FROM pet": wrong},
		"SELECT count(*) FROM (SELECT DISTINCT age FROM pet)":  {"SELECT count(*) FROM pet": wrong},
		"SELECT DISTINCT age FROM pet ORDER BY 1 DESC LIMIT 2": {"SELECT age FROM pet ORDER BY 1 DESC LIMIT 2": wrong},
		"SELECT age FROM pet":                                  {"SELECT DISTINCT age FROM pet": right},
		"SELECT DISTINCT age FROM pet":                         {"SELECT age FROM pet": maybeRight},
	})
}

func TestRealsMayDifferInTheirLastDigits(t *testing.T) {
	wantOutcomes(t, map[string]map[string]outcome{
		"SELECT name, age * 0.1 FROM pet": {
			"SELECT age / 10.0, name FROM pet":    right,
			"SELECT name, age * 0.10001 FROM pet": wrong,
		},
		"SELECT age * 0.1 FROM pet ORDER BY age": {
			"SELECT age / 10.0 FROM pet ORDER BY age":      right,
			"SELECT age / 10.0 FROM pet ORDER BY age DESC": wrong,
		},
		"SELECT 3":                {"SELECT (0.1 + 0.2) * 10": right},
		"SELECT 0":                {"SELECT 0.1 + 0.2 - 0.3": maybeRight},
		"SELECT 1.0 / 3":          {"SELECT round(1.0 / 3, 2)": wrong},
		"SELECT 1000000.01":       {"SELECT 1000000.02": wrong},
		"SELECT 5000000000000001": {"SELECT 5000000000000002": wrong},
		"SELECT 1e999":            {"SELECT 1e308": wrong},
	})
}

func TestOrderCountsOnlyWhereTheReferenceFixesIt(t *testing.T) {
	wantOutcomes(t, map[string]map[string]outcome{
		"SELECT name FROM pet ORDER BY age; -- youngest first": {
			"SELECT name FROM pet ORDER BY age, name":      right,
			"SELECT name FROM pet ORDER BY age, name DESC": right,
			"SELECT name FROM pet ORDER BY age DESC":       wrong,
			"SELECT name FROM pet ORDER BY name":           wrong,
		},
		"SELECT name, kind FROM pet ORDER BY age DESC LIMIT 1": {
			"SELECT kind, name FROM pet ORDER BY age DESC, name LIMIT 1": right,
			"SELECT name, 'cat' FROM pet WHERE name = 'Bo'":              wrong,
			"SELECT name, kind FROM pet ORDER BY age LIMIT 1":            wrong,
			"SELECT name, kind FROM pet WHERE age = 5":                   wrong,
		},
		"SELECT name FROM pet ORDER BY age LIMIT 1, 2": {
			"SELECT name FROM pet ORDER BY age, name LIMIT 2 OFFSET 1": right,
			"SELECT name FROM pet ORDER BY age, name LIMIT 2 OFFSET 2": wrong,
		},
		"SELECT name FROM pet ORDER BY age DESC LIMIT 2": {"SELECT 'Tom' UNION ALL SELECT 'Tom'": wrong},
		"SELECT age, name FROM pet UNION SELECT 5, 'Zed' ORDER BY 1": {
			"SELECT age, name FROM pet UNION SELECT 5, 'Zed' ORDER BY 1, 2 DESC": right,
		},
		"SELECT name FROM pet WHERE age > (SELECT age FROM pet ORDER BY age LIMIT 1)": {
			"SELECT name FROM pet WHERE age > 1 ORDER BY name": right,
			"SELECT name FROM pet WHERE age > 3":               wrong,
		},
		"SELECT name, rank() OVER (ORDER BY age) FROM pet": {
			"SELECT name, rank() OVER (ORDER BY age) FROM pet ORDER BY name": right,
		},
		"SELECT name FROM pet WHERE kind = (SELECT kind FROM pet ORDER BY age DESC LIMIT 1)": {
			"SELECT name FROM pet WHERE kind = (SELECT kind FROM pet ORDER BY age DESC, name LIMIT 1)": maybeWrong,
		},
	})
}

func TestEmptyResultsShowLittle(t *testing.T) {
	wantOutcomes(t, map[string]map[string]outcome{
		"SELECT name, age FROM pet WHERE kind = 'eel';": {
			"select name,age from pet where kind='eel'":    right,
			"SELECT name, age FROM pet WHERE kind = 'EEL'": maybeRight,
			"SELECT * FROM pet WHERE kind = 'eel'":         wrong,
			"SELECT name, age FROM pet":                    wrong,
		},
	})
}
