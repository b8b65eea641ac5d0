package messages

import (
	"encoding/json"
	"maps"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// Splice implements [api.Splicer].
func (Codec) Splice(req *api.Request, messages []chat.Message) (chat.Fields, error) {
	body := maps.Clone(req.Body)
	delete(body, "system")
	var entries []json.RawMessage
	var results []json.RawMessage // the blocks of a message that begins with a tool's result
	for i, m := range messages {
		source, err := req.SourceOf(m)
		if err != nil {
			return nil, err
		}
		if i == 0 && m.Role == chat.System && source.Values == nil {
			body["system"] = api.EncodeContent(m, "text")
			continue
		}
		entry := encodeEntry(m, source)
		if m.Role != chat.Tool && (m.Role != chat.User || results == nil) {
			entries = append(entries, entry)
			continue
		}
		// The results of a reply's calls, and what the user adds to them, are one message.
		results = append(results, blocksOf(entry)...)
		if m.Role == chat.User || i == len(messages)-1 || !followsResult(messages[i+1]) {
			entries, results = append(entries, api.Raw(object{"role": chat.User, "content": results})), nil
		}
	}
	body["messages"] = api.Raw(entries)
	return body, nil
}

func followsResult(m chat.Message) bool { return m.Role == chat.Tool || m.Role == chat.User }

func encodeEntry(m chat.Message, source api.Source) json.RawMessage {
	if !source.Intact {
		return api.Raw(object{"role": m.Role, "content": api.EncodeContent(m, "text")})
	}
	entry := json.RawMessage(source.Values[0])
	if !source.Unreasoned {
		return entry
	}
	var kept []json.RawMessage
	for _, block := range blocksOf(entry) {
		if !isThinking(gjson.ParseBytes(block)) {
			kept = append(kept, block)
		}
	}
	if kept == nil {
		kept = api.EncodeParts([]chat.Part{{Text: wire.Placeholder}}, "text")
	}
	entry, _ = sjson.SetRawBytes(entry, "content", api.Raw(kept)) // it is an object with that field
	return entry
}

// blocksOf returns the content of a message as blocks.
func blocksOf(entry json.RawMessage) (blocks []json.RawMessage) {
	content := gjson.GetBytes(entry, "content")
	if !content.IsArray() {
		return api.EncodeParts([]chat.Part{{Text: content.Str}}, "text")
	}
	for _, block := range content.ForEach {
		blocks = append(blocks, json.RawMessage(block.Raw))
	}
	return blocks
}
