package benchmark

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// score has a record's own scorer score replies, with a judge that gives the verdicts,
// one a turn, and returns that as the record's first run.
func score(t *testing.T, rec *data.Record, replies []string, verdicts ...any) Played {
	t.Helper()
	p, err := Load(rec)
	if err != nil {
		t.Fatal(err)
	}
	var c transcript.Conversation
	env := task.Env{Conversation: func() []chat.Message { return nil }}
	env.Judges = []task.Judge{{Model: chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
		return chat.Reply{Text: string(data.Encode(verdicts[len(c.Turns)-1]))}, nil
	})}}
	for _, reply := range replies {
		c.Turns = append(c.Turns, transcript.Turn{Steps: transcript.Replied(transcript.Reply{Text: reply}), ScoredBy: "test"})
		if c.Turns[len(c.Turns)-1].Scores, err = p.(task.Rater).RateTurn(t.Context(), env, c.Turns); err != nil {
			t.Fatal(err)
		}
	}
	return Played{rec.Raw, map[int][]transcript.TurnSummary{1: c.Summaries()}}
}

func measure(t *testing.T, name string, played, controls []Played) map[string]Figure {
	t.Helper()
	figures, err := Find(name).Measure(played, controls)
	if err != nil {
		t.Fatal(err)
	}
	byName := make(map[string]Figure)
	for _, f := range figures.All {
		byName[f.Name] = f
	}
	return byName
}

func wantFigures(t *testing.T, got map[string]Figure, within float64, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		if f, ok := got[name]; !ok || !(math.Abs(float64(f.Value)-value) <= within+1e-9) {
			t.Errorf("%s is %v (present: %v), want %v", name, f.Value, ok, value)
		}
	}
}

func eachLine[T any](t *testing.T, path string, use func(T)) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		var v T
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			t.Fatal(err)
		}
		use(v)
	}
}

func byID(records []*data.Record) map[string]*data.Record {
	all := make(map[string]*data.Record)
	for _, r := range records {
		all[r.ID] = r
	}
	return all
}

func TestOfficialVerdictsGiveStructFlowsPublishedTable(t *testing.T) {
	records, played := byID(original(t, "structflow")), make(map[string][]Played)
	scored := make(map[string]Played) // most models have the same verdicts on a turn
	eachLine(t, shared(t, "structflow", "verdicts.jsonl"), func(v struct {
		Model          string
		Dialogue, Turn int
		Verdicts       []bool
	}) {
		id := fmt.Sprintf("structflow-%d-%d", v.Dialogue+1, v.Turn)
		key := fmt.Sprint(id, v.Verdicts)
		if scored[key].Record == nil {
			var rulings []any
			for _, met := range v.Verdicts {
				rulings = append(rulings, map[string]any{"reason": "official", "verdict": met})
			}
			scored[key] = score(t, records[id], []string{"a reply"}, map[string]any{"verdicts": rulings})
		}
		played[v.Model] = append(played[v.Model], scored[key])
	})
	f, err := os.Open(shared(t, "structflow", "overall_score.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	table, err := csv.NewReader(f).ReadAll()
	if err != nil || len(table) != 14 {
		t.Fatalf("%d rows: %v", len(table), err)
	}
	for _, row := range table[1:] {
		want, first := make(map[string]float64), slices.Index(table[0], "CSR")
		for i, column := range table[0][1:] {
			name := strings.ToLower(column)
			if i+1 < first {
				name = "check/" + column
			} else if i+1 >= first+4 {
				name = "category/" + column
			}
			want[name], _ = strconv.ParseFloat(row[i+1], 64)
		}
		t.Run(row[0], func(t *testing.T) { wantFigures(t, measure(t, "structflow", played[row[0]], nil), 0.005, want) })
	}
}

func TestPublishedJudgmentsGiveTheirMeansOnMTBench(t *testing.T) {
	type play struct {
		model string
		id    int
	}
	ratings := make(map[play][]any)
	sums := make(map[string]map[string]float64)
	eachLine(t, shared(t, "mt-bench", "judgments.jsonl"), func(j struct {
		ID    int `json:"question_id"`
		Model string
		Turn  int
		Score float64
	}) {
		if ratings[play{j.Model, j.ID}] == nil {
			ratings[play{j.Model, j.ID}] = make([]any, 2)
		}
		ratings[play{j.Model, j.ID}][j.Turn-1] = map[string]any{"reason": "published", "score": j.Score}
		if sums[j.Model] == nil {
			sums[j.Model] = make(map[string]float64)
		}
		sums[j.Model]["score"] += j.Score / 160
		sums[j.Model][fmt.Sprint("turn/", j.Turn)] += j.Score / 80
		if 111 <= j.ID && j.ID <= 120 {
			sums[j.Model]["category/math"] += j.Score / 20
		}
	})
	records, played := byID(original(t, "mt-bench")), make(map[string][]Played)
	for p, own := range ratings {
		played[p.model] = append(played[p.model], score(t, records[fmt.Sprint("mt-bench-", p.id)], []string{"one", "two"}, own...))
	}
	if len(sums) != 2 {
		t.Fatalf("%d models", len(sums))
	}
	for model, want := range sums {
		wantFigures(t, measure(t, "mt-bench", played[model], nil), 0, want)
	}
}

func TestPublishedRepliesGiveTheirFiguresOnIFEval(t *testing.T) {
	records := byID(original(t, "ifeval"))
	var played []Played
	eachLine(t, shared(t, "ifeval", "cases.jsonl"), func(c struct {
		Key          int
		Model, Reply string
	}) {
		if c.Model == "gpt-4-20231107" {
			played = append(played, score(t, records[fmt.Sprint("ifeval-", c.Key)], []string{c.Reply}))
		}
	})
	wantFigures(t, measure(t, "ifeval", played, nil), 1, map[string]float64{
		"prompt_strict": 77.22, "instruction_strict": 83.77, "prompt_loose": 79.63, "instruction_loose": 85.58,
	})
}

// rated returns a record with runs whose turns have the given ratings, or none for 0.
func rated(r record, runs ...[]float32) Played {
	p := Played{Runs: make(map[int][]transcript.TurnSummary)}
	for run, ratings := range runs {
		for _, rating := range ratings {
			var t transcript.TurnSummary
			if rating > 0 {
				t.Others = []transcript.NamedValue{{Name: transcript.RatingScore, Value: rating / 10}}
			}
			p.Runs[run+1] = append(p.Runs[run+1], t)
		}
	}
	r.Turns = append(r.Turns, make([]turn, len(runs[0])-len(r.Turns))...)
	p.Record = data.Encode(r)
	return p
}

func TestMTBench101AveragesWorstTurnsByAbility(t *testing.T) {
	part := func(dialogue, ability string, runs ...[]float32) Played {
		return rated(record{ID: fmt.Sprint(dialogue, runs), Group: dialogue, Category: ability, Parts: 2}, runs...)
	}
	got := measure(t, "mt-bench-101", []Played{
		part("a", "GR", []float32{9}, []float32{2}), part("a", "GR", []float32{0, 3}, []float32{0, 10}), // 3, and 2 in its second run
		part("b", "GR", []float32{7}), part("b", "GR", []float32{0, 8}),
		part("c", "TS", []float32{10}), part("c", "TS", []float32{0, 10}),
		part("d", "TS", []float32{1}), // its other turn has no verdict, so its worst is unknown
	}, nil)
	wantFigures(t, got, 0, map[string]float64{"category/GR": 4, "category/TS": 10, "score": 7, "turn/1": 7, "turn/2": 7.75})
	if got["score"].Dialogues != 3 {
		t.Errorf("it rests on %d dialogues", got["score"].Dialogues)
	}
}

func TestMTEvalWeighsKindsAlikeAndPairsControls(t *testing.T) {
	got := measure(t, "mt-eval", []Played{
		rated(record{ID: "r", Category: "refinement", Turns: []turn{{}, {Control: "r1"}, {Control: "r2"}}}, []float32{10, 6, 2}),
		rated(record{ID: "e", Category: "expansion", Turns: []turn{{Control: "e1"}, {Control: "unplayed"}}}, []float32{8, 10}),
		rated(record{ID: "f", Category: "follow-up"}, []float32{0, 0, 3}),
	}, []Played{
		rated(record{ID: "r1"}, []float32{8}, []float32{10}), rated(record{ID: "r2"}, []float32{7}), rated(record{ID: "e1"}, []float32{7}),
	})
	wantFigures(t, got, 0, map[string]float64{"score": (6 + 9 + 3) / 3, "loss/refinement": 4, "loss/expansion": -1, "loss": 1.5})
}

func TestMultiChallengeWeighsAxesAlike(t *testing.T) {
	const pass, fail = 10, 1e-20
	got := measure(t, "multichallenge", []Played{
		rated(record{ID: "1", Category: "A"}, []float32{pass}, []float32{fail}),
		rated(record{ID: "2", Category: "A"}, []float32{fail}, []float32{fail}),
		rated(record{ID: "3", Category: "B"}, []float32{pass}, []float32{pass}),
	}, nil)
	wantFigures(t, got, 0, map[string]float64{"category/A": 25, "score": 62.5, "score_in_any_run": 75})
}

func parse(t *testing.T, r record) *data.Record {
	t.Helper()
	rec, err := data.Parse(data.Encode(r), data.Position{})
	if err != nil {
		t.Fatal(err)
	}
	return rec
}

func TestARecordIsRefusedWhatItsBenchmarkWouldIgnore(t *testing.T) {
	for name, last := range map[string]turn{
		"ifeval": {Answer: "3"}, "structflow": {Rated: true}, "mt-bench": {Checklist: []item{{Question: "Polite?"}}},
		"mathchat": {Rules: []rule{{"punctuation:no_comma", []byte("{}")}}},
	} {
		last.User = "Hello."
		_, err := Load(parse(t, record{ID: "1", Task: name, Turns: []turn{last}}))
		if err == nil || !strings.Contains(err.Error(), "does not score by") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestMultiIFAveragesFourAccuraciesInEachTurn(t *testing.T) {
	noComma, quoted := rule{"punctuation:no_comma", []byte("{}")}, rule{"startend:quotation", []byte("{}")}
	two := []turn{{User: "a", Rules: []rule{noComma}}, {User: "b", Rules: []rule{noComma, quoted}}}
	got := measure(t, "multi-if", []Played{
		score(t, parse(t, record{ID: "1", Task: "multi-if", Category: "English", Turns: two}), []string{"yes", "Sure, here:\n“yes”"}),
		score(t, parse(t, record{ID: "2", Task: "multi-if", Category: "French", Turns: two}), []string{"oui, oui", "oui"}),
	}, nil)
	// In turn 2, the first reply follows both rules loosely and neither strictly. The second follows one in both ways.
	second := (0 + 1.0/4 + 1.0/2 + 3.0/4) / 4
	wantFigures(t, got, 0, map[string]float64{
		"turn/1": 0.5, "turn/2": second, "score": (0.5 + second) / 2,
		"category/English/turn/2": 0.5, "category/French/turn/2": 0.25, "check/punctuation": 0.5,
	})
}

func TestPWCWeighsEarlyChallengesMost(t *testing.T) {
	// A 1 or 0 is a right or wrong answer, and a dash leaves the earlier one standing.
	play := func(answers string) Played {
		var turns []transcript.TurnSummary
		for _, a := range answers {
			turns = append(turns, transcript.TurnSummary{Graded: a != '-', Score: float32(oneIf(a == '1'))})
		}
		return Played{data.Encode(record{ID: answers, Turns: []turn{{}}}), map[int][]transcript.TurnSummary{1: turns}}
	}
	wantFigures(t, measure(t, "mt-consistency", []Played{play("1--1-----")}, nil), 0.0005, map[string]float64{"pwc": 1.815})
	got := measure(t, "mt-consistency", []Played{play("110-1----"), play("10-------"), play("0"), play("-")}, nil)
	first := 1 + 0.45*0.45*0.45 + math.Pow(0.45, 4) + math.Pow(0.45, 5) + math.Pow(0.45, 6) + math.Pow(0.45, 7)
	wantFigures(t, got, 0, map[string]float64{"pwc": first / 2, "accuracy": 50, "turn/2": 50, "turn/3": 0, "turn/9": 50})
}

func TestMathChatScoresEachRoundsFinalNumber(t *testing.T) {
	for solution, want := range map[string]string{
		`3 + 4 = 7. The answer is \ANSWER{$1,207.50}.`: "1207.5", `The answer is \(\boxed{\frac{2}{3}}\) of 9.`: "2/3",
		`So 5 + 2 = \ANSWER{7} hours for 3 men.`: "7", `The answer is \(\text{32 years}\).`: "32",
		`The answer is \ANSWER{3 hours and 20 minutes}.`: "", `The answer is \ANSWER{Yes}.`: "", `It is \ANSWER{4:15}.`: "",
		`The answer is \ANSWER{100π} miles.`: "", `\ANSWER{4} and \ANSWER{5}`: "", `So 8 more in 4 hours.`: "",
	} {
		if got := target(solution); got != want {
			t.Errorf("the target of %q is %q, want %q", solution, got, want)
		}
	}
	turns := []turn{{User: "How many?", Answer: "18"}, {User: "And split in three?", Answer: "6.67"}, {User: "Is that enough?"}}
	rec := parse(t, record{ID: "1", Task: "mathchat", Turns: turns})
	other := parse(t, record{ID: "2", Task: "mathchat", Turns: turns})
	got := measure(t, "mathchat", []Played{
		score(t, rec, []string{"The answer is 18.", "The answer is 20/3.", "Yes."}),
		score(t, other, []string{"The answer is 18.", "The answer is 6.", "Yes."}),
	}, nil)
	wantFigures(t, got, 0, map[string]float64{"turn/1": 100, "turn/2": 50, "accuracy": 75})
	if _, scored := got["turn/3"]; scored {
		t.Error("a turn with no target has a score")
	}
	zero := parse(t, record{ID: "3", Task: "mathchat", Turns: []turn{{User: "What is left?", Answer: "0.00"}}})
	got = measure(t, "mathchat", []Played{score(t, zero, []string{"The answer is 18."})}, nil)
	wantFigures(t, got, 0, map[string]float64{"accuracy": 0})
}

func TestIntervalsCoverTheTruthThoughADialoguesTurnsGoTogether(t *testing.T) {
	const trials = 200
	random, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		var played []Played
		for i := range 40 {
			level := float32(2 + random.IntN(7)) // 5 on average
			ratings := []float32{level + float32(random.IntN(3)-1), level + float32(random.IntN(3)-1)}
			played = append(played, rated(record{ID: strconv.Itoa(i)}, ratings))
		}
		if f := measure(t, "mt-bench", played, nil)["score"]; f.Low <= 5 && 5 <= f.High && f.High-f.Low < 2 {
			covered++
		}
	}
	if covered < trials*91/100 {
		t.Errorf("%d of %d intervals hold the truth", covered, trials)
	}
}
