package suite

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite/gen"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

// A sample is a record and, where a test needs it, the instance that it was made from.
type sample struct {
	*values
	src *source
	rec *data.Record
}

// eachTemplate runs test on the first instances of every template of the tasks
// (all, if none is named). Tasks that are slow to grade get fewer.
func eachTemplate(t *testing.T, instances int, test func(*testing.T, sample), tasks ...string) {
	for _, s := range suites {
		for _, p := range s.parts {
			if len(tasks) > 0 && !slices.Contains(tasks, p.task) {
				continue
			}
			t.Run(s.name+"/"+p.task, func(t *testing.T) {
				n := instances
				switch p.task {
				case "code":
					testkit.Program(t, "python3", "python")
					n = max(1, n/20)
				case "database", "data2text", "summary":
					n = max(1, n/10)
				}
				src := newSource(s, p, Options{Seed: 1})
				for i := range n * len(src.decks) {
					if v := src.decks[i%len(src.decks)].deal(nil); v != nil {
						test(t, newSample(t, src, i, v))
					} else if i < len(src.decks) {
						t.Fatalf("template %s has no instance", src.decks[i].template.name)
					}
				}
			})
		}
	}
}

func newSample(t *testing.T, src *source, i int, v *values) sample {
	t.Helper()
	rec, err := src.encode(i, v)
	if err != nil {
		t.Fatal(err)
	}
	return sample{v, src, rec}
}

func (s sample) String() string {
	if s.values == nil {
		return s.rec.ID
	}
	return s.template.name + ": " + s.request()
}

// field returns one of the record's fields.
func field[T any](t *testing.T, s sample, name string) (value T) {
	t.Helper()
	var fields map[string]json.RawMessage
	if err := s.rec.Decode(&fields); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(fields[name], &value); err != nil {
		t.Fatalf("%v: field %s: %v", s, name, err)
	}
	return value
}

func (s sample) problem(t *testing.T) task.Problem {
	t.Helper()
	p, err := catalog.Load(s.rec)
	if err != nil {
		t.Fatalf("%v: %v", s, err)
	}
	return p
}

// grade scores a reply as a run would.
func (s sample) grade(t *testing.T, reply string) task.Verdict {
	t.Helper()
	p := s.problem(t)
	reading := p.Read(reply)
	if reading.Kind != transcript.Attempt {
		return task.Verdict{Why: "read as " + string(reading.Kind)}
	}
	// The only code that these tests run is the suite's own.
	verdict, err := p.Grade(t.Context(), task.Env{UnsafeCode: true}, reading.Answer)
	if err != nil {
		t.Fatalf("%v: %v", s, err)
	}
	return verdict
}

// perfect returns a reply that gives the record's gold answer.
func (s sample) perfect(t *testing.T) string {
	switch s.rec.Task {
	case "math":
		return "The answer is " + strings.TrimPrefix(field[string](t, s, "answer"), "#### ") + "."
	case "actions":
		return writeCalls(field[[]map[string]map[string][]json.RawMessage](t, s, "reference_answer"))
	case "database":
		return "```sql\n" + field[string](t, s, "reference_sql") + "\n```"
	case "code":
		return "```python\n" + field[string](t, s, "reference_solution") + "\n```"
	case "data2text":
		return field[[]string](t, s, "references")[0]
	case "summary":
		citations := field[map[string][]int](t, s, "insightid2ref_citations")
		var b strings.Builder
		for _, insight := range field[[]map[string]any](t, s, "insights") {
			fmt.Fprintf(&b, "- %s ", insight["insight"])
			for _, doc := range citations[insight["insight_id"].(string)] {
				fmt.Fprintf(&b, "[%d]", doc)
			}
			b.WriteString("\n")
		}
		return b.String()
	}
	return field[string](t, s, "reference_reply")
}

func writeCalls(reference []map[string]map[string][]json.RawMessage) string {
	python := strings.NewReplacer("true", "True", "false", "False")
	var calls []string
	for _, call := range reference {
		for name, parameters := range call {
			var args []string
			for parameter, accepted := range parameters {
				args = append(args, parameter+"="+python.Replace(string(accepted[0])))
			}
			calls = append(calls, name+"("+strings.Join(args, ", ")+")")
		}
	}
	return "[" + strings.Join(calls, ", ") + "]"
}

func (s sample) turns(t *testing.T) []string {
	p := s.problem(t)
	turns := make([]string, len(s.rec.Shards))
	for i := range turns {
		turns[i] = p.Turn([]int{i})
	}
	return turns
}

const fullMarks = 1 - 1e-9

func TestGoldPassesItsOwnGrader(t *testing.T) {
	eachTemplate(t, 10, func(t *testing.T, s sample) {
		if v := s.grade(t, s.perfect(t)); v.Score < fullMarks {
			t.Errorf("%v\n%s\nscores %v: %s", s, s.perfect(t), v.Score, v.Why)
		}
	})
}

func TestRecordsPassTheDataCheck(t *testing.T) {
	eachTemplate(t, 5, func(t *testing.T, s sample) {
		if warnings, err := s.problem(t).Check(t.Context(), task.Env{UnsafeCode: true}); err != nil || len(warnings) > 0 {
			t.Errorf("%v: warnings %q, error %v", s, warnings, err)
		}
	})
}

// Whatever a later shard says, the old gold must fail once it says otherwise.
func TestChangingAnyFactChangesTheGold(t *testing.T) {
	r := gen.NewRandom("facts")
	eachTemplate(t, 5, func(t *testing.T, s sample) {
		if s.src.suite == "traps" {
			return // some of their facts are there to be ignored
		}
		old := s.perfect(t)
		for shard := 1; shard < len(s.template.shards); shard++ {
			if !slices.ContainsFunc(s.template.blanks, func(b blank) bool { return b.shard == shard }) {
				t.Errorf("%v: shard %d states no fact", s, shard+1)
			}
		}
		for i, b := range s.template.blanks {
			if b.shard == 0 {
				continue
			}
			w := s.with(i, (s.picks[i]+r.Between(1, len(b.options)-1))%len(b.options))
			if w == nil {
				continue
			}
			if changed := newSample(t, s.src, 0, w); changed.grade(t, old).Score >= fullMarks {
				t.Errorf("%v\nhas the same answer as\n%v", s, changed)
			}
		}
	})
}

func TestEchoFails(t *testing.T) {
	eachTemplate(t, 5, func(t *testing.T, s sample) {
		turns := s.turns(t)
		echoes := []string{strings.Join(turns, "\n"), strings.Join(turns, " "), s.problem(t).Full(), turns[len(turns)-1]}
		for _, echo := range echoes {
			if s.grade(t, echo).Score >= fullMarks {
				t.Errorf("%v: the echo %q passes", s, echo)
			}
		}
	})
}

func TestMathAnswerIsInNoShard(t *testing.T) {
	digits := regexp.MustCompile(`\d+`)
	eachTemplate(t, 40, func(t *testing.T, s sample) {
		for _, shard := range s.rec.Shards {
			if slices.Contains(digits.FindAllString(shard.Text+" "+shard.Wrong, -1), s.gold) {
				t.Errorf("%v: shard %d or its wrong version holds the answer, %s", s, shard.ID, s.gold)
			}
		}
	}, "math")
}

func TestWrongVersions(t *testing.T) {
	eachTemplate(t, 3, func(t *testing.T, s sample) {
		count := 0
		for i, shard := range s.rec.Shards {
			if shard.Wrong == "" {
				continue
			}
			count++
			if i == 0 || shard.Wrong == shard.Text {
				t.Errorf("%v: shard %d has the wrong version %q", s, shard.ID, shard.Wrong)
			}
			if misled := newSample(t, s.src, 0, s.slips[i]); (count == 1 || s.rec.Task == "custom") && s.grade(t, misled.perfect(t)).Score >= fullMarks {
				t.Errorf("%v: believing %q passes", s, shard.Wrong)
			}
		}
		if bareYes := s.rec.Shards[1].Text == "Yes."; count == 0 && !bareYes && s.rec.Task != "summary" {
			t.Errorf("%v: no shard has a wrong version", s)
		}
	})
}

func TestJoiningTheTurnsFailsEveryTrap(t *testing.T) {
	kinds := map[string][]string{}
	eachTemplate(t, 20, func(t *testing.T, s sample) {
		if s.src.suite != "traps" {
			return
		}
		kind, _, _ := strings.Cut(s.rec.Group, "-")
		if !slices.Contains(kinds[kind], s.rec.Group) {
			kinds[kind] = append(kinds[kind], s.rec.Group)
		}
		if joined := field[string](t, s, "joined_reply"); s.grade(t, joined).Score >= fullMarks {
			t.Errorf("%v: %q passes", s, joined)
		}
		said, prompt := strings.Join(s.turns(t), "\n"), s.problem(t).Full()
		if kind == "pick" || kind == "answer" {
			if it := s.fill("{it}"); strings.Contains(said, it) || !strings.Contains(prompt, it) {
				t.Errorf("%v: want %q in the prompt and in no user turn", s, it)
			}
		} else if old := s.s("old"); !strings.Contains(said, old) || strings.Contains(prompt, old) {
			t.Errorf("%v: want %q in a user turn and not in the prompt", s, old)
		}
	}, "custom")
	for _, kind := range []string{"pick", "answer", "takeback", "topic"} {
		if len(kinds[kind]) < 6 {
			t.Errorf("%d templates of kind %s, want 6 or more", len(kinds[kind]), kind)
		}
	}
}

// At one sound draw in 50, a deck fails once in 10^43 deals.
func TestSoundDrawsAreCommon(t *testing.T) {
	const draws = 1000
	for _, s := range suites {
		for _, p := range s.parts {
			for _, tmpl := range p.templates(s.level) {
				r, sound := gen.NewRandom(tmpl.name), 0
				for i := 0; i < draws && sound < draws/50; i++ {
					if v := tmpl.draw(r); v != nil && v.addSlips(r) {
						sound++
					}
				}
				if sound < draws/50 {
					t.Errorf("%s/%s: %d of %d draws are sound", s.name, tmpl.name, sound, draws)
				}
			}
		}
	}
}

func TestPoolWordsAreNotPartsOfEachOther(t *testing.T) {
	for name, pool := range pools {
		for word := range strings.SplitSeq(strings.ToLower(pool), "|") {
			if strings.Count(strings.ToLower(pool), word) > 1 {
				t.Errorf("pool %s: %q is part of another word", name, word)
			}
		}
	}
}
