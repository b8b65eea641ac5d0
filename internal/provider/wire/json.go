package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/provider/fault"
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

// Emit passes text on to a request's Stream, if there is any of either.
func Emit(stream func(string) error, text string) error {
	if stream == nil || text == "" {
		return nil
	}
	return stream(text)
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

// Arguments returns a tool call's arguments as the JSON object that most APIs insist on.
func Arguments(call chat.ToolCall) (json.RawMessage, error) {
	text := strings.TrimSpace(call.Arguments)
	if text == "" {
		text = "{}"
	}
	if text[0] != '{' || !json.Valid([]byte(text)) {
		return nil, Unsendable("the arguments of tool call %q are not a JSON object", call.Name)
	}
	return json.RawMessage(text), nil
}

// Unsendable is the fault of a request that cannot be put in an API's format.
func Unsendable(format string, args ...any) error {
	return &fault.Error{Status: 400, Type: "invalid_request_error", Message: fmt.Sprintf(format, args...), Unsent: true}
}

// DataURL splits a base64 data: URL.
func DataURL(url string) (mediaType, base64 string, ok bool) {
	rest, ok := strings.CutPrefix(url, "data:")
	if !ok {
		return "", "", false
	}
	return strings.Cut(rest, ";base64,")
}

// Common holds the fields of a request's Extra that other APIs than OpenAI's have a word for.
type Common struct {
	TopP       *float64
	Stop       []string
	ToolChoice string // "auto", "none", "required" or empty
	Tool       string // the one that is required, if any
}

// CommonFields reads extra, and skips what is malformed.
func CommonFields(extra chat.Fields) Common {
	var c Common
	read := func(key string, v any) bool { return Present(extra[key]) && json.Unmarshal(extra[key], v) == nil }
	var topP float64
	if read("top_p", &topP) {
		c.TopP = &topP
	}
	var stop string
	if !read("stop", &c.Stop) && read("stop", &stop) {
		c.Stop = []string{stop}
	}
	var named struct{ Function struct{ Name string } }
	if !read("tool_choice", &c.ToolChoice) && read("tool_choice", &named) {
		c.ToolChoice, c.Tool = "required", named.Function.Name
	}
	return c
}
