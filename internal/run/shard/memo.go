package shard

import (
	"context"
	"errors"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

const memoKind = "shard"

// errUnpaid stands for a reply that the store lacks.
var errUnpaid = errors.New("not asked yet")

// A memo is a reply that has been paid for.
type memo struct {
	Text      string      `json:"text"`
	Finish    chat.Finish `json:"finish,omitempty"`
	MaxTokens int         `json:"max_tokens"`
	Usage     chat.Usage  `json:"usage"`
}

func memoKey(info model.Info, req chat.Request) string {
	return transcript.Hash(info.Spec, info.Fingerprint, req.Messages)
}

// remembered answers from the store, which may be nil, and else with next. A
// reply that was cut off serves only as long as the limit is no higher.
func remembered(st *store.Store, info model.Info, next chat.ModelFunc) chat.ModelFunc {
	return func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		if st == nil {
			return next(ctx, req)
		}
		var m memo
		found, err := st.Memo(ctx, memoKind, memoKey(info, req), &m)
		if err != nil {
			return chat.Reply{}, fault.Stop(err)
		}
		if !found || m.Finish == chat.CutOff && m.MaxTokens < req.MaxTokens {
			return next(ctx, req)
		}
		return chat.Reply{Text: m.Text, Finish: m.Finish, Usage: m.Usage}, nil
	}
}

// recorded stores each of m's replies before it is used.
func recorded(w *store.Writer, info model.Info, m chat.Model) chat.ModelFunc {
	return func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		reply, err := m.Complete(ctx, req)
		if err != nil {
			return reply, err
		}
		if err := w.PutMemo(memoKind, memoKey(info, req), memo{reply.Text, reply.Finish, req.MaxTokens, reply.Usage}); err != nil {
			return reply, fault.Stop(err)
		}
		return reply, nil
	}
}
