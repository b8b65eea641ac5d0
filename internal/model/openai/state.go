package openai

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// Servers differ on the field that holds reasoning, and refuse each other's.
var reasoningFields = [...]string{"reasoning_content", "reasoning"}

// detailsField holds a list of blocks of reasoning, which may be signed or encrypted.
const detailsField = "reasoning_details"

// thoughts gathers the fields of a message that go back with it in later requests.
type thoughts struct {
	sent    [len(reasoningFields)]bool
	texts   [len(reasoningFields)]strings.Builder
	details []*detail
}

// A detail is one block of detailsField.
type detail struct {
	fields wire.Object
	text   strings.Builder // of the field that streamedFields names
}

// streamedFields names, by a block's type, the field that a stream sends in pieces.
var streamedFields = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

// add takes a message, or a streamed piece of one.
func (t *thoughts) add(message chat.Fields, streamed bool) {
	for i, name := range reasoningFields {
		if raw := message[name]; len(raw) > 0 && raw[0] == '"' {
			t.sent[i] = true
			t.texts[i].WriteString(str(raw))
		}
	}
	if !wire.Present(message[detailsField]) {
		return
	}
	var blocks []wire.Object
	if json.Unmarshal(message[detailsField], &blocks) != nil {
		return
	}
	for _, block := range blocks {
		if last := len(t.details) - 1; !streamed || last < 0 || !t.details[last].goesOnWith(block) {
			t.details = append(t.details, &detail{fields: wire.Object{}})
		}
		t.details[len(t.details)-1].add(block)
	}
}

func streamedField(block wire.Object) string {
	kind, _ := block["type"].(string)
	return streamedFields[kind]
}

// goesOnWith reports whether a piece belongs to d. A signature ends a block.
func (d *detail) goesOnWith(piece wire.Object) bool {
	field := streamedField(piece)
	index, _ := piece["index"].(float64)
	own, _ := d.fields["index"].(float64)
	signature, _ := d.fields["signature"].(string)
	return field != "" && field == streamedField(d.fields) && index == own && signature == ""
}

func (d *detail) add(piece wire.Object) {
	field := streamedField(piece)
	if text, ok := piece[field].(string); ok && field != "" {
		d.text.WriteString(text)
		piece[field] = d.text.String()
	}
	maps.DeleteFunc(piece, func(key string, value any) bool {
		return d.fields[key] != nil && (value == nil || value == "")
	})
	maps.Copy(d.fields, piece)
}

// fields returns what goes back, or nil. Beside tool calls, some servers insist
// on their field even if it is empty.
func (t *thoughts) fields(calledTools bool) (fields wire.Object) {
	set := func(name string, value any) {
		if fields == nil {
			fields = wire.Object{}
		}
		fields[name] = value
	}
	for i, name := range reasoningFields {
		if t.texts[i].Len() > 0 || t.sent[i] && calledTools {
			set(name, t.texts[i].String())
		}
	}
	if len(t.details) > 0 {
		blocks := make([]wire.Object, len(t.details))
		for i, d := range t.details {
			blocks[i] = d.fields
		}
		set(detailsField, blocks)
	}
	return fields
}
