package cluster

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/astray-eval/astray/internal/model/fault"
)

// errPaused ends a step at a point from which any worker can go on.
var errPaused = errors.New("paused")

// A step is one activity under way. It shows Temporal that the worker lives, and
// accounts for what its calls spend.
type step struct {
	*Cluster
	info activity.Info
	end  context.CancelFunc

	abort     context.CancelCauseFunc // ends its context, and so its calls
	mayCall   context.Context         // ends too when it is to start no more calls
	stopCalls context.CancelCauseFunc
	called    atomic.Bool
	late      atomic.Bool // Temporal has given up on it

	mu        sync.Mutex // also keeps heartbeats in order
	allowance float64
	atRisk    float64 // spent, or reserved by a call in flight
	short     float64 // the allowance that a refused call needed
}

type stepKey struct{}

func stepOf(ctx context.Context) *step { return ctx.Value(stepKey{}).(*step) }

// begin returns the step of an activity, which the caller must end, and the
// context of its work. That outlasts a cancellation: a call in flight is paid
// for either way.
func (c *Cluster) begin(ctx context.Context) (*step, context.Context) {
	s := &step{Cluster: c, info: activity.GetInfo(ctx)}
	var alive context.Context
	alive, s.end = context.WithCancel(context.WithValue(context.Background(), stepKey{}, s))
	ctx, s.abort = context.WithCancelCause(alive)
	s.mayCall, s.stopCalls = context.WithCancelCause(ctx)
	go func() {
		for fault.Sleep(alive, beatInterval) == nil {
			s.mu.Lock()
			_ = s.beat(alive) // the next may get through
			s.mu.Unlock()
		}
	}()
	return s, ctx
}

// beat tells Temporal what is at risk. Unlike the SDK's heartbeats it is never
// put off. The caller holds s.mu.
func (s *step) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*beatInterval)
	defer cancel()
	err := s.client.RecordActivityHeartbeat(ctx, s.info.TaskToken, s.atRisk)
	switch {
	case temporal.IsCanceledError(err):
		s.stopCalls(errPaused)
		return nil
	case isNotFound(err):
		s.late.Store(true)
		s.stopCalls(errPaused)
		return s.signalLate(ctx, nil)
	}
	return err
}

func (s *step) signalLate(ctx context.Context, out *outcome) error {
	return s.client.SignalWorkflow(ctx, s.info.WorkflowExecution.ID, s.info.WorkflowExecution.RunID, lateSignalName, lateSignal{s.info.ActivityID, out})
}

// deliver gets the outcome to the workflow, however long Temporal is away. The
// SDK would give up within a minute.
func (s *step) deliver(out outcome) error {
	ctx := context.Background()
	err := retryTransient(ctx, func() error { return s.client.CompleteActivity(ctx, s.info.TaskToken, out, nil) })
	if isNotFound(err) {
		err = retryTransient(ctx, func() error { return s.signalLate(ctx, &out) })
	}
	if err != nil && !isNotFound(err) {
		return err
	}
	return activity.ErrResultPending
}

// reserve is the [budget.Account] of a worker's calls. Temporal has the sum
// before the call goes out, so that the budget counts it even if the worker dies.
func reserve(ctx context.Context, usd float64) (settle func(cost float64), err error) {
	s := stepOf(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.atRisk+usd > s.allowance {
		s.short = max(s.short, s.atRisk+usd)
		s.abort(errPaused) // or a remedy might do without the call
		return nil, errPaused
	}
	s.atRisk += usd
	if retryTransient(ctx, func() error { return s.beat(ctx) }) != nil {
		s.abort(errPaused)
		return nil, errPaused
	}
	return func(cost float64) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.atRisk += cost - usd
	}, nil
}

// admit returns when a call may go out. The pacer may be nil. A step that is
// no longer wanted may only finish what it has begun to pay for, and not even
// that if another worker may have it by now.
func admit(ctx context.Context, p *pacer) error {
	s := stepOf(ctx)
	if !s.called.Load() || s.late.Load() {
		ctx = s.mayCall
	}
	err := context.Cause(ctx)
	if err == nil && p != nil {
		err = p.wait(ctx)
	}
	switch {
	case err == nil:
		s.called.Store(true)
	case !fault.Stops(err):
		s.abort(errPaused)
		err = &fault.Error{Unsent: true, Err: err}
	}
	return err
}
