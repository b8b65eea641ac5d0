package wire

// This file serves the APIs whose format is not OpenAI's.

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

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
	return &fault.Error{Status: http.StatusBadRequest, Type: "invalid_request_error",
		Message: fmt.Sprintf(format, args...), Unsent: true}
}

// DataURL splits a base64 data: URL.
func DataURL(url string) (mediaType, base64 string, ok bool) {
	rest, ok := strings.CutPrefix(url, "data:")
	if !ok {
		return "", "", false
	}
	return strings.Cut(rest, ";base64,")
}

// Placeholder stands in for an empty message where an API refuses one.
const Placeholder = "(no reply)"

// IsSystem reports whether a role gives instructions, by either of OpenAI's names for that.
func IsSystem(role chat.Role) bool { return role == chat.System || role == "developer" }

// Parts returns a message's content as text and images, for an API that takes nothing else.
// Any other content is an error, since the model would answer without it.
func Parts(m chat.Message) ([]chat.Part, error) {
	if len(m.Parts) == 0 {
		return []chat.Part{{Text: m.Content}}, nil
	}
	for _, p := range m.Parts {
		if err := CheckPart(p); err != nil {
			return nil, err
		}
	}
	return m.Parts, nil
}

// CheckPart returns an error if a part is neither text nor an image.
func CheckPart(p chat.Part) error {
	if p.Text != "" || p.ImageURL != "" {
		return nil
	}
	if kind := cmp.Or(gjson.GetBytes(p.Raw, "type").Str, "text"); kind != "text" {
		return Unsendable("this provider takes text and images, but no content of type %q", kind)
	}
	return nil
}

// ToolNames returns the function that each tool call in messages named, by the call's id.
func ToolNames(messages []chat.Message) map[string]string {
	names := map[string]string{}
	for _, m := range messages {
		for _, call := range m.ToolCalls {
			names[call.ID] = call.Name
		}
	}
	return names
}

// CallID returns id, or a new one for an API that gives its tool calls none.
func CallID(id string) string {
	if id == "" {
		return "call_" + rand.Text()
	}
	return id
}

// Seed32 fits a seed to an API that holds it in 32 bits, and takes -1 for "random".
func Seed32(seed int64) int32 { return int32(seed & math.MaxInt32) }
