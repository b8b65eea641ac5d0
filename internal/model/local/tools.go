package local

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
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

// CheckTools wraps next, a client of s, so that a request with tools stops the
// run if the model would not see them. llama-server leaves out in silence
// whatever the model's chat template has no place for.
func (s *Server) CheckTools(next chat.Model) chat.Model {
	var checked atomic.Bool
	return chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		if len(req.Tools) > 0 && !checked.Load() {
			if err := s.checkTemplate(ctx); err != nil {
				return chat.Reply{}, err
			}
			checked.Store(true)
		}
		return next.Complete(ctx, req)
	})
}

func (s *Server) checkTemplate(ctx context.Context) error {
	const advice = "use a model that was made for tools, such as local/HuggingFaceTB/SmolLM3-3B"
	address := strings.TrimSuffix(s.URL, "/v1") + "/apply-template"
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(toolUse))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+s.Key)
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return fault.Lost(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return fault.FromResponse(resp).With(fault.Fatal, "its chat template fails on a conversation with tools: "+advice)
	}
	prompt, err := io.ReadAll(resp.Body)
	if err != nil {
		return fault.Lost(err)
	}
	for _, part := range []struct{ word, what string }{
		{"probe_tool", "tools"}, {"probe_call", "its calls of tools"}, {"probe_result", "the results of tools"},
	} {
		if !strings.Contains(string(prompt), part.word) {
			return &fault.Error{Class: fault.Fatal, Unsent: true, Advice: advice,
				Message: "its chat template has no place for " + part.what + ", so the model would not see them"}
		}
	}
	return nil
}
