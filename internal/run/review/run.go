package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/audit"
	"github.com/astray-eval/astray/internal/model/ask"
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
	for _, id := range left {
		if t.stopped() || ctx.Err() != nil {
			break
		}
		g.Go(func() error {
			paid := false
			r := reviewer{Job: j, judge: noting(judge, &paid), model: noting(model, &paid)}
			err := r.reviewStored(ctx, calls, w, a.Run, id)
			t.note(err, paid)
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

// left returns the conversations of the sample that lack a sound review, and its size.
func (j *Job) left(ctx context.Context, st *store.Store, a *audit.Added) (ids []int64, all int, err error) {
	const reviewed = 0
	byRank := make(map[string]int64)
	err = st.EachLogged(ctx, a.Run, func(c *store.Logged) {
		switch r := c.Review; {
		case !a.IDs[c.ID]:
		case r != nil && r.Error == "" && (j.Model == "" || r.Comparison != nil && r.Comparison.Error == ""):
			byRank[j.rank(c)] = reviewed
		default:
			byRank[j.rank(c)] = c.ID
		}
	})
	ids = sample(j, byRank)
	return slices.DeleteFunc(ids, func(id int64) bool { return id == reviewed }), len(ids), err
}

// noting sets paid once m has made a call, and not merely read the store.
func noting(m chat.Model, paid *bool) chat.ModelFunc {
	return func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		reply, err := m.Complete(ctx, req)
		*paid = *paid || reply.Usage.Calls > 0
		return reply, err
	}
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

func (t *tally) note(err error, paid bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case fault.Stops(err):
		t.fatal = cmp.Or(t.fatal, err)
		return
	case err == nil:
		t.failures = 0
	case paid || !errors.Is(err, ask.ErrUnusable): // one that is read from the store has been counted before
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
