package cluster

import (
	"context"
	"errors"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/budget"
	"github.com/astray-eval/astray/internal/run"
)

// reserveBudget sets part of the budget aside for a conversation, so that workers keep
// to it without asking, even once the run is gone. That is enough for the rest
// of the conversation, or else all that is left, if it is at least need.
func (r *Run) reserveBudget(ctx context.Context, job run.Job, need float64) (usd float64, settle func(cost float64), err error) {
	if r.budget == nil {
		return 0, func(float64) {}, nil
	}
	c := job.Condition
	outlook, judges := job.Outlook(job.Conversation.Turns), c.Judges()
	usd = r.cost(c.Model, outlook.High.Model) + r.cost(c.User, outlook.High.User)
	for i, j := range judges {
		_, most := outlook.OfJudge(i, len(judges))
		usd += r.cost(j.Name, most)
	}
	usd = max(usd, 2*need)
	for {
		settle, err = r.budget.Reserve(ctx, usd)
		spent, ok := errors.AsType[*budget.Exhausted](err)
		if !ok {
			return usd, settle, err
		}
		const rounding = 1e-9
		if usd = spent.Limit - spent.Spent - rounding; usd <= need {
			if need > 0 {
				spent.Needed = need
			}
			return 0, nil, err
		}
	}
}

// cost returns what a worker would reserve for a forecast use of a model. A
// forecast takes a token to be two bytes, and a reservation one.
func (r *Run) cost(name string, u chat.Usage) float64 {
	i := slices.IndexFunc(r.setup.Models, func(m modelSpec) bool { return m.Name == name })
	if i < 0 {
		return 0
	}
	const overhead = 100 // tokens a call
	return r.setup.Models[i].Price.Most(2*u.InputTokens+overhead*u.Calls, u.OutputTokens)
}
