package wire

import (
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
)

// A state is the form of every client's [chat.Reply.State].
type state[T any] struct {
	Author string `json:"author"`
	Tokens int    `json:"tokens,omitempty"` // that the model wrote for the reply
	Data   T      `json:"data"`
}

// NewState returns the State of a reply with the given usage. Data must be made
// of decoded values, and not of raw JSON, in whose escapes a key could hide.
func (c Config) NewState(data any, u chat.Usage) json.RawMessage {
	encoded, _ := json.Marshal(state[any]{c.Author, u.OutputTokens, data}) // it came from JSON
	return encoded
}

// StateOf returns the data in a message's State, or the zero T unless the model of c made it.
func StateOf[T any](c Config, m chat.Message) (data T) {
	if len(m.State) == 0 || m.Role != chat.Assistant || len(m.Parts) > 0 {
		return data
	}
	var s state[T]
	if json.Unmarshal(m.State, &s) != nil || s.Author != c.Author {
		return data
	}
	return s.Data
}

// WithoutReasoning returns a copy of messages that carries no earlier reasoning.
func WithoutReasoning(messages []chat.Message) []chat.Message {
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].State = nil
	}
	return messages
}

// StateTokens bounds what a State adds to a request. Its bytes alone do not, as
// a short signature may stand for long reasoning.
func StateTokens(s json.RawMessage) int {
	if len(s) == 0 {
		return 0
	}
	return max(len(s), int(gjson.GetBytes(s, "tokens").Int()))
}

// Split cuts a reply's text back into the pieces that it came in, given their
// lengths. If the text has changed since, the first piece is all of it.
func Split(text string, lengths []int) []string {
	pieces, rest := make([]string, max(len(lengths), 1)), text
	for i, n := range lengths {
		if n < 0 || n > len(rest) || n < len(rest) && !utf8.RuneStart(rest[n]) {
			break
		}
		if pieces[i], rest = rest[:n], rest[n:]; rest == "" && i == len(lengths)-1 {
			return pieces
		}
	}
	clear(pieces)
	pieces[0] = text
	return pieces
}
