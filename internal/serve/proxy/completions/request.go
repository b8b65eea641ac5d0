package completions

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// Decode implements [api.Codec]. Fields that a [chat.Request] has no place for
// stay in its Extra, and in those of its messages.
func (Codec) Decode(body chat.Fields, forwarded bool) (*api.Request, error) {
	var (
		req, f   = api.NewRequest(body, forwarded)
		messages []chat.Fields
		tools    []json.RawMessage
		n        = 1
		newLimit int
	)
	f.Take("messages", &messages, "a list of objects")
	f.Take("tools", &tools, "a list")
	f.Take("max_tokens", &req.MaxTokens, "a whole number")
	f.Take("max_completion_tokens", &newLimit, "a whole number")
	f.Take("seed", &req.Seed, "a whole number")
	f.Take("n", &n, "a whole number")
	f.Object("stream_options") // which the encoder reads
	switch {
	case f.Err != nil:
		return nil, f.Err
	case len(messages) == 0:
		return nil, errors.New("messages must hold at least one message")
	case n != 1 && !forwarded:
		return nil, errors.New("n must be 1: this proxy returns one choice, so send a request for each")
	}
	req.MaxTokens, req.Extra = cmp.Or(newLimit, req.MaxTokens), f.Unknown()
	var messageErr, toolErr error
	req.Messages, messageErr = api.Each("messages", messages, decodeMessage)
	req.Tools, toolErr = api.Each("tools", tools, decodeTool)
	return req, cmp.Or(messageErr, toolErr)
}

func decodeMessage(raw chat.Fields) (chat.Message, error) {
	var (
		f     = api.Fields{Rest: raw}
		m     chat.Message
		parts []json.RawMessage
		calls []chat.Fields
	)
	f.Take("role", &m.Role, "a string")
	if content := raw["content"]; len(content) > 0 && content[0] == '[' {
		f.Take("content", &parts, "a list of parts")
	} else {
		f.Take("content", &m.Content, "a string or a list of parts")
	}
	f.Take("tool_call_id", &m.ToolCallID, "a string")
	f.Take("tool_calls", &calls, "a list of objects")
	switch m.Role {
	case chat.System, chat.User, chat.Assistant, chat.Tool, "function":
	case "developer": // OpenAI takes the two alike, and other APIs know only one
		m.Role = chat.System
	default:
		return m, errors.New("role must be system, developer, user, assistant or tool")
	}
	var partErr, callErr error
	m.Parts, partErr = api.Each("content", parts, decodePart)
	m.ToolCalls, callErr = api.Each("tool_calls", calls, decodeCall)
	if m.Extra = f.Unknown(); m.Parts != nil {
		m.Content = api.TextOf(m.Parts)
	}
	return m, cmp.Or(f.Err, partErr, callErr)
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

func decodeCall(raw chat.Fields) (chat.ToolCall, error) {
	var (
		f        = api.Fields{Rest: raw}
		id       string
		function struct{ Name, Arguments string }
	)
	f.Take("id", &id, "a string")
	f.Take("function", &function, "an object whose name and arguments are strings")
	if function.Name != "" {
		delete(raw, "type")
	}
	delete(raw, "index") // left over from the stream that the client put it together from
	return chat.ToolCall{ID: id, Name: function.Name, Arguments: function.Arguments, Extra: f.Unknown()}, f.Err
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
