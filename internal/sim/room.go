package sim

import (
	"cmp"
	"context"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/transcript"
)

// With [Setup.MoreRoom], a reply that is cut off is asked for again with a limit
// roomFactor times as high, until that is mostRoom times the condition's.
const (
	roomFactor = 4
	mostRoom   = 16
)

// cutOffStep returns the step that is to be asked for again, or nil.
func (e *Episode) cutOffStep() *transcript.Step {
	if steps := e.c.Turns[e.passed].Steps; len(steps) > 0 && steps[len(steps)-1].NeedsRoom {
		return &steps[len(steps)-1]
	}
	return nil
}

// nextLimit returns the token limit of the next request.
func (e *Episode) nextLimit() int {
	if cut := e.cutOffStep(); cut != nil {
		return roomFactor * cmp.Or(cut.Limit, e.setup.Condition.MaxTokens)
	}
	return e.setup.Condition.MaxTokens
}

// needsRoom reports whether a reply to a request with that limit is to be asked
// for again. A stateful model would hear the turn twice.
func (e *Episode) needsRoom(reply chat.Reply, limit int) bool {
	return reply.Finish == chat.CutOff && e.setup.MoreRoom && !e.opts.Stateful && limit < mostRoom*e.setup.Condition.MaxTokens
}

// keepCutOff lets the reply that was cut off stand, if err says that the model
// takes no higher limit. It reports whether it did.
func (e *Episode) keepCutOff(ctx context.Context, err error) bool {
	cut := e.cutOffStep()
	if cut == nil || ctx.Err() != nil || fault.As(err) == nil || fault.Retryable(err) || fault.Stops(err) {
		return false
	}
	e.change(e.passed)
	cut.NeedsRoom = false
	return true
}
