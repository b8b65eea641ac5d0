// Package ollama speaks Ollama's own API. Its imitation of OpenAI's will not
// do, as it drops the oldest turns of a long history in silence.
package ollama

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

// DefaultContextSize is asked for in place of Ollama's own default, which
// many conversations outgrow.
const DefaultContextSize = 16384

type client struct{ wire.Config }

// New returns a model that Ollama serves.
func New(cfg wire.Config) chat.Model {
	cfg.BaseURL = strings.TrimSuffix(strings.TrimSuffix(cfg.BaseURL, "/v1"), "/api")
	return client{cfg}
}

func (c client) Complete(ctx context.Context, req chat.Request) (chat.Reply, error) {
	unsent := wire.UnsentOf(req)
	body, err := c.body(req, unsent)
	if err != nil {
		return chat.Reply{}, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.BaseURL+"/api/chat", bytes.NewReader(body))
	if err != nil {
		return chat.Reply{}, err
	}
	post.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		post.Header.Set("Authorization", "Bearer "+c.Key)
	}
	resp, err := c.HTTP.Do(post)
	if err != nil {
		return chat.Reply{}, c.advise(wire.Cause(err))
	}
	defer resp.Body.Close()
	reply, err := c.read(resp, req.Stream, wire.EarlyStateOf(ctx))
	if err != nil {
		return reply, c.advise(err)
	}
	reply.Dropped = unsent.Names()
	return reply, nil
}

func (c client) advise(err error) error {
	switch f := fault.As(err); {
	case f == nil:
	case f.Status == http.StatusNotFound && f.Says("model"):
		return f.With(fault.Fatal, "check the name, or get the model with `ollama pull "+c.Name+"`")
	case f.Class == fault.Overflow, f.Says("exceeds the context length", "exceeds the available context"):
		return f.With(fault.Overflow, "raise the model's context_size in astray.yaml")
	}
	return err
}

// A chunk is a whole response, or one line of a stream.
type chunk struct {
	Model   string
	Message struct {
		Content, Thinking string
		ToolCalls         []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
		} `json:"tool_calls"`
	}
	Done       bool
	DoneReason string `json:"done_reason"`
	Input      int    `json:"prompt_eval_count"`
	Cached     int    `json:"prompt_eval_cached_count"`
	Output     int    `json:"eval_count"`
	Error      json.RawMessage
}

func (c client) read(resp *http.Response, stream func(chat.Delta) error, early wire.EarlyState) (chat.Reply, error) {
	var reply chat.Reply
	var text, reasoning strings.Builder
	for lines := json.NewDecoder(resp.Body); ; {
		piece, err := next(lines)
		if err != nil {
			return chat.Reply{}, err
		}
		m := piece.Message
		reply.Model = cmp.Or(piece.Model, reply.Model)
		text.WriteString(m.Content)
		reasoning.WriteString(m.Thinking)
		deltas := []chat.Delta{{Reasoning: m.Thinking}, {Text: m.Content}}
		for _, said := range m.ToolCalls {
			call := chat.ToolCall{ID: wire.CallID(said.ID), Name: said.Function.Name, Arguments: "{}"}
			if wire.Present(said.Function.Arguments) {
				call.Arguments = string(said.Function.Arguments)
			}
			deltas = append(deltas, chat.Delta{ToolCall: &call, Index: len(reply.ToolCalls)})
			reply.ToolCalls = append(reply.ToolCalls, call)
		}
		if len(m.ToolCalls) > 0 || piece.Done && len(reply.ToolCalls) > 0 {
			early.Tell(reasoning.Len(), func() json.RawMessage { return c.state(reasoning.String(), chat.Usage{}) })
		}
		if err := wire.Emit(stream, deltas...); err != nil {
			return chat.Reply{}, err
		}
		if piece.Done {
			wire.Finish(resp)
			reply.Text, reply.Reasoning = text.String(), reasoning.String()
			return c.done(reply, piece)
		}
	}
}

func (c client) state(reasoning string, u chat.Usage) json.RawMessage {
	if reasoning == "" {
		return nil
	}
	return c.NewState(reasoning, u)
}

// done adds to a reply what its last chunk says.
func (c client) done(reply chat.Reply, last chunk) (chat.Reply, error) {
	reply.Usage = wire.Metered(last.Input, last.Cached, 0, last.Output)
	reply.State = c.state(reply.Reasoning, reply.Usage)
	if last.DoneReason == "stop" && len(reply.ToolCalls) > 0 {
		return wire.Conclude(reply, string(chat.CalledTools))
	}
	return wire.Conclude(reply, last.DoneReason)
}

func next(lines *json.Decoder) (c chunk, _ error) {
	var line json.RawMessage
	switch err := lines.Decode(&line); {
	case fault.As(err) != nil:
		return c, err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return c, wire.Unfinished()
	case err != nil:
		return c, fault.Garbled("the response is not JSON: "+err.Error(), nil)
	}
	if err := wire.Decode(line, &c); err != nil {
		return c, err
	}
	if wire.Present(c.Error) {
		return c, fault.FromBody(line)
	}
	return c, nil
}
