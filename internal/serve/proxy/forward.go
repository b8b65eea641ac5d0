package proxy

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// forward passes a request to a server of its own API, and the response back. What
// the remedy changed is spliced into the request, so that the ids which the client
// gets are always the server's own, and a later request may refer to them.
func (p *proxy) forward(ctx context.Context, x *exchange) *api.Failure {
	ctx = x.withHeaders(ctx, x.betas)
	r := &receiver{x: x}
	messages, revised := x.shown()
	err := p.send(ctx, r, messages, revised)
	if x.mayBlameReasoning(err, messages) {
		x.reply.Dropped = []string{"reasoning"}
		err = p.send(ctx, r, wire.WithoutReasoning(messages), true)
	}
	if x.reply.Text, x.reply.Usage = string(r.reply.Text), r.reply.Usage; r.done {
		x.reply.Usage.Calls = 1
	}
	switch e := fault.As(err); {
	case r.failed:
		x.reported = true
		return api.UpstreamFailure(errors.New("the server reported an error after a status of success"))
	case r.done:
		return nil
	case err == nil:
		err = wire.Unfinished()
	case e != nil && e.Status >= http.StatusBadRequest && isError(e.Body) && !x.out.Streaming():
		x.reported = true
		x.out.AskToWait(e.Wait)
		x.out.Body(e.Status, e.Body)
	}
	return x.failureOf(ctx, err)
}

// isError reports whether a body is the error of an API, and not that of some gateway before it.
func isError(body []byte) bool {
	return gjson.ValidBytes(body) && gjson.GetBytes(body, "error").IsObject()
}

func (p *proxy) send(ctx context.Context, r *receiver, messages []chat.Message, splice bool) (err error) {
	x := r.x
	req := wire.Relayed{Path: x.path, Body: x.request.Body, Version: x.header.Get(versionHeader)}
	if splice {
		if req.Body, err = x.Codec.(api.Splicer).Splice(x.request, messages); err != nil {
			return err
		}
	}
	return p.Upstream.Send(ctx, x.api, req, r)
}

// mayBlameReasoning reports whether the server refused reasoning that a remedy may
// have spoilt. Reasoning is tied to the history that it was made under, and a
// remedy that changed an earlier request has changed that history.
func (x *exchange) mayBlameReasoning(err error, messages []chat.Message) bool {
	e := fault.As(err)
	return e != nil && e.Invalid() && e.Says("signature", "encrypted") &&
		x.remedy != noRemedy && !x.shadow && !x.request.Stored &&
		slices.ContainsFunc(messages, func(m chat.Message) bool { return m.State != nil })
}

// A receiver hands a forwarded response to the client, and notes what it says.
type receiver struct {
	x            *exchange
	reply        api.Observed
	done, failed bool
}

func (r *receiver) Header(h http.Header) { maps.Copy(r.x.out.Header(), h) }

func (r *receiver) Whole(body []byte) {
	r.done, r.failed = true, r.x.Observe(gjson.ParseBytes(body), &r.reply).Failed
	r.x.out.Body(http.StatusOK, r.withNote(body, "astray"))
}

func (r *receiver) Event(e wire.Event) error {
	progress := r.x.Observe(gjson.ParseBytes(e.Data), &r.reply)
	r.done, r.failed = r.done || progress.Done, r.failed || progress.Failed
	if progress.NotePath != "" {
		e.Data = r.withNote(e.Data, progress.NotePath)
	}
	r.x.out.RawEvent(e.Name, e.Data)
	return r.x.out.Flush()
}

func (r *receiver) withNote(data []byte, path string) []byte {
	if note := api.NoteOf(r.x.reply); note != nil {
		if noted, err := sjson.SetBytes(data, path, note); err == nil {
			return noted
		}
	}
	return data
}
