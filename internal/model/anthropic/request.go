package anthropic

import (
	"encoding/json"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

func (c *client) params(req chat.Request) (p sdk.MessageNewParams, err error) {
	common := wire.CommonFields(req.Extra)
	p = sdk.MessageNewParams{Model: c.Name, MaxTokens: int64(req.MaxTokens), StopSequences: common.Stop}
	if p.System, p.Messages, err = c.encodeMessages(req.Messages); err != nil {
		return p, err
	}
	p.OutputConfig.Effort = sdk.OutputConfigEffort(c.ReasoningEffort)
	if len(req.Schema) > 0 {
		p.OutputConfig.Format.Schema = members(req.Schema)
	}
	if len(req.Tools) > 0 {
		p.Tools, p.ToolChoice = encodeTools(req.Tools), toolChoice(common)
	}

	// The SDK's type has no sampling settings, which many models and imitators still take.
	more := wire.Object{}
	if req.Temperature != nil {
		more["temperature"] = *req.Temperature
	}
	if common.TopP != nil {
		more["top_p"] = *common.TopP
	}
	if req.Stream != nil || req.MaxTokens > maxUnstreamed {
		more["stream"] = true
	}
	if len(c.Extra) > 0 {
		typed, err := json.Marshal(p)
		if err != nil {
			return p, err
		}
		overlay(more, members(typed), c.Extra)
	}
	p.SetExtraFields(more)
	return p, nil
}

// members returns the fields of a JSON object as they are written, or nil if it is none.
func members(object json.RawMessage) wire.Object {
	var fields map[string]json.RawMessage
	if json.Unmarshal(object, &fields) != nil {
		return nil
	}
	o := make(wire.Object, len(fields))
	for name, value := range fields {
		o[name] = value
	}
	return o
}

// overlay puts the user's extra fields in more, each merged with the typed
// field of its name, as [wire.Merge] does.
func overlay(more, typed, extra wire.Object) {
	for name, value := range extra {
		raw, _ := typed[name].(json.RawMessage)
		inner, isObject := value.(wire.Object)
		switch own := members(raw); {
		case value == nil:
			more[name] = param.Omit
		case isObject && own != nil:
			wire.Merge(own, inner)
			more[name] = own
		default:
			more[name] = value
		}
	}
}

func encodeTools(tools []chat.ToolSpec) []sdk.ToolUnionParam {
	encoded := make([]sdk.ToolUnionParam, len(tools))
	for i, t := range tools {
		if !wire.Present(t.Parameters) {
			t.Parameters = json.RawMessage(`{"type":"object"}`)
		}
		encoded[i].OfTool = &sdk.ToolParam{
			Name: t.Name, Description: sdk.String(t.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](t.Parameters),
		}
	}
	return encoded
}

func toolChoice(common wire.Common) (choice sdk.ToolChoiceUnionParam) {
	switch {
	case common.Tool != "":
		return sdk.ToolChoiceParamOfTool(common.Tool)
	case common.ToolChoice == "required":
		choice.OfAny = new(sdk.ToolChoiceAnyParam)
	case common.ToolChoice == "auto":
		choice.OfAuto = new(sdk.ToolChoiceAutoParam)
	case common.ToolChoice == "none":
		choice.OfNone = new(sdk.NewToolChoiceNoneParam())
	}
	return choice
}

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

func (c *client) encodeBlocks(m chat.Message) (blocks []sdk.ContentBlockParamUnion, _ error) {
	if state := wire.StateOf[[]block](c.Config, m); state != nil {
		return restore(m, state)
	}
	if m.Role == chat.Tool {
		result := &sdk.ToolResultBlockParam{ToolUseID: m.ToolCallID}
		if strings.TrimSpace(m.Content) != "" { // blank text is refused
			result.Content = []sdk.ToolResultBlockParamContentUnion{{OfText: &sdk.TextBlockParam{Text: m.Content}}}
		}
		return append(blocks, sdk.ContentBlockParamUnion{OfToolResult: result}), nil
	}
	parts, err := wire.Parts(m)
	if err != nil {
		return nil, err
	}
	for _, p := range parts {
		if mediaType, data, ok := wire.DataURL(p.ImageURL); ok {
			blocks = append(blocks, sdk.NewImageBlockBase64(mediaType, data))
		} else if p.ImageURL != "" {
			blocks = append(blocks, sdk.NewImageBlock(sdk.URLImageSourceParam{URL: p.ImageURL}))
		} else if strings.TrimSpace(p.Text) != "" {
			blocks = append(blocks, sdk.NewTextBlock(p.Text))
		}
	}
	calls, err := encodeCalls(m.ToolCalls)
	return append(blocks, calls...), err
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
