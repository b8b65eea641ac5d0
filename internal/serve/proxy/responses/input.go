package responses

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

func (d decoder) input(input gjson.Result) error {
	if input.Type == gjson.String {
		d.Add(chat.Message{Role: chat.User, Content: input.Str})
		return nil
	}
	items := input.Array()
	if !input.IsArray() || len(items) == 0 {
		return errors.New("input must be a string, or a list of at least one item")
	}
	return api.Visit("input", items, d.item)
}

func (d decoder) item(item gjson.Result) error {
	kind, role := item.Get("type").Str, item.Get("role").Str
	switch {
	case kind == "item_reference" || kind == "" && role == "" && item.Get("id").Exists():
		return d.relyOnServer("a reference to an item")
	case kind == "" || kind == "message":
		return d.message(item, role)
	case kind == "reasoning":
		d.reply(item).State = api.Reasoned
	case kind != "function_call" && kind != "function_call_output" && !d.Forwarded:
		return api.Untranslatable("an item", kind)
	case strings.HasSuffix(kind, "_output"):
		return d.result(item)
	default: // a call, or what else the server did, which a remedy must keep as it does a call
		m := d.reply(item)
		m.ToolCalls = append(m.ToolCalls, chat.ToolCall{
			ID: item.Get("call_id").Str, Name: item.Get("name").Str, Arguments: item.Get("arguments").String(),
		})
		d.DropOthers("input.", item, "type", "id", "status", "call_id", "name", "arguments", "parsed_arguments")
	}
	return nil
}

// last returns the last message, if it is the assistant's.
func (d decoder) last() *chat.Message {
	if n := len(d.Messages); n > 0 && d.Messages[n-1].Role == chat.Assistant {
		return &d.Messages[n-1]
	}
	return nil
}

func (d decoder) beginReply(item gjson.Result) {
	d.text.Reset()
	d.Add(chat.Message{Role: chat.Assistant}, item.Raw)
}

// reply returns the message that an item of the assistant's is part of. Those in a row make one.
func (d decoder) reply(item gjson.Result) *chat.Message {
	if d.last() == nil {
		d.beginReply(item)
	} else {
		d.Extend(item.Raw)
	}
	return d.last()
}

func (d decoder) message(item gjson.Result, role string) error {
	d.DropOthers("input.", item, "type", "id", "status", "role", "content")
	m, err := d.Content(chat.Role(role), item.Get("content"), d.part)
	switch m.Role {
	case chat.User, chat.System:
	case "developer":
		m.Role = chat.System
	case chat.Assistant:
		if len(m.Parts) > 0 && !d.Forwarded {
			return errors.New("a message of the assistant's can hold only text")
		}
		d.addText(item, m.Content)
		return err
	default:
		return errors.New("an item must have a type, or the role user, assistant, system or developer")
	}
	d.Add(m, item.Raw)
	return err
}

// addText adds a message of the assistant's to its reply. A second message begins
// another reply, unless that would part calls from their results.
func (d decoder) addText(item gjson.Result, text string) {
	if last := d.last(); last != nil && last.Content != "" && len(last.ToolCalls) == 0 {
		d.beginReply(item)
	} else {
		d.reply(item)
	}
	d.text.WriteString(text)
	d.last().Content = d.text.String()
}

func (d decoder) result(item gjson.Result) error {
	output := item.Get("output")
	if d.Forwarded && !output.IsArray() { // other tools than functions have outputs of any form
		output = gjson.Result{Type: gjson.String, Str: output.String()}
	}
	m, err := d.Content(chat.Tool, output, d.part)
	m.ToolCallID = item.Get("call_id").Str
	d.DropOthers("input.", item, "type", "id", "status", "call_id", "output")
	d.Add(m, item.Raw)
	return err
}

func (d decoder) part(part gjson.Result) (chat.Part, error) {
	switch kind := part.Get("type").Str; {
	case d.Forwarded:
		return chat.Part{Text: part.Get("text").Str + part.Get("refusal").Str, Raw: json.RawMessage(part.Raw)}, nil
	case kind == "":
		return chat.Part{}, errors.New("a part must be an object with a type")
	case kind == "refusal":
		return chat.Part{Text: part.Get("refusal").Str}, nil
	case kind == "input_text" || kind == "output_text" || kind == "text":
		if part.Get("text").Type != gjson.String {
			return chat.Part{}, errors.New("text must be a string")
		}
		d.DropOthers("input.content.", part, "type", "text", "annotations", "logprobs", "parsed")
		return chat.Part{Text: part.Get("text").Str}, nil
	case kind == "input_image" && part.Get("image_url").Str != "":
		image := pick(part, "detail")
		url := part.Get("image_url").Str
		image["url"] = url
		return chat.Part{ImageURL: url, Raw: api.Raw(object{"type": "image_url", "image_url": image})}, nil
	case kind == "input_file" && part.Get("file_data").Str != "":
		return chat.Part{Raw: api.Raw(object{"type": "file", "file": pick(part, "filename", "file_data")})}, nil
	case kind == "input_image" || kind == "input_file":
		return chat.Part{}, errors.New(
			"this proxy's model speaks another API, so an image needs image_url and a file file_data")
	default:
		return chat.Part{}, api.Untranslatable("a part", kind)
	}
}
