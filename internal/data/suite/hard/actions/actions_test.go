package actions

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/dialog/dialogtest"
	"github.com/astray-eval/astray/internal/data/suite/gen"
	"github.com/astray-eval/astray/internal/task"
)

func TestRequestsAreSound(t *testing.T) {
	var requests []*dialog.Request
	for _, s := range scenarios() {
		requests = append(requests, s.request(), s.small().request())
	}
	dialogtest.Check(t, requests, dialogtest.Options{Task: "actions", Draws: 3, Mistakes: 10})
}

func TestDifficultySetsTheSize(t *testing.T) {
	for _, template := range Templates() {
		for i := range 10 {
			r := gen.NewRandom(fmt.Sprint(i))
			count := func(record gen.Object, field string) int { return len(record[field].([]gen.Object)) }
			easy, hard := template.Make(r, 1), template.Make(r, gen.MaxDifficulty)
			n := count(easy, "shards")
			if n < 4 || n > 5 || count(easy, "function") != 2 || count(easy, "reference_answer") != 1 {
				t.Errorf("want 4 or 5 shards, two functions and one call in %v", easy)
			}
			if n := count(hard, "shards"); n < 20 || n > 25 {
				t.Errorf("want 20 to 25 shards in %v", hard)
			}
		}
	}
}

// The grader compares calls with the reference alone, so it would not notice a gold that breaks its schema.
func TestEveryFactIsDrawnAndItsCallsFitTheSchema(t *testing.T) {
	for _, s := range scenarios() {
		q, drawn := s.request(), map[string]bool{}
		for i := 0; i < 20 || i < 200 && len(drawn) < len(s.facts); i++ {
			in := q.Draw(gen.NewRandom(fmt.Sprint(i)), gen.MaxDifficulty)
			for name := range in.Values {
				drawn[name] = true
			}
			for _, c := range s.calls(in.Values) {
				for _, p := range s.function(c.name).parameters {
					if !p.isDefault(c.args) && !fits(p, c.args[p.name]) {
						t.Errorf("%s: %s is %v", c.name, p.name, c.args[p.name])
					}
				}
			}
		}
		if len(drawn) != len(s.facts) {
			t.Errorf("%s has %d facts, but only these were drawn: %v", s.name, len(s.facts), drawn)
		}
	}
}

var timeOfDay = regexp.MustCompile(`^([01]\d|2[0-3]):[0-5]\d$`)

func fits(p parameter, value any) bool {
	switch value := value.(type) {
	case int:
		return p.kind == "integer" && value > 0
	case string:
		return p.kind == "string" && value != "" && (p.enum == nil || slices.Contains(p.enum, value)) &&
			strings.Contains(p.description, "HH:MM") == timeOfDay.MatchString(value)
	}
	return p.kind == "boolean" && value == true
}

func TestADefaultMayBeGivenOrLeftOut(t *testing.T) {
	s, v := watering(), dialog.Values{}
	for name, n := range map[string]int{"minutes": 32, "time": 7 * 60, "herbs": 8, "heat": 25, "pause": 5, "feed": 2} {
		v[name] = dialog.Value{N: n}
	}
	v["zone"], v["evening"], v["finish"] = dialog.Value{Code: "lawn"}, dialog.Value{N: 19 * 60}, dialog.Value{}
	p := dialogtest.Load(t, "actions", s.fields(gen.NewRandom(""), "Water.", v, nil))
	const calls = `[sprinkler.schedule(zone="lawn", start="19:00", minutes=20, fertilizer_ml=40),
		sprinkler.schedule(zone="lawn", start="06:40", minutes=20, fertilizer_ml=40),
		sprinkler.schedule(zone="herbs", start="06:25", minutes=10%s)]`
	for more, want := range map[string]float64{
		``: 1, `, days="daily", skip_rain_mm=0, fertilizer_ml=0`: 1, `, days="weekdays"`: 0, `, fertilizer_ml=20`: 0,
	} {
		if got := score(t, p, fmt.Sprintf(calls, more)); got != want {
			t.Errorf("with %q the score is %v, want %v", more, got, want)
		}
	}
}

func TestIdleRepliesScoreNextToNothing(t *testing.T) {
	const draws = 200
	for _, s := range scenarios() {
		q, counts := s.small().request(), map[string]int{}
		for i := range draws {
			gold := q.Answer(q.Draw(gen.NewRandom(fmt.Sprint(i)), 1).Values)
			if counts[gold]++; counts[gold] > draws/20 {
				t.Fatalf("the constant guess %s scores over 5 in 100", gold)
			}
		}
	}
	for _, template := range Templates() {
		for difficulty := 1; difficulty <= gen.MaxDifficulty; difficulty++ {
			record := template.Make(gen.NewRandom(""), difficulty)
			p := dialogtest.Load(t, "actions", record)
			turns := fmt.Sprint(record["shards"])
			for _, reply := range []string{"", "[]", "Blorp zindle quax.", p.Full(), p.System(), turns} {
				if score(t, p, reply) > 0 {
					t.Errorf("%s: %q scores", template.Name, reply)
				}
			}
		}
	}
}

func score(t *testing.T, p task.Problem, reply string) float64 {
	verdict, err := p.Grade(t.Context(), task.Env{}, p.Read(reply).Answer)
	if err != nil {
		t.Fatal(err)
	}
	return verdict.Score
}
