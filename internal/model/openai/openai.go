// Package openai speaks the Chat Completions API: OpenAI's own, Azure's, and
// that of the many servers that imitate it. It also points the client of the
// Responses API at the same servers.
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
	"github.com/astray-eval/astray/internal/model/responses"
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

// New returns a model behind Chat Completions.
func New(cfg wire.Config) chat.Model { return newClient(cfg, options(cfg)) }

// NewResponses returns the same model behind the Responses API.
func NewResponses(cfg wire.Config) chat.Model { return responses.New(cfg, options(cfg)) }

// NewAzure returns a deployment of the Azure resource at cfg.BaseURL. It uses
// the v1 API, or the dated one if cfg.APIVersion names a date.
func NewAzure(cfg wire.Config) chat.Model {
	if !strings.Contains(cfg.BaseURL, "/deployments/") {
		cfg.BaseURL = azureURL(cfg, "/deployments/"+url.PathEscape(cfg.Name))
	}
	cfg.Official = true
	return newClient(cfg, azureOptions(cfg))
}

// NewAzureResponses returns the same deployment behind the Responses API, whose
// requests name it in the body and not in the path.
func NewAzureResponses(cfg wire.Config) chat.Model {
	if resource, deployment, ok := strings.Cut(cfg.BaseURL, "/deployments/"); ok {
		cfg.BaseURL, cfg.Name = resource, deployment
	}
	if isDated(cfg) && cfg.APIVersion < "2025-03" { // older than the Responses API
		cfg.APIVersion = ""
	}
	cfg.BaseURL, cfg.Official = azureURL(cfg, ""), true
	return responses.New(cfg, azureOptions(cfg))
}

func isDated(cfg wire.Config) bool { return strings.HasPrefix(cfg.APIVersion, "20") }

// azureURL returns the base URL of the v1 API, or that of the dated one with a path added.
func azureURL(cfg wire.Config, datedPath string) string {
	root := strings.TrimSuffix(cfg.BaseURL, "/openai") + "/openai"
	switch {
	case strings.HasSuffix(cfg.BaseURL, "/v1"):
		return cfg.BaseURL
	case isDated(cfg):
		return root + datedPath
	}
	return root + "/v1"
}

func azureOptions(cfg wire.Config) []option.RequestOption {
	key := cfg.Key
	cfg.Key = "" // it has a header of its own
	opts := options(cfg)
	if key != "" {
		opts = append(opts, option.WithHeader("Api-Key", key))
	}
	if cfg.APIVersion != "" {
		opts = append(opts, option.WithQuery("api-version", cfg.APIVersion))
	}
	return opts
}

// options tell the SDK how to reach a server.
func options(cfg wire.Config) []option.RequestOption {
	opts := []option.RequestOption{
		option.WithBaseURL(cfg.BaseURL + "/"), option.WithHTTPClient(cfg.HTTP), option.WithMaxRetries(0),
	}
	if cfg.Key != "" {
		opts = append(opts, option.WithAPIKey(cfg.Key))
	}
	for name, value := range cfg.Header {
		opts = append(opts, option.WithHeader(name, value))
	}
	return opts
}

func newClient(cfg wire.Config, opts []option.RequestOption) *client {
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
	reply, err := c.read(resp, req.Stream)
	if err == nil {
		reply.Dropped = c.dropped(req)
	}
	return reply, err
}

func (c *client) read(resp *http.Response, stream func(chat.Delta) error) (chat.Reply, error) {
	defer resp.Body.Close()
	if wire.IsEventStream(resp) {
		return c.readStream(resp, stream)
	}
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return chat.Reply{}, err
	}
	return c.readWhole(data, stream)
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
