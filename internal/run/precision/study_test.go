package precision

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/astray-eval/astray/internal/store"
)

func TestGroupsComeBeforeInstructionsAndThoseBeforeRuns(t *testing.T) {
	tr := population{"", []int{20}, 5, always(1), always(0), false}.draw(rand.New(rand.NewPCG(1, 2)), 5)
	for played := 1; played <= 250; played++ {
		runs := tr.Runs(Round{Played: [][2]int{{played, played}}}, Own)
		var groups []int
		for group := range slices.Chunk(runs, 5) {
			groups = append(groups, group[0]+group[1]+group[2]+group[3]+group[4])
		}
		if slices.Max(runs)-slices.Min(runs) > 1 || slices.Max(groups)-slices.Min(groups) > 1 {
			t.Fatalf("%d conversations are shared out as %v", played, runs)
		}
	}
}

func TestALargeGroupKeepsItsWeight(t *testing.T) {
	tr := population{"", []int{400}, 1, always(1), always(0), false}.draw(rand.New(rand.NewPCG(1, 2)), 5)
	for i := range 200 {
		tr.instructions[i].Unit.Name = "large"
	}
	s := NewStudy(tr.instructions, tr.Options)
	var large float64
	for _, runs := range s.Runs(Round{Played: [][2]int{{100, 100}}}, Own)[:200] {
		large += float64(runs)
	}
	if math.Abs(large-50) > 8 {
		t.Errorf("half of the instructions are %v of the first 100", large)
	}
}

func TestStoredInstructionsDoNotSlantTheSample(t *testing.T) {
	tr := population{"", []int{400}, 1, always(1), always(0), false}.draw(rand.New(rand.NewPCG(1, 2)), 5)
	for _, c := range []struct{ limit, least, most int }{{2, 40, 40}, {200, 300, 360}} {
		stored := slices.Concat(slices.Repeat([]int{1}, c.limit), make([]int, 400-c.limit))
		if got := tr.First(stored).Played[0][Own]; got < c.least || got > c.most {
			t.Errorf("after the first %d of a file, the first round has %d instructions, want %d to %d",
				c.limit, got, c.least, c.most)
		}
	}
}

func TestRunsGoWhereScoresVary(t *testing.T) {
	tr := population{"", []int{100, 100}, 1, always(1), always(0.5), false}.draw(rand.New(rand.NewPCG(1, 2)), 3)
	for i := range 100 {
		tr.rates[i][Own] = 1
	}
	tr.finish()
	steady, shaky := tr.Round.Played[0], tr.Round.Played[1]
	if tr.State != store.PrecisionReached || 2*steady[Own] > shaky[Own] || shaky[Base] != 100 {
		t.Errorf("%s with %v and %v; want most runs in the second task, and one of each in full",
			tr.State, steady, shaky)
	}
}

func TestTheInstructionsThatItAsksForReachThePrecision(t *testing.T) {
	r, reached := rand.New(rand.NewPCG(1, 2)), 0
	for range 40 {
		p := population{"", []int{60}, 1, beta(4, 1), beta(1, 1.5), false}
		p.groups[0] += p.draw(r, 4).finish().Shortfall.MoreInstructions
		if p.draw(r, 4).finish().State == store.PrecisionReached {
			reached++
		}
	}
	if t.Logf("%d of 40", reached); reached < 30 {
		t.Error("want three in four to reach it")
	}
}
