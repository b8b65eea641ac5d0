package runner

import (
	"context"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Forecast bounds what the conversations of one condition will still use.
type Forecast struct {
	Condition     transcript.Condition
	Planned, Left int // conversations
	Low, High     transcript.Spend
}

// DryRun returns a forecast for each of the plan's conditions, and changes
// nothing. The store may be nil.
func DryRun(ctx context.Context, st *store.Store, plan *Plan) ([]Forecast, error) {
	l := newLedger(plan)
	if st != nil {
		if err := l.read(ctx, st); err != nil {
			return nil, err
		}
	}
	forecasts := make([]Forecast, len(plan.Conditions))
	for s := range l.slots() {
		f := &forecasts[s.condition]
		f.Condition = plan.Conditions[s.condition]
		if f.Planned++; l.begun[s].scored {
			continue
		}
		f.Left++
		low, high, err := l.forecast(ctx, st, s)
		if err != nil {
			return nil, err
		}
		f.Low, f.High = f.Low.Add(low), f.High.Add(high)
	}
	return forecasts, nil
}

func (l *ledger) forecast(ctx context.Context, st *store.Store, s slot) (low, high transcript.Spend, err error) {
	c, err := l.open(ctx, st, s)
	if err != nil {
		return low, high, err
	}
	scene := l.scene(s)
	if base, ok := l.base(s); ok && len(c.Turns) == 0 {
		if !l.begun[base].scored {
			return low, scene.ForecastRecap(), nil
		}
		sharded, err := l.open(ctx, st, base)
		if err != nil {
			return low, high, err
		}
		c.Turns = sim.Extend(&sharded.Conversation)
	}
	low, high = scene.Forecast(c.Turns)
	return low, high, nil
}
