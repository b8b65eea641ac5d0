// Package messages is the proxy's codec for Anthropic's Messages API.
package messages

import (
	"cmp"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// Codec is an [api.Codec] and an [api.Splicer].
type Codec struct{}

type object = api.Object

// errorTypes holds the API's types of error, each of which has one status.
var errorTypes = map[int]string{
	http.StatusUnauthorized: "authentication_error", http.StatusPaymentRequired: "billing_error",
	http.StatusForbidden: "permission_error", http.StatusNotFound: "not_found_error",
	http.StatusRequestEntityTooLarge: "request_too_large", http.StatusTooManyRequests: "rate_limit_error",
	http.StatusServiceUnavailable: "overloaded_error", http.StatusGatewayTimeout: "timeout_error",
	529: "overloaded_error",
}

// Error implements [api.Codec].
func (Codec) Error(f *api.Failure) object {
	general := "invalid_request_error"
	if f.Status >= http.StatusInternalServerError {
		general = "api_error"
	}
	cause := object{"type": cmp.Or(errorTypes[f.Status], general), "message": f.Message}
	return object{"type": "error", "error": cause}
}

// ErrorEvent implements [api.Codec].
func (c Codec) ErrorEvent(f *api.Failure) (string, object) { return "error", c.Error(f) }

// Observe implements [api.Codec].
func (Codec) Observe(data gjson.Result, reply *api.Observed) (p api.Progress) {
	switch data.Get("type").Str {
	case "content_block_delta":
		reply.Text = append(reply.Text, data.Get("delta.text").Str...)
	case "message":
		for _, text := range data.Get("content.#.text").ForEach {
			reply.Text = append(reply.Text, text.Str...)
		}
		count(data.Get("usage"), reply)
	case "message_start":
		count(data.Get("message.usage"), reply)
	case "message_delta":
		count(data.Get("usage"), reply)
		p.NotePath = "astray"
	case "message_stop":
		p.Done = true
	case "error":
		p.Failed = true
	}
	return p
}

// count takes in a usage. Those of a stream give totals so far, and may leave some out.
func count(usage gjson.Result, reply *api.Observed) {
	tokens := func(kind string) int { return int(usage.Get(kind + "_tokens").Int()) }
	input := tokens("input") + tokens("cache_read_input") + tokens("cache_creation_input")
	reply.Usage = wire.Metered(max(input, reply.Usage.InputTokens), 0, 0, tokens("output"))
}
