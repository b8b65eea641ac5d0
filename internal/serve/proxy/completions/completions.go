// Package completions is the proxy's codec for OpenAI's Chat Completions API.
package completions

import (
	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// Codec is an [api.Codec].
type Codec struct{}

// Error implements [api.Codec].
func (Codec) Error(f *api.Failure) object { return object{"error": f.OpenAI()} }

// ErrorEvent implements [api.Codec].
func (c Codec) ErrorEvent(f *api.Failure) (string, object) { return "", c.Error(f) }

// Observe implements [api.Codec].
func (Codec) Observe(data gjson.Result, reply *api.Observed) api.Progress {
	if u := data.Get("usage"); u.IsObject() {
		reply.Usage = wire.Metered(int(u.Get("prompt_tokens").Int()), 0, 0, int(u.Get("completion_tokens").Int()))
	}
	choice := data.Get("choices.0")
	reply.Text = append(reply.Text, choice.Get("delta.content").Str+choice.Get("message.content").Str...)
	return api.Progress{
		Done:   data.Raw == endMarker || choice.Get("finish_reason").Str != "",
		Failed: data.Get("error").Type != gjson.Null,
	}
}
