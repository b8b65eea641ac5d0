// Package openai speaks the Chat Completions API: OpenAI's own, Azure's, and
// that of the many servers that imitate it.
//
// The SDK sends the requests and frames the streams. Bodies are this package's
// own, since they must carry fields that the SDK does not know, and take a
// fraction of its time to code.
package openai

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

type client struct {
	wire.Config
	sdk     sdk.Client
	dialect atomic.Pointer[dialect]
}

// A dialect is what has been learnt of the fields that a server knows.
type dialect struct {
	limit       string // the name of the output limit
	limitTaken  bool   // a request with that name has been served
	streamUsage bool   // whether it takes stream_options
}

const (
	oldLimit = "max_tokens"
	newLimit = "max_completion_tokens"
)

// New returns a model behind OpenAI's API.
func New(cfg wire.Config) chat.Model {
	if cfg.Key == "" {
		return newClient(cfg)
	}
	return newClient(cfg, option.WithAPIKey(cfg.Key))
}

// NewAzure returns a deployment of the Azure resource at cfg.BaseURL. It uses
// the v1 API, or the dated one if cfg.APIVersion names a date.
func NewAzure(cfg wire.Config) chat.Model {
	var opts []option.RequestOption
	if cfg.Key != "" {
		opts = append(opts, option.WithHeader("Api-Key", cfg.Key))
	}
	if cfg.APIVersion != "" {
		opts = append(opts, option.WithQuery("api-version", cfg.APIVersion))
	}
	resource := strings.TrimSuffix(cfg.BaseURL, "/openai")
	switch {
	case strings.HasSuffix(cfg.BaseURL, "/v1"), strings.Contains(cfg.BaseURL, "/deployments/"):
	case strings.HasPrefix(cfg.APIVersion, "20"):
		cfg.BaseURL = resource + "/openai/deployments/" + url.PathEscape(cfg.Name)
	default:
		cfg.BaseURL = resource + "/openai/v1"
	}
	cfg.Official = true
	return newClient(cfg, opts...)
}

func newClient(cfg wire.Config, opts ...option.RequestOption) *client {
	opts = append(opts, option.WithBaseURL(cfg.BaseURL+"/"), option.WithHTTPClient(cfg.HTTP), option.WithMaxRetries(0))
	for name, value := range cfg.Header {
		opts = append(opts, option.WithHeader(name, value))
	}
	// Not sdk.NewClient, which would take a key from the environment.
	c := &client{Config: cfg, sdk: sdk.Client{Options: opts}}
	// Imitators get the old name first: those that do not know the new one
	// tend to ignore it, and would write without limit.
	d := dialect{limit: oldLimit, streamUsage: true}
	if cfg.Official {
		d.limit = newLimit
	}
	c.dialect.Store(&d)
	return c
}

func (c *client) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	resp, err := c.negotiate(ctx, req)
	if err != nil {
		return chat.Reply{}, err
	}
	defer resp.Body.Close()
	if wire.IsEventStream(resp) {
		return c.readStream(resp, req.Stream)
	}
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return chat.Reply{}, err
	}
	return c.readWhole(data, req.Stream)
}

// negotiate sends req, in another dialect if the server asks for one. Only a
// dialect that the server has taken is used again.
func (c *client) negotiate(ctx context.Context, req chat.Request) (*http.Response, error) {
	known := *c.dialect.Load()
	for d := known; ; {
		resp, err := c.send(ctx, req, d)
		switch e := fault.As(err); {
		case err == nil:
			if d.limitTaken = d.limitTaken || req.MaxTokens > 0; d != known {
				c.dialect.Store(new(d))
			}
			return resp, nil
		case e == nil:
			return nil, err
		case d.limit == known.limit && !d.limitTaken && req.MaxTokens > 0 && refusesName(e, d.limit):
			d.limit = map[string]string{oldLimit: newLimit, newLimit: oldLimit}[d.limit]
		case d.streamUsage && req.Stream != nil && e.Unsupported("stream_options"):
			d.streamUsage = false
		default:
			return nil, err
		}
	}
}

// refusesName reports whether the server refuses the limit's name, and not its size.
func refusesName(e *fault.Error, limit string) bool {
	return e.Unsupported(limit) && !e.Says("too large", "maximum", "at most", "exceed", "less than", "<=")
}

func (c *client) send(ctx context.Context, req chat.Request, d dialect) (*http.Response, error) {
	body, err := wire.Encode(c.body(req, d))
	if err != nil {
		return nil, err
	}
	var resp *http.Response
	err = c.sdk.Post(ctx, "chat/completions", body, &resp)
	return resp, wire.Cause(err)
}
