package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
)

// A Precision is a figure that was played until its interval was narrow enough,
// and how that went. It is over the tasks that were played so.
type Precision struct {
	Identity
	Tasks  []string `json:"tasks"`
	Figure string   `json:"figure"` // these three as in a [store.Precision]
	Points float64  `json:"points"`
	State  string   `json:"state"`

	Interval  stats.Interval   `json:"interval"`
	Margin    stats.Number     `json:"margin"` // from the figure to its farther bound
	Shortfall *store.Shortfall `json:"shortfall,omitempty"`

	Condition string         `json:"-"` // as in a [store.Precision]
	Estimate  stats.Estimate `json:"-"`

	partial bool // the model has other tasks too
}

// precisions returns the model's figures that the notes are about.
func (m *Model) precisions() (all []*Precision) {
	noted := slices.DeleteFunc(slices.Clone(m.Cells), func(c *Cell) bool {
		return c.precision == nil || c.precision.Figure == ""
	})
	tasks := distinct(m.Cells, func(c *Cell) string { return c.Task })
	for _, cells := range groupBy(noted, func(c *Cell) *store.Precision { return c.precision }) {
		note := cells[0].precision
		p := &Precision{
			Identity: overall(cells), Tasks: note.Tasks, Figure: note.Figure, Points: note.Points, State: note.State,
			Shortfall: note.Shortfall, Condition: note.Condition, partial: len(note.Tasks) < len(tasks),
		}
		unpaired := slices.ContainsFunc(cells, func(c *Cell) bool { return c.Baseline == nil })
		switch {
		case len(cells) < len(note.Tasks), note.Figure == store.LossFigure && unpaired:
			p.Estimate = stats.Mean(nil)
			p.Interval = p.Estimate.Score()
		case note.Figure == store.LossFigure:
			p.Estimate = averageOf(cells, func(c *Cell) stats.Estimate { return c.lost })
			p.Interval = p.Estimate.Points()
		default:
			p.Estimate = overTasks(cells, func(e figureEstimates) stats.Estimate { return e.performance })
			p.Interval = p.Estimate.Score()
		}
		p.Margin = p.Interval.Margin()
		all = append(all, p)
	}
	return all
}

// Subject names the figure: "the loss in sharded".
func (p *Precision) Subject() string {
	return fmt.Sprintf("the %s in %s%s", p.Figure, p.Label, when(p.partial, " on "+strings.Join(p.Tasks, ", ")))
}

// String says in sentences what was reached.
func (p *Precision) String() string {
	stands := p.Subject() + " has no interval yet"
	if p.Margin.Known() {
		stands = fmt.Sprintf("%s is %s, known to within %s points", p.Subject(), p.Interval.Text(1), p.Margin.Text(2))
	}
	switch p.State {
	case store.PrecisionReached:
		return fmt.Sprintf("Stopped by --precision %g: %s.", p.Points, stands)
	case store.PrecisionOutOfReach:
		return fmt.Sprintf("These data cannot reach --precision %g: %s. %s",
			p.Points, stands, ShortfallInWords(p.Shortfall))
	}
	return fmt.Sprintf("The run stopped short of --precision %g: %s. The same run command goes on.", p.Points, stands)
}

// ShortfallInWords says what the data can reach, and what would reach the precision.
func ShortfallInWords(s *store.Shortfall) string {
	var best string
	if s.Best != nil {
		best = fmt.Sprintf("Every instruction and run would give about %g points. ", *s.Best)
	}
	more := number.Plural(s.MoreInstructions, "more instruction")
	if s.MoreGroups > 0 {
		more += fmt.Sprintf(", in %s (such as templates)", number.Plural(s.MoreGroups, "new group"))
	}
	return fmt.Sprintf("%sIt would take about %s%s.", best, more, when(s.MoreRuns, ", or perhaps a higher --runs"))
}

// stopped reports whether the cell was played to a precision, and needs no more.
func (c *Cell) stopped() bool { return c.precision != nil && c.precision.State != store.PrecisionOpen }

// HasUsualRuns reports whether an instruction counts in the cell's aptitude and
// unreliability. Those depend on the number of runs, and a precision gives some
// instructions more than others on purpose.
func (c *Cell) HasUsualRuns(s Scores) bool { return c.precision == nil || len(s.Runs) == c.Depth }
