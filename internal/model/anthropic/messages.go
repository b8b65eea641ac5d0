package anthropic

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// encodeMessages lifts out the system messages, and joins neighbours of one role.
func (c *client) encodeMessages(req chat.Request, unsent *wire.Unsent) (
	system []sdk.TextBlockParam, turns []sdk.MessageParam, _ error,
) {
	var last *[]sdk.ContentBlockParamUnion // the content of the last of turns
	for _, m := range req.Messages {
		if m.Role != chat.Tool { // no other message is a block of its own
			for name := range m.Anthropic {
				unsent.Add("messages." + name)
			}
		}
		blocks, err := c.encodeBlocks(m)
		if err != nil {
			return nil, nil, err
		}
		if wire.IsSystem(m.Role) {
			if slices.ContainsFunc(m.Parts, func(p chat.Part) bool { return p.ImageURL != "" }) {
				return nil, nil, wire.Unsendable("this provider takes only text in a system message")
			}
			for _, b := range blocks {
				system = append(system, param.Override[sdk.TextBlockParam](b))
			}
			continue
		}
		if len(blocks) == 0 {
			blocks = append(blocks, sdk.NewTextBlock(wire.Placeholder))
		}
		switch assistant := m.Role == chat.Assistant; {
		case last != nil && assistant == (turns[len(turns)-1].OfAssistant != nil):
			*last = append(*last, blocks...)
		case assistant:
			turns = append(turns, sdk.NewAssistantMessage(blocks...))
			last = &turns[len(turns)-1].OfAssistant.Content
		default:
			turns = append(turns, sdk.NewUserMessage(blocks...))
			last = &turns[len(turns)-1].OfUser.Content
		}
	}
	if last != nil && !hasCacheMarks(req) {
		markForCache(&(*last)[len(*last)-1])
	}
	return system, turns, nil
}

const cacheField = "cache_control"

// hasCacheMarks reports whether the caller has said what to cache. The API takes only
// four marks, so none is then added.
func hasCacheMarks(req chat.Request) bool {
	marked := wire.Present(req.Anthropic[cacheField])
	note := func(fields chat.Fields) { marked = marked || wire.Present(fields[cacheField]) }
	for _, t := range req.Tools {
		note(t.Anthropic)
	}
	for _, m := range req.Messages {
		note(m.Anthropic)
		for _, p := range m.Parts {
			note(p.Anthropic)
		}
		for _, call := range m.ToolCalls {
			note(call.Anthropic)
		}
	}
	return marked
}

// markForCache marks the end of the history, so that the next turn rereads it cheaply.
func markForCache(b *sdk.ContentBlockParamUnion) {
	if mark := b.GetCacheControl(); mark != nil {
		*mark = sdk.NewCacheControlEphemeralParam()
	} else {
		*b = extended(*b, chat.Fields{cacheField: json.RawMessage(`{"type":"ephemeral"}`)})
	}
}

func (c *client) encodeBlocks(m chat.Message) ([]sdk.ContentBlockParamUnion, error) {
	if state := wire.StateOf[[]block](c.Config, m); state != nil {
		return restore(m, state)
	}
	blocks, err := encodeParts(m)
	if err != nil {
		return nil, err
	}
	if m.Role == chat.Tool {
		result := &sdk.ToolResultBlockParam{ToolUseID: m.ToolCallID}
		for _, b := range blocks {
			result.Content = append(result.Content, param.Override[sdk.ToolResultBlockParamContentUnion](b))
		}
		return []sdk.ContentBlockParamUnion{extended(sdk.ContentBlockParamUnion{OfToolResult: result}, m.Anthropic)}, nil
	}
	calls, err := encodeCalls(m.ToolCalls)
	return append(blocks, calls...), err
}

func encodeParts(m chat.Message) (blocks []sdk.ContentBlockParamUnion, _ error) {
	parts := m.Parts
	if len(parts) == 0 {
		parts = []chat.Part{{Text: m.Content}}
	}
	for _, p := range parts {
		var b sdk.ContentBlockParamUnion
		switch mediaType, data, inline := wire.DataURL(p.ImageURL); {
		case wire.AnthropicBlock(p) != "":
			blocks = append(blocks, param.Override[sdk.ContentBlockParamUnion](p.Anthropic))
			continue
		case inline:
			b = sdk.NewImageBlockBase64(mediaType, data)
		case p.ImageURL != "":
			b = sdk.NewImageBlock(sdk.URLImageSourceParam{URL: p.ImageURL})
		case strings.TrimSpace(p.Text) != "":
			b = sdk.NewTextBlock(p.Text)
		default: // blank text is refused
			if err := wire.CheckPart(p); err != nil {
				return nil, err
			}
			continue
		}
		blocks = append(blocks, extended(b, p.Anthropic))
	}
	return blocks, nil
}

func encodeCalls(calls []chat.ToolCall) (blocks []sdk.ContentBlockParamUnion, _ error) {
	for _, call := range calls {
		input, err := wire.Arguments(call)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, extended(sdk.NewToolUseBlock(call.ID, input, call.Name), call.Anthropic))
	}
	return blocks, nil
}
