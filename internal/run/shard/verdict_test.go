package shard

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/data"
)

func passes(k, n int) []float64 {
	return append(slices.Repeat([]float64{1}, k), make([]float64, n-k)...)
}

func TestLuckIsFishersExactTest(t *testing.T) {
	for _, c := range []struct {
		low, high []float64
		want      float64
	}{
		{passes(1, 4), passes(3, 4), 17.0 / 70}, // the lady tasting tea
		{passes(0, 5), passes(5, 5), 1.0 / 252},
		{passes(3, 3), passes(3, 3), 1},
		{[]float64{0.75, 0.75}, []float64{1, 1, 0.5}, 0.5},
	} {
		if got := luck(c.low, c.high); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("luck(%v, %v) = %v, want %v", c.low, c.high, got, c.want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	always := func(score float64) []float64 { return slices.Repeat([]float64{score}, MaxRuns) }
	for _, c := range []struct {
		name       string
		trial      trial
		most       int
		status     data.Status
		reason     string
		runs, next int
	}{
		{"faultless", trial{always(1), always(1), always(1)}, 20, data.Kept, "", 5, 0},
		{"at the limit", trial{always(1), always(0.8), always(0.8)}, 20, data.Kept, "", 20, 0},
		{"a lost fact", trial{always(1), always(0), always(0)}, 20, data.Rejected, "lose", 5, 0},
		{"one check of four lost", trial{always(1), always(0.75), always(0.75)}, 20, data.Rejected, "lose", 5, 0},
		{"order", trial{always(1), always(1), always(0)}, 20, data.Rejected, "order", 5, 0},
		{"too hard", trial{always(0), always(0), always(0)}, 20, data.Unverified, "seldom passes", 5, 0},
		{"easier in shards", trial{always(0), always(1), always(1)}, 20, data.Unverified, "seldom passes", 10, 0},
		{"one run", trial{always(1), always(0), always(0)}, 1, data.Unverified, "too few runs", 1, 0},
		{"a conversation is missing", trial{always(1), always(1)[:3], always(1)}, 20, data.Unverified, "not finished", 3, 5},
		{"not begun", trial{}, 3, data.Unverified, "not finished", 0, 3},
	} {
		if v := c.trial.judge(c.most); v.status != c.status || !strings.Contains(v.reason, c.reason) || v.on.runs() != c.runs || v.next != c.next {
			t.Errorf("%s: %s (%s) on %d runs, next %d", c.name, v.status, v.reason, v.on.runs(), v.next)
		}
	}
}

// TestErrorRates logs the rates that docs/figures.md quotes.
func TestErrorRates(t *testing.T) {
	const trials = 4000
	for _, c := range []struct {
		name                   string
		full, concat, shuffled float64
		least, most            float64 // percent rejected
	}{
		{"faultless", 0.95, 0.95, 0.95, 0, 5},
		{"faultless", 0.7, 0.7, 0.7, 0, 5},
		{"faultless", 0.4, 0.4, 0.4, 0, 5},
		{"a lost fact", 0.7, 0, 0, 99, 100},
		{"right in one order of six", 0.7, 0.7, 0.7 / 6, 90, 100},
		{"right in one order of two", 0.95, 0.95, 0.95 / 2, 85, 100},
		{"right in one order of two", 0.7, 0.7, 0.7 / 2, 35, 100},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		play := func(rate float64) []float64 {
			scores := make([]float64, DefaultRuns)
			for i := range scores {
				scores[i] = math.Floor(random.Float64() + rate)
			}
			return scores
		}
		percent, runs := make(map[data.Status]float64), 0.0
		for range trials {
			v := trial{play(c.full), play(c.concat), play(c.shuffled)}.judge(DefaultRuns)
			percent[v.status] += 100.0 / trials
			runs += float64(v.on.runs()) / trials
		}
		t.Logf("%s, passing %v: %.1f%% kept, %.1f%% unverified, %.1f%% rejected, in %.1f runs",
			c.name, c.full, percent[data.Kept], percent[data.Unverified], percent[data.Rejected], runs)
		if got := math.Round(percent[data.Rejected]); got < c.least || got > c.most {
			t.Errorf("want %v to %v%% rejected", c.least, c.most)
		}
	}
}
