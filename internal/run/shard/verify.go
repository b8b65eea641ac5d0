package shard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

func (j *Job) conditions() string { return shortHash(j.plan.Conditions) }

// verify plays rounds of a few runs each, until every entry's trial is settled.
func (j *Job) verify(ctx context.Context, w *store.Writer) error {
	j.plan.Data = j.version()
	schedule := &verification{job: j, entries: j.open(j.conditions())}
	plan := j.planFor(schedule.entries, schedule)
	tally, stopped := run.Run(ctx, w, plan, j.local, run.Options{
		Concurrency: j.Concurrency,
		Progress: func(t run.Tally) {
			j.Progress(t.Scored+t.Failed, t.Planned, fmt.Sprintf("conversations, to run %d", schedule.runs))
		},
	})
	// A run that stops early does not show its schedule the last round.
	results, err := run.ReadResults(context.WithoutCancel(ctx), w.Store, plan)
	if err == nil {
		j.assess(results, schedule.entries)
	}
	return cmp.Or(stopped, err, tally.Err())
}

// A verification is the [run.Schedule] that gives each entry more runs only while
// its trial is open. An entry with a conversation that failed sits out the later
// rounds.
type verification struct {
	job     *Job
	entries []*Entry // one for each problem of the plan
	runs    int      // that the last round went up to
}

func (v *verification) Next(results *run.Results) []run.Slot {
	waiting := v.job.assess(results, v.entries)
	for _, runs := range slices.Sorted(maps.Keys(waiting)) {
		if runs > v.runs {
			v.runs = runs
			return results.Slots(waiting[runs], runs)
		}
	}
	return nil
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

func (j *Job) planFor(entries []*Entry, schedule run.Schedule) *run.Plan {
	plan := j.plan
	plan.Problems, plan.Schedule = problems(entries), schedule
	return &plan
}

// assess gives each entry the verdict of its results. It returns the indexes of
// those that are not settled, by the runs that they need next.
func (j *Job) assess(results *run.Results, entries []*Entry) map[int][]int {
	percent := func(scores []float64) float64 { return math.Round(1000*mean(scores)) / 10 }
	waiting := make(map[int][]int)
	for i, e := range entries {
		t := trial{j.scores(results, i, sim.Full), j.scores(results, i, sim.Concat), j.scores(results, i, sim.ShuffleConcat)}
		v := t.judge(j.Design.Runs)
		e.mark(v.status, v.reason, j.conditions())
		if e.VerifiedBy, e.Runs = "", v.on.runs(); e.Runs > 0 {
			e.VerifiedBy = j.plan.Conditions[0].Model
			e.Full, e.Concat, e.ShuffleConcat = percent(v.on.full), percent(v.on.concat), percent(v.on.shuffled)
		}
		if v.next > 0 {
			waiting[v.next] = append(waiting[v.next], i)
		}
	}
	return waiting
}

// scores returns a problem's scores in one setting, up to its first run that has none.
func (j *Job) scores(results *run.Results, problem int, setting transcript.Setting) (all []float64) {
	condition := slices.IndexFunc(j.plan.Conditions, func(c transcript.Condition) bool { return c.Setting == setting })
	for {
		score, ok := results.Score(run.Slot{Condition: condition, Problem: problem, Number: len(all) + 1})
		if !ok {
			return all
		}
		all = append(all, score)
	}
}
