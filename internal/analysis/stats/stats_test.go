package stats

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// each makes every value a unit of its own.
func each(task string, values ...float64) []Obs {
	obs := make([]Obs, len(values))
	for i, v := range values {
		obs[i] = Obs{Unit{task, strconv.Itoa(i)}, v}
	}
	return obs
}

func times(n int, values ...float64) Estimate { return Mean(each("t", slices.Repeat(values, n)...)) }

func near(got Number, want float64) bool { return math.Abs(float64(got)-want) < 0.01 }

func TestPercentilesOfTenPassFailRuns(t *testing.T) {
	for passes, want := range map[int][2]float64{0: {0, 0}, 1: {10, 10}, 2: {100, 100}, 8: {100, 100}, 9: {100, 10}, 10: {100, 0}} {
		runs := append(make([]float64, 10-passes), slices.Repeat([]float64{100}, passes)...)
		high, low := Percentile(runs, 0.9), Percentile(runs, 0.1)
		if !near(Number(high), want[0]) || !near(Number(high-low), want[1]) {
			t.Errorf("%d passes: aptitude %v and unreliability %v, want %v", passes, high, high-low, want)
		}
	}
	if got := Percentile([]float64{42}, 0.9); got != 42 {
		t.Errorf("one run: got %v", got)
	}
}

func TestAllPass(t *testing.T) {
	for in, want := range map[[3]int]float64{{5, 10, 1}: 0.5, {5, 10, 2}: 10.0 / 45, {2, 10, 3}: 0, {4, 4, 4}: 1} {
		if got := AllPass(in[0], in[1], in[2]); math.Abs(got-want) > 1e-12 {
			t.Errorf("AllPass%v = %v, want %v", in, got, want)
		}
	}
}

func TestSymmetricDifferenceHasStudentsInterval(t *testing.T) {
	// The standard error is 0.9574, and t is 2.2622 at 9 degrees of freedom.
	got := Mean(each("t", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)).Points()
	if !near(got.Low, 3.334) || !near(got.High, 7.666) {
		t.Errorf("got %v to %v", got.Low, got.High)
	}
}

func TestTheAllowanceForUnseenUnitsFadesSmoothly(t *testing.T) {
	const units, runs = 18, 5
	full := times(units, 100)
	lastLoss, lastScore := full.Sub(full).Points(), full.Score()
	if !near(lastLoss.Low, -18.53) || !near(lastLoss.High, 18.53) {
		t.Errorf("no failure: got %v to %v", lastLoss.Low, lastLoss.High)
	}
	scores := slices.Repeat([]float64{100}, units)
	for failures := 1; failures <= 3*runs; failures++ {
		scores[(failures-1)/runs] -= 100 / runs
		sharded := Mean(each("t", scores...))
		loss, score := full.Sub(sharded).Points(), sharded.Score()
		drop := full.Sub(sharded).Percent(full).Interval(math.Inf(-1), 100)
		if loss.High < 15 || loss.High < lastLoss.High-3 || score.Low > lastScore.Low+3 || drop != loss {
			t.Errorf("failure %d takes the loss from %v to %v, and the score from %v to %v; the drop is %v",
				failures, lastLoss, loss, lastScore, score, drop)
		}
		if want := "1.1 [-16, 19]"; failures == 1 && loss.String() != want {
			t.Errorf("one failure: got %v, want %s", loss, want)
		}
		lastLoss, lastScore = loss, score
	}
}

func TestManySmallLossesAreNotOutweighedByUnseenGains(t *testing.T) {
	if got := times(20, 100).Sub(times(10, 100, 80)).Points(); got.Low < 5 || got.High < 20 {
		t.Errorf("half of the units lose 20 points: got %v", got)
	}
}

func TestBoundsNeedTenUnits(t *testing.T) {
	nine := each("t", 0, 10, 20, 30, 40, 50, 60, 70, 80)
	if got := Mean(slices.Repeat(nine, 50)).Score(); got.Value != 40 || got.Bounded() || got.High.Known() {
		t.Errorf("nine groups of fifty: got %v", got)
	}
	if got := Average(Mean(nine), Mean(each("u", 60))).Score(); got.Value != 50 || !got.Bounded() {
		t.Errorf("ten units in two tasks: got %v", got)
	}
}

func TestRepeatsWithinAGroupAddNothing(t *testing.T) {
	obs := each("t", 0, 100, 100, 30, 40, 100, 60, 0, 80, 100, 100, 20)
	if once, often := Mean(obs).Score(), Mean(slices.Repeat(obs, 20)).Score(); once != often {
		t.Errorf("got %v, want %v", often, once)
	}
}

func TestDifferencesBetweenTasksAreNotNoise(t *testing.T) {
	spread := slices.Repeat([]float64{-1, 1}, 10)
	low, high := each("low", spread...), each("high", spread...)
	for i := range high {
		high[i].Value += 80
	}
	for _, e := range []Estimate{Mean(append(low, high...)), Average(Mean(low), Mean(high))} {
		if got := e.Points(); got.Value != 40 || got.High-got.Low > 1 {
			t.Errorf("got %v to %v, want 40 within half a point", got.Low, got.High)
		}
	}
}

func TestPairingRemovesSharedNoise(t *testing.T) {
	if got := times(5, 10, 91, 50, 71).Sub(times(5, 6, 85, 46, 65)).Points(); got.Low < 4 || got.High > 6 {
		t.Errorf("got %v to %v, want 5 within a point", got.Low, got.High)
	}
}

func TestRatioIsUnknownWithoutADenominator(t *testing.T) {
	rare := Mean(each("t", append(make([]float64, 29), 10)...))
	for name, whole := range map[string]Estimate{"zero": times(3, 0), "one pass": rare, "noise": times(10, -30, 31), "empty": Mean(nil)} {
		if got := times(30, 5).Percent(whole); got.Known() {
			t.Errorf("%s: got %v", name, got.Value)
		}
	}
	if got := times(3, 25).Percent(times(3, 50)); got.Value != 50 {
		t.Errorf("three units: got %v", got.Value)
	}
}

func TestIntervalsAreSoundForAnySample(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	levels := []float64{0, 100, 100.0 / 3, 10, 90, 1e-12}
	for range 3000 {
		n := MinUnits + r.IntN(20)
		sample := func() []Obs {
			usual, odd := levels[r.IntN(len(levels))], r.Float64()*float64(r.IntN(2))
			obs := each("t", slices.Repeat([]float64{usual}, n)...)
			for i := range obs {
				if r.Float64() < odd {
					obs[i].Value = levels[r.IntN(len(levels))]
				}
			}
			return obs
		}
		obs := sample()
		a, b := Mean(obs), Mean(sample())
		check := func(what string, got Interval, floor, ceiling Number) {
			if !(floor <= got.Low && got.Low <= got.Value && got.Value <= got.High && got.High <= ceiling && got.Low < got.High) {
				t.Fatalf("%s: got %v, %v to %v, from %v", what, got.Value, got.Low, got.High, obs)
			}
		}
		check("score", a.Score(), 0, 100)
		check("points", a.Sub(b).Points(), -100, 100)
		if percent := a.Sub(b).Percent(a); percent.Known() {
			check("percent", percent.Interval(math.Inf(-1), 100), -math.MaxFloat64, 100)
		}
		r.Shuffle(n, func(i, j int) { obs[i], obs[j] = obs[j], obs[i] })
		if got := Mean(obs).Score(); got != a.Score() {
			t.Fatalf("shuffled: got %v, want %v", got, a.Score())
		}
	}
}

func TestUnknownIsNull(t *testing.T) {
	text, err := json.Marshal(Exactly(0.1 + 0.2))
	if want := `{"value":0.3,"low":null,"high":null}`; err != nil || string(text) != want {
		t.Fatalf("got %s and %v, want %s", text, err, want)
	}
	var back Interval
	if err := json.Unmarshal(text, &back); err != nil || back.Value != 0.3 || back.Bounded() {
		t.Errorf("got %v and %v", back, err)
	}
}

func TestTextKeepsTheSideOfZero(t *testing.T) {
	for want, in := range map[string]Interval{
		"58.7 [52, 66]":   {58.7, 52.9, 65.1},
		"5.0 [0.1, 10]":   {5, 0.02, 10},
		"-5.0 [-9, -0.4]": {-5, -9, -0.45},
		"0.0 [-1, 1]":     {-0.01, -0.2, 0.2},
		"–":               Mean(nil).Score(),
	} {
		if got := in.Text(1); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
