package responses

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// A Fallback is one model behind both APIs. It uses Chat Completions until the
// server refuses that, and the Responses API from then on.
//
// If the server refuses only requests with tools, only those move. So the API
// that answers a request does not depend on what was asked before it.
type Fallback struct {
	Chat, Responses chat.Model
	Extra           map[string]any // of the model's config, which was not checked for this API
	Warn            func(string)
	Serving         bool // requests come from many clients, so each moves alone

	all, withTools atomic.Bool // which requests have moved
	once           sync.Once
}

// Complete implements [chat.Model].
func (f *Fallback) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	if f.all.Load() || len(req.Tools) > 0 && f.withTools.Load() {
		return f.Responses.Complete(ctx, req)
	}
	reply, err := f.Chat.Complete(ctx, req)
	refusal := fault.As(err)
	if refusal == nil || !refusesChat(refusal) {
		return reply, err
	}
	if err := CheckExtra(f.Extra); err != nil {
		return reply, refusal.With(fault.Fatal, err.Error())
	}
	reply, err = f.Responses.Complete(ctx, req)
	if e := fault.As(err); e != nil && (e.Status == http.StatusNotFound || e.Status == http.StatusMethodNotAllowed) {
		return reply, refusal.With(refusal.Class, "the Responses API failed too: "+e.Error())
	}
	if err == nil {
		f.move(len(req.Tools) > 0 && refusal.Says("tools"))
	}
	return reply, err
}

func (f *Fallback) move(onlyTools bool) {
	moved, note := &f.all, "refuses Chat Completions, so it is asked through the Responses API"
	if onlyTools {
		moved, note = &f.withTools, "refuses tools in Chat Completions, so requests with tools use the Responses API"
	}
	moved.Store(!f.Serving)
	f.once.Do(func() { f.Warn(note) })
}

// refusesChat reports whether the server turns down Chat Completions itself, and not something in the request.
func refusesChat(e *fault.Error) bool {
	if e.Begun || !e.Invalid() && e.Status != http.StatusNotFound {
		return false
	}
	// The API's name alone is not enough, since an error may quote the conversation.
	namesResponses := e.Says("v1/responses", "responses api") &&
		e.Says("not supported", "only supported", "only available", "not available")
	return namesResponses || e.Says(
		"not supported in the v1/chat/completions",                        // OpenAI
		"operationnotsupported", "the requested operation is unsupported", // Azure
		"unsupported_api_for_model", // gateways
	)
}
