package cluster

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// The names of the workflows. Those with an activity share its name.
const (
	playName     = "play"
	examineName  = "examine"
	describeName = "describe"
	greetName    = "greet"
	paceName     = "pace"
)

// A dead worker's step moves on after silenceTimeout and graceTimeout, and
// between them stickyTimeout, while the workflow is offered to that worker.
const (
	beatInterval   = 2 * time.Second
	silenceTimeout = 6 * time.Second
	graceTimeout   = 5 * time.Second
	stickyTimeout  = 2 * time.Second
	taskTimeout    = 5 * time.Second // of a workflow's own work

	stepTimeout = 7 * 24 * time.Hour // Temporal wants one; the models have their own
	maxLost     = 5                  // by then it may be the step that kills its workers
	maxHistory  = 20 << 20           // bytes; Temporal ends a workflow at 50 MiB
)

// play is the workflow of a conversation. It returns early, with all that was
// paid for, if it is cancelled or its history grows long.
func play(ctx workflow.Context, o order) (outcome, error) {
	out := outcome{Conversation: o.Conversation}
	for n := 1; ctx.Err() == nil && !out.over() && workflow.GetInfo(ctx).GetCurrentHistorySize() < maxHistory; n++ {
		next := playStep(ctx, strconv.Itoa(n), o)
		next.Lost, next.Warnings = out.Lost+next.Lost, append(out.Warnings, next.Warnings...)
		if next.Lost == maxLost {
			next.Failure = fmt.Sprintf("%d workers fell silent while they played it", maxLost)
		}
		out, o.Conversation = next, next.Conversation
	}
	return out, nil
}

func playStep(ctx workflow.Context, id string, o order) (out outcome) {
	err := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		ActivityID:          id,
		StartToCloseTimeout: stepTimeout,
		HeartbeatTimeout:    silenceTimeout,
		WaitForCancellation: true,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 1}, // a repeat must be counted
	}), playName, o).Get(ctx, &out)
	if err == nil {
		return out
	}
	out = outcome{Conversation: o.Conversation}
	if silence, ok := errors.AsType[*temporal.TimeoutError](err); ok {
		if late := awaitLate(ctx, id); late != nil {
			return *late
		}
		var atRisk float64
		_ = silence.LastHeartbeatDetails(&atRisk) // with none, nothing was reserved
		out.Conversation.Spend.Model.AtRiskUSD += atRisk
		out.Lost = 1
	} else if !temporal.IsCanceledError(err) {
		out.Failure = err.Error()
	}
	return out
}

// A lateSignal comes from a step that Temporal has given up on, though its worker
// lives: after a stall, or an outage of Temporal itself.
type lateSignal struct {
	Step    string
	Outcome *outcome // nil while its call is still in flight
}

const lateSignalName = "late"

// awaitLate returns a step's outcome, or nil once there is no word of it.
func awaitLate(ctx workflow.Context, step string) *outcome {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	signals := workflow.GetSignalChannel(ctx, lateSignalName)
	for {
		var w lateSignal
		if ok, _ := signals.ReceiveWithTimeout(ctx, graceTimeout, &w); !ok {
			return nil
		}
		if w.Step == step && w.Outcome != nil {
			return w.Outcome
		}
	}
}

// oneShotWorkflow returns a workflow that has a worker do one thing that costs nothing.
func oneShotWorkflow[In, Out any](name string) func(workflow.Context, In) (Out, error) {
	return func(ctx workflow.Context, in In) (out Out, err error) {
		ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			StartToCloseTimeout: stepTimeout,
			HeartbeatTimeout:    silenceTimeout + graceTimeout,
			RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: maxLost},
		})
		err = workflow.ExecuteActivity(ctx, name, in).Get(ctx, &out)
		return out, err
	}
}
