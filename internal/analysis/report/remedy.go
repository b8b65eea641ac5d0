package report

import (
	"math"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/stats"
)

// A Remedy is what a remedy gains and costs, against the same cell without it.
// Over all tasks, the gap closed is the mean gain over the mean gap, so that a
// task with hardly any gap cannot swamp it.
type Remedy struct {
	Identity
	GapClosed stats.Interval `json:"gap_closed"` // percent of what is lost against full; unknown if nothing clearly is
	Points    stats.Interval `json:"points"`     // gained
	// PointsBeyondDoubt counts the doubtful conversations without the remedy as right.
	PointsBeyondDoubt stats.Interval `json:"points_beyond_doubt"`

	// These are for each turn.
	ExtraCalls   stats.Number `json:"extra_calls"`
	ExtraTokens  stats.Number `json:"extra_tokens"`
	ExtraSeconds stats.Number `json:"extra_seconds"`
}

// Helps reports whether the remedy clearly gains, whatever is in doubt without it.
func (r *Remedy) Helps() bool { return r.Points.Low > 0 && r.PointsBeyondDoubt.Low > 0 }

// effort is what the model under test took to play the scored conversations.
type effort struct {
	usage         chat.Usage
	turns, millis int
}

func (e effort) add(f effort) effort {
	return effort{e.usage.Add(f.usage), e.turns + f.turns, e.millis + f.millis}
}

// perTurn returns NaN for what is unknown.
func (e effort) perTurn() (calls, tokens, seconds float64) {
	calls, tokens, seconds = math.NaN(), math.NaN(), math.NaN()
	if e.turns == 0 || e.usage.Calls == 0 {
		return calls, tokens, seconds
	}
	turns := float64(e.turns)
	if e.usage.Metered >= e.usage.Calls {
		tokens = float64(e.usage.InputTokens+e.usage.OutputTokens) / turns
	}
	return float64(e.usage.Calls) / turns, tokens, float64(e.millis) / 1000 / turns
}

// A gain is a remedy's figures before they are given intervals.
type gain struct {
	points, least stats.Estimate
	closed, gap   stats.Estimate // on the instructions that are scored in full too
	with, without effort
}

func gainOf(c, plain *Cell) gain {
	lead := func(rows [][]Scores, column int) stats.Estimate {
		return Column(rows, column, Scores.Performance).Sub(Column(rows, 0, Scores.Performance))
	}
	var triples [][]Scores
	if plain.Baseline != nil {
		triples = Common(plain, c, plain.Baseline)
	}
	pairs := Common(plain, c)
	least := Column(pairs, 1, Scores.Performance).Sub(Column(pairs, 0, Scores.AtBest))
	return gain{lead(pairs, 1), least, lead(triples, 1), lead(triples, 2), c.effort, plain.effort}
}

func (g gain) remedy(id Identity, imported bool) *Remedy {
	r := &Remedy{Identity: id, Points: g.points.Points(), PointsBeyondDoubt: g.least.Points(), GapClosed: stats.Exactly(math.NaN())}
	if g.gap.Value > 0 {
		r.GapClosed = g.closed.Percent(g.gap).Interval(math.Inf(-1), math.Inf(1))
	}
	calls, tokens, seconds := g.with.perTurn()
	plainCalls, plainTokens, plainSeconds := g.without.perTurn()
	r.ExtraCalls, r.ExtraTokens = stats.Round(calls-plainCalls), stats.Round(tokens-plainTokens)
	r.ExtraSeconds = stats.Round(seconds - plainSeconds)
	if imported && (g.with.millis == 0 || g.without.millis == 0) {
		r.ExtraSeconds = stats.Unknown
	}
	if id.setting().Extends != "" { // its earlier turns are paid for in another cell
		r.ExtraCalls, r.ExtraTokens, r.ExtraSeconds = stats.Unknown, stats.Unknown, stats.Unknown
	}
	return r
}

// findGains compares the series and its cells with those that lack its remedy.
func (s *Series) findGains(cells []*Cell) {
	imported := s.Cells[0].condition().Imported
	var gains []gain
	var all gain
	for _, c := range s.Cells {
		if plain := untreated(c, cells); plain != nil {
			g := gainOf(c, plain)
			c.Gain, gains = g.remedy(c.Identity, imported), append(gains, g)
			all.with, all.without = all.with.add(g.with), all.without.add(g.without)
		}
	}
	if len(gains) == 0 {
		return
	}
	all.points = averageOf(gains, func(g gain) stats.Estimate { return g.points })
	all.least = averageOf(gains, func(g gain) stats.Estimate { return g.least })
	all.closed = averageOf(gains, func(g gain) stats.Estimate { return g.closed })
	all.gap = averageOf(gains, func(g gain) stats.Estimate { return g.gap })
	s.Gain = all.remedy(s.Identity, imported)
}
