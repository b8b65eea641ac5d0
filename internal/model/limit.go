package model

import (
	"context"
	"net/http"
	"sync/atomic"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/retry"
)

// readLimitErrors sorts out the errors that are about a request's output limit.
//
// One that says that the limit was reached is a reply that was cut off, of
// unknown cost. One that refuses more room than the model usually gets fails
// that call alone, whatever its status: servers say it with 402 and 429
// too. If the credit is at fault, the next usual call shows it.
func readLimitErrors(next chat.Model) chat.Model {
	var usual atomic.Int64 // the first limit that was served, other than a probe's
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		reply, err := next.Complete(ctx, req)
		f := fault.As(err)
		if f != nil && f.ReachedLimit() {
			reply, err = chat.Reply{Finish: chat.CutOff}, nil
		}
		switch limit, first := int64(req.MaxTokens), usual.Load(); {
		case err == nil && limit != retry.ProbeTokens:
			usual.CompareAndSwap(0, limit)
		case f != nil && first > 0 && limit > first && mayRefuseLimit(f):
			err = f.With(fault.Rejected, "this call alone asked for a higher output limit")
		}
		return reply, err
	})
}

// mayRefuseLimit reports whether a fault that would stop or slow all calls may be the output limit's doing.
func mayRefuseLimit(f *fault.Error) bool {
	if f.Class == fault.Throttled {
		return f.Says("too large") // for a whole minute's tokens, so that waiting will not help
	}
	return f.Class == fault.Fatal && (f.Invalid() || f.Status == http.StatusPaymentRequired)
}
