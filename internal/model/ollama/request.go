package ollama

import (
	"cmp"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

type message struct {
	Role       chat.Role     `json:"role"`
	Content    string        `json:"content"`
	Thinking   string        `json:"thinking,omitempty"`
	Images     []string      `json:"images,omitempty"`
	ToolCalls  []wire.Object `json:"tool_calls,omitempty"`
	ToolName   string        `json:"tool_name,omitempty"`
	ToolCallID string        `json:"tool_call_id,omitempty"`
}

func (c client) body(req chat.Request) ([]byte, error) {
	messages, names := make([]message, len(req.Messages)), wire.ToolNames(req.Messages)
	for i, m := range req.Messages {
		var err error
		if messages[i], err = encodeMessage(m, names[m.ToolCallID]); err != nil {
			return nil, err
		}
		messages[i].Thinking = wire.StateOf[string](c.Config, m)
	}
	common := wire.CommonFields(req.Extra)
	body := wire.Object{
		"model": c.Name, "messages": messages, "stream": req.Stream != nil, "options": c.options(req, common),
		"truncate": false, "shift": false, // a history that does not fit is an error
	}
	if len(req.Tools) > 0 && common.ToolChoice != "none" {
		body["tools"] = wire.Tools(req.Tools)
	}
	if len(req.Schema) > 0 {
		body["format"] = req.Schema
	}
	switch c.ReasoningEffort {
	case "":
	case "none", "false":
		body["think"] = false
	case "true":
		body["think"] = true
	default:
		body["think"] = c.ReasoningEffort
	}
	wire.Merge(body, c.Extra)
	return wire.Encode(body)
}

func (c client) options(req chat.Request, common wire.Common) wire.Object {
	options := wire.Object{"num_ctx": cmp.Or(c.ContextSize, DefaultContextSize)}
	if req.Temperature != nil {
		options["temperature"] = *req.Temperature
	}
	if req.MaxTokens > 0 {
		options["num_predict"] = req.MaxTokens
	}
	if req.Seed != nil {
		options["seed"] = wire.Seed32(*req.Seed)
	}
	if common.TopP != nil {
		options["top_p"] = *common.TopP
	}
	if len(common.Stop) > 0 {
		options["stop"] = common.Stop
	}
	return options
}

func encodeMessage(m chat.Message, toolName string) (message, error) {
	encoded := message{Role: m.Role, ToolName: toolName, ToolCallID: m.ToolCallID}
	if wire.IsSystem(m.Role) {
		encoded.Role = chat.System
	}
	parts, err := wire.Parts(m)
	if err != nil {
		return message{}, err
	}
	for _, p := range parts {
		switch _, data, inline := wire.DataURL(p.ImageURL); {
		case inline:
			encoded.Images = append(encoded.Images, data)
		case p.ImageURL != "":
			return message{}, wire.Unsendable("Ollama takes images only as base64 data: URLs")
		case encoded.Content != "":
			encoded.Content += "\n" + p.Text
		default:
			encoded.Content = p.Text
		}
	}
	for _, call := range m.ToolCalls {
		arguments, err := wire.Arguments(call)
		if err != nil {
			return message{}, err
		}
		encoded.ToolCalls = append(encoded.ToolCalls, wire.Object{"id": call.ID, "function": wire.Object{"name": call.Name, "arguments": arguments}})
	}
	return encoded, nil
}
