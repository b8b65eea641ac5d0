package responses

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// Splice implements [api.Splicer].
func (Codec) Splice(req *api.Request, messages []chat.Message) (chat.Fields, error) {
	body := maps.Clone(req.Body)
	delete(body, "instructions")
	var items []json.RawMessage
	for i, m := range messages {
		source, err := req.SourceOf(m)
		switch {
		case err != nil:
			return nil, err
		case i == 0 && m.Role == chat.System && source.Values == nil:
			body["instructions"] = api.Raw(m.Content)
		case source.Intact:
			items = append(items, itemsOf(source)...)
		default:
			items = append(items, encodeMessage(m, source))
		}
	}
	body["input"] = api.Raw(items)
	return body, nil
}

// needsReasoning reports whether an item is refused without the reasoning that led to
// it. Its id ties it to that, and only messages and the client's own calls can do without one.
func needsReasoning(item string) bool {
	loose := []string{"reasoning", "", "message", "function_call", "custom_tool_call"}
	return !slices.Contains(loose, gjson.Get(item, "type").Str)
}

func itemsOf(source api.Source) (items []json.RawMessage) {
	unreasoned := source.Unreasoned && !slices.ContainsFunc(source.Values, needsReasoning)
	for _, item := range source.Values {
		if unreasoned {
			if gjson.Get(item, "type").Str == "reasoning" {
				continue
			}
			item, _ = sjson.Delete(item, "id") // it is an object
		}
		items = append(items, json.RawMessage(item))
	}
	return items
}

func encodeMessage(m chat.Message, source api.Source) json.RawMessage {
	role := string(m.Role)
	if m.Role == chat.System && source.Values != nil {
		role = cmp.Or(gjson.Get(source.Values[0], "role").Str, role) // which may be developer
	}
	return api.Raw(object{"type": "message", "role": role, "content": api.EncodeContent(m, "input_text")})
}
