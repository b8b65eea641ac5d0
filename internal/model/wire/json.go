package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// An Object is a JSON object on its way out.
type Object = map[string]any

// Merge sets the fields of extra in o, going into objects that both have.
// A nil value removes a field. Only o itself is changed.
func Merge(o, extra Object) {
	for key, value := range extra {
		old, had := o[key].(Object)
		inner, has := value.(Object)
		switch {
		case value == nil:
			delete(o, key)
		case had && has:
			old = maps.Clone(old)
			Merge(old, inner)
			o[key] = old
		default:
			o[key] = value
		}
	}
}

// Encode returns the JSON of a request's body.
func Encode(body Object) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(body); err != nil {
		return nil, fmt.Errorf("encoding the request: %w", err)
	}
	return buf.Bytes(), nil
}

// Decode fills v from a response or one of its events.
func Decode(data []byte, v any) error {
	if err := json.Unmarshal(data, v); err != nil {
		return fault.Garbled("the response is not in this API's format: "+err.Error(), data)
	}
	return nil
}

// Present reports whether a JSON field was there and not null.
func Present(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

// Unfinished is the fault of a stream that ends without its marker.
func Unfinished() error { return fault.Garbled("the stream ended before the reply did", nil) }

// Emit passes the deltas that hold anything on to a request's Stream, if it has one.
func Emit(stream func(chat.Delta) error, deltas ...chat.Delta) error {
	for _, d := range deltas {
		if stream == nil || d.Text == "" && d.Reasoning == "" && d.ToolCall == nil && len(d.Extra) == 0 {
			continue
		}
		if err := stream(d); err != nil {
			return err
		}
	}
	return nil
}

// Metered returns the usage of one call. Counts that cannot be right, as when
// a server fills in zeros, leave the tokens unknown.
func Metered(input, cached, written, output int) chat.Usage {
	if input <= 0 || min(cached, written, output) < 0 {
		return chat.Usage{Calls: 1}
	}
	cached = min(cached, input)
	return chat.Usage{Calls: 1, Metered: 1, InputTokens: input, CachedTokens: cached,
		CacheWriteTokens: min(written, input-cached), OutputTokens: output}
}

// Tools returns tools in OpenAI's format, which other APIs have borrowed.
func Tools(tools []chat.ToolSpec) []any {
	encoded := make([]any, 0, len(tools))
	for _, t := range tools {
		if len(t.Raw) > 0 {
			encoded = append(encoded, t.Raw)
			continue
		}
		function := Object{"name": t.Name, "description": t.Description}
		if len(t.Parameters) > 0 {
			function["parameters"] = t.Parameters
		}
		encoded = append(encoded, Object{"type": "function", "function": function})
	}
	return encoded
}
