package api

// This file traces a remedy's messages back to the JSON that they came from, so
// that all which the remedy leaves alone can be forwarded as the client wrote it.

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/chat"
)

// sourceField holds, in the Extra of a forwarded request's message, its place in the request.
const sourceField = "astray_source"

// Reasoned is the State of a message whose source holds the model's reasoning. A
// remedy removes it where that reasoning must not be sent.
var Reasoned = json.RawMessage("true")

// Add appends a message, which was decoded from the given JSON values.
func (r *Request) Add(m chat.Message, source ...string) {
	if r.Forwarded && len(source) > 0 {
		m.Extra = chat.Fields{sourceField: strconv.AppendInt(nil, int64(len(r.Messages)), 10)}
	}
	r.Messages, r.sources = append(r.Messages, m), append(r.sources, source)
}

// Extend adds a JSON value to the source of the last message.
func (r *Request) Extend(source string) {
	last := &r.sources[len(r.sources)-1]
	*last = append(*last, source)
}

// A Source is where one of a remedy's messages came from.
type Source struct {
	Values     []string // as given to Add; none if the remedy made the message
	Intact     bool     // the message says what Values do
	Unreasoned bool     // the reasoning in Values must be left out
}

// SourceOf returns the source of m. A message that is not intact has only text and parts.
func (r *Request) SourceOf(m chat.Message) (s Source, _ error) {
	if i, err := strconv.Atoi(string(m.Extra[sourceField])); err == nil {
		original := r.Messages[i]
		s = Source{r.sources[i], Same(m, original), m.State == nil && original.State != nil}
	}
	if !s.Intact && (m.Role == chat.Tool || len(m.ToolCalls) > 0) {
		return s, errors.New("the remedy changed a tool call or its result")
	}
	return s, nil
}

// Same reports whether two messages say the same.
func Same(a, b chat.Message) bool {
	samePart := func(a, b chat.Part) bool {
		return a.Text == b.Text && a.ImageURL == b.ImageURL && bytes.Equal(a.Raw, b.Raw)
	}
	sameCall := func(a, b chat.ToolCall) bool { return a.ID == b.ID && a.Name == b.Name && a.Arguments == b.Arguments }
	return a.Role == b.Role && a.Content == b.Content && a.ToolCallID == b.ToolCallID &&
		slices.EqualFunc(a.Parts, b.Parts, samePart) && slices.EqualFunc(a.ToolCalls, b.ToolCalls, sameCall)
}

// EncodeParts returns the parts of a forwarded request's message. Text that the
// remedy added becomes a part of the given type.
func EncodeParts(parts []chat.Part, textType string) []json.RawMessage {
	encoded := make([]json.RawMessage, len(parts))
	for i, p := range parts {
		if encoded[i] = p.Raw; len(p.Raw) == 0 {
			encoded[i] = Raw(Object{"type": textType, "text": p.Text})
		}
	}
	return encoded
}

// EncodeContent is like [EncodeParts], but returns the text of a message that has none.
func EncodeContent(m chat.Message, textType string) json.RawMessage {
	if len(m.Parts) == 0 {
		return Raw(m.Content)
	}
	return Raw(EncodeParts(m.Parts, textType))
}
