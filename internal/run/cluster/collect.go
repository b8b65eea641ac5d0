package cluster

import (
	"context"
	"errors"
	"maps"
	"sync/atomic"
	"time"

	"go.temporal.io/api/enums/v1"
	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A ticket is the store's note of a workflow, under its id. It is written before
// the workflow starts, and deleted after its outcome is saved.
type ticket struct {
	Run     string
	Key     store.Key
	Spend   transcript.Spend // of the conversation, when it was sent
	Scoring transcript.Scoring
	Version string
}

const ticketKind = "temporal"

// conversation returns the ticket's conversation, or nil if that has moved on:
// it was collected, or played without Temporal.
func (t ticket) conversation(ctx context.Context, st *store.Store) (*store.Conversation, error) {
	c, err := st.ConversationAt(ctx, t.Key)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return &store.Conversation{Key: t.Key}, nil
	case err != nil || c.State.Over() || c.Spend != t.Spend:
		return nil, err
	}
	return c, nil
}

func tickets(ctx context.Context, st *store.Store, run string) (map[string]ticket, error) {
	all, err := store.Memos[ticket](ctx, st, ticketKind)
	maps.DeleteFunc(all, func(_ string, t ticket) bool { return t.Run != run })
	return all, err
}

// Uncollected counts the conversations of a run that are out on Temporal.
func Uncollected(ctx context.Context, st *store.Store, run string) (n int, _ error) {
	all, err := tickets(ctx, st, run)
	for _, t := range all {
		if c, err := t.conversation(ctx, st); err != nil {
			return n, err
		} else if c != nil {
			n++
		}
	}
	return n, err
}

// collect waits for the workflows of an earlier start, and saves their outcomes.
// Nothing new starts meanwhile, so the store then has all that was spent.
func (r *Run) collect(ctx context.Context, run string) error {
	all, err := tickets(ctx, r.w.Store, run)
	if err != nil || len(all) == 0 {
		return err
	}
	r.notef("Collecting %d conversations from Temporal.", len(all))
	defer time.AfterFunc(time.Second, r.watch).Stop()
	var unknown atomic.Int64
	var g errgroup.Group
	for id, t := range all {
		g.Go(func() error {
			err := r.collectOne(ctx, id, t)
			if isNotFound(err) {
				unknown.Add(1)
			} else if err != nil {
				return err
			}
			return r.w.DeleteMemo(ticketKind, id)
		})
	}
	err = g.Wait()
	if n := unknown.Load(); n > 0 {
		r.notef("warning: Temporal does not know %d of them. If they had begun, and it has since forgotten them, their calls are paid for again.", n)
	}
	return err
}

func (r *Run) collectOne(ctx context.Context, id string, t ticket) error {
	c, err := t.conversation(ctx, r.w.Store)
	if c == nil {
		return err
	}
	if t.Version != r.version { // its workers may be gone for good
		if err := r.client.TerminateWorkflow(ctx, id, "", "astray was upgraded"); err != nil && !isNotFound(err) {
			return r.broken(err)
		}
	}
	out, err := r.await(ctx, id, ctx.Err)
	if err != nil {
		return r.broken(err)
	}
	_, cell, err := r.w.CellOf(ctx, t.Key)
	if err != nil {
		return err
	}
	if out.Format1 != nil {
		out.Conversation = out.Format1.Upgrade(t.Scoring)
	}
	if out.blank() {
		return nil
	}
	if c.Conversation = out.Conversation; c.State.Over() && t.Scoring != cell.Scoring() {
		c.Reopen() // a local run has changed the judge meanwhile
	}
	return r.w.Save(c, 0)
}

// await returns the outcome of a conversation's workflow. If stopped returns an
// error meanwhile, the workflow is asked to start no further call.
func (r *Run) await(ctx context.Context, id string, stopped func() error) (out outcome, err error) {
	waiting, done := context.WithCancel(context.Background())
	asked := make(chan struct{})
	go func() {
		defer close(asked)
		for stopped() == nil && waiting.Err() == nil {
			_ = fault.Sleep(waiting, 200*time.Millisecond)
		}
		if stopped() != nil {
			ctx, cancel := context.WithTimeout(context.Background(), taskTimeout)
			defer cancel()
			_ = retryTransient(ctx, func() error { return r.client.CancelWorkflow(ctx, id, "") }) // or else it plays on, within its allowance
		}
	}()
	err = r.result(ctx, id, &out)
	done()
	<-asked

	if isCutShort(err) {
		out, err = r.salvage(ctx, id, err)
	}
	r.lost.Add(int64(out.Lost))
	for _, text := range out.Warnings {
		if _, said := r.warned.LoadOrStore(text, true); !said {
			r.notef("warning: %s", text)
		}
	}
	return out, err
}

// salvage returns what the history of a workflow that was cut short has kept.
func (r *Run) salvage(ctx context.Context, id string, why error) (outcome, error) {
	var last outcome
	for events := r.client.GetWorkflowHistory(ctx, id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		if err != nil {
			return last, err
		}
		if completed := event.GetActivityTaskCompletedEventAttributes(); completed != nil {
			last = outcome{}
			if err := payloads().FromPayloads(completed.Result, &last); err != nil {
				return last, err
			}
		}
	}
	if !last.over() && (last.Format1 == nil || last.Format1.State != transcript.Scored) {
		last.Lost, last.Failure = 1, why.Error()
	}
	return last, nil
}
