package local

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/tidwall/sjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

// toolUse is a conversation in which a tool, its call and its result each have a word of their own.
const toolUse = `{
	"tools": [{"type": "function", "function": {"name": "look_up", "description": "Looks up a word.",
		"parameters": {"type": "object", "properties": {"word": {"type": "string"}}}}},
		{"type": "function", "function": {"name": "probe_tool", "description": "Does nothing.",
		"parameters": {"type": "object", "properties": {"word": {"type": "string"}}}}}],
	"messages": [
		{"role": "user", "content": "Look it up."},
		{"role": "assistant", "content": "", "tool_calls": [{"id": "call00000", "type": "function",
			"function": {"name": "look_up", "arguments": "{\"word\": \"probe_call\"}"}}]},
		{"role": "tool", "tool_call_id": "call00000", "content": "probe_result"}]}`

// CheckTools returns the client that newClient makes of cfg. A request with tools
// stops the run if its server is llama-server and the model would not see them: that
// server leaves out in silence whatever the model's chat template has no place for.
//
// Unless isLlama says so beforehand, the server is known by the header of its
// responses. Other servers get no extra request.
func CheckTools(cfg wire.Config, isLlama bool, newClient func(wire.Config) chat.Model, warn func(string)) chat.Model {
	c := &toolCheck{Config: cfg, warn: warn}
	c.isLlama.Store(isLlama)
	cfg.HTTP = &http.Client{Transport: c}
	c.next = newClient(cfg)
	return c
}

type toolCheck struct {
	wire.Config
	next             chat.Model
	warn             func(string)
	isLlama, checked atomic.Bool
}

// RoundTrip carries the requests of next.
func (c *toolCheck) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := c.HTTP.Transport.RoundTrip(req)
	if err == nil && resp.Header.Get("Server") == "llama.cpp" {
		c.isLlama.Store(true)
	}
	return resp, err
}

func (c *toolCheck) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	if len(req.Tools) == 0 {
		return c.next.Complete(ctx, req)
	}
	if err := c.check(ctx); err != nil {
		return chat.Reply{}, err
	}
	reply, err := c.next.Complete(ctx, req)
	if err != nil {
		return reply, err
	}
	if err := c.check(ctx); err != nil { // this may have been the server's first response
		return chat.Reply{Usage: reply.Usage}, err
	}
	return reply, nil
}

func (c *toolCheck) check(ctx context.Context) error {
	const advice = "use a model that was made for tools, such as local/HuggingFaceTB/SmolLM3-3B"
	if !c.isLlama.Load() || c.checked.Load() {
		return nil
	}
	prompt, err := c.applyTemplate(ctx)
	switch f := fault.As(err); {
	case err == nil:
		if what := missingFrom(prompt); what != "" {
			return &fault.Error{Class: fault.Fatal, Unsent: true, Advice: advice,
				Message: "its chat template has no place for " + what + ", so the model would not see them"}
		}
	case f == nil || f.Status == 0 || f.Status > http.StatusNotImplemented || f.Class == fault.Throttled:
		return err
	case f.Invalid() || f.Status == http.StatusInternalServerError:
		return f.With(fault.Fatal, "its chat template fails on a conversation with tools: "+advice)
	case !c.checked.Swap(true): // a gateway may pass on only the API's own paths
		c.warn(fmt.Sprintf("is behind a llama-server that does not show its chat template (HTTP %d). "+
			"If that has no place for tools, the model never sees them", f.Status))
	}
	c.checked.Store(true)
	return nil
}

// applyTemplate returns the server's response with the prompt that it makes of toolUse.
func (c *toolCheck) applyTemplate(ctx context.Context) (string, error) {
	address := strings.TrimSuffix(c.BaseURL, "/v1") + "/apply-template"
	body, _ := sjson.Set(toolUse, "model", c.Name) // toolUse is an object
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	req.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		req.Header.Set("Authorization", "Bearer "+c.Key)
	}
	for name, value := range c.Header {
		req.Header.Set(name, value)
	}
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return "", wire.Cause(err)
	}
	defer func() { _ = resp.Body.Close() }()
	prompt, err := io.ReadAll(resp.Body)
	return string(prompt), err
}

// missingFrom names a part of toolUse that its prompt lacks, or returns "".
func missingFrom(prompt string) string {
	for _, part := range []struct{ word, what string }{
		{"probe_tool", "tools"}, {"probe_call", "its calls of tools"}, {"probe_result", "the results of tools"},
	} {
		if !strings.Contains(prompt, part.word) {
			return part.what
		}
	}
	return ""
}
