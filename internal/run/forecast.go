package run

import (
	"context"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Forecast is what the conversations of one condition will still use.
type Forecast struct {
	Condition     transcript.Condition
	Planned, Left int // conversations
	Sampled       int // of those left, how many are taken to be like the stored ones

	Low, Likely, High transcript.Spend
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
	for i, c := range plan.Conditions {
		forecasts[i].Condition = c
	}
	for s := range l.slots() {
		f := &forecasts[s.condition]
		if f.Planned++; l.begun[s].scored {
			continue
		}
		one, err := l.forecast(ctx, st, s)
		if err != nil {
			return nil, err
		}
		if like := l.samples[sampleKey{s.condition, l.instructions[s.problem].Task}]; like != nil && l.begun[s].id == 0 {
			like.left++
			one.Likely = transcript.Spend{}
		}
		f.Left++
		f.Low, f.Likely, f.High = f.Low.Add(one.Low), f.Likely.Add(one.Likely), f.High.Add(one.High)
	}
	for key, like := range l.samples {
		f := &forecasts[key.condition]
		f.Sampled, f.Likely = f.Sampled+like.left, f.Likely.Add(like.spend.Scale(float64(like.left)/float64(like.scored)))
	}
	return forecasts, nil
}

func (l *ledger) forecast(ctx context.Context, st *store.Store, s slot) (sim.Outlook, error) {
	c, err := l.open(ctx, st, s)
	if err != nil {
		return sim.Outlook{}, err
	}
	scene := l.scene(s)
	if base, ok := l.base(s); ok && len(c.Turns) == 0 {
		if !l.begun[base].scored {
			return scene.RecapOutlook(), nil
		}
		sharded, err := l.open(ctx, st, base)
		if err != nil {
			return sim.Outlook{}, err
		}
		c.Turns = sim.Extend(&sharded.Conversation)
	}
	return scene.Outlook(c.Turns), nil
}

// A sample is the scored conversations of one task under one condition.
type sample struct {
	spend        transcript.Spend
	scored, left int
}

type sampleKey struct {
	condition int
	task      string
}

// addSample notes what a conversation used, if it is scored and that is known.
func (l *ledger) addSample(key sampleKey, r *store.Result) {
	if used := r.Spend.Total(); r.State != transcript.Scored || used.Metered < used.Calls {
		return
	}
	like := l.samples[key]
	if like == nil {
		like = new(sample)
		l.samples[key] = like
	}
	like.spend, like.scored = like.spend.Add(r.Spend), like.scored+1
}
