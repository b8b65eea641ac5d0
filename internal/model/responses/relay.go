package responses

import (
	"context"
	"net/http"

	"github.com/astray-eval/astray/internal/model/wire"
)

// Relay implements [wire.Relay]. Unlike Complete, it lets the server store the response.
func (c *client) Relay(ctx context.Context, req wire.Relayed) (resp *http.Response, _ error) {
	own := wire.Object{"model": c.Name}
	if c.ReasoningEffort != "" {
		own["reasoning"] = wire.Object{"effort": c.ReasoningEffort}
	}
	body, err := req.Encode(own, c.extra)
	if err == nil {
		err = c.sdk.Post(ctx, req.Path, body, &resp)
	}
	return resp, wire.Cause(err)
}
