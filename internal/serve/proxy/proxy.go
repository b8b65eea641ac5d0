// Package proxy serves a [chat.Model] through OpenAI's Chat Completions API.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/astray-eval/astray/chat"
)

// DefaultMaxBody leaves room for a request with several photographs.
const DefaultMaxBody = 32 << 20

// A client that takes longer to send its request, or to take one piece of the
// response, is cut off. A model may take as long as it likes.
const clientPatience = 2 * time.Minute

// conversationHeader carries [chat.Request.Conversation].
const conversationHeader = "X-Astray-Conversation"

// Options describe a proxy.
type Options struct {
	Model   chat.Model // with its remedy
	Spec    string     // of the model, as PROVIDER/NAME[@BASE_URL]
	Key     string     // what clients must present; if empty, only local ones are served
	MaxBody int64      // in bytes; 0 for DefaultMaxBody

	Log        *slog.Logger // gets a line for each completion; nil for none
	LogContent bool         // adds the messages, the reply and the words of errors
}

type proxy struct {
	Options
	name       string // the one that a client of the provider would use
	compatible bool   // the provider speaks OpenAI's format itself
	metrics    *metrics
	started    time.Time
}

// New returns the handler of the whole API.
func New(opts Options) http.Handler {
	opts.MaxBody = cmp.Or(opts.MaxBody, DefaultMaxBody)
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	provider, name := splitSpec(opts.Spec)
	p := &proxy{Options: opts, name: name, metrics: newMetrics(), started: time.Now(),
		compatible: provider == "openai" || provider == "azure" || provider == "local"}

	mux := http.NewServeMux()
	route := func(method, path string, h http.Handler) {
		mux.Handle(method+" "+path, h)
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", method)
			refusal(http.StatusMethodNotAllowed, "use %s here", method).write(w)
		})
	}
	route("POST", "/v1/chat/completions", p.guard(p.completions))
	route("GET", "/v1/models", p.guard(func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"object": "list", "data": []object{p.card()}})
	}))
	route("GET", "/v1/models/{id...}", p.guard(func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, p.card())
	}))
	route("GET", "/metrics", p.guard(p.metrics.handler.ServeHTTP))
	for _, path := range []string{"/health", "/healthz"} {
		route("GET", path, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			writeJSON(w, http.StatusOK, object{"status": "ok"})
		}))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refusal(http.StatusNotFound, "this proxy serves /v1/chat/completions, /v1/models, /health and /metrics").write(w)
	})
	return mux
}

func splitSpec(spec string) (provider, name string) {
	for _, mark := range []string{"@http://", "@https://"} {
		spec, _, _ = strings.Cut(spec, mark)
	}
	provider, name, _ = strings.Cut(spec, "/")
	return provider, name
}

func (p *proxy) card() object {
	return object{"id": p.name, "object": "model", "created": p.started.Unix(), "owned_by": "astray"}
}

// An exchange is one completion, as the log and the metrics need it.
type exchange struct {
	began     time.Time
	request   request
	reply     chat.Reply
	failure   *failure
	firstText time.Duration // 0 unless it was streamed
}

func (p *proxy) completions(w http.ResponseWriter, r *http.Request) {
	p.metrics.inFlight.Inc()
	defer p.metrics.inFlight.Dec()
	x := exchange{began: time.Now()}
	out := newResponse(w, p.name)
	if x.request, x.failure = p.read(w, r); x.failure == nil {
		x.reply, x.failure = p.answer(r.Context(), out, x.request)
	}
	if x.failure != nil {
		out.fail(x.failure)
	}
	if out.streaming() {
		x.firstText = out.opened.Sub(x.began)
	}
	p.metrics.record(x)
	p.log(r.Context(), x)
}

func (p *proxy) read(w http.ResponseWriter, r *http.Request) (request, *failure) {
	tooLarge := func() *failure {
		return refusal(http.StatusRequestEntityTooLarge, "the request is over this proxy's limit of %d bytes (see --max-request-mib)", p.MaxBody)
	}
	if r.ContentLength > p.MaxBody {
		return request{}, tooLarge()
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(clientPatience)) // not every writer has deadlines
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, p.MaxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return request{}, tooLarge()
	} else if err != nil {
		return request{}, refusal(http.StatusBadRequest, "reading the request: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{}) // or it would cancel a slow reply
	req, err := decode(body)
	if err != nil {
		return request{}, refusal(http.StatusBadRequest, "%v", err)
	}
	if !p.compatible {
		req.Schema = schemaOf(req.Extra["response_format"])
	}
	req.Conversation = r.Header.Get(conversationHeader)
	return req, nil
}

// answer calls the model and, unless that fails, sends its reply.
func (p *proxy) answer(ctx context.Context, out *response, req request) (chat.Reply, *failure) {
	out.functions = req.Extra["functions"] != nil
	if req.stream {
		req.Stream = out.piece
	}
	reply, err := p.Model.Complete(ctx, req.Request)
	switch {
	case err != nil && (ctx.Err() != nil || out.err != nil):
		return reply, &failure{status: statusClientGone, message: "the request was cancelled"}
	case err != nil:
		return reply, upstreamFailure(err)
	case req.stream:
		out.finish(reply, req.streamUsage)
	default:
		out.whole(reply)
	}
	return reply, nil
}

func (x exchange) status() int {
	if x.failure != nil {
		return x.failure.status
	}
	return http.StatusOK
}

func (p *proxy) log(ctx context.Context, x exchange) {
	if !p.Log.Enabled(ctx, slog.LevelInfo) {
		return
	}
	usage := x.reply.Usage
	attrs := []slog.Attr{
		slog.Int("status", x.status()), slog.Duration("took", time.Since(x.began).Round(time.Millisecond)),
		slog.Int("messages", len(x.request.Messages)), slog.Int("calls", usage.Calls),
	}
	if usage.Metered > 0 {
		attrs = append(attrs, slog.Int("input_tokens", usage.InputTokens), slog.Int("output_tokens", usage.OutputTokens))
	}
	if f := x.failure; f != nil && (f.quotesNothing || p.LogContent) {
		attrs = append(attrs, slog.String("error", f.message))
	}
	if p.LogContent {
		for i, m := range x.request.Messages {
			attrs = append(attrs, slog.String(fmt.Sprintf("message.%d", i), string(m.Role)+": "+m.Content))
		}
		attrs = append(attrs, slog.String("restated", x.reply.Restated), slog.String("reply", x.reply.Text))
	}
	p.Log.LogAttrs(ctx, slog.LevelInfo, "completion", attrs...)
}
