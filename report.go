package astray

import (
	"io"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
)

// A Report holds the figures of a run. Scores are from 0 to 100.
type Report struct {
	Cells []Cell
	Drops []Drop
	Usage chat.Usage // of all models, over the whole run

	Precision []Precision // none unless the run was played to one

	whole *report.Report
}

// A Cell is the figures of one model on one task, in one setting.
type Cell struct {
	Model, Task, Setting, Remedy string

	User        string   // a model, or "scripted"
	Temperature *float64 // nil if unknown
	Variant     string   // whatever else tells it from the model's other cells, such as "seed 2"

	Conversations int // that were scored
	Errors        int // that could not be played or graded
	Void          int // that a simulated user spoiled, which have no score
	Doubtful      int // scored on an unsure reading, or on a reply that was cut off

	Performance   Figure // the mean score
	Aptitude      Figure // an instruction's 90th percentile, averaged
	Unreliability Figure // its 90th less its 10th percentile, averaged
}

// A Drop is what a multi-turn setting loses against the setting full. The
// Task "all" is the mean over tasks.
type Drop struct {
	Model, Task, Setting, Remedy string

	User        string // these three as in a Cell
	Temperature *float64
	Variant     string

	Percent Figure // of the score in full
	Points  Figure
	// PointsBeyondDoubt is what is lost even with the setting's doubtful
	// conversations counted as right. A loss is shown only if its Low is above 0.
	PointsBeyondDoubt Figure
}

// A Precision is a figure over all tasks that was played until its interval was
// narrow enough.
type Precision struct {
	Model, Setting, Remedy string

	User        string // these three as in a Cell
	Temperature *float64
	Variant     string

	Of     string // "loss", in points; or "score", where there is no baseline
	Figure Figure
	Margin float64 // from the figure to its farther bound
	State  string  // "reached", "out_of_reach" or "unfinished"
	Text   string  // all that in sentences, and what would reach a precision that is out of reach
}

// A Figure is a value and the bounds of its 95% interval. What is unknown is
// NaN, as the bounds are with fewer than ten instructions.
type Figure struct{ Value, Low, High float64 }

// Write writes the report as the command does, in the format "table", "json",
// "csv" or "markdown". The JSON has every figure.
func (r *Report) Write(w io.Writer, format string) error { return report.Write(w, r.whole, format) }

func newReport(whole *report.Report) *Report {
	r := &Report{whole: whole, Usage: whole.Runs[0].Spend.Total()}
	for _, c := range whole.Cells {
		r.Cells = append(r.Cells, Cell{
			Model: c.Model, Task: c.Task, Setting: string(c.Setting), Remedy: c.Remedy,
			User: c.User, Temperature: c.Temperature, Variant: c.Variant,
			Conversations: c.Conversations, Errors: c.Errors, Void: c.Void, Doubtful: c.Doubtful,
			Performance: figure(c.Performance), Aptitude: figure(c.Aptitude), Unreliability: figure(c.Unreliability),
		})
	}
	for _, d := range whole.Drops {
		r.Drops = append(r.Drops, Drop{
			Model: d.Model, Task: d.Task, Setting: string(d.Setting), Remedy: d.Remedy,
			User: d.User, Temperature: d.Temperature, Variant: d.Variant,
			Percent: figure(d.Percent), Points: figure(d.Points), PointsBeyondDoubt: figure(d.PointsBeyondDoubt),
		})
	}
	for _, p := range whole.Runs[0].Precision {
		r.Precision = append(r.Precision, Precision{
			Model: p.Model, Setting: string(p.Setting), Remedy: p.Remedy,
			User: p.User, Temperature: p.Temperature, Variant: p.Variant,
			Of: p.Figure, Figure: figure(p.Interval), Margin: float64(p.Margin), State: p.State, Text: p.String(),
		})
	}
	return r
}

func figure(i stats.Interval) Figure {
	return Figure{float64(i.Value), float64(i.Low), float64(i.High)}
}
