package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/run/precision"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A PrecisionEstimate is what an [Estimate] adds for a run that is played to a precision.
type PrecisionEstimate struct {
	Points  float64          `json:"points"`
	Runs    int              `json:"runs"` // the most of an instruction
	Figures []FigureEstimate `json:"figures"`
	Fixed   Estimate         `json:"fixed"` // the same command without a precision

	// Assumption is what a figure without stored scores is forecast from, or empty if there is none.
	Assumption string `json:"assumption,omitempty"`
}

// A FigureEstimate says whether one figure is likely to reach the precision.
type FigureEstimate struct {
	Model     string             `json:"model"`
	Setting   transcript.Setting `json:"setting"`
	Remedy    string             `json:"remedy"`
	Figure    string             `json:"figure"`
	Assumed   bool               `json:"assumed"`   // and not forecast from stored scores
	Shortfall *store.Shortfall   `json:"shortfall"` // nil if it is likely to
}

// EstimateRun returns what the rest of a plan will use, and changes nothing. The store may be nil.
func (m *Models) EstimateRun(ctx context.Context, st *store.Store, plan *Plan) (Estimate, error) {
	r, err := ReadResults(ctx, st, plan)
	if err != nil {
		return Estimate{}, err
	}
	if p, ok := plan.Schedule.(*toPrecision); ok {
		return p.estimate(ctx, st, r, m)
	}
	forecasts, err := r.forecast(ctx, st, plan.Schedule.Next(r))
	if err != nil {
		return Estimate{}, err
	}
	return m.Estimate(forecasts)
}

// estimate takes the least from the round that is due, the likely from where each
// figure is expected to end, and the most from every run of every instruction.
func (p *toPrecision) estimate(ctx context.Context, st *store.Store, r *Results, m *Models) (Estimate, error) {
	due := p.adopt(r)
	figures, err := p.figures(ctx, st, r)
	if err != nil {
		return Estimate{}, err
	}
	added := &PrecisionEstimate{Points: p.points, Runs: p.maxRuns}
	expected, whole := slices.Clone(due), slices.Clone(due)
	for k, a := range p.aims {
		if a.figure == "" {
			continue
		}
		f, c := a.Forecast(due[k], r.evidence(a, figures[k])), r.plan.Conditions[a.conditions[precision.Own]]
		expected[k], whole[k] = f.Round, a.Whole(p.maxRuns)
		added.Figures = append(added.Figures, FigureEstimate{
			Model: c.Model, Setting: c.Setting, Remedy: c.Remedy,
			Figure: a.figure, Assumed: f.Assumed, Shortfall: f.Shortfall,
		})
		if f.Assumed {
			added.Assumption = precision.Assumption
		}
	}
	var forecasts [4][]Forecast
	designs := [...][]Slot{p.slots(r, due), p.slots(r, expected), p.slots(r, whole), FixedRuns(p.maxRuns).Next(r)}
	for i, slots := range designs {
		if forecasts[i], err = r.forecast(ctx, st, slots); err != nil {
			return Estimate{}, err
		}
	}
	least, likely, most, fixed := forecasts[0], forecasts[1], forecasts[2], forecasts[3]
	for c := range likely {
		likely[c].Low, likely[c].High = least[c].Low, most[c].High
	}
	if added.Fixed, err = m.Estimate(fixed); err != nil {
		return Estimate{}, err
	}
	e, err := m.Estimate(likely)
	e.Precision = added
	return e, err
}

// warning says that the figure is unlikely to reach the precision, and why.
func (f FigureEstimate) warning(points float64) string {
	label := string(f.Setting)
	if f.Remedy != transcript.NoRemedy {
		label += " + " + f.Remedy
	}
	return fmt.Sprintf("%s: the %s in %s is unlikely to reach --precision %g, and would then be given up. %s",
		f.Model, f.Figure, label, points, report.ShortfallInWords(f.Shortfall))
}
