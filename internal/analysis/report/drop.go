package report

import (
	"math"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Drop is what a setting loses against its baseline, on the instructions that are
// scored in both. Over all tasks, it is the mean of the tasks' drops.
type Drop struct {
	Identity
	Baseline transcript.Setting `json:"baseline"`
	Percent  stats.Interval     `json:"percent"` // of the score in the baseline
	Points   stats.Interval     `json:"points"`
	// PointsBeyondDoubt counts the setting's doubtful conversations as right.
	PointsBeyondDoubt stats.Interval `json:"points_beyond_doubt"`

	Base  stats.Interval `json:"-"` // performance in the baseline, on those instructions
	Own   stats.Interval `json:"-"` // and in this setting
	Units int            `json:"-"`

	mostPoints stats.Interval // with all doubt, and any luck, counted against the setting
}

// Lost reports whether the setting scores clearly less than its baseline, even
// with its doubtful conversations counted as right.
func (d *Drop) Lost() bool { return d.Points.Low > 0 && d.PointsBeyondDoubt.Low > 0 }

// DiffersFromScores reports whether Percent, being the mean of the tasks' drops, is
// not what a reader would work out from Base and Own.
func (d *Drop) DiffersFromScores() bool {
	return math.Abs(float64(100*d.Points.Value/d.Base.Value-d.Percent.Value)) >= 1
}

// Kept returns the setting's score as a percentage of that in full.
func (d *Drop) Kept() stats.Interval {
	return stats.Interval{Value: 100 - d.Percent.Value, Low: 100 - d.Percent.High, High: 100 - d.Percent.Low}
}

// A loss is a drop before it is given intervals.
type loss struct{ base, own, points, percent, least, most stats.Estimate }

func lossOf(c *Cell) (l loss) {
	rows := Common(c.Baseline, c)
	l.base, l.own = Column(rows, 0, Scores.Performance), Column(rows, 1, Scores.Performance)
	l.points = l.base.Sub(l.own)
	l.percent = l.points.Percent(l.base)
	l.least = l.base.Sub(Column(rows, 1, Scores.AtBest))
	l.most = Column(rows, 0, Scores.AtBest).Sub(Column(rows, 1, Scores.AtWorst))
	return l
}

func (l loss) drop(id Identity) *Drop {
	return &Drop{
		Identity: id, Baseline: id.setting().Baseline,
		Percent: l.percent.Interval(math.Inf(-1), 100), Points: l.points.Points(),
		Base: l.base.Score(), Own: l.own.Score(), Units: l.points.Units(),
		PointsBeyondDoubt: l.least.Points(), mostPoints: l.most.Points(),
	}
}

// findDrops compares the series and its cells with their baselines.
func (s *Series) findDrops() {
	set := func(drop, control **Drop, d *Drop) {
		if s.setting().SingleTurn {
			*control = d
		} else {
			*drop = d
		}
	}
	var losses []loss
	for _, c := range s.Cells {
		if c.Baseline != nil {
			l := lossOf(c)
			losses, c.lost = append(losses, l), l.points
			set(&c.Drop, &c.Control, l.drop(c.Identity))
		}
	}
	if len(losses) == 0 {
		return
	}
	set(&s.Drop, &s.Control, meanLoss(losses).drop(s.Identity))
}

func meanLoss(losses []loss) loss {
	return loss{
		averageOf(losses, func(l loss) stats.Estimate { return l.base }),
		averageOf(losses, func(l loss) stats.Estimate { return l.own }),
		averageOf(losses, func(l loss) stats.Estimate { return l.points }),
		averageOf(losses, func(l loss) stats.Estimate { return l.percent }),
		averageOf(losses, func(l loss) stats.Estimate { return l.least }),
		averageOf(losses, func(l loss) stats.Estimate { return l.most }),
	}
}
