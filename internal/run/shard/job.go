package shard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/interrupt"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// Options say how entries are to be sharded and verified.
type Options struct {
	Name   string     // of the data
	Model  string     // that drafts the shards; empty for the rules
	Verify bool       // with the design's model
	Design run.Design // its Runs is the most for each record and setting

	Concurrency int
	Progress    func(done, total int, what string) // never called concurrently
}

// A Job shards and verifies entries, and leaves each outcome in its entry.
type Job struct {
	Options
	local   *run.Local
	entries []*Entry

	drafter model.Info
	plan    run.Plan     // of the verification, with no problems; zero if there is none
	spent   run.Spending // on the entries, before this start
}

// NewJob does all that is free: it finds what would stop the job later, and
// drafts shards if the rules are to. It calls no model.
func NewJob(ctx context.Context, local *run.Local, entries []*Entry, o Options) (*Job, error) {
	j := &Job{Options: o, local: local, entries: entries}
	if o.Model == "" {
		for _, e := range j.unsharded() {
			shards := split(e.problem.Full())
			if err := originalOf(e.problem).check(shards); err != nil {
				e.fail(fmt.Errorf("split by rule: %w", err))
			} else {
				e.setShards(shards, byRules)
			}
		}
	}
	if len(j.unsharded()) > 0 {
		var err error
		if j.drafter, err = local.Models.DescribeHelper(o.Model, "--model"); err != nil {
			return nil, err
		}
	}
	if o.Verify {
		set := &source.Set{Version: o.Name, Problems: problems(slices.Concat(j.open(""), j.unsharded()))}
		plan, err := local.Planner().PlanVerification(ctx, o.Design, set)
		if err != nil {
			return nil, err
		}
		j.plan = *plan
		j.plan.Problems = nil
	}
	return j, nil
}

// NeedsStore reports whether the job may call a model.
func (j *Job) NeedsStore() bool { return j.Verify || len(j.unsharded()) > 0 }

// Run does what the store lacks of the job. Its error says why that stopped
// early, or left a record's verification unfinished.
func (j *Job) Run(ctx context.Context, w *store.Writer) error {
	if err := j.recall(ctx, w.Store); err != nil {
		return err
	}
	// The budget counts what these entries have cost, and not what else the store holds.
	j.spent.Work = "shard " + j.entriesHash()
	if err := j.local.Models.Start(ctx, w, j.spent); err != nil {
		return err
	}
	if err := j.draftAll(ctx, w); err != nil || !j.Verify {
		return err
	}
	return j.verify(ctx, w)
}

// entriesHash tells these entries from others, whatever shards they have by now.
func (j *Job) entriesHash() string {
	var prompts []string
	for _, e := range j.entries {
		prompts = append(prompts, e.problem.Full())
	}
	return transcript.Hash(prompts)
}

func (j *Job) those(keep func(*Entry) bool) []*Entry {
	return slices.DeleteFunc(slices.Clone(j.entries), func(e *Entry) bool { return !keep(e) })
}

// unsharded returns the entries that still wait for shards.
func (j *Job) unsharded() []*Entry {
	return j.those(func(e *Entry) bool { return !e.sharded && e.Err == nil })
}

// open returns the entries that are to be verified under the given conditions.
func (j *Job) open(conditions string) []*Entry {
	return j.those(func(e *Entry) bool { return e.needsVerifying(conditions) })
}

func problems(entries []*Entry) []task.Problem {
	all := make([]task.Problem, len(entries))
	for i, e := range entries {
		all[i] = e.problem
	}
	return all
}

// recall drafts shards from the replies in the store, which may be nil, and
// adds up what the entries have cost so far.
func (j *Job) recall(ctx context.Context, st *store.Store) error {
	stored := remembered(st, j.drafter, func(context.Context, chat.Request) (chat.Reply, error) { return chat.Reply{}, errUnpaid })
	metered := chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		reply, err := stored(ctx, req)
		j.spent.AddCalls(j.Model, reply.Usage, j.Design.MaxTokens)
		return reply, err
	})
	for _, e := range j.unsharded() {
		if err := j.draft(ctx, metered, e); err != nil && !errors.Is(err, errUnpaid) {
			return err
		}
	}
	if !j.Verify {
		return nil
	}
	results, err := run.ReadResults(ctx, st, j.planFor(j.those((*Entry).Sharded), nil))
	if err == nil {
		j.spent.Merge(results.Used())
	}
	return err
}

// draft shards an entry with m, or notes that m cannot. Its error is that of a call.
func (j *Job) draft(ctx context.Context, m chat.Model, e *Entry) error {
	switch shards, err := draft(ctx, m, originalOf(e.problem), j.Design.MaxTokens); {
	case errors.Is(err, ask.ErrUnusable):
		e.fail(err)
	case err != nil:
		return err
	default:
		e.setShards(shards, j.drafter.Spec)
	}
	return nil
}

func (j *Job) draftAll(ctx context.Context, w *store.Writer) error {
	waiting := j.unsharded()
	if len(waiting) == 0 {
		return nil
	}
	if err := j.local.OpenAll(ctx, &j.plan); err != nil {
		return err
	}
	opened, err := j.local.Models.Open(ctx, j.Model)
	if err != nil {
		return err
	}
	calls, over := interrupt.Calls(ctx)
	defer over()

	g, running := errgroup.WithContext(ctx)
	g.SetLimit(j.Concurrency)
	m := remembered(w.Store, j.drafter, func(calls context.Context, req chat.Request) (chat.Reply, error) {
		if err := running.Err(); err != nil {
			return chat.Reply{}, fault.Stop(err)
		}
		return recorded(w, j.drafter, opened)(calls, req)
	})
	var mu sync.Mutex
	done := 0
	j.Progress(done, len(waiting), "prompts")
	for _, e := range waiting {
		g.Go(func() error {
			if err := j.draft(calls, m, e); fault.Stops(err) || calls.Err() != nil {
				return err
			} else if err != nil {
				e.fail(fmt.Errorf("%w; the same command tries again", err))
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			j.Progress(done, len(waiting), "prompts")
			return nil
		})
	}
	return g.Wait()
}
