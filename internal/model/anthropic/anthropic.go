// Package anthropic speaks Anthropic's Messages API, in the types of its SDK.
package anthropic

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

const (
	// The SDK's own version, 2026-10-21, refuses every temperature.
	defaultVersion   = "2023-06-01"
	defaultMaxTokens = 4096 // the API insists on a limit, and every model takes this one
	// A longer reply may take over ten minutes, which the API allows only a stream.
	maxUnstreamed = 21_333
)

type client struct {
	wire.Config
	service sdk.MessageService
}

// New returns a model behind Anthropic's API.
func New(cfg wire.Config) chat.Model {
	opts := []option.RequestOption{
		option.WithBaseURL(strings.TrimSuffix(cfg.BaseURL, "/v1") + "/"),
		option.WithHTTPClient(cfg.HTTP),
		option.WithMaxRetries(0),
		option.WithHeader("Anthropic-Version", cmp.Or(cfg.APIVersion, defaultVersion)),
		option.WithRequestTimeout(24 * time.Hour), // so that the caller's is the one that counts
	}
	if cfg.Key != "" {
		opts = append(opts, option.WithHeader("X-Api-Key", cfg.Key)) // which every imitator reads too
	}
	for name, value := range cfg.Header {
		opts = append(opts, option.WithHeader(name, value))
	}
	// A service, unlike a whole SDK client, takes nothing from the environment.
	return &client{cfg, sdk.NewMessageService(opts...)}
}

func (c *client) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	req.MaxTokens = cmp.Or(req.MaxTokens, defaultMaxTokens)
	unsent := wire.UnsentOf(req)
	params, err := c.params(req, unsent)
	if err != nil {
		return chat.Reply{}, err
	}
	resp, err := c.send(ctx, params)
	if f := fault.As(err); f != nil && missesThinking(f) {
		if params, unsent, err = c.withoutThinking(req); err == nil {
			resp, err = c.send(ctx, params)
		}
	}
	if err != nil {
		return chat.Reply{}, err
	}
	a := assembly{Config: c.Config, stream: req.Stream, early: wire.EarlyStateOf(ctx)}
	reply, err := a.read(resp)
	if err == nil {
		reply.Dropped = unsent.Names()
	}
	return reply, err
}

func (c *client) send(ctx context.Context, params sdk.MessageNewParams) (*http.Response, error) {
	var resp *http.Response // which may be a stream, or an error under a status of 200
	_, err := c.service.New(ctx, params, option.WithResponseBodyInto(&resp))
	return resp, wire.Cause(err)
}

// missesThinking reports whether the server wants the signed thinking that led to a tool call.
func missesThinking(f *fault.Error) bool {
	return f.Invalid() && f.Says("expected `thinking`", "expected thinking", "must start with a thinking block")
}

// withoutThinking translates req with thinking turned off, which is the only way to go on
// from a tool call whose thinking is lost. The next turn of the user has it on again.
func (c *client) withoutThinking(req chat.Request) (sdk.MessageNewParams, *wire.Unsent, error) {
	unsent := wire.UnsentOf(req)
	req.Messages = wire.WithoutReasoning(req.Messages) // the API takes none while it is off
	params, err := c.params(req, unsent)
	unsent.Add("thinking")
	// The config's edits of the context may be of thinking, and then need it on.
	return overlaid(params, wire.Object{"thinking": thinkingOff, "context_management": nil}), unsent, err
}

func (a *assembly) read(resp *http.Response) (chat.Reply, error) {
	defer resp.Body.Close()
	if wire.IsEventStream(resp) {
		return a.readStream(resp)
	}
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return chat.Reply{}, err
	}
	return a.readWhole(data)
}
