package shard

import (
	"context"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// usualRuns is the share of its runs that a sound record takes to settle, if
// the model passes it 70% of the time.
const usualRuns = 0.75

// Forecast bounds what the rest of the job will use, and says how many prompts
// a model has yet to shard. It calls no model, and the store may be nil. The
// job cannot be run afterwards.
func (j *Job) Forecast(ctx context.Context, st *store.Store) (forecasts []run.Forecast, unsharded int, err error) {
	if err := j.recall(ctx, st); err != nil {
		return nil, 0, err
	}
	drafts := j.unsharded()
	forecasts = []run.Forecast{j.forecastDrafts(drafts)}
	if !j.Verify {
		return forecasts, len(drafts), nil
	}
	open := j.open(j.conditions())
	results, err := run.ReadResults(ctx, st, j.planFor(open, nil))
	if err != nil {
		return nil, 0, err
	}
	waiting := make(map[int][]*Entry) // by the runs that they need next
	for next, indexes := range j.assess(results, open) {
		for _, i := range indexes {
			waiting[next] = append(waiting[next], open[i])
		}
	}
	for _, e := range drafts {
		// Its shards will be about as long as its prompt, but it may get none.
		e.setShards(append(standIns[:2:2], e.problem.Full()), given)
	}
	waiting[0] = drafts
	for next, entries := range waiting {
		least, err := run.DryRun(ctx, st, j.planFor(entries, run.FixedRuns(next)))
		if err != nil {
			return nil, 0, err
		}
		most, err := run.DryRun(ctx, st, j.planFor(entries, run.FixedRuns(j.Design.Runs)))
		if err != nil {
			return nil, 0, err
		}
		for i := range most {
			most[i].Low, most[i].Likely = least[i].Low, most[i].Likely.Scale(usualRuns)
		}
		forecasts = append(forecasts, most...)
	}
	return forecasts, len(drafts), nil
}

// forecastDrafts runs from one step that is left and answered in a word, to
// both steps taking every try, each cut off at its limit. It guesses one try each.
func (j *Job) forecastDrafts(entries []*Entry) run.Forecast {
	f := run.Forecast{Condition: transcript.Condition{Model: j.drafter.Spec}}
	for _, e := range entries {
		prompt := e.problem.Full()
		f.Low.Model = f.Low.Model.Add(chat.Usage{Calls: 1, InputTokens: len(prompt) / 8, OutputTokens: 1})
		segment := segmentRequest(prompt, j.Design.MaxTokens)
		reword := rewordRequest(prompt, strings.SplitAfter(prompt, ","), j.Design.MaxTokens)
		for _, req := range []chat.Request{segment, reword} {
			input, output := len(encode(req.Messages))/2, req.MaxTokens
			f.Likely.Model = f.Likely.Model.Add(chat.Usage{Calls: 1, InputTokens: input / 2, OutputTokens: len(prompt)/3 + 20})
			for range tries {
				f.High.Model = f.High.Model.Add(chat.Usage{Calls: 1, InputTokens: input, OutputTokens: output})
				input, output = input+output+100, 4*output // as ask.JSON does
			}
		}
	}
	return f
}
