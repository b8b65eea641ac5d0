package local

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

const (
	usualReply = 192 // tokens
	maxCaution = 8   // by then, calls run one at a time
)

// isCrowded reports whether a call failed because the calls in flight outgrew
// their shared context. It is retried like any other fault of the server.
func isCrowded(err error) bool {
	e := fault.As(err)
	return e != nil && e.Class == fault.Transient && e.Says("context size")
}

// Pin wraps next, a client of s, so that a conversation returns to the slot
// that has its earlier turns cached. If that slot is busy it takes another: a
// call waits only when all are busy, or the context that they share is full.
//
// Once the server has died, a call's error stops the run and says why. Pin
// therefore belongs inside of any retries.
func (s *Server) Pin(next chat.Model) chat.Model {
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		caution := s.caution.Load()
		id, release, err := s.slots.take(ctx, req.Conversation, tokensFor(req, usualReply)<<caution)
		if err != nil {
			return chat.Reply{}, err
		}
		extra := chat.Fields{"id_slot": strconv.AppendInt(nil, int64(id), 10)}
		maps.Copy(extra, req.Extra)
		req.Extra = extra
		reply, err := next.Complete(ctx, req)
		if isCrowded(err) && caution < maxCaution {
			s.caution.CompareAndSwap(caution, caution+1) // once, though every call in flight fails
		}
		release()
		if err != nil {
			err = s.explain(ctx, err)
		}
		return reply, err
	})
}

// explain replaces err if its cause is the server's death, which is known a
// moment after its connections break.
func (s *Server) explain(ctx context.Context, err error) error {
	select {
	case <-s.process.Done():
		if ctx.Err() == nil {
			return crash{s.process.Ended()}
		}
	case <-ctx.Done():
	case <-time.After(200 * time.Millisecond):
	}
	return err
}

// A crash is the end of llama-server.
type crash struct{ how string }

func (c crash) Error() string { return "llama-server " + c.how }
func (crash) StopsRun() bool  { return true }

// tokensFor guesses how much context req will fill, if its reply has the given length.
func tokensFor(req chat.Request, reply int) int {
	const bytesPerToken, perMessage = 3, 8
	n := reply
	if req.MaxTokens > 0 {
		n = min(n, req.MaxTokens)
	}
	for _, m := range req.Messages {
		n += perMessage + (len(m.Content)+len(m.State))/bytesPerToken
		for _, call := range m.ToolCalls {
			n += perMessage + (len(call.Name)+len(call.Arguments))/bytesPerToken
		}
	}
	for _, t := range req.Tools {
		n += perMessage + (len(t.Name)+len(t.Description)+len(t.Parameters))/bytesPerToken
	}
	return n
}

// slots hands out a server's slots.
type slots struct {
	calls  *semaphore.Weighted // one for each slot in use
	tokens *semaphore.Weighted // the context that they fill
	pool   int

	mu   sync.Mutex
	idle []slot // the longest idle first
}

type slot struct {
	id           int
	conversation string // whose turns it has cached
}

func newSlots(count, pool int) *slots {
	s := &slots{calls: semaphore.NewWeighted(int64(count)), tokens: semaphore.NewWeighted(int64(pool)), pool: pool}
	for id := range count {
		s.idle = append(s.idle, slot{id: id})
	}
	return s
}

// take waits for a slot and for room for the given tokens.
func (s *slots) take(ctx context.Context, conversation string, tokens int) (id int, release func(), err error) {
	room := int64(min(tokens, s.pool))
	if err := s.calls.Acquire(ctx, 1); err != nil {
		return 0, nil, err
	}
	if err := s.tokens.Acquire(ctx, room); err != nil {
		s.calls.Release(1)
		return 0, nil, err
	}
	id = s.choose(conversation)
	return id, func() {
		s.mu.Lock()
		s.idle = append(s.idle, slot{id, conversation})
		s.mu.Unlock()
		s.tokens.Release(room)
		s.calls.Release(1)
	}, nil
}

// choose takes the conversation's own slot, or else the one idle for longest,
// whose conversation is the likeliest to be over.
func (s *slots) choose(conversation string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := max(0, slices.IndexFunc(s.idle, func(o slot) bool { return o.conversation == conversation }))
	id := s.idle[i].id
	s.idle = slices.Delete(s.idle, i, i+1)
	return id
}
