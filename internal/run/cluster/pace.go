package cluster

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/workflow"

	"github.com/astray-eval/astray/internal/model/fault"
)

// A booking asks for the times of some calls to a model with a rate limit.
type booking struct {
	Calls    int
	Interval time.Duration
}

const (
	bookName    = "book"
	maxBookings = 100 // of one history, which a new worker must replay
)

// pace is the workflow that keeps one model's rate limit for all workers. It
// answers a booking with the wait for its first call, so that their clocks need
// not agree. Free is when the next call may go.
func pace(ctx workflow.Context, free time.Time) error {
	bookings := 0
	wait := func() time.Duration { return max(free.Sub(workflow.Now(ctx)), 0) }
	err := workflow.SetUpdateHandler(ctx, bookName, func(ctx workflow.Context, b booking) (time.Duration, error) {
		first := wait()
		free = workflow.Now(ctx).Add(first + time.Duration(b.Calls)*b.Interval)
		bookings++
		return first, nil
	})
	for before := -1; err == nil && bookings > before; {
		before = bookings
		var full bool
		if full, err = workflow.AwaitWithTimeout(ctx, wait()+time.Minute, func() bool { return bookings >= maxBookings }); full {
			return workflow.NewContinueAsNewError(ctx, paceName, free)
		}
	}
	return err
}

// A pacer books a worker's calls to one model. It has one booking under way at
// a time, and the calls that come meanwhile share the next.
type pacer struct {
	*Cluster
	model    string // its identity
	interval time.Duration

	booking sync.Mutex
	mu      sync.Mutex
	next    *batch
}

// A batch is the calls of one booking.
type batch struct {
	calls int
	done  chan struct{}
	first time.Time
	err   error
}

// wait returns when a call may be sent.
func (p *pacer) wait(ctx context.Context) error {
	var due time.Time
	err := retryTransient(ctx, func() error {
		batch, place := p.join()
		select {
		case <-batch.done:
			due = batch.first.Add(time.Duration(place) * p.interval)
			return batch.err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	if err != nil && ctx.Err() == nil {
		return fault.Stop(fmt.Errorf("sharing requests_per_second through Temporal: %w", err))
	}
	return cmp.Or(fault.Sleep(ctx, time.Until(due)), context.Cause(ctx))
}

func (p *pacer) join() (_ *batch, place int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next == nil {
		p.next = &batch{done: make(chan struct{})}
		go p.book(p.next)
	}
	p.next.calls++
	return p.next, p.next.calls - 1
}

func (p *pacer) book(batch *batch) {
	defer close(batch.done)
	p.booking.Lock()
	defer p.booking.Unlock()
	p.mu.Lock()
	p.next = nil
	p.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), 3*taskTimeout)
	defer cancel()
	update, err := p.client.UpdateWithStartWorkflow(ctx, client.UpdateWithStartWorkflowOptions{
		StartWorkflowOperation: p.client.NewWithStartWorkflowOperation(client.StartWorkflowOptions{
			ID:                       fmt.Sprintf("astray-pace-%s %s", p.model, p.version),
			TaskQueue:                p.queue(),
			WorkflowTaskTimeout:      taskTimeout,
			WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		}, paceName, time.Time{}),
		UpdateOptions: client.UpdateWorkflowOptions{
			UpdateName:   bookName,
			Args:         []any{booking{batch.calls, p.interval}},
			WaitForStage: client.WorkflowUpdateStageCompleted,
		},
	})
	var wait time.Duration
	if err == nil {
		err = update.Get(ctx, &wait)
	}
	if ctx.Err() != nil && err != nil {
		err = ctx.Err() // in a form that is known to pass
	}
	batch.first, batch.err = time.Now().Add(wait), err
}
