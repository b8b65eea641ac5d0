package sim

import (
	"context"
	"errors"
	"fmt"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// offersTools reports whether the model is sent the problem's tools.
func (e *Episode) offersTools() bool { return e.toolTraits.Offered && !e.opts.OwnTools }

// openTools opens them at their first use, so that to score stored turns starts no server.
func (e *Episode) openTools(ctx context.Context) (err error) {
	if e.tools == nil && e.offersTools() {
		e.tools, err = e.setup.Problem.(task.ToolUser).OpenTools(ctx, e.opts.Env, e.c.Turns)
	}
	return err
}

// Close stops the conversation's tools. The episode must not go on after it.
func (e *Episode) Close() {
	if e.tools != nil {
		e.tools.Close()
	}
}

// admitCalls decides whether the calls of a turn's next step are run. Those that
// would pass the limit are not, and that ends the turn.
func (e *Episode) admitCalls(turn *transcript.Turn, step *transcript.Step) {
	limit := e.toolTraits.MaxCalls
	if limit > 0 && !step.NeedsRoom && len(turn.Calls())+len(step.Calls()) > limit {
		step.OverLimit = limit
	}
	step.RunsTools = len(step.ToolCalls) > 0 && e.offersTools() && step.Finish != chat.CutOff && step.OverLimit == 0
}

// awaitsTool reports whether the turn under way has a call with no result yet.
func (e *Episode) awaitsTool() bool {
	steps := e.c.Turns[e.passed].Steps
	if len(steps) == 0 {
		return false
	}
	last := steps[len(steps)-1]
	return last.RunsTools && len(last.Results) < len(last.ToolCalls)
}

// callTool carries out that call, and saves its result before any other.
//
// Before a call with side effects it saves that there is one. The state of the tool
// ends with this episode, so no later one may go on from here.
func (e *Episode) callTool(ctx context.Context) error {
	if err := e.beforeCall(ctx); err != nil {
		return err
	}
	if e.tools == nil {
		return errors.New("the conversation awaits a tool's result, and there are no tools")
	}
	steps := e.c.Turns[e.passed].Steps
	step := &steps[len(steps)-1]
	call := chat.ToolCall(step.ToolCalls[len(step.Results)])
	result := e.tools.Rejection(call)
	if result != "" {
		step.Rejected = append(step.Rejected, len(step.Results))
	} else {
		var err error
		if e.tools.HasSideEffects(call.Name) && !step.SideEffects {
			step.SideEffects = true
			e.change(e.passed)
			if err := e.save(); err != nil {
				return err
			}
		}
		if result, err = e.tools.Call(ctx, call); err != nil {
			return fmt.Errorf("tool %s: %w", call.Name, err)
		}
	}
	step.Results = append(step.Results, validText(result))
	e.change(e.passed)
	return e.save()
}

// beforeCall readies the episode to ask the model under test, or a tool.
func (e *Episode) beforeCall(ctx context.Context) error {
	if err := callHook(e.opts.BeforeCall); err != nil {
		return err
	}
	return e.openTools(ctx)
}
