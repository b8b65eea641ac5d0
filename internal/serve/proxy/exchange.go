package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

const (
	conversationHeader = "X-Astray-Conversation" // carries [chat.Request.Conversation]
	remedyHeader       = "X-Astray-Remedy"
)

// tracingHeaders go upstream with every call that is made for a request.
var tracingHeaders = []string{"Traceparent", "Tracestate", "X-Request-Id"}

// statusClientGone is nginx's status for a request that its client gave up.
const statusClientGone = 499

// An exchange is one request and its response.
type exchange struct {
	route
	header http.Header // of the request
	out    *api.Output
	began  time.Time
	remedy string
	shadow bool

	request  *api.Request // nil if it could not be read
	revision revision
	reply    chat.Reply
	failure  *api.Failure
	reported bool // the client has been told of the failure
}

func (p *proxy) newExchange(w http.ResponseWriter, r *http.Request, rt route) *exchange {
	return &exchange{route: rt, header: r.Header, out: api.NewOutput(w), began: time.Now(), shadow: p.Shadow}
}

// complete serves a request for a reply.
func (p *proxy) complete(w http.ResponseWriter, r *http.Request, rt route) {
	p.metrics.inFlight.Inc()
	defer p.metrics.inFlight.Dec()
	x := p.newExchange(w, r, rt)
	if x.failure = p.read(w, r, x); x.failure == nil {
		x.failure = p.answer(x.withHeaders(r.Context()), x)
	}
	x.report()
	x.reply.Usage = x.reply.Usage.Add(x.revision.usage)
	p.metrics.record(x)
	p.log(r.Context(), x)
}

func (p *proxy) answer(ctx context.Context, x *exchange) *api.Failure {
	helper := p.Model
	if x.shadow {
		helper = nil
	}
	if err := x.revise(ctx, helper); err != nil {
		return x.failureOf(ctx, err)
	}
	if x.request.Forwarded {
		return p.forward(ctx, x)
	}
	return p.translate(ctx, x)
}

// read gives x its remedy and its request.
func (p *proxy) read(w http.ResponseWriter, r *http.Request, x *exchange) *api.Failure {
	body, f := p.readBody(w, r)
	if f != nil {
		return f
	}
	remedy := cmp.Or(r.Header.Get(remedyHeader), p.Remedy)
	if err := p.checkRemedy(remedy); err != nil {
		return api.Refusal(http.StatusBadRequest, "%s: %v", remedyHeader, err)
	}
	x.remedy = remedy
	fields, err := api.Parse(body)
	if err != nil {
		return api.Refusal(http.StatusBadRequest, "%v", err)
	}
	req, err := x.Decode(fields, p.forwards(x.route, body))
	if err != nil {
		return api.Refusal(http.StatusBadRequest, "%v", err)
	}
	if !req.Forwarded {
		unpackIDs(req)
	}
	x.request = req
	return nil
}

// forwards reports whether a request goes upstream in its own format. One of Chat
// Completions does so only in shadow mode: otherwise the model's own client sends
// it, which keeps all its fields too, and also copes with the quirks of servers.
func (p *proxy) forwards(rt route, body []byte) bool {
	_, splices := rt.Codec.(api.Splicer)
	return p.Upstream.Speaks(rt.api) && (splices || p.Shadow && !bytes.Contains(body, []byte(idMark)))
}

func (p *proxy) readBody(w http.ResponseWriter, r *http.Request) ([]byte, *api.Failure) {
	tooLarge := func() *api.Failure {
		return api.Refusal(http.StatusRequestEntityTooLarge,
			"the request is over this proxy's limit of %d bytes (see --max-request-mib)", p.MaxBody)
	}
	if r.ContentLength > p.MaxBody {
		return nil, tooLarge()
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(api.ClientPatience)) // not every writer has deadlines
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, p.MaxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge()
	} else if err != nil {
		return nil, api.Refusal(http.StatusBadRequest, "reading the request: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{}) // or it would cancel a slow reply
	return body, nil
}

// withHeaders returns a context under which the client's tracing headers go upstream, and any others named.
func (x *exchange) withHeaders(ctx context.Context, others ...string) context.Context {
	passed := http.Header{}
	for _, name := range append(others, tracingHeaders...) {
		if values := x.header.Values(name); len(values) > 0 {
			passed[name] = values
		}
	}
	return wire.WithHeader(ctx, passed)
}

// failureOf describes an error of a call upstream.
func (x *exchange) failureOf(ctx context.Context, err error) *api.Failure {
	if ctx.Err() != nil || x.out.Err != nil {
		return &api.Failure{Status: statusClientGone, Message: "the request was cancelled"}
	}
	return api.UpstreamFailure(err)
}

// report tells the client of any failure that it does not know of.
func (x *exchange) report() {
	if x.failure != nil && !x.reported {
		x.out.Fail(x.Codec, x.failure)
	}
}

func (x *exchange) status() int {
	if x.failure != nil {
		return x.failure.Status
	}
	return http.StatusOK
}
