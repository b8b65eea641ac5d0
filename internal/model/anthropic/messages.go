package anthropic

import (
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// encodeMessages lifts out the system messages, joins neighbours of one role,
// and marks the end of the history for caching, so that the next turn rereads it cheaply.
func (c *client) encodeMessages(messages []chat.Message) (
	system []sdk.TextBlockParam, turns []sdk.MessageParam, _ error,
) {
	var last *[]sdk.ContentBlockParamUnion // the content of the last of turns
	for _, m := range messages {
		blocks, err := c.encodeBlocks(m)
		if err != nil {
			return nil, nil, err
		}
		if wire.IsSystem(m.Role) {
			for _, b := range blocks {
				if b.OfText == nil {
					return nil, nil, wire.Unsendable("this provider takes only text in a system message")
				}
				system = append(system, *b.OfText)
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
	if last != nil {
		*(*last)[len(*last)-1].GetCacheControl() = sdk.NewCacheControlEphemeralParam()
	}
	return system, turns, nil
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
			part := sdk.ToolResultBlockParamContentUnion{OfText: b.OfText, OfImage: b.OfImage}
			result.Content = append(result.Content, part)
		}
		return []sdk.ContentBlockParamUnion{{OfToolResult: result}}, nil
	}
	calls, err := encodeCalls(m.ToolCalls)
	return append(blocks, calls...), err
}

func encodeParts(m chat.Message) (blocks []sdk.ContentBlockParamUnion, _ error) {
	parts, err := wire.Parts(m)
	for _, p := range parts {
		switch mediaType, data, inline := wire.DataURL(p.ImageURL); {
		case inline:
			blocks = append(blocks, sdk.NewImageBlockBase64(mediaType, data))
		case p.ImageURL != "":
			blocks = append(blocks, sdk.NewImageBlock(sdk.URLImageSourceParam{URL: p.ImageURL}))
		case strings.TrimSpace(p.Text) != "": // blank text is refused
			blocks = append(blocks, sdk.NewTextBlock(p.Text))
		}
	}
	return blocks, err
}

func encodeCalls(calls []chat.ToolCall) (blocks []sdk.ContentBlockParamUnion, _ error) {
	for _, call := range calls {
		input, err := wire.Arguments(call)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, sdk.NewToolUseBlock(call.ID, input, call.Name))
	}
	return blocks, nil
}
