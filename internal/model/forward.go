package model

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/openai"
	"github.com/astray-eval/astray/internal/model/redact"
	"github.com/astray-eval/astray/internal/model/retry"
	"github.com/astray-eval/astray/internal/model/wire"
)

// MessagesAPI is Anthropic's API, beside [ChatAPI] and [ResponsesAPI].
const MessagesAPI = "messages"

// streamedText lists, by API, where an event may have a piece of what the model writes.
var streamedText = map[string][]string{
	ChatAPI: {
		"choices.0.delta.content", "choices.0.delta.refusal", "choices.0.delta.reasoning_content",
		"choices.0.delta.reasoning", "choices.0.delta.tool_calls.0.function.arguments",
	},
	ResponsesAPI: {"delta"},
	MessagesAPI:  {"delta.text", "delta.thinking", "delta.partial_json"},
}

// A Forwarder passes requests to a model's server, and its responses back, as they
// are. Of what the pool wraps a model in, it has the timeout, redaction, limits and
// retries. The zero Forwarder speaks no API.
type Forwarder struct {
	// Signs says that the model's replies may be [Signed], with no sign of that in their streams.
	Signs bool

	relays   map[string]wire.Relay // by API
	endpoint *retry.Endpoint
	timeout  time.Duration
	secrets  *redact.Raw
}

// Forwarder returns that of the model that [Pool.Open] opens.
func (p *Pool) Forwarder(ctx context.Context, spec string) (Forwarder, error) {
	if _, err := p.Open(ctx, spec); err != nil {
		return Forwarder{}, err
	}
	t, err := p.resolve(spec)
	a, hosted := apis[t.provider]
	if err != nil || !hosted {
		return Forwarder{}, err
	}
	c, err := p.connect(t)
	if err != nil {
		return Forwarder{}, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	f := Forwarder{
		Signs:  t.provider == "anthropic" || t.provider == "google" || t.API == ResponsesAPI,
		relays: map[string]wire.Relay{}, endpoint: p.endpoints[t.String()],
		timeout: cmp.Or(t.Timeout, DefaultTimeout), secrets: redact.NewRaw(c.secrets, c.unsent),
	}
	add := func(api string, client func(wire.Config) chat.Model) {
		f.relays[api] = client(c.Config).(wire.Relay)
	}
	if t.provider == "anthropic" {
		add(MessagesAPI, a.client)
	}
	if a.responses != nil && t.API != ResponsesAPI {
		add(ChatAPI, a.client)
	}
	// Of the servers that imitate OpenAI's, few have the Responses API, and fewer store responses.
	if t.API == ResponsesAPI || t.API == "" && (t.provider == "azure" || t.provider == "openai" && c.Official) {
		add(ResponsesAPI, a.responses)
	}
	return f, nil
}

// Speaks reports whether the server is known to take requests of an API.
func (f Forwarder) Speaks(api string) bool { return f.relays[api] != nil }

// A Receiver takes a forwarded response: its header, and then its body or its events.
type Receiver interface {
	Header(http.Header)
	Whole(body []byte)
	Event(wire.Event) error
}

// Send sends a request of an API that f speaks. If the server refuses it, the
// error holds a *[fault.Error] with the response's body.
func (f Forwarder) Send(ctx context.Context, api string, req wire.Relayed, to Receiver) error {
	attempt := chat.ModelFunc(func(ctx context.Context, call chat.Request) (chat.Reply, error) {
		resp, err := f.relays[api].Relay(ctx, req)
		if err != nil {
			return chat.Reply{}, err
		}
		defer resp.Body.Close()
		to.Header(f.clientHeader(resp.Header))
		if !wire.IsEventStream(resp) {
			return chat.Reply{}, f.readWhole(resp, to)
		}
		events := f.secrets.Events(streamedText[api], func(e wire.Event) error {
			return cmp.Or(call.Stream(chat.Delta{}), to.Event(e)) // the first rules out another attempt
		})
		if err := openai.ReadEvents(resp, events.Write); err != nil {
			return chat.Reply{}, err
		}
		return chat.Reply{}, events.Flush()
	})
	call := chat.Request{Stream: func(chat.Delta) error { return nil }}
	_, err := f.endpoint.Wrap(timed(attempt, f.timeout)).Complete(ctx, call)
	return f.secrets.Err(err)
}

func (f Forwarder) readWhole(resp *http.Response, to Receiver) error {
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if !json.Valid(body) {
		return fault.Garbled("the response is not JSON", body)
	}
	to.Whole(f.secrets.Clean(body))
	return nil
}

// clientHeader returns the part of a response's header that clients go by: its id and the rate limits.
func (f Forwarder) clientHeader(h http.Header) http.Header {
	kept := http.Header{}
	for name, values := range h {
		if strings.HasSuffix(name, "Request-Id") || strings.Contains(name, "-Ratelimit-") {
			kept.Set(name, string(f.secrets.Clean([]byte(values[0]))))
		}
	}
	return kept
}

// Signed reports whether a reply's State holds more than reasoning in plain text,
// which a client of Chat Completions is shown and can send back itself.
func Signed(state json.RawMessage) bool {
	for key := range gjson.GetBytes(state, "data").ForEach {
		if key.Str != "reasoning_content" && key.Str != "reasoning" {
			return true
		}
	}
	return false
}
