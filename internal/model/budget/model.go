package budget

import (
	"context"
	"sync"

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

// Guard is [Guard] with b as the account.
func (b *Budget) Guard(next chat.Model, p price.Price) chat.Model { return Guard(b.Reserve, next, p) }

// Guard returns next, kept within an account. Next must price its replies with p.
//
// A call whose cost stays unknown is charged all that it reserved. That sum
// is put in its Usage.AtRiskUSD, so that a resumed run can count it too.
func Guard(reserve Account, next chat.Model, p price.Price) chat.Model {
	if p.Free() {
		return next
	}
	return &guard{next: next, reserve: reserve, price: p, first: make(chan struct{}, 1), known: make(chan struct{})}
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

	mu                 sync.Mutex
	moreInput, overrun int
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
	input := mostInput(req)
	g.mu.Lock()
	reserved := g.price.Most(input+g.moreInput, req.MaxTokens+g.overrun)
	g.mu.Unlock()
	settle, err := g.reserve(ctx, reserved)
	if err != nil {
		return chat.Reply{}, err
	}

	reply, err := g.next.Complete(ctx, req)
	if reply.Usage.Priced == 0 && (err == nil || mayBeBilled(err)) {
		reply.Usage.AtRiskUSD = reserved
	}
	if err == nil || reply.Usage.Metered > 0 {
		g.learn(input, req.MaxTokens, reply.Usage)
	}
	settle(reply.Usage.USD + reply.Usage.AtRiskUSD)
	return reply, err
}

func (g *guard) learn(input, output int, u chat.Usage) {
	g.mu.Lock()
	if u.InputTokens > input {
		g.moreInput = max(g.moreInput, u.InputTokens)
	}
	g.overrun = max(g.overrun, u.OutputTokens-output)
	g.mu.Unlock()
	g.once.Do(func() { close(g.known) })
}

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
