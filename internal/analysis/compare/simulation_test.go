package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A population is a kind of instructions.
type population struct {
	name      string
	low, high float64 // their pass rates are spread evenly between these
	parts     int     // a run scores the share of so many parts that pass
	void      float64 // the chance that a run is void
}

var (
	ceiling     = population{"near the ceiling", 0.9, 1, 1, 0}
	mixed       = population{"mixed", 0.2, 1, 1, 0}
	populations = []population{ceiling, {"near 50%", 0.4, 0.6, 1, 0}, mixed, {"partial scores", 0.2, 1, 4, 0}, {"a tenth void", 0.2, 1, 1, 0.1}}
)

// A trial is a design, and what a change does to the model.
type trial struct {
	population
	instructions, settings, runs int
	limit                        float64

	broken int     // instructions that nearly always passed in the first setting, and now never do
	lost   float64 // the chance of any run to drop to 0
}

// model plays instructions with these pass rates, by setting.
func (tr trial) model(r *rand.Rand, rates [][]float64) *report.Model {
	m := new(report.Model)
	for s, setting := range []transcript.Setting{sim.Sharded, sim.Full, sim.Concat}[:tr.settings] {
		c := &report.Cell{Identity: report.Identity{Task: "math", Setting: setting, Label: string(setting)}}
		for i, rate := range rates[s] {
			id := strconv.Itoa(1000 + i)
			scores := report.Scores{Instruction: &store.Instruction{TaskID: id, Hash: id}}
			for run := range tr.runs {
				if run > 0 && r.Float64() < tr.void {
					scores.Void, c.Void = scores.Void+1, c.Void+1
					continue
				}
				var score float64
				for range tr.parts {
					if r.Float64() < rate {
						score += 100 / float64(tr.parts)
					}
				}
				scores.Runs, c.Conversations = append(scores.Runs, score), c.Conversations+1
			}
			slices.Sort(scores.Runs)
			c.Scores = append(c.Scores, scores)
		}
		m.Cells, m.Series = append(m.Cells, c), append(m.Series, &report.Series{Identity: c.Identity})
	}
	return m
}

// failures returns the percentage of so many gates that fail, and the mean
// regression that they say they could detect.
func (tr trial) failures(gates int) (percent, detectable float64) {
	r := rand.New(rand.NewPCG(5, 6))
	for range gates {
		before, after := make([][]float64, tr.settings), make([][]float64, tr.settings)
		for s := range before {
			for i := range tr.instructions {
				rate := tr.low + (tr.high-tr.low)*r.Float64()
				next := rate * (1 - tr.lost)
				if s == 0 && i < tr.broken {
					rate, next = ceiling.low+(ceiling.high-ceiling.low)*r.Float64(), 0
				}
				before[s], after[s] = append(before[s], rate), append(after[s], next)
			}
		}
		c := newComparison(tr.model(r, before), tr.model(r, after), nil)
		if newGate([]*Comparison{c}, tr.limit, false).Outcome == Failed {
			percent += 100 / float64(gates)
		}
		detectable += float64(c.Main().Detectable) / float64(gates)
	}
	return percent, detectable
}

func TestGateSparesUnchangedModels(t *testing.T) {
	for _, p := range populations {
		t.Run(p.name, func(t *testing.T) {
			for _, size := range [][3]int{{5, 1, 400}, {5, 3, 400}, {30, 1, 400}, {30, 3, 400}, {200, 2, 100}} {
				got, _ := trial{population: p, instructions: size[0], settings: size[1], runs: 10, limit: 5}.failures(size[2])
				if t.Logf("%d instructions in %d settings: %.2f%% fail", size[0], size[1], got); got > 5 {
					t.Error("want at most 5%")
				}
			}
		})
	}
}

func TestGateCatchesBrokenInstructions(t *testing.T) {
	for _, p := range populations {
		t.Run(p.name, func(t *testing.T) {
			for _, c := range []struct {
				broken, instructions, settings, gates int
				least                                 float64
			}{{3, 30, 1, 200, 95}, {3, 30, 3, 200, 95}, {1, 30, 1, 200, 85}, {1, 200, 1, 100, 75}} {
				tr := trial{population: p, instructions: c.instructions, settings: c.settings, runs: 10, limit: 5, broken: c.broken}
				got, _ := tr.failures(c.gates)
				if t.Logf("%d of %d in %d settings: %.1f%% caught", c.broken, c.instructions, c.settings, got); got < c.least {
					t.Errorf("want at least %g%%", c.least)
				}
			}
		})
	}
}

func TestDetectableIsCaughtFourTimesInFive(t *testing.T) {
	for _, tr := range []trial{
		{population: mixed, instructions: 5, runs: 10},
		{population: mixed, instructions: 30, runs: 10},
		{population: ceiling, instructions: 30, runs: 10},
		{population: mixed, instructions: 100, runs: 1},
	} {
		name := fmt.Sprintf("%s, %d instructions of %d runs", tr.name, tr.instructions, tr.runs)
		tr.settings, tr.limit = 1, 5
		_, detectable := tr.failures(50)
		tr.lost = detectable / (50 * (tr.low + tr.high))
		got, _ := tr.failures(300)
		if t.Logf("%s: a fall of %.1f is caught %.1f%% of the time", name, detectable, got); math.Abs(got-80) > 10 {
			t.Error("want about 80%")
		}
	}
}
