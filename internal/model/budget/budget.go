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
	limit  float64
	record func(usd float64) error

	mu       sync.Mutex
	spent    float64
	reserved float64
	spare    float64 // of the claims in flight
	holders  int
	queue    []*claim // in order of arrival, so that small calls cannot starve a large one

	recorded   float64 // at least this much is on disk
	recording  bool    // a call of record is under way
	recordDone sync.Cond
}

type claim struct {
	usd    float64
	spare  float64 // dollars beyond usd that must stay free while other calls are in flight
	answer chan error
}

// New returns a budget of limitUSD, of which earlier starts of the run have used
// spentUSD.
//
// Record, if not nil, must put on disk the most that can have been spent. No call
// is sent before such a sum covers it, so the last one holds after any crash.
func New(limitUSD, spentUSD float64, record func(usd float64) error) *Budget {
	b := &Budget{limit: limitUSD, record: record, spent: spentUSD, recorded: spentUSD}
	b.recordDone.L = &b.mu
	return b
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
	return b.reserveWithSpare(ctx, usd, 0)
}

func (b *Budget) reserveWithSpare(ctx context.Context, usd, spare float64) (settle func(cost float64), err error) {
	c := &claim{usd, spare, make(chan error, 1)}
	if err := b.await(ctx, c); err != nil {
		return nil, err
	}
	if err := b.updateRecord(); err != nil {
		b.settle(c, 0)
		return nil, err
	}
	return func(cost float64) {
		b.settle(c, cost)
		_ = b.updateRecord() // the reservation then stands on disk, and the next call meets the error
	}, nil
}

// updateRecord returns once the recorded sum covers all that is spent or reserved.
// With no call in flight, it makes the sum exact.
func (b *Budget) updateRecord() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.record != nil && (b.recorded < b.spent+b.reserved || b.holders == 0 && b.recorded > b.spent) {
		if b.recording {
			b.recordDone.Wait()
			continue
		}
		// A quarter more than the calls in flight need spares the next few a write.
		usd := b.spent + b.reserved + max(min(b.reserved/4, b.limit-b.spent-b.reserved), 0)
		b.recording, b.recorded = true, min(b.recorded, usd)
		b.mu.Unlock()
		err := b.record(usd)
		b.mu.Lock()
		b.recording = false
		b.recordDone.Broadcast()
		if err != nil {
			return err
		}
		b.recorded = usd
	}
	return nil
}

func (b *Budget) await(ctx context.Context, c *claim) error {
	b.mu.Lock()
	b.queue = append(b.queue, c)
	b.serve()
	b.mu.Unlock()
	select {
	case err := <-c.answer:
		return err
	case <-ctx.Done():
		b.withdraw(c)
		_ = b.updateRecord() // which can only lower the sum
		return context.Cause(ctx)
	}
}

func (b *Budget) withdraw(c *claim) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.Index(b.queue, c); i >= 0 {
		b.queue = slices.Delete(b.queue, i, i+1)
	} else if <-c.answer == nil {
		b.release(c)
	}
	b.serve()
}

// settle replaces a reservation with what the call cost.
func (b *Budget) settle(c *claim, cost float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.release(c)
	b.spent += cost
	b.serve()
}

func (b *Budget) release(c *claim) {
	b.reserved, b.spare = b.reserved-c.usd, b.spare-c.spare
	if b.holders--; b.holders == 0 {
		b.reserved, b.spare = 0, 0 // rather than a rounding error
	}
}

// serve answers the claims that need wait no longer.
func (b *Budget) serve() {
	for ; len(b.queue) > 0; b.queue = b.queue[1:] {
		switch c := b.queue[0]; {
		case b.spent+b.reserved+b.spare+c.usd+c.spare <= b.limit, b.holders == 0 && b.spent+c.usd <= b.limit:
			b.holders++
			b.reserved, b.spare = b.reserved+c.usd, b.spare+c.spare
			c.answer <- nil
		case b.holders == 0:
			c.answer <- &Exhausted{b.limit, b.spent, c.usd}
		default:
			return
		}
	}
}
