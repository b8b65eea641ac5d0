package sqlbox

import (
	"context"
	"time"
)

// A budget is a context whose Err also reports that the thread has used up its
// CPU time, so that a busy machine fails no query. SQLite polls Err, and only
// Err, on the thread that runs the query.
type budget struct {
	context.Context
	end      time.Duration // on the thread's clock
	earliest time.Time     // at which that can be reached
}

func newBudget(ctx context.Context, limit time.Duration) *budget {
	return &budget{ctx, threadTime() + limit, time.Now().Add(limit)}
}

func (b *budget) Err() error {
	if now := time.Now(); now.After(b.earliest) {
		left := b.end - threadTime()
		if left <= 0 {
			return context.DeadlineExceeded
		}
		b.earliest = now.Add(left)
	}
	return b.Context.Err()
}
