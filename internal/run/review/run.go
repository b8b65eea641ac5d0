package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/audit"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/sys/interrupt"
)

// Options say how a job is run.
type Options struct {
	Concurrency int
	Progress    func(done, all int)
}

// maxFailures is the number of reviews that may fail in a row before no more are begun.
const maxFailures = 20

// Run reviews the sample of the added conversations, as far as that is still to do,
// and puts the job's judge and model in force in a.Run. Every reply is stored before
// it is used, so after an error the same job goes on from there.
func (j *Job) Run(ctx context.Context, w *store.Writer, a *audit.Added, o Options) error {
	judge, model, err := j.open(ctx, w, a.Run.Name)
	if err != nil {
		return err
	}
	notes := j.notes
	if before := *a.Run.Notes.Audit; j.Model == "" && before.JudgeKey == notes.JudgeKey {
		notes = before // which keeps the comparisons that have been made
	}
	started, err := w.StartAudit(a.Run.Name, notes)
	if err != nil {
		return err
	}
	a.Run = started
	left, all, err := j.left(ctx, w.Store, a)
	if err != nil {
		return err
	}

	t := tally{Options: o, done: all - len(left), all: all}
	calls, done := interrupt.Calls(ctx) // calls in flight are paid for, so a failure does not cancel them
	defer done()
	var g errgroup.Group
	g.SetLimit(max(o.Concurrency, 1))
	for _, next := range left {
		if t.stopped() || ctx.Err() != nil {
			break
		}
		g.Go(func() error {
			r := reviewer{Job: j, judge: judge, model: model}
			t.note(next, r.reviewStored(ctx, calls, w, a.Run, next.id))
			return nil
		})
	}
	_ = g.Wait() // failures are in the tally
	if t.done == all {
		return nil
	}
	return fmt.Errorf("%w\nStopped with %d of %d reviewed; the same command resumes", cmp.Or(t.fatal, ctx.Err()), t.done, all)
}

// open starts the budget, and opens the models so that a missing key shows before any call.
func (j *Job) open(ctx context.Context, w *store.Writer, name string) (judge, model chat.Model, err error) {
	charges, err := audit.Charges(ctx, w.Store, name)
	if err != nil {
		return nil, nil, err
	}
	spent := run.Spending{Work: "audit " + name}
	for _, c := range charges {
		spent.AddCalls(c.Model, c.Usage, c.Limit)
	}
	if err = j.models.Start(ctx, w, spent); err == nil {
		judge, err = j.models.Open(ctx, j.Judge)
	}
	if err == nil && j.Model != "" {
		model, err = j.models.Open(ctx, j.Model)
	}
	return j.judge.paidOnce(w, name, judge), j.model.paidOnce(w, name, model), err
}

// A todo is a conversation of the sample.
type todo struct {
	id           int64
	done, failed bool // in an earlier job
}

// left returns the conversations of the sample that lack a sound review, and its size.
func (j *Job) left(ctx context.Context, st *store.Store, a *audit.Added) (left []todo, all int, err error) {
	byRank := make(map[string]todo)
	err = st.EachLogged(ctx, a.Run, func(c *store.Logged) {
		t := todo{id: c.ID}
		if r := c.Review; r != nil {
			compares := j.Model != ""
			t.failed = r.Error != "" || compares && r.Comparison != nil && r.Comparison.Error != ""
			t.done = !t.failed && (!compares || r.Comparison != nil)
		}
		if a.IDs[c.ID] {
			byRank[j.rank(c)] = t
		}
	})
	left = sample(j, byRank)
	return slices.DeleteFunc(left, func(t todo) bool { return t.done }), len(left), err
}

// reviewStored reviews a conversation with calls under their own context, and stores
// the review. What stops the whole job is no fault of the conversation's, and is not stored.
func (r *reviewer) reviewStored(ctx, calls context.Context, w *store.Writer, run store.Run, id int64) error {
	c, err := w.Logged(calls, run, id)
	if err != nil {
		return fault.Stop(err)
	}
	review, err := r.review(calls, c)
	if err != nil && (fault.Stops(err) || ctx.Err() != nil) {
		if err = fault.Stop(err); review.Error != "" {
			return err
		}
		review.Comparison = nil
	}
	if err := w.SaveReview(id, review); err != nil {
		return fault.Stop(err)
	}
	return err
}

// A tally counts a job's reviews. It is safe for concurrent use.
type tally struct {
	Options
	mu        sync.Mutex
	done, all int
	failures  int // in a row
	fatal     error
}

func (t *tally) note(c todo, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case fault.Stops(err):
		t.fatal = cmp.Or(t.fatal, err)
		return
	case err == nil:
		t.failures = 0
	case !c.failed: // those that always fail must not keep later jobs from the rest
		if t.failures++; t.failures == maxFailures {
			t.fatal = cmp.Or(t.fatal, fmt.Errorf("%d reviews in a row ended in an error. The last: %w", maxFailures, err))
		}
	}
	t.done++
	t.Progress(t.done, t.all)
}

func (t *tally) stopped() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.fatal != nil
}
