// Package responses is the proxy's codec for OpenAI's Responses API.
package responses

import (
	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// Codec is an [api.Codec] and an [api.Splicer].
type Codec struct{}

type object = api.Object

// Error implements [api.Codec].
func (Codec) Error(f *api.Failure) object { return object{"error": f.OpenAI()} }

// ErrorEvent implements [api.Codec]. The API documents the fields at the top, but
// its clients raise an error only for the one inside.
func (Codec) ErrorEvent(f *api.Failure) (string, object) {
	event := f.OpenAI()
	event["type"], event["error"] = "error", f.OpenAI()
	return "error", event
}

// Observe implements [api.Codec].
func (Codec) Observe(data gjson.Result, reply *api.Observed) (p api.Progress) {
	switch kind := data.Get("type").Str; kind {
	case "response.output_text.delta":
		reply.Text = append(reply.Text, data.Get("delta").Str...)
	case "response.completed", "response.incomplete", "response.failed":
		count(data.Get("response.usage"), reply)
		p = api.Progress{Done: true, Failed: kind == "response.failed", NotePath: "response.astray"}
	case "error":
		p.Failed = true
	case "": // a whole response
		for _, text := range data.Get("output.#.content.#.text|@flatten").ForEach {
			reply.Text = append(reply.Text, text.Str...)
		}
		count(data.Get("usage"), reply)
		p.Failed = data.Get("error").IsObject()
	}
	return p
}

func count(usage gjson.Result, reply *api.Observed) {
	if usage.IsObject() {
		reply.Usage = wire.Metered(int(usage.Get("input_tokens").Int()), 0, 0, int(usage.Get("output_tokens").Int()))
	}
}
