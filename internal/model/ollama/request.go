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

// body translates req, and takes out of unsent what it has translated.
func (c client) body(req chat.Request, unsent *wire.Unsent) ([]byte, error) {
	messages, names := make([]message, len(req.Messages)), wire.ToolNames(req.Messages)
	for i, m := range req.Messages {
		var err error
		if messages[i], err = encodeMessage(m, names[m.ToolCallID]); err != nil {
			return nil, err
		}
		messages[i].Thinking = wire.StateOf[string](c.Config, m)
	}
	body := wire.Object{
		"model": c.Name, "messages": messages, "stream": req.Stream != nil, "options": c.options(req, unsent),
		"truncate": false, "shift": false, // a history that does not fit is an error
	}
	mode, _ := unsent.ToolChoice("auto", "none")
	if functions := wire.Functions(req.Tools); len(functions) > 0 && mode != "none" {
		for i, t := range functions {
			functions[i].Parameters, functions[i].Raw = plainSchema(t.Parameters), nil
		}
		body["tools"] = wire.Tools(functions)
	}
	if unsent.Format(req, true) {
		body["format"] = "json"
	}
	if len(req.Schema) > 0 {
		body["format"] = req.Schema
	}
	switch effort := unsent.Effort(c.Config); effort {
	case "":
	case "none", "false":
		body["think"] = false
	case "true":
		body["think"] = true
	default:
		body["think"] = effort
	}
	wire.Merge(body, c.Extra)
	return wire.Encode(body)
}

func (c client) options(req chat.Request, unsent *wire.Unsent) wire.Object {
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
	sampling := unsent.Sampling()
	if sampling.TopP != nil {
		options["top_p"] = *sampling.TopP
	}
	if sampling.TopK != nil {
		options["top_k"] = *sampling.TopK
	}
	if len(sampling.Stop) > 0 {
		options["stop"] = sampling.Stop
	}
	for _, name := range [...]string{"min_p", "frequency_penalty", "presence_penalty"} {
		var value float64
		if unsent.Take(name, &value) {
			options[name] = value
		}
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
		function := wire.Object{"name": call.Name, "arguments": arguments}
		encoded.ToolCalls = append(encoded.ToolCalls, wire.Object{"id": call.ID, "function": function})
	}
	return encoded, nil
}
