package proxy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/chat"
)

// maxValues bounds the JSON values in a request, each of which takes far more
// memory decoded than the two bytes that it can be written in.
const maxValues = 500_000

// A request is the body of a chat completion.
type request struct {
	chat.Request
	stream, streamUsage bool
}

// decode reads a request. Fields that a [chat.Request] has no place for stay
// in its Extra, and in those of its messages.
func decode(body []byte) (request, error) {
	if len(body) > maxValues && countValues(body) > maxValues {
		return request{}, fmt.Errorf("the request holds over %d JSON values", maxValues)
	}
	var f fields
	if err := json.Unmarshal(body, &f.rest); err != nil {
		return request{}, fmt.Errorf("the body must be a JSON object: %w", err)
	}
	var (
		req           request
		messages      []chat.Fields
		tools         []json.RawMessage
		n             = 1
		newLimit      int
		streamOptions struct {
			IncludeUsage bool `json:"include_usage"`
		}
	)
	f.take("model", new(string), "a string") // the proxy has one model, whatever it is called
	f.take("messages", &messages, "a list of objects")
	f.take("tools", &tools, "a list")
	f.take("temperature", &req.Temperature, "a number")
	f.take("max_tokens", &req.MaxTokens, "a whole number")
	f.take("max_completion_tokens", &newLimit, "a whole number")
	f.take("seed", &req.Seed, "a whole number")
	f.take("n", &n, "a whole number")
	f.take("stream", &req.stream, "true or false")
	f.take("stream_options", &streamOptions, "an object")
	switch {
	case f.err != nil:
		return request{}, f.err
	case len(messages) == 0:
		return request{}, errors.New("messages must hold at least one message")
	case n != 1:
		return request{}, errors.New("n must be 1: this proxy returns one choice, so send a request for each")
	}
	req.MaxTokens, req.streamUsage = cmp.Or(newLimit, req.MaxTokens), streamOptions.IncludeUsage
	req.Extra = f.unknown()
	var messageErr, toolErr error
	req.Messages, messageErr = each("messages", messages, decodeMessage)
	req.Tools, toolErr = each("tools", tools, decodeTool)
	return req, cmp.Or(messageErr, toolErr)
}

func decodeMessage(raw chat.Fields) (chat.Message, error) {
	var (
		f     = fields{rest: raw}
		m     chat.Message
		parts []json.RawMessage
		calls []chat.Fields
	)
	f.take("role", &m.Role, "a string")
	if content := raw["content"]; len(content) > 0 && content[0] == '[' {
		f.take("content", &parts, "a list of parts")
	} else {
		f.take("content", &m.Content, "a string or a list of parts")
	}
	f.take("tool_call_id", &m.ToolCallID, "a string")
	f.take("tool_calls", &calls, "a list of objects")
	switch m.Role {
	case chat.System, chat.User, chat.Assistant, chat.Tool, "function":
	case "developer": // OpenAI takes the two alike, and other APIs know only one
		m.Role = chat.System
	default:
		return m, errors.New("role must be system, developer, user, assistant or tool")
	}
	var partErr, callErr error
	m.Parts, partErr = each("content", parts, decodePart)
	m.ToolCalls, callErr = each("tool_calls", calls, decodeCall)
	if m.Extra = f.unknown(); m.Parts != nil {
		m.Content = textOf(m.Parts)
	}
	return m, cmp.Or(f.err, partErr, callErr)
}

func decodePart(raw json.RawMessage) (chat.Part, error) {
	var part struct {
		Type, Text string
		Image      json.RawMessage `json:"image_url"`
	}
	if json.Unmarshal(raw, &part) != nil || part.Type == "" {
		return chat.Part{}, errors.New("a part must be an object with a type")
	}
	var image struct{ URL string }
	if part.Image != nil && json.Unmarshal(part.Image, &image) != nil && json.Unmarshal(part.Image, &image.URL) != nil {
		return chat.Part{}, errors.New("image_url must be an object with a url")
	}
	return chat.Part{Text: part.Text, ImageURL: image.URL, Raw: raw}, nil
}

func textOf(parts []chat.Part) string {
	var texts []string
	for _, p := range parts {
		if p.Text != "" {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func decodeCall(raw chat.Fields) (chat.ToolCall, error) {
	var (
		f        = fields{rest: raw}
		id       string
		function struct{ Name, Arguments string }
	)
	f.take("id", &id, "a string")
	f.take("function", &function, "an object whose name and arguments are strings")
	if function.Name != "" {
		delete(raw, "type")
	}
	delete(raw, "index") // left over from the stream that the client put it together from
	return chat.ToolCall{ID: id, Name: function.Name, Arguments: function.Arguments, Extra: f.unknown()}, f.err
}

func decodeTool(raw json.RawMessage) (chat.ToolSpec, error) {
	var tool struct {
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
	if json.Unmarshal(raw, &tool) != nil {
		return chat.ToolSpec{}, errors.New("a tool must be an object, and its name and description strings")
	}
	fn := tool.Function
	return chat.ToolSpec{Name: fn.Name, Description: fn.Description, Parameters: fn.Parameters, Raw: raw}, nil
}

// schemaOf returns the JSON Schema in a response_format, for the providers
// that cannot be handed the field itself.
func schemaOf(format json.RawMessage) json.RawMessage {
	var f struct {
		JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
	}
	if format == nil || json.Unmarshal(format, &f) != nil {
		return nil
	}
	return f.JSONSchema.Schema
}

// fields takes a JSON object apart, and remembers the first fault.
type fields struct {
	rest chat.Fields
	err  error
}

// take moves a field into v. One that is absent or null leaves v as it is.
func (f *fields) take(key string, v any, want string) {
	if raw, ok := f.rest[key]; ok && json.Unmarshal(raw, v) != nil && f.err == nil {
		f.err = fmt.Errorf("%s must be %s", key, want)
	}
	delete(f.rest, key)
}

// unknown returns the fields that were not taken, or nil.
func (f *fields) unknown() chat.Fields {
	if len(f.rest) == 0 {
		return nil
	}
	return f.rest
}

// each decodes the items of the named list.
func each[In, Out any](name string, items []In, decode func(In) (Out, error)) ([]Out, error) {
	var decoded []Out
	for i, item := range items {
		v, err := decode(item)
		if err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", name, i, err)
		}
		decoded = append(decoded, v)
	}
	return decoded, nil
}

// countValues counts, near enough, the values in a JSON text.
func countValues(text []byte) (n int) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			n++
		}
	}
	return n
}
