package shard

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/astray-eval/astray/internal/data"
)

// Runs of each setting that verify a record: by default, and at most.
const DefaultRuns, MaxRuns = 20, 100

const (
	step = 5 // runs of each setting between two looks at the scores

	enough    = 0.8   // the share of full that the paper asks of the other settings
	plenty    = 0.95  // the share that ends the test before its last look
	chance    = 0.004 // a shortfall that luck makes more often than this is not held against the shards
	leastFull = 0.25  // below this mean, the model cannot do the task, and shows nothing of the shards
)

// A trial is a record's scores, from 0 to 1, in as many runs of each setting.
type trial struct{ full, concat, shuffled []float64 }

func (t trial) runs() int { return min(len(t.full), len(t.concat), len(t.shuffled)) }

func (t trial) first(n int) trial { return trial{t.full[:n], t.concat[:n], t.shuffled[:n]} }

// A verdict is the outcome of a trial so far.
type verdict struct {
	status data.Status
	reason string
	on     trial // the runs that it rests on
	next   int   // the runs that it needs for its next look; 0 if it is final
}

// judge looks at the trial after every few runs, up to most, until a look
// settles it. So the verdict does not depend on how many more runs are stored.
func (t trial) judge(most int) verdict {
	for n := min(step, most); ; n = min(n+step, most) {
		if t.runs() < n {
			return verdict{data.Unverified, "its verification has not finished", t.first(t.runs()), n}
		}
		if status, reason := t.first(n).look(n == most); status != "" {
			return verdict{status, reason, t.first(n), 0}
		}
	}
}

// look returns the status that the scores warrant, or none if more runs are
// needed. The last look always gives one.
func (t trial) look(last bool) (data.Status, string) {
	n := t.runs()
	full, concat, shuffled := mean(t.full), mean(t.concat), mean(t.shuffled)
	reaches := func(score, share float64) bool { return score >= share*full-1e-9 }

	// The settings that fall short are tested together, against the rest.
	short, rest := []float64(nil), slices.Clone(t.full)
	for _, scores := range [][]float64{t.concat, t.shuffled} {
		if reaches(mean(scores), enough) {
			rest = append(rest, scores...)
		} else {
			short = append(short, scores...)
		}
	}
	figures := fmt.Sprintf("full %.0f, concat %.0f, shuffle-concat %.0f in %d runs", 100*full, 100*concat, 100*shuffled, n)
	worst, early := min(concat, shuffled), n < 2*step && !last
	switch failed := short != nil && luck(short, rest) <= chance; {
	case failed && (reaches(concat, enough) || shuffled < concat/2):
		return data.Rejected, "the shards depend on their order: " + figures
	case failed:
		return data.Rejected, "the shards lose something that the prompt has: " + figures
	case full < leastFull && (!early || full+concat+shuffled == 0):
		return data.Unverified, "the model seldom passes even the whole prompt; check the answer, or verify with a stronger model: " + figures
	case early && min(worst, full) == 1, !early && !last && reaches(worst, plenty), last && short == nil && n >= step:
		return data.Kept, ""
	case last:
		return data.Unverified, "too few runs to tell; more --runs may settle it: " + figures
	}
	return "", ""
}

// luck returns the chance that as many scores as are in low, drawn at random
// from both lists, would sum to no more. For passes and failures that is
// Fisher's exact test. Scores count to the nearest twentieth.
func luck(low, high []float64) float64 {
	all, scale := slices.Concat(low, high), 1.0
	if slices.ContainsFunc(all, func(score float64) bool { return 0 < score && score < 1 }) {
		scale = 20
	}
	points := func(score float64) int { return int(math.Round(scale * score)) }
	observed := 0
	for _, score := range low {
		observed += points(score)
	}
	// ways[k][sum] counts the choices of k of the scores so far that have that sum.
	ways := make([][]float64, len(low)+1)
	for k := range ways {
		ways[k] = make([]float64, observed+1)
	}
	ways[0][0] = 1
	for i, score := range all {
		p := points(score)
		for k := min(i+1, len(low)); k > 0; k-- {
			for sum := p; sum <= observed; sum++ {
				ways[k][sum] += ways[k-1][sum-p]
			}
		}
	}
	return total(ways[len(low)]) / combin.GeneralizedBinomial(float64(len(all)), float64(len(low)))
}

func total(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

func mean(scores []float64) float64 { return total(scores) / float64(len(scores)) }
