package precision

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
)

// A population has a known truth. Each of its groups has a pass rate in full, and
// loses a share of it when sharded.
type population struct {
	name       string
	groups     []int // of each task
	size       int   // of a group; if negative, from 1 to so many
	full, loss law
	score      bool // the figure is the score in sharded
}

// A law is a distribution and its mean.
type law struct {
	mean float64
	draw func(*rand.Rand) float64
}

func beta(a, b float64) law {
	return law{a / (a + b), func(r *rand.Rand) float64 { return distuv.Beta{Alpha: a, Beta: b, Src: r}.Rand() }}
}

// rarely is 1 with the given chance, and else 0.
func rarely(chance float64) law {
	return law{chance, func(r *rand.Rand) float64 { return distuv.Bernoulli{P: chance, Src: r}.Rand() }}
}

func always(v float64) law { return law{v, func(*rand.Rand) float64 { return v }} }

func (p population) truth() stats.Number {
	if p.score {
		return stats.Round(100 * p.full.mean * (1 - p.loss.mean))
	}
	return stats.Round(100 * p.full.mean * p.loss.mean)
}

const (
	turns   = 5 // of a sharded conversation
	maxRuns = 10
)

// A trial is one study of instructions drawn from a population.
type trial struct {
	*Study
	random       *rand.Rand
	instructions []Instruction
	rates        [][2]float64
	evidence     Evidence

	Decision
	interval stats.Interval
	calls    int
}

func (p population) draw(r *rand.Rand, points float64) *trial {
	tr := &trial{random: r}
	for task, groups := range p.groups {
		for group := range groups {
			full, size := p.full.draw(r), p.size
			if size < 0 {
				size = 1 + r.IntN(-size)
			}
			rates := [2]float64{Base: full, Own: full * (1 - p.loss.draw(r))}
			unit := stats.Unit{Stratum: strconv.Itoa(task), Name: strconv.Itoa(10000 + group)}
			for range size {
				in := Instruction{Unit: unit, Hash: strconv.FormatUint(r.Uint64(), 16), Calls: turns}
				tr.instructions, tr.rates = append(tr.instructions, in), append(tr.rates, rates)
			}
		}
	}
	tr.Study = NewStudy(tr.instructions, Options{Points: points, MaxRuns: maxRuns, Paired: !p.score})
	tr.evidence.Runs = [2][]Runs{make([]Runs, len(tr.rates)), make([]Runs, len(tr.rates))}
	return tr
}

// play plays what a round adds, and measures the figure as a report does.
func (tr *trial) play(round Round) {
	var means [2][]stats.Estimate
	for side, cost := range [2]int{Own: turns, Base: 1} {
		var task stats.Sample
		for i, wanted := range tr.Runs(round, Side(side)) {
			runs, unit := &tr.evidence.Runs[side][i], tr.instructions[i].Unit
			for ; runs.Asked < wanted; runs.Asked++ {
				runs.Scores = append(runs.Scores, 100*distuv.Bernoulli{P: tr.rates[i][side], Src: tr.random}.Rand())
				tr.calls += cost
			}
			var sum float64
			for _, score := range runs.Scores {
				sum += score
			}
			if runs.Asked > 0 {
				task.Add(unit, sum/float64(runs.Asked))
			}
			if i+1 == len(tr.rates) || tr.instructions[i+1].Unit.Stratum != unit.Stratum {
				means[side], task = append(means[side], task.Mean()), stats.Sample{}
			}
		}
	}
	if !tr.Paired {
		tr.evidence.Figure = stats.Average(means[Own]...)
		tr.interval = tr.evidence.Figure.Score()
		return
	}
	for task, own := range means[Own] {
		means[Own][task] = means[Base][task].Sub(own)
	}
	tr.evidence.Figure = stats.Average(means[Own]...)
	tr.interval = tr.evidence.Figure.Points()
}

// finish plays rounds until the study stops.
func (tr *trial) finish() *trial {
	for tr.Decision = (Decision{State: store.PrecisionOpen, Round: tr.First(nil)}); tr.State == store.PrecisionOpen; {
		tr.play(tr.Round)
		tr.Decision = tr.Decide(tr.Round, tr.evidence)
	}
	return tr
}

// share returns the percentage of the default design's calls that the study took.
// Concat is counted in both: in the study, it has the first round.
func (tr *trial) share() float64 {
	calls := tr.calls
	for _, runs := range tr.Runs(tr.First(nil), Own) {
		calls += runs
	}
	return 100 * float64(calls) / float64(len(tr.rates)*maxRuns*(2+turns))
}

func median(values []float64) float64 {
	return stats.Percentile(slices.Sorted(slices.Values(values)), 0.5)
}

func TestAStoppedStudyCoversTheTruth(t *testing.T) {
	const studies = 500
	one := []int{200}
	for _, c := range []struct {
		population
		points float64
	}{
		{population{"middling", one, 1, beta(4, 2), beta(2, 3), false}, 10},
		{population{"all or nothing", one, 1, beta(0.6, 0.3), beta(0.3, 0.5), false}, 10},
		{population{"no loss", one, 1, beta(4, 2), always(0), false}, 10},
		{population{"ceiling", one, 1, beta(9, 1), beta(2, 4), false}, 15},
		{population{"very skewed ceiling", one, 1, beta(1.9, 0.1), beta(0.2, 1.8), false}, 7},
		{population{"ceiling, 5% wholly lost", one, 1, always(0.99), rarely(0.05), false}, 5},
		{population{"ceiling, 5% wholly lost, loosely", one, 1, always(0.99), rarely(0.05), false}, 10},
		{population{"ceiling, 10% wholly lost", one, 1, always(1), rarely(0.1), false}, 10},
		{population{"lower ceiling, 5% wholly lost", one, 1, always(0.95), rarely(0.05), false}, 7},
		{population{"grouped ceiling, 5% wholly lost", []int{60}, -5, always(0.99), rarely(0.05), false}, 10},
		{population{"floor", one, 1, beta(1, 6), beta(2, 3), false}, 10},
		{population{"grouped", []int{50}, -8, beta(2, 1), beta(1, 2), false}, 10},
		{population{"thirty instructions", []int{30}, 1, beta(4, 2), beta(2, 3), false}, 10},
		{population{"six grouped tasks", []int{8, 8, 8, 14, 14, 14}, 3, beta(6, 1), beta(2, 3), false}, 10},
		{population{"a score near the ceiling", one, 1, always(0.99), rarely(0.05), true}, 5},
		{population{"a middling score", one, 1, beta(4, 2), beta(2, 3), true}, 10},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(1, 2))
			var reached, covered, coveredIfReached float64
			for range studies {
				tr := c.draw(r, c.points).finish()
				covers := 0.0
				if tr.interval.Low <= c.truth() && c.truth() <= tr.interval.High {
					covers = 1
				}
				if covered += covers; tr.State == store.PrecisionReached {
					reached, coveredIfReached = reached+1, coveredIfReached+covers
				}
				if within := float64(tr.interval.Margin()) <= c.points; within != (tr.State == store.PrecisionReached) {
					t.Fatalf("the study is %s at %v", tr.State, tr.interval)
				}
			}
			t.Logf("%.1f%% cover; %v reach %v points, and %.1f%% of those cover",
				100*covered/studies, reached, c.points, 100*coveredIfReached/reached)
			if covered < 0.92*studies || coveredIfReached < 0.92*reached || reached < studies/2 {
				t.Error("want 92% to cover, and most to reach the precision")
			}
		})
	}
}

func TestFivePointsTakeAQuarterOfTheCalls(t *testing.T) {
	const studies = 100
	for _, p := range []population{
		{"middling", []int{400}, 1, beta(4, 2), beta(2, 3), false},
		{"all or nothing", []int{400}, 1, beta(0.6, 0.3), beta(0.3, 0.5), false},
		{"coin tosses", []int{400}, 1, always(0.5), always(0), false},
		{"ceiling", []int{400}, 1, beta(9, 1), beta(2, 4), false},
		{"ceiling, 5% wholly lost", []int{400}, 1, always(0.99), rarely(0.05), false},
		{"four tasks", []int{100, 100, 100, 100}, 1, beta(4, 2), beta(2, 3), false},
	} {
		r := rand.New(rand.NewPCG(1, 2))
		var shares []float64
		for range studies {
			tr := p.draw(r, 5).finish()
			if shares = append(shares, tr.share()); tr.State != store.PrecisionReached || tr.share() > 25 {
				t.Errorf("%s: %s after %.0f%% of the calls", p.name, tr.State, tr.share())
			}
		}
		t.Logf("%s: %.0f%% of the calls in the median, and %.0f%% at most", p.name, median(shares), slices.Max(shares))
	}
}

// Each study that is given up is then played to its end, to see what it could have reached.
func TestAFloorIsToldEarlyAndRightly(t *testing.T) {
	const studies = 100
	standard := population{"standard", []int{18, 14, 14, 14, 16, 8, 8}, 5, beta(4, 1), beta(1, 1.5), false}
	independent := population{"independent", []int{400}, 1, beta(4, 1), beta(1, 1.5), false}
	for _, c := range []struct {
		population
		points    float64
		givenUp   [2]int  // the least and the most
		mostShare float64 // of the calls, in the median
	}{
		{standard, 1, [2]int{studies, studies}, 10},
		{standard, 3, [2]int{studies, studies}, 10},
		{standard, 5, [2]int{studies / 2, studies}, 35}, // about its floor,
		{standard, 8, [2]int{0, 2}, 15},
		{independent, 1, [2]int{studies, studies}, 5},
		{independent, 2, [2]int{studies, studies}, 10},
		{independent, 4, [2]int{0, 0}, 30},
	} {
		r := rand.New(rand.NewPCG(1, 2))
		var shares, ratios []float64
		var wrongly int
		for range studies {
			tr := c.draw(r, c.points).finish()
			if shares = append(shares, tr.share()); tr.State == store.PrecisionOutOfReach {
				tr.play(tr.Whole(maxRuns))
				margin := float64(tr.interval.Margin())
				if ratios = append(ratios, *tr.Shortfall.Best/margin); margin <= c.points {
					wrongly++
				}
			}
		}
		t.Logf("%s, %v points: %d given up, %d wrongly; %.0f%% of the calls in the median",
			c.name, c.points, len(ratios), wrongly, median(shares))
		if len(ratios) < c.givenUp[0] || len(ratios) > c.givenUp[1] || wrongly > 5 || median(shares) > c.mostShare {
			t.Errorf("want %v given up, 5 wrongly at most, and %v%% of the calls", c.givenUp, c.mostShare)
		}
		if slices.Sort(ratios); len(ratios) >= studies/2 {
			low, high := stats.Percentile(ratios, 0.1), stats.Percentile(ratios, 0.9)
			if t.Logf("\tforecast over true margin: %.2f to %.2f in four of five", low, high); low < 0.6 || high > 1.5 {
				t.Error("want 0.6 to 1.5")
			}
		}
	}
}
