package anthropic

import (
	"cmp"
	"context"
	"net/http"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/astray-eval/astray/internal/model/wire"
)

// Relay implements [wire.Relay]. A configured version of the API overrules the request's.
func (c *client) Relay(ctx context.Context, req wire.Relayed) (resp *http.Response, _ error) {
	own := wire.Object{"model": c.Name}
	extra := c.Extra
	if req.Path != "messages" { // counting tokens takes few of a reply's settings
		extra = nil
	}
	if thinking, _ := extra["thinking"].(wire.Object); thinking["type"] != nil {
		own["thinking"] = nil // the request's may be of another type, whose fields this one refuses
	}
	if level, off := effortLevel(c.ReasoningEffort); off {
		own["thinking"] = thinkingOff
	} else if level != "" {
		own["output_config"] = wire.Object{"effort": level}
	}
	body, err := req.Encode(own, extra)
	if err == nil {
		version := option.WithHeader("Anthropic-Version", cmp.Or(c.APIVersion, req.Version, defaultVersion))
		err = (&sdk.Client{Options: c.service.Options}).Post(ctx, "v1/"+req.Path, body, &resp, version)
	}
	return resp, wire.Cause(err)
}
