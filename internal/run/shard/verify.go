package shard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

func (j *Job) conditions() string { return shortHash(j.plan.Conditions) }

// verify plays rounds of a few runs each, until every entry's trial is settled.
// An entry with a conversation that failed sits out the later rounds.
func (j *Job) verify(ctx context.Context, w *store.Writer) error {
	var stopped, failed error
	entries := j.open(j.conditions())
	j.plan.Data = j.version()
	for played := 0; ; {
		waiting, err := j.assess(context.WithoutCancel(ctx), w.Store, entries)
		maps.DeleteFunc(waiting, func(runs int, _ []*Entry) bool { return runs <= played })
		if err = cmp.Or(stopped, err); err != nil {
			return err
		} else if len(waiting) == 0 {
			return failed
		}
		played = slices.Min(slices.Collect(maps.Keys(waiting)))
		entries = slices.Concat(slices.Collect(maps.Values(waiting))...)

		var tally run.Tally
		tally, stopped = run.Run(ctx, w, j.planFor(waiting[played], played), j.engine(), run.Options{
			Concurrency: j.Concurrency,
			Progress: func(t run.Tally) {
				j.Progress(t.Scored+t.Failed, t.Planned, fmt.Sprintf("conversations, to run %d", played))
			},
		})
		failed = cmp.Or(tally.Err(), failed)
	}
}

// version names the records as a run's data.
func (j *Job) version() string {
	var hashes []string
	for _, e := range j.those((*Entry).Sharded) {
		hashes = append(hashes, transcript.Hash(e.Record().Raw))
	}
	slices.Sort(hashes)
	return j.Name + "@" + shortHash(hashes)
}

func (j *Job) planFor(entries []*Entry, runs int) *run.Plan {
	plan := j.plan
	plan.Problems, plan.Runs = problems(entries), runs
	return &plan
}

// assess gives each entry the verdict of its stored conversations. It returns
// those that are not settled, by the runs that they need next.
func (j *Job) assess(ctx context.Context, st *store.Store, entries []*Entry) (map[int][]*Entry, error) {
	trials, _, err := j.trials(ctx, st, entries)
	if err != nil {
		return nil, err
	}
	percent := func(scores []float64) float64 { return math.Round(1000*mean(scores)) / 10 }
	waiting := make(map[int][]*Entry)
	for i, e := range entries {
		v := trials[i].judge(j.Design.Runs)
		e.mark(v.status, v.reason, j.conditions())
		if e.VerifiedBy, e.Runs = "", v.on.runs(); e.Runs > 0 {
			e.VerifiedBy = j.plan.Conditions[0].Model
			e.Full, e.Concat, e.ShuffleConcat = percent(v.on.full), percent(v.on.concat), percent(v.on.shuffled)
		}
		if v.next > 0 {
			waiting[v.next] = append(waiting[v.next], e)
		}
	}
	return waiting, nil
}

// trials returns each entry's scores, up to its first run that has none, and
// what all of their conversations used. The store may be nil.
func (j *Job) trials(ctx context.Context, st *store.Store, entries []*Entry) (trials []trial, used chat.Usage, err error) {
	trials = make([]trial, len(entries))
	if st == nil {
		return trials, used, nil
	}
	verification, err := st.Run(ctx, j.plan.Name)
	if errors.Is(err, store.ErrNotFound) {
		return trials, used, nil
	} else if err != nil {
		return nil, used, err
	}
	stored, err := st.Instructions(ctx, verification.ID)
	if err != nil {
		return nil, used, err
	}
	places, settings := make(map[string]int), make(map[string]transcript.Setting)
	for i, e := range entries {
		places[run.Instruction(e.problem).Hash] = i
	}
	for _, c := range j.plan.Conditions {
		settings[c.Hash()] = c.Setting
	}
	type key struct {
		entry   int
		setting transcript.Setting
		number  int
	}
	scores := make(map[key]float64)
	err = st.EachResult(ctx, verification.ID, func(condition string, r *store.Result) {
		if i, ours := places[stored[r.Instruction].Hash]; ours && settings[condition] != "" {
			if used = used.Add(r.Spend.Total()); r.State == transcript.Scored {
				scores[key{i, settings[condition], r.Number}] = r.Score
			}
		}
	})
	series := func(entry int, setting transcript.Setting) (all []float64) {
		for {
			score, ok := scores[key{entry, setting, len(all) + 1}]
			if !ok {
				return all
			}
			all = append(all, score)
		}
	}
	for i := range trials {
		trials[i] = trial{series(i, transcript.Full), series(i, transcript.Concat), series(i, transcript.ShuffleConcat)}
	}
	return trials, used, err
}
