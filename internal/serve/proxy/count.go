package proxy

import (
	"context"
	"net/http"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// countTokens serves Anthropic's count of a request's tokens. It counts what the
// remedy would send, unless only a paid call could tell what that is.
func (p *proxy) countTokens(w http.ResponseWriter, r *http.Request) {
	x := p.newExchange(w, r, countRoute)
	if x.failure = p.read(w, r, x); x.failure == nil {
		x.failure = p.count(r.Context(), x)
	}
	x.report()
}

func (p *proxy) count(ctx context.Context, x *exchange) *api.Failure {
	if err := x.revise(ctx, nil); err != nil {
		return x.failureOf(ctx, err)
	}
	if x.request.Forwarded {
		return p.forward(ctx, x)
	}
	messages, _ := x.shown()
	x.out.JSON(http.StatusOK, api.Object{
		"input_tokens": estimateTokens(messages, x.request.Tools), "astray": api.Object{"estimated": true},
	})
	return nil
}

// estimateTokens stands in for a server that cannot count. Clients ask so as to
// stay within a limit, so it errs on the high side for English.
func estimateTokens(messages []chat.Message, tools []chat.ToolSpec) int {
	const bytesPerToken, perMessage, perMedium = 3, 4, 1600
	size, tokens := 0, 0
	for _, t := range tools {
		size += len(t.Raw)
	}
	for _, m := range messages {
		size, tokens = size+len(m.Content), tokens+perMessage
		for _, call := range m.ToolCalls {
			size += len(call.Name) + len(call.Arguments)
		}
		for _, part := range m.Parts {
			if part.Text == "" {
				tokens += perMedium
			}
		}
	}
	return tokens + size/bytesPerToken
}
