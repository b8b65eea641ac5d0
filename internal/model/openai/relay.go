package openai

import (
	"bytes"
	"context"
	"net/http"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/astray-eval/astray/internal/model/wire"
)

// Relay implements [wire.Relay].
func (c *client) Relay(ctx context.Context, req wire.Relayed) (*http.Response, error) {
	own := wire.Object{"model": c.Name}
	if c.ReasoningEffort != "" {
		own["reasoning_effort"] = c.ReasoningEffort
	}
	body, err := req.Encode(own, c.Extra)
	if err != nil {
		return nil, err
	}
	var resp *http.Response
	err = c.sdk.Post(ctx, req.Path, body, &resp)
	return resp, wire.Cause(err)
}

// ReadEvents calls each, which may keep what it is given, for the events of any API's stream.
func ReadEvents(resp *http.Response, each func(wire.Event) error) error {
	events := ssestream.NewDecoder(resp)
	for events.Next() {
		e := events.Event()
		if data := bytes.TrimSpace(e.Data); len(data) > 0 {
			if err := each(wire.Event{Name: e.Type, Data: bytes.Clone(data)}); err != nil {
				return err
			}
		}
	}
	return events.Err()
}
