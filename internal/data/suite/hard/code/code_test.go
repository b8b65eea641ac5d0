package code

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite/dialog/dialogtest"
	"github.com/astray-eval/astray/internal/data/suite/gen"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

func TestGoldsPassAndMistakesFail(t *testing.T) {
	dialogtest.Check(t, requests(), dialogtest.Options{Task: "code", Draws: 1, Mistakes: 1})
}

// eachRecord calls f with two records of every template at every difficulty.
func eachRecord(f func(name string, difficulty int, record gen.Object)) {
	for _, template := range Templates() {
		for i := range 2 * gen.MaxDifficulty {
			difficulty := i%gen.MaxDifficulty + 1
			f(template.Name, difficulty, template.Make(gen.NewRandom(fmt.Sprint(i)), difficulty))
		}
	}
}

func TestRecordsHaveTheirSizeAndNoIdleFunctionPasses(t *testing.T) {
	eachRecord(func(name string, difficulty int, record gen.Object) {
		shards := record["shards"].([]gen.Object)
		if n := len(shards); difficulty == 1 && (n < 4 || n > 5) || difficulty == 5 && (n < 20 || n > 25) {
			t.Errorf("%s has %d shards at difficulty %d", name, n, difficulty)
		}
		if size := len(jsonText(record)); size > 64_000 {
			t.Errorf("%s takes %d bytes at difficulty %d", name, size, difficulty)
		}
		golds := []gen.Object{record}
		for _, shard := range shards {
			if soFar, ok := shard["so_far"].(gen.Object); ok {
				golds = append(golds, soFar)
			}
		}
		for _, gold := range golds {
			tests := gold["public_test_cases"].([]gen.Object)
			if !slices.ContainsFunc(tests, func(test gen.Object) bool { return test["output"] != tests[0]["output"] }) {
				t.Errorf("a constant passes the tests of %s: %v", name, tests)
			}
			if !slices.ContainsFunc(tests, func(test gen.Object) bool { return test["output"] != test["input"] }) {
				t.Errorf("returning the argument passes the tests of %s: %v", name, tests)
			}
		}
	})
}

func TestEchoesAndNonsenseAreNoAttempts(t *testing.T) {
	eachRecord(func(name string, _ int, record gen.Object) {
		record["task_id"], record["task"] = name, "code"
		rec, err := data.Object{Raw: []byte(jsonText(record))}.Record()
		if err != nil {
			t.Fatal(err)
		}
		p, err := catalog.Load(rec)
		if err != nil {
			t.Fatal(err)
		}
		var turns []string
		for _, shard := range record["shards"].([]gen.Object) {
			turns = append(turns, shard["shard"].(string))
		}
		for _, reply := range []string{"", "purple monkey dishwasher", p.Full(), strings.Join(turns, "\n")} {
			if p.Read(reply).Kind == transcript.Attempt {
				t.Errorf("%q is an attempt at %s", reply, name)
			}
		}
	})
}

// Difficulty 1 has the fewest solutions, so one fixed function does best there.
func TestNoSolutionIsCommon(t *testing.T) {
	const draws = 20
	templates, counts := Templates(), map[any]int{}
	for _, template := range templates {
		for i := range draws {
			counts[template.Make(gen.NewRandom(fmt.Sprint(i)), 1)["reference_solution"]]++
		}
	}
	for solution, n := range counts {
		if 100*n > 5*draws*len(templates) {
			t.Errorf("%d records are solved by\n%s", n, solution)
		}
	}
}
