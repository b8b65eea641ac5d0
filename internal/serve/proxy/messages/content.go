package messages

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// blockPrefix begins the name of a block's field that is dropped.
const blockPrefix = "messages.content."

var errNoType = errors.New("a block must be an object with a type")

// system adds the system prompt, which is the one message with no source.
func (d decoder) system(content gjson.Result) error {
	if content.Type == gjson.Null {
		return nil
	}
	m, err := d.Content(chat.System, content, d.part)
	if m.Content != "" || len(m.Parts) > 0 {
		d.Add(m)
	}
	return err
}

func (d decoder) message(entry gjson.Result) error {
	role, content := chat.Role(entry.Get("role").Str), entry.Get("content")
	d.DropOthers("messages.", entry, "role", "content")
	switch {
	case role != chat.User && role != chat.Assistant && role != chat.System:
		return errors.New("role must be user, assistant or system")
	case role == chat.Assistant && content.IsArray():
		return d.reply(entry, content.Array())
	case role == chat.User && content.IsArray() && content.Get(`#(type=="tool_result")`).Exists():
		return d.results(content.Array())
	}
	m, err := d.Content(role, content, d.part)
	d.Add(m, entry.Raw)
	return err
}

func isThinking(block gjson.Result) bool {
	kind := block.Get("type").Str
	return kind == "thinking" || kind == "redacted_thinking"
}

// reply adds a message of the assistant.
func (d decoder) reply(entry gjson.Result, blocks []gjson.Result) error {
	m := chat.Message{Role: chat.Assistant}
	var text strings.Builder
	err := api.Visit("content", blocks, func(block gjson.Result) error {
		switch kind := block.Get("type").Str; {
		case kind == "":
			return errNoType
		case kind == "text":
			text.WriteString(block.Get("text").Str)
			d.DropOthers(blockPrefix, block, "type", "text")
		case isThinking(block):
			m.State = api.Reasoned
		case kind == "tool_use" || d.Forwarded: // a remedy must keep what the server's own tools did, too
			m.ToolCalls = append(m.ToolCalls, chat.ToolCall{
				ID: block.Get("id").Str, Name: block.Get("name").Str, Arguments: block.Get("input").Raw,
			})
			d.DropOthers(blockPrefix, block, "type", "id", "name", "input")
		default:
			return api.Untranslatable("a block", kind)
		}
		return nil
	})
	m.Content = text.String()
	d.Add(m, entry.Raw)
	return err
}

// results adds a message for each tool's result in one of the user's, and one
// for anything else in it. The source of each is a message with its blocks alone.
func (d decoder) results(blocks []gjson.Result) error {
	entry := func(blocks ...string) string {
		return `{"role":"user","content":[` + strings.Join(blocks, ",") + `]}`
	}
	var parts []chat.Part
	var others []string
	err := api.Visit("content", blocks, func(block gjson.Result) error {
		if block.Get("type").Str != "tool_result" {
			part, err := d.part(block)
			parts, others = append(parts, part), append(others, block.Raw)
			return err
		}
		m, err := d.Content(chat.Tool, block.Get("content"), d.part)
		if m.ToolCallID = block.Get("tool_use_id").Str; block.Get("is_error").Bool() {
			d.Drop("messages.is_error")
		}
		d.DropOthers(blockPrefix, block, "type", "tool_use_id", "content", "is_error")
		d.Add(m, entry(block.Raw))
		return err
	})
	if len(parts) > 0 {
		d.Add(d.WithParts(chat.Message{Role: chat.User}, parts), entry(others...))
	}
	return err
}

func (d decoder) part(block gjson.Result) (chat.Part, error) {
	kind := block.Get("type").Str
	switch {
	case kind == "":
		return chat.Part{}, errNoType
	case d.Forwarded:
		return chat.Part{Text: block.Get("text").Str, Raw: json.RawMessage(block.Raw)}, nil
	case kind == "text" && block.Get("text").Type != gjson.String:
		return chat.Part{}, errors.New("text must be a string")
	case kind == "text":
		d.DropOthers(blockPrefix, block, "type", "text")
		return chat.Part{Text: block.Get("text").Str}, nil
	case kind != "image" && kind != "document":
		return chat.Part{}, api.Untranslatable("a block", kind)
	}
	d.DropOthers(blockPrefix, block, "type", "source", "title", "context")
	return d.medium(kind, block)
}

// medium translates an image or a document.
func (d decoder) medium(kind string, block gjson.Result) (chat.Part, error) {
	source, title, context := block.Get("source").Map(), block.Get("title").Str, block.Get("context").Str
	dataURL := func() string { return "data:" + source["media_type"].Str + ";base64," + source["data"].Str }
	switch from := source["type"].Str; {
	case kind == "image" && from == "base64":
		return chat.Part{ImageURL: dataURL()}, nil
	case kind == "image" && source["url"].Str != "":
		return chat.Part{ImageURL: source["url"].Str}, nil
	case kind == "document" && from == "text":
		return chat.Part{Text: api.TextOf([]chat.Part{{Text: title}, {Text: context}, {Text: source["data"].Str}})}, nil
	case kind == "document" && from == "base64":
		if context != "" {
			d.Drop(blockPrefix + "context")
		}
		file := object{"filename": cmp.Or(title, "document.pdf"), "file_data": dataURL()}
		return chat.Part{Raw: api.Raw(object{"type": "file", "file": file})}, nil
	default:
		return chat.Part{}, api.Untranslatable("a source", from)
	}
}
