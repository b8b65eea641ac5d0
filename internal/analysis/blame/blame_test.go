package blame

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

func replyAt(turn int) string { return fmt.Sprintf("This is my reply %c.", 'A'+turn) }

// newTrial returns that of a failed conversation whose right answer is 42.
func newTrial(t *testing.T, turns, number int) *Trial {
	t.Helper()
	rec, err := data.Parse([]byte(`{"task_id": "q", "task": "math", "question": "How many?", "answer": "#### 42", "shards": ["How many?", "a", "b"]}`), data.Position{})
	if err != nil {
		t.Fatal(err)
	}
	problem, err := catalog.Load(rec)
	if err != nil {
		t.Fatal(err)
	}
	c := &store.Conversation{Key: store.Key{Number: number}}
	for turn := 1; turn <= turns; turn++ {
		c.Turns = append(c.Turns, transcript.Turn{
			User: "fact", Last: turn == turns, Steps: transcript.Replied(transcript.Reply{Text: replyAt(turn), Session: "old"}),
		})
	}
	c.End(transcript.AllSaid, turns, transcript.StandingAnswer(c.Turns))
	design := Design{Samples: DefaultSamples, Scoring: sim.Setup{Problem: problem}.Scoring().Hash()}
	return &Trial{Design: design, conversation: c, problem: problem}
}

// play makes every replay, with no store. The model is right at the given rate,
// which may depend on the turns whose replies it is shown.
func play(t *testing.T, trial *Trial, rate func(shown []int) float64) *Result {
	t.Helper()
	model := chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
		var shown []int
		for i, m := range req.Messages {
			if turn := (i + 1) / 2; m.Role == chat.Assistant && m.Content == replyAt(turn) {
				shown = append(shown, turn)
			}
		}
		if rand.New(rand.NewPCG(uint64(*req.Seed), 7)).Float64() < rate(shown) {
			return chat.Reply{Text: "42"}, nil
		}
		return chat.Reply{Text: "41"}, nil
	})
	for range trial.cuts() {
		trial.replays = append(trial.replays, make([]Replay, trial.Samples))
	}
	for m := range trial.Missing() {
		hooks := sim.Hooks{Save: func(int) error { return m.Save(noMemos{}) }}
		if err := sim.NewEpisode(m.Setup, m.Conversation, sim.Options{Hooks: hooks}).Play(t.Context(), model); err != nil {
			t.Fatal(err)
		}
	}
	return trial.Result()
}

type noMemos struct{}

func (noMemos) PutMemo(string, string, any) error { return nil }

func planted(wrong int, before, after float64) func([]int) float64 {
	return func(shown []int) float64 {
		if slices.Contains(shown, wrong) {
			return after
		}
		return before
	}
}

func TestFindsAPlantedWrongTurn(t *testing.T) {
	t.Parallel()
	r, found := rand.New(rand.NewPCG(1, 2)), 0
	for number := range 100 {
		turns := 3 + r.IntN(6)
		wrong := 1 + r.IntN(turns-1)
		got := play(t, newTrial(t, turns, number), planted(wrong, 0.8, 0.2))
		if got.Outcome == WrongTurn && got.Turn == wrong && got.Reply == replyAt(wrong) {
			found++
		}
	}
	if t.Logf("a fall from 80%% to 20%% is found in %d of 100", found); found < 95 {
		t.Error("want at least 95")
	}
}

func TestBlamesNoTurnWhereNoneIsAtFault(t *testing.T) {
	t.Parallel()
	r, named := rand.New(rand.NewPCG(3, 4)), 0
	for number := range 100 {
		rate := 0.2 + 0.6*r.Float64()
		if play(t, newTrial(t, 3+r.IntN(6), number), planted(0, rate, rate)).Turn != 0 {
			named++
		}
	}
	if t.Logf("a turn is named in %d of 100", named); named > 5 {
		t.Error("want at most 5")
	}
}

func TestOutcomes(t *testing.T) {
	for name, c := range map[string]struct {
		rate func(shown []int) float64
		want Outcome
		says string
	}{
		"never right":  {planted(0, 0, 0), NotHistory, "not the cause"},
		"always right": {planted(0, 1, 1), Unlucky, "unlucky"},
		"helped":       {planted(2, 0, 1), Unlucky, "100%"},
		"sinks slowly": {func(shown []int) float64 { return 0.8 - 0.08*float64(len(shown)) }, Unclear, "--samples"},
		"recovers": {func(shown []int) float64 {
			if len(shown) == 3 {
				return 0
			}
			return 1
		}, WrongTurn, "Reply 3"},
	} {
		if got := play(t, newTrial(t, 9, 1), c.rate); got.Outcome != c.want || !strings.Contains(got.Verdict, c.says) {
			t.Errorf("%s: got %s (%s), want %s and %q", name, got.Outcome, got.Verdict, c.want, c.says)
		}
	}
}

func TestReplaysThatGiveNoAnswerClearNothing(t *testing.T) {
	silent := slices.Repeat([]Replay{{Turn: transcript.Turn{
		Steps:  transcript.Replied(transcript.Reply{}),
		Scores: []transcript.Score{{Name: transcript.AnswerScore, Kind: transcript.Discussion}},
	}}}, MinSamples)
	r := Result{Cuts: []Cut{new(Trial).measure(0, silent), new(Trial).measure(1, silent)}}
	if r.judge(0); r.Outcome != Unclear || !strings.Contains(r.Verdict, "gave no answer") {
		t.Errorf("got %s: %s", r.Outcome, r.Verdict)
	}
}

func TestFixedRepliesAreKeptAndNeverBlamed(t *testing.T) {
	trial := newTrial(t, 4, 1)
	trial.conversation.Turns[1].Reply().Fixed = true
	if got, want := trial.cuts(), []int{0, 1, 3}; !slices.Equal(got, want) {
		t.Errorf("cuts: got %v, want %v", got, want)
	}
	var got []transcript.Reply
	for _, turn := range trial.history(0, Replay{})[:3] {
		got = append(got, *turn.Reply())
	}
	if got[0].Text != acknowledgements[2] || got[1].Text != replyAt(2) || got[2].Text != acknowledgements[0] || got[1].Session != "" {
		t.Errorf("at cut 0 the replies are %+v", got)
	}
}

func TestReplaysAtTemperatureZeroHaveNoIntervals(t *testing.T) {
	trial := newTrial(t, 3, 1)
	trial.Condition.Temperature = new(0.0)
	if got := play(t, trial, planted(2, 1, 0)); got.Cuts[0].Pass.Bounded() || !strings.Contains(got.Verdict, "temperature 0") {
		t.Errorf("got %v: %s", got.Cuts[0].Pass, got.Verdict)
	}
}
