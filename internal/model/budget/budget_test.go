package budget

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/price"
)

// A vendor bills as much for a call as it honestly could, at random, and does
// not always say how much.
type vendor struct {
	price  price.Price
	hidden int // tokens of its own prompt

	mu     sync.Mutex
	random *rand.Rand
	billed float64
}

func (v *vendor) intN(n int) int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.random.IntN(n)
}

func (v *vendor) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	if v.intN(10) == 0 {
		return chat.Reply{}, &fault.Error{Class: fault.Throttled, Status: 429}
	}
	u := chat.Usage{Calls: 1, Metered: 1, Priced: 1, InputTokens: v.hidden + len(req.Messages[0].Content)/(1+v.intN(4))}
	u.OutputTokens = min(req.MaxTokens, v.intN(2*req.MaxTokens))
	u.CacheWriteTokens = u.InputTokens * v.intN(2)
	u.USD = v.price.Cost(u)
	v.mu.Lock()
	v.billed += u.USD
	v.mu.Unlock()

	if err := fault.Sleep(ctx, time.Duration(v.intN(1000))*time.Millisecond); err != nil {
		return chat.Reply{}, err
	}
	switch v.intN(10) {
	case 0:
		return chat.Reply{}, fault.Lost(io.EOF)
	case 1:
		return chat.Reply{Usage: chat.Usage{Calls: 1}}, nil
	}
	return chat.Reply{Usage: u}, nil
}

// spend has some workers call m until it refuses or ctx ends, and returns what
// a store would then hold.
func (v *vendor) spend(ctx context.Context, m chat.Model) (stored chat.Usage, exhausted *Exhausted) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	for range 1 + v.intN(32) {
		wg.Go(func() {
			for stopped := false; !stopped && ctx.Err() == nil; {
				text := strings.Repeat("é", v.intN(2000))
				reply, err := m.Complete(ctx, chat.Request{Messages: []chat.Message{{Content: text}}, MaxTokens: v.intN(3) * 500})
				mu.Lock()
				if e, ok := errors.AsType[*Exhausted](err); ok {
					exhausted, stopped = e, true
				}
				stored = stored.Add(reply.Usage)
				mu.Unlock()
			}
		})
	}
	wg.Wait()
	return stored, exhausted
}

func TestBudgetIsNeverExceeded(t *testing.T) {
	for seed := range uint64(200) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			v := &vendor{random: random, hidden: random.IntN(perRequest), price: price.Price{
				Input: 5 * random.Float64(), CacheWrite: 8 * random.Float64(), Output: 20 * random.Float64(),
				LongAbove: 1500, Long: &price.Price{Input: 10, Output: 30},
			}}
			limit := 5 * random.Float64()

			// The run is interrupted and resumed until the money is gone.
			var stored chat.Usage
			var exhausted *Exhausted
			for exhausted == nil {
				ctx, interrupt := context.WithTimeout(t.Context(), time.Duration(1+v.intN(5000))*time.Millisecond)
				var used chat.Usage
				used, exhausted = v.spend(ctx, New(limit, stored.USD+stored.AtRiskUSD, nil).Guard(v, v.price, seed%2 == 0))
				stored = stored.Add(used)
				interrupt()
			}
			if v.billed > limit || stored.USD > v.billed+1e-9 {
				t.Errorf("seed %d: billed $%v and reported $%v, with a budget of $%v", seed, v.billed, stored.USD, limit)
			}
			if exhausted.Spent+exhausted.Needed <= limit {
				t.Errorf("seed %d: stopped early: %v", seed, exhausted)
			}
		})
	}
}

func TestServersOwnPromptIsLearntFromOneCall(t *testing.T) {
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			v := &vendor{random: rand.New(rand.NewPCG(seed, 0)), hidden: 50_000, price: price.Price{Input: 1}}
			honest := chat.ModelFunc(func(ctx context.Context, req chat.Request) (reply chat.Reply, err error) {
				time.Sleep(time.Second)
				u := chat.Usage{Calls: 1, Metered: 1, Priced: 1, InputTokens: v.hidden + len(req.Messages[0].Content)/4}
				u.USD = v.price.Cost(u)
				return chat.Reply{Usage: u}, nil
			})
			if used, _ := v.spend(t.Context(), New(0.5, 0, nil).Guard(honest, v.price, false)); used.USD > 0.5 || used.USD < 0.35 {
				t.Errorf("seed %d: spent $%v of $0.5", seed, used.USD)
			}
		})
	}
}
