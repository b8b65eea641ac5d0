package review

import (
	"context"
	"crypto/rand"
	"errors"

	"golang.org/x/sync/singleflight"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/audit"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A memo is a call that has been paid for.
type memo struct {
	audit.Charge
	Text   string      `json:"text"`
	Finish chat.Finish `json:"finish,omitempty"`
}

func (r role) key(req chat.Request) string {
	return transcript.Hash(r.Fingerprint, req.Messages, req.Schema, req.Temperature, req.MaxTokens, req.Seed)
}

// errUnpaid stands for a reply that the store lacks.
var errUnpaid = errors.New("not asked yet")

// stored answers from the store alone, which may be nil.
func (r role) stored(st *store.Store) chat.ModelFunc {
	return func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		if st == nil {
			return chat.Reply{}, errUnpaid
		}
		var m memo
		if found, err := st.Memo(ctx, audit.CallMemo, r.key(req), &m); err != nil {
			return chat.Reply{}, fault.Stop(err)
		} else if !found {
			return chat.Reply{}, errUnpaid
		}
		return chat.Reply{Text: m.Text, Finish: m.Finish}, nil
	}
}

// paidOnce answers from the store where it can. Otherwise it calls m, and stores the
// reply before it is used.
func (r role) paidOnce(w *store.Writer, run string, m chat.Model) chat.ModelFunc {
	var inFlight singleflight.Group // logs hold the same conversation many times
	return func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		key := r.key(req)
		reply, err, _ := inFlight.Do(key, func() (any, error) {
			reply, err := r.stored(w.Store)(ctx, req)
			if !errors.Is(err, errUnpaid) {
				return reply, err
			}
			reply, err = m.Complete(ctx, req)
			if err != nil && reply.Usage == (chat.Usage{}) {
				return reply, err
			}
			under := key
			if err != nil {
				under = rand.Text() // it counts against the budget, and answers nothing
			}
			charge := audit.Charge{Run: run, Model: r.Spec, Limit: req.MaxTokens, Usage: reply.Usage}
			if err := w.PutMemo(audit.CallMemo, under, memo{charge, reply.Text, reply.Finish}); err != nil {
				return reply, fault.Stop(err)
			}
			return reply, err
		})
		return reply.(chat.Reply), err
	}
}
