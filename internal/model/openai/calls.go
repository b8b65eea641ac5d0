package openai

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// toolCalls puts a reply's tool calls together from their pieces.
type toolCalls []*partialCall

type partialCall struct {
	chat.ToolCall
	index     int // the server's, or -1
	arguments strings.Builder
}

// add takes a whole call, or a streamed piece of one, and returns what is new in it.
func (calls *toolCalls) add(piece chat.Fields, streamed bool) chat.Delta {
	var function struct {
		Name      string
		Arguments json.RawMessage
	}
	index := -1
	_ = json.Unmarshal(piece["function"], &function) // either may be absent
	_ = json.Unmarshal(piece["index"], &index)

	news := chat.ToolCall{Arguments: str(function.Arguments)}
	if wire.Present(function.Arguments) && function.Arguments[0] != '"' {
		news.Arguments = string(function.Arguments)
	}
	id := str(piece["id"])
	at := calls.continued(index, id, function.Name)
	if at < 0 || !streamed {
		at, news.ID = len(*calls), id
		*calls = append(*calls, &partialCall{ToolCall: chat.ToolCall{ID: id}, index: index})
	}
	call := (*calls)[at]
	if call.Name == "" {
		call.Name, news.Name = function.Name, function.Name
	}
	call.arguments.WriteString(news.Arguments)
	for key, value := range piece {
		if key != "id" && key != "index" && key != "function" && (key != "type" || str(value) != "function") {
			keep(&call.Extra, key, value)
			keep(&news.Extra, key, value)
		}
	}
	return chat.Delta{ToolCall: &news, Index: at}
}

// continued returns the place of the call that a piece goes on with, or -1.
// Some servers give every call the same index, or none.
func (calls toolCalls) continued(index int, id, name string) int {
	for i, c := range slices.Backward(calls) {
		if c.index == index && (id == c.ID && id != "" || id == "" && (name == "" || index >= 0)) {
			return i
		}
	}
	return -1
}
