package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
)

func TestRankSeparatesOnlyWhatTheDataDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cell := func(model string, setting transcript.Setting, instructions int, rate float64) reporttest.Cell {
		return reporttest.Cell{
			Condition: transcript.Condition{Model: model, Setting: setting}, Instructions: instructions, Runs: 4,
			Score: func(int, int) float64 { return float64(int(rate + random.Float64())) },
		}
	}
	for name, test := range map[string]struct {
		instructions int
		want         []string
	}{
		"enough instructions": {40, []string{"top 1-1", "a 2-4", "b 2-4", "c 2-4", "bottom 5-5", "single 0-0"}},
		"too few":             {9, []string{"a 1-5", "b 1-5", "bottom 1-5", "c 1-5", "top 1-5", "single 0-0"}},
	} {
		cells := []reporttest.Cell{cell("single", sim.Full, test.instructions, 1)}
		for i, model := range []string{"top", "c", "a", "b", "bottom"} {
			cells = append(cells, cell(model, sim.Sharded, test.instructions, []float64{0.95, 0.52, 0.48, 0.5, 0.05}[i]))
		}
		r, err := report.OfRun(t.Context(), reporttest.Open(t, cells...), "r", nil)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, s := range Rank(r.Runs[0].Models, report.AllTasks) {
			got = append(got, fmt.Sprintf("%s %d-%d", s.Model.Name, s.Best, s.Worst))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
