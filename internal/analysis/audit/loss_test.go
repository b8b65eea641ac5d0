package audit

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A conversation that gets lost misses all its requirements at once, so they are
// not independent, and some conversations are harder for both answers.
func TestTheIntervalHoldsAPlantedLoss(t *testing.T) {
	const audits, conversations = 400, 50
	r := rand.New(rand.NewPCG(1, 2))
	for _, lost := range []float64{0, 0.1, 0.4} {
		held, planted := 0, 100*lost*0.8
		for range audits {
			l := newLoss(new(store.AuditNotes))
			for i := range conversations {
				pair, ease, isLost := new(transcript.Comparison), 0.6+0.4*r.Float64(), r.Float64() < lost
				for range 1 + r.IntN(6) {
					pair.OneMessage = append(pair.OneMessage, r.Float64() < ease)
					pair.MultiTurn = append(pair.MultiTurn, r.Float64() < ease && !isLost)
				}
				l.add(&store.Logged{Hash: fmt.Sprint(i), Review: &transcript.Review{Comparison: pair}}, new(Review))
			}
			if l.finish(); float64(l.Points.Low) <= planted && planted <= float64(l.Points.High) {
				held++
			}
		}
		if t.Logf("a loss of %.0f is held by %d of %d intervals", planted, held, audits); held < audits*92/100 {
			t.Fail()
		}
	}
}

func TestAnAnswerThatGivesOnlyWhatChangedIsNoLoss(t *testing.T) {
	for lostAt, want := range map[int]string{0: "is in doubt: in 20", 2: "lose 50.0"} {
		l := newLoss(new(store.AuditNotes))
		for i := range 20 {
			l.add(&store.Logged{Hash: fmt.Sprint(i), Review: &transcript.Review{
				Requirements: []transcript.Requirement{{Text: "At 3 pm.", LostAt: lostAt}, {Text: "On Friday."}},
				Comparison:   &transcript.Comparison{MultiTurn: []bool{false, true}, OneMessage: []bool{true, true}},
			}}, new(Review))
		}
		if l.finish(); !strings.Contains(l.verdict(), want) {
			t.Errorf("got %q, want %q", l.verdict(), want)
		}
	}
}

func TestSameModel(t *testing.T) {
	for names, want := range map[[2]string]bool{
		{"gpt-4o", "gpt-4o-2024-08-06"}:            true,
		{"Qwen/Qwen3-8B", "qwen3-8b"}:              true,
		{"llama3.2:latest", "llama3.2"}:            true,
		{"gpt-4o", "gpt-4o-mini"}:                  false,
		{"gpt-4o-2024-05-13", "gpt-4o-2024-08-06"}: false,
		{"gpt-4o", ""}:                             false,
	} {
		if got := sameModel(names[0], names[1]); got != want {
			t.Errorf("%q: got %v", names, got)
		}
	}
}
