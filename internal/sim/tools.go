package sim

import (
	"context"
	"errors"
	"fmt"

	"github.com/astray-eval/astray/chat"
)

// MaxSteps bounds the model's calls in one turn. The tools that the last of them
// asks for are not run.
const MaxSteps = 25

// Tools are the functions that the model under test may call.
type Tools interface {
	Specs() []chat.ToolSpec
	// Call returns the result that the model is shown, be it one of failure.
	// An error means that the conversation cannot go on.
	Call(ctx context.Context, call chat.ToolCall) (result string, err error)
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
func (e *Episode) callTool(ctx context.Context) error {
	if e.opts.Tools == nil {
		return errors.New("the conversation awaits a tool's result, and there are no tools")
	}
	if err := callHook(e.opts.BeforeCall); err != nil {
		return err
	}
	steps := e.change(e.passed).Steps
	step := &steps[len(steps)-1]
	call := step.ToolCalls[len(step.Results)]
	result, err := e.opts.Tools.Call(ctx, chat.ToolCall(call))
	if err != nil {
		return fmt.Errorf("tool %s: %w", call.Name, err)
	}
	step.Results = append(step.Results, validText(result))
	return e.save()
}
