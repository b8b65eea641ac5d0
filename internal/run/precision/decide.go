package precision

import (
	"math"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
)

// Evidence is what is known of a study's figure.
type Evidence struct {
	Figure stats.Estimate // as the report has it
	Runs   [2][]Runs      // by side, then by instruction; a score needs none for Base
}

// Runs are the conversations of one instruction on one side.
type Runs struct {
	Asked  int
	Scores []float64 // from 0 to 100; fewer than were asked for if some have failed
}

// A Decision is what follows a round.
type Decision struct {
	// State is one of a [store.Precision]. An open study that asks for nothing
	// more has too many failed conversations to go on.
	State     string
	Round     Round
	Shortfall *store.Shortfall // if it is out of reach
}

// A round adds between these shares of the calls so far. Each look at the interval
// is a chance to stop on a lucky one, so there are few.
const (
	leastGrowth    = 0.1
	mostGrowth     = 1.0
	doubtfulGrowth = 0.4 // the most while the precision seems out of reach
)

// enoughFreedom is the degrees of freedom at which a source of variation counts as measured.
const enoughFreedom = 30

// Decide says what follows a round that has been played.
func (s *Study) Decide(r Round, ev Evidence) Decision {
	switch {
	case mostlyFailed(ev.Runs[Own]) || mostlyFailed(ev.Runs[Base]):
		return Decision{State: store.PrecisionOpen, Round: r}
	case s.margin(ev.Figure) <= s.Points:
		return Decision{State: store.PrecisionReached, Round: r}
	}
	samples := s.samples(r, ev)
	f := s.fit(samples, ev)
	o, most := s.outlook(f, samples), mostGrowth
	if o.best(o.last) > s.Points {
		// Before giving up, learn enough to be sure, and to say what can be reached.
		unplayed := slices.ContainsFunc(samples, func(m *sample) bool {
			return m.units < len(m.order) && m.played[Own] < len(m.order)
		})
		switch {
		case f.groupFreedom < enoughFreedom && unplayed:
		case f.runFreedom < enoughFreedom && !r.Probed && s.probeAdds(r, ev):
			return Decision{State: store.PrecisionOpen, Round: Round{Played: r.Played, Probed: true}}
		case o.hopeless():
			return Decision{State: store.PrecisionOutOfReach, Round: r, Shortfall: o.shortfall()}
		}
		most = doubtfulGrowth
	}
	next, calls := s.grow(r, f, samples, s.Points, leastGrowth, most)
	if calls == 0 {
		return Decision{State: store.PrecisionOutOfReach, Round: r, Shortfall: o.shortfall()}
	}
	return Decision{State: store.PrecisionOpen, Round: next}
}

func mostlyFailed(all []Runs) bool {
	var asked, scored int
	for _, runs := range all {
		asked, scored = asked+runs.Asked, scored+len(runs.Scores)
	}
	return 2*scored < asked
}

func (s *Study) probeAdds(r Round, ev Evidence) bool {
	r.Probed = true
	for i, runs := range s.Runs(r, Own) {
		if runs > ev.Runs[Own][i].Asked {
			return true
		}
	}
	return false
}

// grow adds to the samples the steps that are worth most, until the model expects the
// given margin. Least and most bound the calls added, as shares of those so far.
func (s *Study) grow(r Round, f *model, samples []*sample, margin, least, most float64) (Round, float64) {
	var spent, calls float64
	for _, m := range samples {
		spent += m.spent()
	}
	variations := f.cautious()
	for check := least * spent; calls < most*spent; {
		if calls >= check {
			if f.marginOf(samples) <= margin {
				break
			}
			check = calls + (spent+calls)/25
		}
		m, side := s.bestStep(samples, variations)
		if m == nil {
			break
		}
		calls += m.step(side)
	}
	next := Round{Probed: r.Probed}
	for _, m := range samples {
		next.Played = append(next.Played, m.played)
	}
	return next, calls
}

// bestStep returns the task and side whose next step is worth most, or nil if none has one.
func (s *Study) bestStep(samples []*sample, variations []variation) (best *sample, bestSide Side) {
	most := -1.0
	for k, m := range samples {
		for side := range Side(m.sides) {
			if worth := m.worth(side, variations[k], s.MaxRuns); worth > most {
				best, bestSide, most = m, side, worth
			}
		}
	}
	return best, bestSide
}

// A Forecast is where a study is likely to end.
type Forecast struct {
	Round     Round
	Shortfall *store.Shortfall // nil if the precision is likely to be reached
	Assumed   bool             // it rests on no scores
}

// Forecast looks beyond a round that need not have been played.
func (s *Study) Forecast(r Round, ev Evidence) Forecast {
	samples := s.samples(r, ev)
	f := s.fit(samples, ev)
	forecast := Forecast{Round: r, Assumed: ev.Figure.Units() < stats.MinUnits}
	var missing float64
	for side := range Side(samples[0].sides) {
		runs := s.Runs(r, side)
		for _, m := range samples {
			for place, i := range m.order {
				missing += m.ask(side, place, runs[i])
			}
		}
	}
	if missing == 0 && !forecast.Assumed {
		if d := s.Decide(r, ev); d.State != store.PrecisionOpen {
			forecast.Shortfall = d.Shortfall
			return forecast
		}
	}
	o, margin := s.outlook(f, samples), s.Points
	if best := o.best(o.last); best > s.Points {
		// A precision far out of reach shows within one run of each instruction. One
		// just out of reach shows only when the margin has come close to its best.
		const far, near = 1.5, 1.1
		if forecast.Shortfall, margin = o.shortfall(), near*best; best > far*s.Points {
			forecast.Round = s.Whole(1)
			return forecast
		}
	}
	forecast.Round, _ = s.grow(r, f, samples, margin, 0, math.Inf(1))
	return forecast
}
