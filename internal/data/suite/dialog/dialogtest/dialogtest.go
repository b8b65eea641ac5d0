// Package dialogtest holds requests to what package dialog promises of them, by the
// real graders.
package dialogtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// Options say how much to test, since some graders are slow.
type Options struct {
	Task     string
	Draws    int // of each request at each difficulty
	Mistakes int // graded of each draw, and as many answers so far; 0 for all
}

// Check tests that each gold scores 1, also that of the request so far, and that no
// answer to mistaken values does.
func Check(t *testing.T, requests []*dialog.Request, o Options) {
	for _, q := range requests {
		t.Run(q.Name, func(t *testing.T) {
			t.Parallel()
			for i := range o.Draws * gen.MaxDifficulty {
				r := gen.NewRandom(fmt.Sprint(q.Name, i))
				checkInstance(t, q, q.Draw(r, i%gen.MaxDifficulty+1), r, o)
			}
		})
	}
}

func checkInstance(t *testing.T, q *dialog.Request, in dialog.Instance, r *gen.Random, o Options) {
	p := Load(t, o.Task, in.Fields)
	check := func(p task.Problem) {
		if warnings, err := p.Check(t.Context(), task.Env{}); err != nil || warnings != nil {
			t.Errorf("%v %q in\n%s", err, warnings, p.Record().Raw)
		}
	}
	check(p)
	if gold := q.Answer(in.Values); score(t, p, gold) != 1 {
		t.Errorf("the gold %s fails\n%s", gold, p.Record().Raw)
	}
	for _, mistake := range some(r, in.Mistakes, o.Mistakes) {
		if answer := q.Answer(mistake); score(t, p, answer) == 1 {
			t.Errorf("the mistake %s passes\n%s", answer, p.Record().Raw)
		}
	}
	var partial []gen.Object
	for _, shard := range in.Fields["shards"].([]gen.Object) {
		if text := shard["shard"].(string); strings.Contains(p.Full(), text) {
			t.Errorf("the whole request has the chat's words %q", text)
		}
		if soFar, ok := shard["so_far"].(gen.Object); ok {
			partial = append(partial, soFar)
		}
	}
	for _, soFar := range some(r, partial, o.Mistakes) {
		fields := maps.Clone(in.Fields)
		maps.Copy(fields, soFar)
		check(Load(t, o.Task, fields))
	}
}

func some[T any](r *gen.Random, items []T, n int) []T {
	if n == 0 || n >= len(items) {
		return items
	}
	return gen.Shuffled(r, items)[:n]
}

// Load makes the fields of a drawn record playable, as one of the named task.
func Load(t *testing.T, name string, fields gen.Object) task.Problem {
	fields = maps.Clone(fields)
	fields["task_id"], fields["task"] = "drawn", name
	raw, err := json.Marshal(fields)
	if err != nil {
		t.Fatal(err)
	}
	rec, err := data.Object{Raw: raw}.Record()
	if err != nil {
		t.Fatal(err)
	}
	p, err := catalog.Load(rec)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func score(t *testing.T, p task.Problem, reply string) float64 {
	reading := p.Read(reply)
	if reading.Kind != transcript.Attempt {
		return 0
	}
	verdict, err := p.Grade(t.Context(), task.Env{}, reading.Answer)
	if err != nil {
		t.Fatal(err)
	}
	return verdict.Score
}
