// Package responses speaks OpenAI's Responses API, in the types of its SDK.
//
// It is stateless: the server stores nothing, and each request holds the whole
// conversation, with the reasoning that came with each reply.
package responses

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

type client struct {
	wire.Config
	sdk   openai.Client
	extra wire.Object // Config.Extra, in this API's format

	noEncryption atomic.Bool // the model refuses to be asked for encrypted reasoning
}

// New returns a model behind the Responses API. The options give the server's
// address and key. Cfg.Extra must have passed [CheckExtra].
func New(cfg wire.Config, opts []option.RequestOption) chat.Model {
	return &client{Config: cfg, sdk: openai.Client{Options: opts}, extra: translateConfig(cfg.Extra)}
}

func (c *client) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	body, dropped, err := c.body(req)
	if err != nil {
		return chat.Reply{}, err
	}
	resp, err := c.negotiate(ctx, body)
	if err != nil {
		return chat.Reply{}, err
	}
	defer resp.Body.Close()
	reply, err := c.read(ctx, resp, req)
	if err == nil {
		reply.Dropped = dropped
	}
	return reply, err
}

// negotiate sends body, and asks for encrypted reasoning unless the model
// refuses that, as some do that have no reasoning.
func (c *client) negotiate(ctx context.Context, body wire.Object) (*http.Response, error) {
	if c.noEncryption.Load() {
		return c.send(ctx, body)
	}
	body["include"] = []string{"reasoning.encrypted_content"}
	resp, err := c.send(ctx, body)
	if e := fault.As(err); e == nil || !e.Unsupported("include", "encrypted content") {
		return resp, err
	}
	delete(body, "include")
	if resp, err = c.send(ctx, body); err == nil {
		c.noEncryption.Store(true)
	}
	return resp, err
}

func (c *client) send(ctx context.Context, body wire.Object) (*http.Response, error) {
	data, err := wire.Encode(body)
	if err != nil {
		return nil, err
	}
	var resp *http.Response // which may be a stream, or an error under a status of 200
	err = c.sdk.Post(ctx, "responses", data, &resp)
	return resp, wire.Cause(err)
}

func (c *client) read(ctx context.Context, resp *http.Response, req chat.Request) (chat.Reply, error) {
	s := stream{Config: c.Config, emit: req.Stream, early: wire.EarlyStateOf(ctx)}
	var data []byte
	var err error
	if wire.IsEventStream(resp) {
		data, err = s.read(resp)
	} else {
		data, err = io.ReadAll(resp.Body)
	}
	if err != nil {
		return chat.Reply{}, err
	}
	reply, err := c.decode(data, &s, req.MaxTokens)
	if err != nil {
		return reply, err
	}
	if err := s.emitRest(reply); err != nil {
		return chat.Reply{Usage: reply.Usage}, err
	}
	return reply, nil
}
