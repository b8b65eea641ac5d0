// Package google speaks the Gemini API.
package google

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"

	"google.golang.org/genai"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

type client struct {
	wire.Config
	sdk func() (*genai.Client, error)
}

// New returns a model behind the Gemini API.
func New(cfg wire.Config) chat.Model {
	for _, version := range []string{"v1", "v1beta", "v1alpha"} {
		if base, ok := strings.CutSuffix(cfg.BaseURL, "/"+version); ok {
			cfg.BaseURL, cfg.APIVersion = base, cmp.Or(cfg.APIVersion, version)
		}
	}
	return &client{cfg, sync.OnceValues(func() (*genai.Client, error) {
		// What is left empty here the SDK would take from the environment.
		return genai.NewClient(context.Background(), &genai.ClientConfig{
			Backend:     genai.BackendGeminiAPI,
			APIKey:      "set by the transport",
			HTTPClient:  &http.Client{Transport: transport{cfg.HTTP.Transport, cfg.Key}},
			HTTPOptions: genai.HTTPOptions{BaseURL: cfg.BaseURL + "/", APIVersion: cmp.Or(cfg.APIVersion, "v1beta")},
		})
	})}
}

func (c *client) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	sdk, err := c.sdk()
	if err != nil {
		return chat.Reply{}, err
	}
	unsent := wire.UnsentOf(req)
	contents, config, err := c.encode(req, unsent)
	if err != nil {
		return chat.Reply{}, err
	}
	a := assembly{Config: c.Config, stream: req.Stream, early: wire.EarlyStateOf(ctx)}
	a.afterResult = len(req.Messages) > 0 && req.Messages[len(req.Messages)-1].Role == chat.Tool
	a.reply.Dropped = unsent.Names()
	if req.Stream == nil {
		resp, err := sdk.Models.GenerateContent(ctx, c.Name, contents, config)
		if err != nil {
			return chat.Reply{}, cause(ctx, err)
		}
		_ = a.add(resp) // only a stream can fail it
		if a.reason == "" && len(resp.Candidates) == 0 {
			return chat.Reply{Usage: a.reply.Usage}, fault.Garbled("the response holds no candidates", nil)
		}
		return a.done()
	}
	for resp, err := range sdk.Models.GenerateContentStream(ctx, c.Name, contents, config) {
		if err != nil {
			return chat.Reply{}, cause(ctx, err)
		}
		if err := a.add(resp); err != nil {
			return chat.Reply{}, err
		}
	}
	if a.reason == "" {
		return chat.Reply{}, wire.Unfinished()
	}
	return a.done()
}

// cause turns an error of the SDK into a fault.
func cause(ctx context.Context, err error) error {
	if fault.As(err) != nil || ctx.Err() != nil {
		return wire.Cause(err)
	}
	if inStream, ok := errors.AsType[genai.APIError](err); ok {
		body, _ := json.Marshal(map[string]any{"error": inStream}) // it came from JSON
		return fault.FromBody(body)
	}
	return fault.Garbled("the response is not in this API's format: "+err.Error(), nil)
}

// A transport does what the SDK will not: it goes without a key, notices an
// error that comes with status 200, and keeps a broken stream out of the log.
type transport struct {
	next http.RoundTripper
	key  string
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if req.Header.Del("X-Goog-Api-Key"); t.key != "" {
		req.Header.Set("X-Goog-Api-Key", t.key)
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if wire.IsEventStream(resp) {
		resp.Body = quietBody{resp.Body}
		return resp, nil
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	var body struct{ Error json.RawMessage }
	if json.Unmarshal(data, &body) == nil && wire.Present(body.Error) {
		return nil, fault.FromBody(data)
	}
	resp.Body = io.NopCloser(bytes.NewReader(data))
	return resp, nil
}

// A quietBody ends where it breaks. The missing finish reason then tells.
type quietBody struct{ io.ReadCloser }

func (b quietBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		err = io.EOF
	}
	return n, err
}
