package run

import (
	"context"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Forecast is what the conversations of one condition will still use.
type Forecast struct {
	Condition     transcript.Condition
	Planned, Left int // conversations
	Sampled       int // of those left, how many are taken to be like the stored ones
	Rescored      int // and how many another scoring has scored

	sim.Outlook
}

// DryRun returns a forecast of the plan's next round for each of its conditions,
// and changes nothing. The store may be nil.
func DryRun(ctx context.Context, st *store.Store, plan *Plan) ([]Forecast, error) {
	r, err := ReadResults(ctx, st, plan)
	if err != nil {
		return nil, err
	}
	return r.forecast(ctx, st, plan.Schedule.Next(r))
}

// forecast returns what some conversations will still use, for each of the plan's conditions.
func (r *Results) forecast(ctx context.Context, st *store.Store, slots []Slot) ([]Forecast, error) {
	forecasts := make([]Forecast, len(r.plan.Conditions))
	for i, c := range r.plan.Conditions {
		forecasts[i].Condition = c
	}
	sampled := make(map[cellKey]int)
	for _, s := range r.withBaseSlots(slots) {
		f, stored := &forecasts[s.Condition], r.get(s)
		if f.Planned++; stored.scored {
			continue
		}
		one, err := r.outlook(ctx, st, s)
		if err != nil {
			return nil, err
		}
		if cell := r.cell(s); cell.sampleCount > 0 && stored.id == 0 {
			sampled[cellKey{s.Condition, cell.Task}]++
			one.Likely = transcript.Spend{}
		}
		if stored.rescored {
			f.Rescored++
		}
		f.Left, f.Outlook = f.Left+1, f.Add(one)
	}
	for key, n := range sampled {
		f, cell := &forecasts[key.condition], r.cells[key]
		f.Sampled, f.Likely = f.Sampled+n, f.Likely.Add(cell.sample.Scale(float64(n)/float64(cell.sampleCount)))
	}
	return forecasts, nil
}

// withBaseSlots adds the conversations that the slots extend, which a run plays
// even if its schedule does not name them.
func (r *Results) withBaseSlots(slots []Slot) []Slot {
	named := make(map[Slot]bool)
	for _, s := range slots {
		if slices.Contains(r.bases, s.Condition) {
			named[s] = true
		}
	}
	all := slices.Clip(slots)
	for _, s := range slots {
		if base, extends := r.base(s); extends && !named[base] {
			all, named[base] = append(all, base), true
		}
	}
	return all
}

func (r *Results) outlook(ctx context.Context, st *store.Store, s Slot) (sim.Outlook, error) {
	setup := r.plan.setup(s)
	baseSlot, extends := r.base(s)
	if extends && !r.get(baseSlot).scored {
		o := setup.ExtensionOutlook()
		endsIfSolved := setup.Condition.Setting != sim.Pushback
		if base := r.get(baseSlot); base.rescored && base.score >= 1 && endsIfSolved { // it will most likely stay solved
			o.Likely = transcript.Spend{}
		} else if r.get(s).rescored {
			o.Likely.Model = chat.Usage{}
		}
		return o, nil
	}
	c, err := r.open(ctx, st, s)
	if err != nil {
		return sim.Outlook{}, err
	}
	if extends {
		base, err := r.open(ctx, st, baseSlot)
		if err != nil {
			return sim.Outlook{}, err
		}
		c.Turns = sim.Extend(&base.Conversation, c.Turns)
	}
	return setup.Outlook(c.Turns), nil
}
