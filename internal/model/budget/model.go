package budget

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/price"
	"github.com/astray-eval/astray/internal/model/wire"
)

// DefaultMaxTokens limits a reply whose request sets no limit, since its
// cost would otherwise have no bound.
const DefaultMaxTokens = 4096

// Allowances in tokens, for what a request's bytes do not show.
const (
	perRequest = 64     // a chat template's preamble
	perMessage = 8      // its role and separators
	forTools   = 1024   // the instructions that providers add for tools or a schema
	perMedium  = 50_000 // an image
)

// An Account sets dollars aside for a call, as [Budget.Reserve] does.
type Account func(ctx context.Context, usd float64) (settle func(cost float64), err error)

// margin is how many times its reservation each call in flight may cost, while
// its server is not known to keep to the output limit.
const margin = 8

// Guard is like the function [Guard], with b as the account. Unless next is trusted
// to keep to the output limit, each call leaves a margin until some reply has ended
// exactly at that limit. So fewer are in flight as the money runs out, and at last only one.
func (b *Budget) Guard(next chat.Model, p price.Price, trusted bool) chat.Model {
	if p.Free() {
		return next
	}
	g := newGuard(next, p)
	g.keepsLimit.Store(trusted)
	g.reserve = func(ctx context.Context, usd float64) (func(float64), error) {
		if g.keepsLimit.Load() {
			return b.Reserve(ctx, usd)
		}
		return b.reserveWithSpare(ctx, usd, (margin-1)*usd)
	}
	return g
}

// Guard returns next, kept within an account. Next must price its replies with p.
//
// A call whose cost stays unknown is charged all that it reserved. That sum
// is put in its Usage.AtRiskUSD, so that a resumed run can count it too.
//
// If a call has more input or output than was reserved for, later ones reserve for
// twice what it had. If one costs more even than that, nothing bounds next, and
// all later calls return an [Unbounded] error.
func Guard(reserve Account, next chat.Model, p price.Price) chat.Model {
	if p.Free() {
		return next
	}
	g := newGuard(next, p)
	g.reserve = reserve
	return g
}

func newGuard(next chat.Model, p price.Price) *guard {
	return &guard{next: next, price: p, first: make(chan struct{}, 1), known: make(chan struct{})}
}

type guard struct {
	next    chat.Model
	reserve Account
	price   price.Price

	// A server may add a prompt of its own, or overrun the output limit.
	// Calls go one at a time until a reply has shown by how much.
	first chan struct{} // held by the one call
	known chan struct{} // closed by the first reply
	once  sync.Once

	keepsLimit atomic.Bool

	mu                     sync.Mutex
	addedInput, longOutput int   // tokens to allow for that; 0 until it happens
	unbounded              error // set once those were too few
}

func (g *guard) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	select {
	case <-g.known:
	case g.first <- struct{}{}:
		defer func() { <-g.first }()
	case <-ctx.Done():
		return chat.Reply{}, context.Cause(ctx)
	}
	if req.MaxTokens <= 0 {
		req.MaxTokens = DefaultMaxTokens
	}
	input, output := mostInput(req)+g.price.AddedInput, max(req.MaxTokens, g.price.MaxOutput)
	reserved, settle, err := g.reserveMost(ctx, input, output)
	if err != nil {
		return chat.Reply{}, err
	}

	reply, err := g.next.Complete(ctx, req)
	if reply.Usage.Priced == 0 && (err == nil || mayBeBilled(err)) {
		reply.Usage.AtRiskUSD = reserved
	}
	if err == nil || reply.Usage.Metered > 0 {
		g.learn(input, output, reply.Usage)
	}
	settle(reply.Usage.USD + reply.Usage.AtRiskUSD)
	return reply, err
}

// reserveMost reserves the most that a call can cost, and does so again if other
// calls have raised that sum while it waited.
func (g *guard) reserveMost(ctx context.Context, input, output int) (usd float64, settle func(float64), err error) {
	for {
		if usd, err = g.most(input, output); err == nil {
			settle, err = g.reserve(ctx, usd)
		}
		if err != nil {
			return 0, nil, err
		}
		if now, err := g.most(input, output); err == nil && now == usd {
			return usd, settle, nil
		}
		settle(0)
	}
}

// most returns the most that a call of so many tokens can cost, by what is known of the server.
func (g *guard) most(input, output int) (usd float64, unbounded error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.price.Most(input+g.addedInput, max(output, g.longOutput)), g.unbounded
}

// learn takes the usage of a call that should have had at most so many tokens.
func (g *guard) learn(input, output int, u chat.Usage) {
	defer g.once.Do(func() { close(g.known) })
	g.mu.Lock()
	defer g.mu.Unlock()
	if u.InputTokens > input && g.addedInput == 0 {
		g.addedInput = 2 * u.InputTokens
	}
	if u.OutputTokens > output && g.longOutput <= output { // one learnt under a lower limit does not count
		g.longOutput = 2 * u.OutputTokens
	}
	if u.OutputTokens >= output {
		g.keepsLimit.Store(g.longOutput == 0)
	}
	const rounding = 1e-9
	switch allowed := max(output, g.longOutput); {
	case u.USD <= g.price.Most(input+g.addedInput, allowed)+rounding:
	case u.OutputTokens > allowed:
		g.unbounded = Unbounded{fmt.Sprintf("it wrote %d tokens where the limit was %d", u.OutputTokens, output), "max_output"}
	default:
		g.unbounded = Unbounded{fmt.Sprintf("it billed %d tokens for a prompt of at most %d", u.InputTokens, input), "added_input"}
	}
}

// An Unbounded error says why the cost of a model's calls has no known bound.
type Unbounded struct {
	Why string
	Key string // of the price, that would give the bound
}

func (e Unbounded) Error() string {
	return fmt.Sprintf("--budget cannot cap it, since %s: give the most tokens that it can use as %s in its price, "+
		"under prices in astray.yaml", e.Why, e.Key)
}

// StopsRun marks the error for fault.Stops.
func (Unbounded) StopsRun() bool { return true }

// mayBeBilled reports whether the provider may have done the work of a call that failed.
func mayBeBilled(err error) bool {
	e := fault.As(err)
	if e == nil {
		return !fault.Stops(err)
	}
	return e.Begun || !e.Unsent && e.Status < 300
}

// mostInput bounds a request's tokens: no tokenizer makes more than one of a byte.
func mostInput(req chat.Request) int {
	n := perRequest + len(req.Schema) + size(req.Extra)
	if len(req.Tools)+len(req.Schema) > 0 {
		n += forTools
	}
	for _, t := range req.Tools {
		n += perMessage + max(len(t.Raw), len(t.Name)+len(t.Description)+len(t.Parameters))
	}
	for _, m := range req.Messages {
		n += perMessage + len(m.ToolCallID) + size(m.Extra) + wire.StateTokens(m.State)
		if len(m.Parts) == 0 {
			n += len(m.Content)
		}
		for _, p := range m.Parts {
			if n += perMessage + len(p.Text); p.Text == "" {
				n += perMedium
			}
		}
		for _, c := range m.ToolCalls {
			n += perRequest + len(c.ID) + len(c.Name) + len(c.Arguments) + size(c.Extra)
		}
	}
	return n
}

func size(fields chat.Fields) (n int) {
	for key, value := range fields {
		n += len(key) + len(value)
	}
	return n
}
