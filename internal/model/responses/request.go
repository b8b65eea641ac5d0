package responses

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/openai/openai-go/v3/packages/param"
	sdk "github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// body returns the body of a request, and names what it leaves out. Its top level
// is no type of the SDK's, so that extra fields can be merged in.
func (c *client) body(req chat.Request) (wire.Object, []string, error) {
	input, err := c.encodeInput(req.Messages)
	if err != nil {
		return nil, nil, err
	}
	unsent := wire.UnsentOf(req)
	effort := unsent.Effort(c.Config)
	body := translateRequest(req.Extra, unsent)
	maps.Copy(body, stateless)
	body["model"], body["input"] = c.Name, input
	if tools := wire.Functions(req.Tools); len(tools) > 0 {
		body["tools"] = encodeTools(tools)
	}
	if req.Temperature != nil {
		body["temperature"] = *req.Temperature
	}
	if req.MaxTokens > 0 {
		body["max_output_tokens"] = req.MaxTokens
	}
	if len(req.Schema) > 0 && !wire.Present(req.Extra["response_format"]) {
		format := wire.SchemaFormat(req)
		format["type"], format["strict"] = "json_schema", wire.SendsStrict(req)
		wire.Merge(body, wire.Object{"text": wire.Object{"format": format}})
	}
	if effort != "" {
		body["reasoning"] = wire.Object{"effort": effort}
	}
	if req.Stream != nil {
		body["stream"] = true
	}
	wire.Merge(body, c.extra)

	for _, name := range []string{"tools.strict", "messages.content.file", "messages.content.image_url.detail"} {
		unsent.Sent(name)
	}
	if req.Seed != nil {
		unsent.Add("seed")
	}
	return body, unsent.Names(), nil
}

func encodeTools(tools []chat.ToolSpec) []sdk.FunctionToolParam {
	encoded := make([]sdk.FunctionToolParam, len(tools))
	for i, t := range tools {
		if !wire.Present(t.Parameters) {
			t.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		// Unless told otherwise, this API makes a tool strict, and so its optional parameters required.
		encoded[i] = sdk.FunctionToolParam{
			Name: t.Name, Description: param.NewOpt(t.Description), Strict: param.NewOpt(wire.StrictTool(t)),
		}
		encoded[i].SetExtraFields(wire.Object{"parameters": t.Parameters}) // a map would reorder the properties
	}
	return encoded
}

// encodeInput returns the items of a conversation. Each is of one of the SDK's types.
func (c *client) encodeInput(messages []chat.Message) ([]any, error) {
	input := make([]any, 0, len(messages))
	for _, m := range messages {
		if m.Role == chat.Assistant {
			input = append(input, restore(m, wire.StateOf[[]item](c.Config, m))...)
			continue
		}
		parts, err := encodeParts(m.Parts)
		if err != nil {
			return nil, err
		}
		switch m.Role {
		case chat.Tool:
			result := sdk.ResponseInputItemFunctionCallOutputParam{CallID: param.NewOpt(m.ToolCallID)}
			result.Output.OfString = param.NewOpt(m.Content)
			if slices.ContainsFunc(parts, isMedium) {
				result.SetExtraFields(wire.Object{"output": parts}) // which has the form of a message's content
			}
			input = append(input, result)
		case "function":
			return nil, wire.Unsendable(`this provider takes no message of role "function": use tools`)
		default:
			message := textMessage(m.Role, m.Content)
			if len(parts) > 0 {
				message.Content = sdk.EasyInputMessageContentUnionParam{OfInputItemContentList: parts}
			}
			input = append(input, message)
		}
	}
	return input, nil
}

func isMedium(p sdk.ResponseInputContentUnionParam) bool { return p.OfInputText == nil }

func textMessage(role chat.Role, text string) sdk.EasyInputMessageParam {
	return sdk.EasyInputMessageParam{
		Type:    sdk.EasyInputMessageTypeMessage, // optional, but llama-server insists on it
		Role:    sdk.EasyInputMessageRole(role),
		Content: sdk.EasyInputMessageContentUnionParam{OfString: param.NewOpt(text)},
	}
}

func encodeParts(parts []chat.Part) (encoded sdk.ResponseInputMessageContentListParam, _ error) {
	for _, p := range parts {
		var part sdk.ResponseInputContentUnionParam
		switch {
		case p.ImageURL != "":
			detail := cmp.Or(gjson.GetBytes(p.Raw, "image_url.detail").Str, "auto")
			part.OfInputImage = &sdk.ResponseInputImageParam{
				ImageURL: param.NewOpt(p.ImageURL), Detail: sdk.ResponseInputImageDetail(detail),
			}
		case gjson.GetBytes(p.Raw, "type").Str == "file":
			file := flatten(p.Raw)
			file["type"] = json.RawMessage(`"input_file"`)
			part.OfInputFile = new(param.Override[sdk.ResponseInputFileParam](file))
		default:
			if err := wire.CheckPart(p); err != nil {
				return nil, err
			}
			part = sdk.ResponseInputContentParamOfInputText(p.Text)
		}
		encoded = append(encoded, part)
	}
	return encoded, nil
}
