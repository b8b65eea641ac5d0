package run

import (
	"errors"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/price"
)

// An Estimate is what the rest of a run will use, if no call has to be repeated.
type Estimate struct {
	Version       int `json:"version"`
	Conversations int `json:"conversations"` // still to play
	Stored        int `json:"stored"`
	Rescored      int `json:"rescored"` // of those to play, how many have replies that another scoring scored
	Use
	Roles []RoleUse `json:"roles"`

	// Precision is set if the run is played to one. The counts above are then the likely ones.
	Precision *PrecisionEstimate `json:"precision,omitempty"`

	sampled int // as [Forecast.Sampled]
}

// Use is the calls, tokens and cost to expect.
type Use struct {
	Calls        Range[int]      `json:"calls"`
	InputTokens  Range[int]      `json:"input_tokens"`
	OutputTokens Range[int]      `json:"output_tokens"`
	USD          *Range[float64] `json:"usd"` // nil if a price is unknown
}

// RoleUse is the use of one model in one role.
type RoleUse struct {
	Role  string `json:"role"`
	Model string `json:"model"`
	Use
}

// A Range is the least, the most, and a guess between them.
type Range[T int | float64] struct {
	Low    T `json:"low"`
	Likely T `json:"likely"`
	High   T `json:"high"`
}

func (r *Range[T]) add(low, likely, high T) {
	r.Low, r.Likely, r.High = r.Low+low, r.Likely+min(max(likely, low), high), r.High+high
}

func (u *Use) add(low, likely, high chat.Usage, p *price.Price) {
	u.Calls.add(low.Calls, likely.Calls, high.Calls)
	u.InputTokens.add(low.InputTokens, likely.InputTokens, high.InputTokens)
	u.OutputTokens.add(low.OutputTokens, likely.OutputTokens, high.OutputTokens)
	if p == nil {
		u.USD = nil
	} else if u.USD != nil {
		// Reading a cache is cheaper than fresh input, and writing one may be dearer.
		cached, written := low, high
		cached.CachedTokens, written.CacheWriteTokens = low.InputTokens, high.InputTokens
		u.USD.add(min(p.Cost(low), p.Cost(cached)), p.Cost(likely), max(p.Cost(high), p.Cost(written)))
	}
}

// Estimate prices the forecasts of a dry run.
func (m *Models) Estimate(forecasts []Forecast) (Estimate, error) {
	e := Estimate{Version: 1, Use: Use{USD: new(Range[float64])}, Roles: []RoleUse{}}
	for _, f := range forecasts {
		e.Conversations += f.Left
		e.Stored += f.Planned - f.Left
		e.Rescored += f.Rescored
		e.sampled += f.Sampled
		err := errors.Join(
			m.addUse(&e, "model", f.Condition.Model, f.Low.Model, f.Likely.Model, f.High.Model),
			m.addUse(&e, "user", f.Condition.User, f.Low.User, f.Likely.User, f.High.User))
		judges := f.Condition.Judges()
		for i, j := range judges {
			likely, high := f.OfJudge(i, len(judges))
			err = errors.Join(err, m.addUse(&e, "judge", j.Name, f.Low.Scale(1/float64(len(judges))).Judge, likely, high))
		}
		if err != nil {
			return e, err
		}
	}
	return e, nil
}

// addUse adds to e what a model will use in a role.
func (m *Models) addUse(e *Estimate, role, spec string, low, likely, high chat.Usage) error {
	if high.Calls == 0 {
		return nil
	}
	info, err := m.Describe(spec)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(e.Roles, func(r RoleUse) bool { return r.Role == role && r.Model == spec })
	if i < 0 {
		i, e.Roles = len(e.Roles), append(e.Roles, RoleUse{role, spec, Use{USD: new(Range[float64])}})
	}
	e.add(low, likely, high, info.Price)
	e.Roles[i].add(low, likely, high, info.Price)
	return nil
}
