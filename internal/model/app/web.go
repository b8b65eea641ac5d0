package app

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

// web is the transport of an application behind HTTP.
type web struct {
	client   *http.Client
	marksEnd atomic.Bool // its streams end with a marker, so one without is broken
}

func newWeb(cfg Config, env map[string]string) (*web, error) {
	const probe = "conversation-id"
	v := values{env, map[string]any{conversation: probe}}
	switch u, err := url.Parse(v.expand(cfg.URL, nil)); {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		return nil, errors.New("url: it must be like https://host/path") // err might show a secret
	case u.User != nil:
		return nil, errors.New("url: credentials belong in headers, as ${ENV} values")
	case strings.Contains(u.Host, probe):
		return nil, errors.New("url: {{conversation}} cannot be part of the host")
	}
	for name, value := range cfg.Headers {
		if name == "" || strings.ContainsAny(name, " :") || strings.ContainsFunc(name+v.expand(value, nil), unicode.IsControl) {
			return nil, fmt.Errorf("header %q: it has a character that HTTP does not allow", name)
		}
	}
	w := &web{client: wire.NewClient()}
	w.marksEnd.Store(cfg.Done != "")
	return w, nil
}

func (w *web) close() { w.client.CloseIdleConnections() }

func (w *web) exchange(ctx context.Context, c *call) error {
	req, err := c.httpRequest(ctx)
	if err != nil {
		return err
	}
	resp, err := w.client.Do(req)
	if err != nil {
		return c.advise(fault.Lost(err))
	}
	defer func() { _ = resp.Body.Close() }()
	if wire.IsEventStream(resp) {
		defer wire.Finish(resp)
		return w.readStream(resp.Body, c)
	}
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	body = bytes.TrimPrefix(body, []byte(byteOrderMark))
	switch kind := resp.Header.Get("Content-Type"); {
	case c.cfg.Reply != "":
		return c.read(body, true)
	case strings.Contains(kind, "json"):
		return needsPath(body)
	case strings.Contains(kind, "html") && isPage(body):
		return fault.Garbled("the app answers with a web page", body).
			With(fault.Fatal, "check the app's url, and whether it wants you to sign in")
	}
	return c.add(string(body))
}

// isPage tells a document from bare text, which some frameworks call HTML too.
func isPage(body []byte) bool {
	start := strings.ToLower(strings.TrimSpace(string(body[:min(len(body), 100)])))
	return strings.HasPrefix(start, "<!doctype html") || strings.HasPrefix(start, "<html")
}

const byteOrderMark = "\uFEFF"

func needsPath(doc []byte) error {
	return fault.Garbled("the app answers in JSON: "+string(doc), doc).
		With(fault.Fatal, `set its "reply" to the path of the text`)
}

func (c *call) httpRequest(ctx context.Context) (*http.Request, error) {
	body, err := json.Marshal(c.body.fill(c.values))
	if err != nil {
		return nil, err
	}
	address := c.values.expand(c.cfg.URL, func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") })
	method := cmp.Or(strings.ToUpper(c.cfg.Method), http.MethodPost)
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "astray")
	for name, value := range c.cfg.Headers {
		if value = c.values.expand(value, nil); value != "" {
			req.Header.Set(name, value)
		}
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	return req, nil
}

// advise rewords for an application what a fault says to do about a model.
func (c *call) advise(e *fault.Error) error {
	switch e.Status {
	case http.StatusNotFound, http.StatusGone, http.StatusMethodNotAllowed:
		if c.cfg.Stateful && !c.first {
			return e.With(fault.Transient, "the app may have forgotten the conversation")
		}
		return e.With(fault.Fatal, "check the app's url and method")
	}
	if e.Advice == fault.CheckKey {
		return e.With(e.Class, "check the app's headers")
	}
	return e
}
