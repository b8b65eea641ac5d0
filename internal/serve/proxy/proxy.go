// Package proxy serves a [chat.Model], with a remedy in front, through OpenAI's
// Chat Completions and Responses APIs and Anthropic's Messages API.
//
// A codec decodes each request, and the remedy revises its messages. The request
// is then forwarded, if the model's server speaks its API, or else translated.
package proxy

import (
	"cmp"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
	"github.com/astray-eval/astray/internal/serve/proxy/completions"
	"github.com/astray-eval/astray/internal/serve/proxy/messages"
	"github.com/astray-eval/astray/internal/serve/proxy/responses"
)

// DefaultMaxBody leaves room for a request with several photographs.
const DefaultMaxBody = 32 << 20

// Options describe a proxy.
type Options struct {
	Model    chat.Model      // with no remedy
	Upstream model.Forwarder // of the same model; may be zero
	Spec     string          // of the model, as PROVIDER/NAME[@BASE_URL]
	Stateful bool            // the model keeps the history itself, and so takes no remedy

	Remedy string // for requests that choose none; empty for "none"
	Shadow bool   // no remedy is applied, and what it would change is counted

	Key     string // what clients must present; if empty, only local ones are served
	MaxBody int64  // in bytes; 0 for DefaultMaxBody

	Log        *slog.Logger // gets a line for each completion; nil for none
	LogContent bool         // adds the messages, the reply and the words of errors
}

type proxy struct {
	Options
	name       string      // the one that a client of the provider would use
	compatible bool        // the provider takes the fields of Chat Completions itself
	signs      atomic.Bool // the model's replies may be signed
	late       sync.Map    // the APIs in which a reply's state has come after the ids of its calls
	metrics    *metrics
	started    time.Time
}

// A route is where one API takes requests.
type route struct {
	api.Codec
	api, path string // as a [model.Forwarder] takes them
	betas     string // the header in which a client turns on features of this API
}

var (
	chatRoute      = route{completions.Codec{}, model.ChatAPI, "chat/completions", "OpenAI-Beta"}
	responsesRoute = route{responses.Codec{}, model.ResponsesAPI, "responses", "OpenAI-Beta"}
	messagesRoute  = route{messages.Codec{}, model.MessagesAPI, "messages", "Anthropic-Beta"}
	countRoute     = route{messages.Codec{}, model.MessagesAPI, "messages/count_tokens", "Anthropic-Beta"}
)

// New returns the handler of all the APIs.
func New(opts Options) http.Handler {
	opts.Remedy = cmp.Or(opts.Remedy, noRemedy)
	opts.MaxBody = cmp.Or(opts.MaxBody, DefaultMaxBody)
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	provider, name := splitSpec(opts.Spec)
	p := &proxy{Options: opts, name: name, metrics: newMetrics(opts.Remedy), started: time.Now(),
		compatible: provider == "openai" || provider == "azure" || provider == "local"}
	p.signs.Store(opts.Upstream.Signs)

	mux := http.NewServeMux()
	handle := func(method, path string, h http.Handler) {
		mux.Handle(method+" "+path, h)
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", method)
			refuse(w, r, api.Refusal(http.StatusMethodNotAllowed, "use %s here", method))
		})
	}
	for _, rt := range []route{chatRoute, responsesRoute, messagesRoute} {
		handle("POST", "/v1/"+rt.path, p.guard(func(w http.ResponseWriter, r *http.Request) { p.complete(w, r, rt) }))
	}
	handle("POST", "/v1/"+countRoute.path, p.guard(p.countTokens))
	handle("GET", "/v1/models", p.guard(p.listModels))
	handle("GET", "/v1/models/{id...}", p.guard(func(w http.ResponseWriter, r *http.Request) {
		api.NewOutput(w).JSON(http.StatusOK, p.card(r))
	}))
	handle("GET", "/metrics", p.guard(p.metrics.handler.ServeHTTP))
	for _, path := range []string{"/health", "/healthz"} {
		handle("GET", path, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			api.NewOutput(w).JSON(http.StatusOK, api.Object{"status": "ok"})
		}))
	}
	mux.HandleFunc("/", notFound)
	return mux
}

func splitSpec(spec string) (provider, name string) {
	for _, mark := range []string{"@http://", "@https://"} {
		spec, _, _ = strings.Cut(spec, mark)
	}
	provider, name, _ = strings.Cut(spec, "/")
	return provider, name
}

// versionHeader is in every request of Anthropic's clients.
const versionHeader = "Anthropic-Version"

func fromAnthropic(r *http.Request) bool {
	return r.Header.Get(versionHeader) != "" || strings.HasPrefix(r.URL.Path, "/v1/"+messagesRoute.path)
}

// refuse reports f in the form that the client expects.
func refuse(w http.ResponseWriter, r *http.Request, f *api.Failure) {
	codec := chatRoute.Codec
	if fromAnthropic(r) {
		codec = messagesRoute.Codec
	}
	api.NewOutput(w).Fail(codec, f)
}

func notFound(w http.ResponseWriter, r *http.Request) {
	advice := "this proxy serves /v1/chat/completions, /v1/responses, /v1/messages, /v1/models, /health and /metrics"
	if strings.HasPrefix(r.URL.Path, "/v1/v1/") {
		advice = "this client adds /v1 itself: give it the base URL without that"
	}
	refuse(w, r, api.Refusal(http.StatusNotFound, "%s", advice))
}

func (p *proxy) card(r *http.Request) api.Object {
	if fromAnthropic(r) {
		return api.Object{
			"id": p.name, "type": "model", "display_name": p.name, "lifecycle": "active",
			"created_at": p.started.UTC().Format(time.RFC3339),
		}
	}
	return api.Object{"id": p.name, "object": "model", "created": p.started.Unix(), "owned_by": "astray"}
}

func (p *proxy) listModels(w http.ResponseWriter, r *http.Request) {
	list := api.Object{"object": "list"}
	if fromAnthropic(r) {
		list = api.Object{"has_more": false, "first_id": p.name, "last_id": p.name}
	}
	list["data"] = []api.Object{p.card(r)}
	api.NewOutput(w).JSON(http.StatusOK, list)
}
