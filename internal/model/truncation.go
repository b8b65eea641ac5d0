package model

import (
	"context"
	"fmt"
	"hash/maphash"
	"sync"

	"github.com/astray-eval/astray/chat"
)

// A truncationWatch warns when a history grows and its token count does not.
// A server that drops early turns in silence imitates the very loss that
// astray measures.
type truncationWatch struct {
	next chat.Model
	warn func(string)
	seed maphash.Seed

	mu     sync.Mutex
	warned bool
	recent [4096]count // by hash; a collision only skips a comparison
}

type count struct {
	history uint64
	tokens  int
}

func watchTruncation(next chat.Model, warn func(string)) chat.Model {
	return &truncationWatch{next: next, warn: warn, seed: maphash.MakeSeed()}
}

func (w *truncationWatch) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	reply, err := w.next.Complete(ctx, req)
	if u := reply.Usage; err == nil && u.Calls == 1 && u.InputTokens > 0 && len(req.Tools) == 0 {
		if before := w.compare(req.Messages, u.InputTokens); before > 0 {
			w.warn(fmt.Sprintf("counted %d prompt tokens for a history, and %d after it had grown: "+
				"the server may be truncating it, dropping early turns in silence, "+
				"which would pass for the model's own loss. Raise its context size", before, u.InputTokens))
		}
	}
	return reply, err
}

// compare notes the tokens of a history. The first time that it had no fewer
// a turn earlier, compare returns that number.
func (w *truncationWatch) compare(messages []chat.Message, tokens int) int {
	var h maphash.Hash
	h.SetSeed(w.seed)
	var earlier uint64
	for _, m := range messages {
		if m.Role == chat.Assistant {
			earlier = h.Sum64()
		}
		if len(m.Parts) > 0 {
			return 0 // their text does not tell them apart
		}
		_, _ = h.WriteString(m.Content) // never fails
		_ = h.WriteByte(0)
	}
	now, size := h.Sum64(), uint64(len(w.recent))

	w.mu.Lock()
	defer w.mu.Unlock()
	before := w.recent[earlier%size]
	w.recent[now%size] = count{now, tokens}
	if w.warned || before.history != earlier || before.tokens < tokens {
		return 0
	}
	w.warned = true
	return before.tokens
}
