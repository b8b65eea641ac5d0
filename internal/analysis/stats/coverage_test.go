package stats

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// A world has a known truth. Each of its groups has a pass rate in full, and
// loses a share of it when sharded, which a remedy partly wins back.
type world struct {
	name          string
	groups, tasks int
	size          int // a group has from 1 to this many instructions
	runs          int
	full, loss    law
	partial       bool // scores are near the pass rate, as BLEU is, not 0 or 100
}

// A law is a distribution and its mean.
type law struct {
	mean float64
	draw func(*rand.Rand) float64
}

func beta(a, b float64) law {
	return law{a / (a + b), func(r *rand.Rand) float64 { return distuv.Beta{Alpha: a, Beta: b, Src: r}.Rand() }}
}

// mostly is usual, but for a share of draws that are rare.
func mostly(usual, share, rare float64) law {
	return law{usual*(1-share) + rare*share, func(r *rand.Rand) float64 {
		if r.Float64() < share {
			return rare
		}
		return usual
	}}
}

var worlds = []world{
	{"middling", 30, 1, 1, 10, beta(4, 2), beta(2, 3), false},
	{"all or nothing", 30, 1, 1, 10, beta(0.6, 0.3), beta(0.3, 0.5), false},
	{"one run", 30, 1, 1, 1, beta(4, 1), beta(2, 3), false},
	{"no loss", 30, 1, 1, 10, beta(4, 2), mostly(0, 0, 0), false},
	{"ceiling", 30, 1, 1, 10, beta(9, 1), beta(2, 4), false},
	{"even ceiling", 30, 1, 1, 10, mostly(0.95, 0, 0), mostly(0.1, 0, 0), false},
	{"skewed ceiling", 30, 1, 1, 10, beta(2.7, 0.3), beta(0.5, 2), false},
	{"very skewed ceiling", 30, 1, 1, 10, beta(1.9, 0.1), beta(0.2, 1.8), false},
	{"ceiling with some hard ones", 30, 1, 1, 5, mostly(0.97, 0.15, 0.5), mostly(0.1, 0.3, 0.7), false},
	{"ceiling, some wholly lost", 30, 1, 1, 5, mostly(0.99, 0, 0), mostly(0, 0.05, 1), false},
	{"lower ceiling, some wholly lost", 30, 1, 1, 10, mostly(0.95, 0, 0), mostly(0, 0.05, 1), false},
	{"grouped ceiling, some wholly lost", 16, 1, 5, 3, mostly(0.99, 0, 0), mostly(0, 0.05, 1), false},
	{"floor", 30, 1, 1, 10, beta(1, 6), beta(2, 3), false},
	{"skewed floor", 30, 1, 1, 10, beta(0.5, 2), beta(3, 2), false},
	{"grouped", 30, 1, 8, 3, beta(2, 1), beta(1, 2), false},
	{"grouped ceiling", 30, 1, 8, 3, beta(4.5, 0.5), beta(1, 3), false},
	{"three tasks", 10, 3, 1, 10, beta(4, 1), beta(2, 3), false},
	{"six grouped tasks", 5, 6, 3, 3, beta(6, 1), beta(2, 3), false},
	{"partial credit", 30, 1, 1, 5, beta(8, 14), beta(4, 12), true},
	{"twelve groups", 12, 1, 3, 3, beta(2, 2), beta(2, 3), false},
}

const wonBack = 0.6

// sample returns one task's performance in full, sharded, and with the remedy.
func (w world) sample(r *rand.Rand, task string) (full, sharded, treated Estimate) {
	var obs [3][]Obs
	for group := range w.groups {
		unit := Unit{task, string(rune('0' + group))}
		rate, loss := w.full.draw(r), w.loss.draw(r)
		for range 1 + r.IntN(w.size) {
			for i, p := range [...]float64{rate, rate * (1 - loss), rate * (1 - loss*(1-wonBack))} {
				obs[i] = append(obs[i], Obs{unit, w.play(r, p)})
			}
		}
	}
	return Mean(obs[0]), Mean(obs[1]), Mean(obs[2])
}

func (w world) play(r *rand.Rand, rate float64) (score float64) {
	for range w.runs {
		if w.partial {
			score += 100 * rate * (0.8 + 0.4*r.Float64())
		} else if r.Float64() < rate {
			score += 100
		}
	}
	return score / float64(w.runs)
}

var figures = [...]string{"full", "sharded", "points", "percent", "gap closed"}

func (w world) truth() [len(figures)]float64 {
	full, loss := 100*w.full.mean, w.loss.mean
	return [...]float64{full, full * (1 - loss), full * loss, 100 * loss, 100 * wonBack}
}

// study measures the figures once, over all tasks.
func (w world) study(r *rand.Rand) [len(figures)]Interval {
	var fulls, shardeds, points, percents, gains []Estimate
	for task := range w.tasks {
		full, sharded, treated := w.sample(r, strconv.Itoa(task))
		lost := full.Sub(sharded)
		fulls, shardeds, gains = append(fulls, full), append(shardeds, sharded), append(gains, treated.Sub(sharded))
		points, percents = append(points, lost), append(percents, lost.Percent(full))
	}
	inf := math.Inf(1)
	return [...]Interval{
		Average(fulls...).Score(), Average(shardeds...).Score(), Average(points...).Points(),
		Average(percents...).Interval(-inf, 100), Average(gains...).Percent(Average(points...)).Interval(-inf, inf),
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const studies = 1000
	for _, w := range worlds {
		t.Run(w.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			var covered, given [len(figures)]float64
			for range studies {
				for i, got := range w.study(r) {
					if got.Bounded() {
						given[i]++
					}
					if truth := Round(w.truth()[i]); got.Low <= truth && truth <= got.High {
						covered[i]++
					}
				}
			}
			// Near the ceiling the samples that lack the rare failure are alike, so
			// an interval must cover the truth in nearly all of them or in none.
			most := 98.0
			if w.full.mean >= 0.9 {
				most = 100
			}
			for i, figure := range figures {
				if figure == "gap closed" && given[i] < studies/2 {
					continue // there is hardly a gap
				}
				coverage := 100 * covered[i] / given[i]
				t.Logf("%s: %.1f%%", figure, coverage)
				if given[i] < studies/2 || coverage < 92 || coverage > most {
					t.Errorf("%s: %v of %v intervals cover the truth, want 92 to %v%%",
						figure, covered[i], given[i], most)
				}
			}
		})
	}
}

func TestARealLossIsPlain(t *testing.T) {
	const studies = 500
	for _, w := range []world{
		{"20 points at the ceiling", 100, 1, 1, 5, mostly(0.99, 0, 0), mostly(0, 0.2, 1), false},
		{"20 points from 80", 100, 1, 1, 5, beta(4, 1), mostly(0.25, 0, 0), false},
		{"62 against 26 in one run", 24, 2, 1, 1, mostly(0.62, 0, 0), mostly(0.58, 0, 0), false},
	} {
		r, plain := rand.New(rand.NewPCG(1, 2)), 0
		for range studies {
			if points := w.study(r)[2]; points.Low > 0 {
				plain++
			}
		}
		if t.Logf("%s: plain in %d of %d", w.name, plain, studies); plain < studies*9/10 {
			t.Errorf("%s: want nine in ten", w.name)
		}
	}
}
