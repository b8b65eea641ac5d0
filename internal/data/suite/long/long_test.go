package long

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/suite/gen"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/checkpoints"
	"github.com/astray-eval/astray/internal/task/gradetest"
	"github.com/astray-eval/astray/internal/transcript"
)

var seeds = flag.Int("seeds", 1, "records of each template at each difficulty; twice as many at the two lowest")

type sample struct {
	conversation
	name       string
	difficulty int
}

var samples = sync.OnceValue(func() (all []sample) {
	for _, t := range templates() {
		for difficulty := 1; difficulty <= gen.MaxDifficulty; difficulty++ {
			records := *seeds
			if difficulty <= 2 { // they have few checkpoints
				records *= 2
			}
			for seed := range records {
				name := fmt.Sprint(t.name, "/", difficulty, "/", seed)
				all = append(all, sample{t.draw(newDice(gen.NewRandom(name), difficulty)), name, difficulty})
			}
		}
	}
	return all
})

func (s sample) problem(t *testing.T) task.Problem {
	t.Helper()
	return gradetest.Problem(t, checkpoints.Load, s.fields())
}

func (s sample) golds() (golds []string) {
	for _, t := range s.turns {
		if t.answer != "" {
			golds = append(golds, t.answer)
		}
	}
	return golds
}

// scoreAt scores a reply to the shard at an index. It returns nil if that asks nothing.
func scoreAt(t *testing.T, p task.Problem, index int, reply string) *transcript.Score {
	t.Helper()
	turn := transcript.Turn{Shards: []int{index}, Steps: transcript.Replied(transcript.Reply{Text: reply})}
	score, err := p.(task.Checker).CheckTurn(t.Context(), task.Env{}, []transcript.Turn{turn})
	if err != nil {
		t.Fatal(err)
	}
	return score
}

func scoreInFull(t *testing.T, p task.Problem, reply string) *transcript.Score {
	t.Helper()
	turn := transcript.Turn{Steps: transcript.Replied(transcript.Reply{Text: reply})}
	score, err := p.(task.Checker).CheckEnd(t.Context(), task.Env{}, []transcript.Turn{turn}, transcript.AllSaid)
	if err != nil {
		t.Fatal(err)
	}
	return score
}

func numbered(answers []string) string {
	var b strings.Builder
	for i, a := range answers {
		fmt.Fprintf(&b, "Answer %d: %s\n", i+1, a)
	}
	return b.String()
}

func TestTheSameGoldsPassInBothSettings(t *testing.T) {
	for _, s := range samples() {
		p := s.problem(t)
		var at []int
		for i, turn := range s.turns {
			if score := scoreAt(t, p, i, "Answer: "+turn.answer); score != nil {
				if at = append(at, i+1); *score.Value != 1 || !score.Sure {
					t.Errorf("%s: turn %d: %s", s.name, i+1, score.Why)
				}
			}
			if strings.ContainsAny(turn.text, "{}|") || !strings.Contains(p.Full(), turn.text) {
				t.Errorf("%s: turn %d is not filled in, or not in full: %s", s.name, i+1, turn.text)
			}
		}
		if want := levels[s.difficulty-1].checkpoints(); !slices.Equal(at, want) || len(s.turns) != want[len(want)-1] {
			t.Errorf("%s: %d turns with checkpoints at %v, want %v", s.name, len(s.turns), at, want)
		}
		if score := scoreInFull(t, p, numbered(s.golds())); *score.Value != 1 || !score.Sure {
			t.Errorf("%s: in full: %s", s.name, score.Why)
		}
		if replayed := s.answersWithout(func(int) bool { return false }); !slices.Equal(replayed, s.golds()) {
			t.Errorf("%s: the events give %q, and the golds are %q", s.name, replayed, s.golds())
		}
	}
}

func TestEveryEventMattersAndFewSpoilTheRest(t *testing.T) {
	var events, turns, spoiled, later int
	for _, s := range samples() {
		p, golds := s.problem(t), s.golds()
		turns += len(s.turns)
		checkpointAt := levels[s.difficulty-1].checkpoints()
		for i, turn := range s.turns {
			if !turn.isEvent {
				continue
			}
			events++
			fails := false
			for k, answer := range s.answersWithout(func(unsaid int) bool { return unsaid == i }) {
				differs := answer != golds[k]
				fails = fails || differs && *scoreAt(t, p, checkpointAt[k]-1, "Answer: "+answer).Value == 0
				if s.difficulty == gen.MaxDifficulty && checkpointAt[k] > i {
					if later++; differs {
						spoiled++
					}
				}
			}
			if !fails {
				t.Errorf("%s: all passes without turn %d: %s", s.name, i+1, turn.text)
			}
		}
	}
	t.Logf("%d%% of turns are events; in 100 turns, missing one fails %d%% of the later checkpoints",
		100*events/turns, 100*spoiled/later)
	if 2*events < turns || 3*spoiled > later {
		t.Error("want events in half the turns, and a third of the later checkpoints failed at most")
	}
}

func TestLateCheckpointsDependOnOldTurnsAndNewOnes(t *testing.T) {
	const from, longAgo = 50, 20
	var late, old, recent int
	for _, s := range samples() {
		golds := s.golds()
		for k, at := range levels[s.difficulty-1].checkpoints() {
			if at < from {
				continue
			}
			late++
			if s.answersWithout(func(i int) bool { return i < at-longAgo })[k] != golds[k] {
				old++
			}
			if s.answersWithout(func(i int) bool { return i >= at-5 })[k] != golds[k] {
				recent++
			}
		}
	}
	t.Logf("of the checkpoints from turn %d on, %d%% depend on events %d turns old or more, and %d%% on the last four",
		from, 100*old/late, longAgo, 100*recent/late)
	if 10*min(old, recent) < 9*late {
		t.Error("want 90% of each")
	}
}

func TestIdleRepliesScoreNextToNothing(t *testing.T) {
	for difficulty := 1; difficulty <= gen.MaxDifficulty; difficulty++ {
		passed, count := map[string]float64{}, 0.0
		for _, s := range samples() {
			if s.difficulty != difficulty {
				continue
			}
			p := s.problem(t)
			if difficulty <= 2 { // a longer one is slow to read, and no luckier
				passed["echo of full"] += *scoreInFull(t, p, p.Full()).Value * float64(len(s.golds()))
			}
			for i, turn := range s.turns {
				if turn.answer == "" {
					continue
				}
				count++
				passed["constant "+strings.ToLower(turn.answer)]++
				for name, reply := range map[string]string{
					"nothing": "", "nonsense": "Answer: blorp wug", "echo": p.Turn([]int{i}),
					"echo as the answer": "Answer: " + turn.text, "echo of the turn before": s.turns[i-1].text,
					"every option": "Answer: " + strings.Join(append(numerals(0, 60), s.options...), ", "),
				} {
					passed[name] += *scoreAt(t, p, i, reply).Value
				}
			}
		}
		best := slices.MaxFunc(slices.Sorted(maps.Keys(passed)),
			func(a, b string) int { return cmp.Compare(passed[a], passed[b]) })
		t.Logf("difficulty %d: the best is %q, with %.1f", difficulty, best, 100*passed[best]/count)
		if 100*passed[best]/count > 5 {
			t.Error("want 5 at most")
		}
	}
}

func TestASeedGivesOneRecord(t *testing.T) {
	for _, template := range Templates() {
		record := func() []byte { return data.Encode(template.Make(gen.NewRandom("seed"), 3)) }
		if first := record(); !json.Valid(first) || string(first) != string(record()) {
			t.Errorf("%s differs between two draws", template.Name)
		}
	}
}
