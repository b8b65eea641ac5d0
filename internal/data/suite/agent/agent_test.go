package agent

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite/gen"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

var draws = flag.Int("draws", 2, "records to test of each template at each difficulty")

func load(t *testing.T, fields ...gen.Object) task.Problem {
	all := gen.Object{"task_id": "drawn", "task": "world"}
	for _, f := range fields {
		maps.Copy(all, f)
	}
	p, err := catalog.LoadJSON(data.Encode(all))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := p.Check(t.Context(), task.Env{}); err != nil {
		t.Fatalf("%v in\n%s", err, p.Record().Raw)
	}
	return p
}

// passes reports whether a turn that makes the calls, given as JSON, scores 1.
func passes(t *testing.T, p task.Problem, calls string) bool {
	var list []call
	if err := json.Unmarshal([]byte(calls), &list); err != nil {
		t.Fatal(err)
	}
	var reply transcript.Reply
	for _, c := range list {
		reply.ToolsUsed = append(reply.ToolsUsed, chat.ToolUse{Name: c.Name, Arguments: string(data.Encode(c.Arguments))})
	}
	turns := []transcript.Turn{{Steps: transcript.Replied(reply)}}
	score, err := p.(task.Checker).CheckEnd(t.Context(), task.Env{}, turns, transcript.AllSaid)
	if err != nil {
		t.Fatal(err)
	}
	return *score.Value == 1
}

func TestEverythingThatIsSaidChangesTheGoldState(t *testing.T) {
	for _, f := range families() {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			for i := range *draws * gen.MaxDifficulty {
				r, difficulty := gen.NewRandom(fmt.Sprint(f.name, i)), i%gen.MaxDifficulty+1
				q := f.request(r, difficulty)
				in := q.Draw(r, difficulty)
				p, gold := load(t, in.Fields), q.Answer(in.Values)
				if !passes(t, p, gold) || passes(t, p, "[]") {
					t.Errorf("want %s to pass, and no calls to fail, in\n%s", gold, p.Record().Raw)
				}
				for _, mistake := range in.Mistakes {
					if passes(t, p, q.Answer(mistake)) {
						t.Errorf("the mistake %s passes\n%s", q.Answer(mistake), p.Record().Raw)
					}
				}
				if n := len(in.Fields["reference_calls"].([]call)); difficulty == 1 && n != 1 {
					t.Errorf("%d calls at difficulty 1", n)
				}
				shards := in.Fields["shards"].([]gen.Object)
				for j, shard := range shards {
					if strings.Contains(shard["shard"].(string), "go ahead") != (j == len(shards)-1) {
						t.Errorf("want the go-ahead in the last message alone, but message %d is %q", j+1, shard["shard"])
					}
					if soFar, ok := shard["so_far"].(gen.Object); ok {
						load(t, in.Fields, soFar)
					}
				}
			}
		})
	}
}

func TestNoListOfCallsSolvesManyRecords(t *testing.T) {
	var problems []task.Problem
	var guesses []string
	for _, template := range Templates() {
		for i := range 3 {
			fields := template.Make(gen.NewRandom(fmt.Sprint(template.Name, i)), 1)
			problems, guesses = append(problems, load(t, fields)), append(guesses,
				string(data.Encode(fields["reference_calls"])))
		}
	}
	for _, guess := range guesses {
		solved := slices.DeleteFunc(slices.Clone(problems), func(p task.Problem) bool { return !passes(t, p, guess) })
		if len(solved)*20 > len(problems) {
			t.Errorf("%s solves %d of %d records", guess, len(solved), len(problems))
		}
	}
}

func TestASeedGivesOneRecord(t *testing.T) {
	for _, template := range Templates() {
		draw := func() string { return string(data.Encode(template.Make(gen.NewRandom("seed"), 3))) }
		if a, b := draw(), draw(); a != b {
			t.Errorf("%s gave\n%s\nand then\n%s", template.Name, a, b)
		}
	}
}
