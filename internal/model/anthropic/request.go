package anthropic

import (
	"encoding/json"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

type turn struct {
	Role    chat.Role     `json:"role"`
	Content []wire.Object `json:"content"`
}

func (c *client) body(req chat.Request) ([]byte, error) {
	system, turns, err := encodeMessages(req.Messages)
	if err != nil {
		return nil, err
	}
	body := wire.Object{"model": c.Name, "max_tokens": req.MaxTokens, "messages": turns}
	if system != nil {
		body["system"] = system
	}
	if req.Temperature != nil {
		body["temperature"] = *req.Temperature
	}
	if req.Stream != nil || req.MaxTokens > maxUnstreamed {
		body["stream"] = true
	}
	if len(req.Schema) > 0 {
		body["output_config"] = wire.Object{"format": wire.Object{"type": "json_schema", "schema": req.Schema}}
	}
	if c.ReasoningEffort != "" {
		wire.Merge(body, wire.Object{"output_config": wire.Object{"effort": c.ReasoningEffort}})
	}
	common := wire.CommonFields(req.Extra)
	if common.TopP != nil {
		body["top_p"] = *common.TopP
	}
	if len(common.Stop) > 0 {
		body["stop_sequences"] = common.Stop
	}
	if len(req.Tools) > 0 {
		addTools(body, req.Tools, common)
	}
	wire.Merge(body, c.Extra)
	return wire.Encode(body)
}

func addTools(body wire.Object, tools []chat.ToolSpec, common wire.Common) {
	encoded := make([]wire.Object, len(tools))
	for i, t := range tools {
		if !wire.Present(t.Parameters) {
			t.Parameters = json.RawMessage(`{"type":"object"}`)
		}
		encoded[i] = wire.Object{"name": t.Name, "description": t.Description, "input_schema": t.Parameters}
	}
	body["tools"] = encoded
	switch {
	case common.Tool != "":
		body["tool_choice"] = wire.Object{"type": "tool", "name": common.Tool}
	case common.ToolChoice == "required":
		body["tool_choice"] = wire.Object{"type": "any"}
	case common.ToolChoice != "":
		body["tool_choice"] = wire.Object{"type": common.ToolChoice}
	}
}

// encodeMessages lifts out the system messages, joins neighbours of one role,
// and marks the end of the history for caching, so that the next turn rereads it cheaply.
func encodeMessages(messages []chat.Message) (system []wire.Object, turns []turn, _ error) {
	for _, m := range messages {
		blocks, err := encodeBlocks(m)
		if err != nil {
			return nil, nil, err
		}
		if wire.IsSystem(m.Role) {
			system = append(system, blocks...)
			continue
		}
		if len(blocks) == 0 {
			blocks = []wire.Object{{"type": "text", "text": wire.Placeholder}}
		}
		if m.Role != chat.Assistant {
			m.Role = chat.User
		}
		if last := len(turns) - 1; last >= 0 && turns[last].Role == m.Role {
			turns[last].Content = append(turns[last].Content, blocks...)
		} else {
			turns = append(turns, turn{m.Role, blocks})
		}
	}
	if len(turns) > 0 {
		blocks := turns[len(turns)-1].Content
		blocks[len(blocks)-1]["cache_control"] = wire.Object{"type": "ephemeral"}
	}
	return system, turns, nil
}

func encodeBlocks(m chat.Message) ([]wire.Object, error) {
	if m.Role == chat.Tool {
		return []wire.Object{{"type": "tool_result", "tool_use_id": m.ToolCallID, "content": m.Content}}, nil
	}
	parts, err := wire.Parts(m)
	if err != nil {
		return nil, err
	}
	var blocks []wire.Object
	for _, p := range parts {
		if mediaType, data, ok := wire.DataURL(p.ImageURL); ok {
			blocks = append(blocks, wire.Object{"type": "image", "source": wire.Object{"type": "base64", "media_type": mediaType, "data": data}})
		} else if p.ImageURL != "" {
			blocks = append(blocks, wire.Object{"type": "image", "source": wire.Object{"type": "url", "url": p.ImageURL}})
		} else if strings.TrimSpace(p.Text) != "" { // blank text is refused
			blocks = append(blocks, wire.Object{"type": "text", "text": p.Text})
		}
	}
	for _, call := range m.ToolCalls {
		input, err := wire.Arguments(call)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, wire.Object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": input})
	}
	return blocks, nil
}
