// Package gradetest helps to test a task's reader and grader.
package gradetest

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

// Fields are the fields of a record.
type Fields = map[string]any

// Load loads a record with the given fields, those of later maps winning.
func Load(t testing.TB, load task.Loader, fields ...Fields) (task.Problem, error) {
	t.Helper()
	all := Fields{"task_id": "test", "task": "test", "shards": []string{"first", "second"}}
	for _, f := range fields {
		for name, v := range f {
			all[name] = v
		}
	}
	raw, err := json.Marshal(all)
	if err != nil {
		t.Fatal(err)
	}
	rec, err := data.Parse(raw, data.Position{})
	if err != nil {
		return nil, err
	}
	return load(rec)
}

// Problem is [Load] for a record that must load.
func Problem(t testing.TB, load task.Loader, fields ...Fields) task.Problem {
	t.Helper()
	p, err := Load(t, load, fields...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Score reads and grades a reply. One that is no attempt scores 0, with its
// kind for a reason.
func Score(t testing.TB, p task.Problem, env task.Env, reply string) task.Verdict {
	t.Helper()
	reading := p.Read(reply)
	if reading.Kind != transcript.Attempt {
		return task.Verdict{Why: string(reading.Kind)}
	}
	v, err := p.Grade(t.Context(), env, reading.Answer)
	if err != nil {
		t.Fatalf("grading %q: %v", reply, err)
	}
	if v.Why == "" {
		t.Errorf("the score of %q has no reason", reply)
	}
	return v
}

// Paper loads the paper's instructions for a task, by id.
func Paper(t testing.TB, name string, load task.Loader) map[string]task.Problem {
	t.Helper()
	problems := map[string]task.Problem{}
	for _, raw := range Values[[]json.RawMessage](t, "instructions", name+".json")[0] {
		rec, err := data.Parse(raw, data.Position{File: name})
		if err != nil {
			t.Fatal(err)
		}
		if problems[rec.ID], err = load(rec); err != nil {
			t.Fatal(err)
		}
	}
	return problems
}

// A Case is a reply with its right score.
type Case struct {
	ID     string `json:"task_id"`
	Reply  string
	Expect float64
}

// Agree fails the test unless the task gives at least the given share of its
// graded cases their right score. It logs every difference.
func Agree(t *testing.T, name string, load task.Loader, env task.Env, share float64) {
	t.Helper()
	problems := Paper(t, name, load)
	cases := Values[Case](t, "cases", name+".jsonl")
	agreed := 0
	for _, c := range cases {
		if v := Score(t, problems[c.ID], env, c.Reply); math.Abs(v.Score-c.Expect) <= 1e-6 {
			agreed++
		} else {
			t.Logf("%s: scored %v (%s), want %v: %q", c.ID, v.Score, v.Why, c.Expect, c.Reply)
		}
	}
	t.Logf("%d of %d agree", agreed, len(cases))
	if agreed == 0 || float64(agreed) < share*float64(len(cases)) {
		t.Errorf("want at least %v%%", 100*share)
	}
}

// Values decodes the JSON values in a file of the paper's data.
func Values[T any](t testing.TB, path ...string) []T {
	t.Helper()
	f, err := os.Open(testkit.Shared(t, path...))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var values []T
	for dec := json.NewDecoder(f); dec.More(); {
		var v T
		if err := dec.Decode(&v); err != nil {
			t.Fatal(err)
		}
		values = append(values, v)
	}
	return values
}
