// Package budget caps what a run spends, calls in flight included.
package budget

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
)

// A Budget is a number of dollars that calls reserve before they are sent.
// It is safe for concurrent use.
type Budget struct {
	limit float64

	mu       sync.Mutex
	spent    float64
	reserved float64
	holders  int
	queue    []*claim // in order of arrival, so that small calls cannot starve a large one
}

type claim struct {
	usd    float64
	answer chan error
}

// New returns a budget of limitUSD, of which an earlier attempt at the run
// has used alreadySpentUSD.
func New(limitUSD, alreadySpentUSD float64) *Budget {
	return &Budget{limit: limitUSD, spent: alreadySpentUSD}
}

// Spent returns the dollars used so far, without those only reserved.
func (b *Budget) Spent() float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}

// An Exhausted error says that the next call might pass the limit.
type Exhausted struct{ Limit, Spent, Needed float64 }

func (e *Exhausted) Error() string {
	return fmt.Sprintf("the budget of $%s is used up: $%.4f is spent and the next call could cost $%.4f; "+
		"to resume, run the same command with a higher --budget", strconv.FormatFloat(e.Limit, 'f', -1, 64), e.Spent, e.Needed)
}

// StopsRun marks the error for fault.Stops.
func (*Exhausted) StopsRun() bool { return true }

// Reserve sets usd aside, until settle replaces it with what was spent. It waits
// while calls in flight might leave enough.
func (b *Budget) Reserve(ctx context.Context, usd float64) (settle func(cost float64), err error) {
	if err := b.reserve(ctx, usd); err != nil {
		return nil, err
	}
	return func(cost float64) { b.settle(usd, cost) }, nil
}

func (b *Budget) reserve(ctx context.Context, usd float64) error {
	c := &claim{usd, make(chan error, 1)}
	b.mu.Lock()
	b.queue = append(b.queue, c)
	b.serve()
	b.mu.Unlock()
	select {
	case err := <-c.answer:
		return err
	case <-ctx.Done():
		b.withdraw(c)
		return context.Cause(ctx)
	}
}

func (b *Budget) withdraw(c *claim) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.Index(b.queue, c); i >= 0 {
		b.queue = slices.Delete(b.queue, i, i+1)
	} else if <-c.answer == nil {
		b.holders--
		b.reserved -= c.usd
	}
	b.serve()
}

// settle replaces a reservation with what the call cost.
func (b *Budget) settle(reserved, cost float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.holders--
	b.reserved -= reserved
	b.spent += cost
	b.serve()
}

// serve answers the claims that need wait no longer.
func (b *Budget) serve() {
	if b.holders == 0 {
		b.reserved = 0 // rather than a rounding error
	}
	for ; len(b.queue) > 0; b.queue = b.queue[1:] {
		switch c := b.queue[0]; {
		case b.spent+b.reserved+c.usd <= b.limit:
			b.holders++
			b.reserved += c.usd
			c.answer <- nil
		case b.holders == 0:
			c.answer <- &Exhausted{b.limit, b.spent, c.usd}
		default:
			return
		}
	}
}
