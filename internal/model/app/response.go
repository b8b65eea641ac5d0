package app

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

const maxID = 4 << 10 // bytes in a conversation id

// A response is gathered from one document or from the events of a stream.
type response struct {
	text   strings.Builder
	found  bool   // some text was there, if only an empty one
	sample []byte // a document, to show if none was

	id, finish, input, output gjson.Result
}

// add takes a piece of the reply.
func (c *call) add(text string) error {
	c.found = true
	c.text.WriteString(text)
	return wire.Emit(c.req.Stream, chat.Delta{Text: text})
}

// read takes what it can from a JSON document, and its text if withText is set.
func (c *call) read(doc []byte, withText bool) error {
	if !json.Valid(doc) {
		return fault.Garbled("the response is not JSON: "+string(doc), doc)
	}
	if e := gjson.GetBytes(doc, "error"); e.Type == gjson.True || e.Str != "" || e.IsObject() && len(e.Map()) > 0 {
		return fault.FromBody(doc)
	}
	keep := func(into *gjson.Result, path string) {
		if v := lookup(doc, path); v.String() != "" {
			*into = v
		}
	}
	keep(&c.id, c.cfg.Conversation)
	keep(&c.finish, c.cfg.Finish)
	keep(&c.input, c.cfg.InputTokens)
	keep(&c.output, c.cfg.OutputTokens)
	c.sample = doc
	if v := lookup(doc, c.cfg.Reply); withText && v.Exists() {
		if text, ok := textOf(v); ok {
			return c.add(text)
		}
	}
	return nil
}

var index = lazyre.New(`\[(\d+)\]`)

// lookup follows a GJSON path, which may also be written as $.a[0].b.
func lookup(doc []byte, path string) gjson.Result {
	if path == "" {
		return gjson.Result{}
	}
	path = strings.TrimPrefix(index().ReplaceAllString(strings.TrimPrefix(path, "$"), ".$1"), ".")
	return gjson.GetBytes(doc, cmp.Or(path, "@this"))
}

// textOf returns a scalar's text, or the paragraphs in a list of strings.
func textOf(v gjson.Result) (text string, ok bool) {
	if !v.IsArray() {
		return v.String(), !v.IsObject()
	}
	var paragraphs []string
	for _, item := range v.Array() {
		if item.Type != gjson.String {
			return "", false
		}
		paragraphs = append(paragraphs, item.Str)
	}
	return strings.Join(paragraphs, "\n\n"), true
}

// reply returns what was gathered, once the response is whole.
func (c *call) reply() (chat.Reply, error) {
	id := c.id.String()
	switch {
	case !c.found:
		return chat.Reply{Usage: chat.Usage{Calls: 1}}, c.missing("reply", c.cfg.Reply)
	case c.cfg.Conversation != "" && c.first && id == "",
		c.id.Type == gjson.JSON, len(id) > maxID, strings.ContainsFunc(id, unicode.IsControl):
		return chat.Reply{Usage: chat.Usage{Calls: 1}}, c.missing("conversation", c.cfg.Conversation)
	}
	c.answers.Store(true)
	if c.id.Type == gjson.Number {
		c.numbersIDs.Store(true)
	}
	reply := chat.Reply{
		Text:         c.text.String(),
		Finish:       finishOf(c.finish.String()),
		Usage:        chat.Usage{Calls: 1},
		Conversation: id,
		Dropped:      c.dropped(),
	}
	if c.input.Exists() && c.output.Exists() {
		reply.Usage = wire.Metered(int(c.input.Int()), 0, 0, int(c.output.Int()))
	}
	return reply, nil
}

// missing is the fault of a response with nothing at a path. If the path has
// never fitted, the config is to blame and no other call will do better.
func (c *call) missing(key, path string) error {
	if len(c.sample) == 0 {
		return fault.Garbled("the response is empty", nil)
	}
	e := fault.Garbled(fmt.Sprintf("the response has no text at %q: %s", path, c.sample), c.sample)
	if !c.answers.Load() {
		return e.With(fault.Fatal, fmt.Sprintf("correct the app's %q path", key))
	}
	return e
}

func finishOf(reason string) chat.Finish {
	switch strings.ToLower(reason) {
	case "", "stop", "end_turn":
		return chat.Stopped
	case "length", "max_tokens":
		return chat.CutOff
	case "refusal", "content_filter":
		return chat.Refused
	}
	return chat.Finish(reason)
}
