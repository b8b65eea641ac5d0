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
	null   bool   // all that was there was null
	sample []byte // a document, to show if none was

	id, finish, input, output gjson.Result

	tools     gathering
	closing   bool   // the event being read is a stream's last
	hasPath   bool   // something was at the path of tool calls
	elsewhere string // another path, which seems to hold calls
}

// add takes a piece of the reply.
func (c *call) add(text string) error {
	c.found, c.null = true, false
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
	if err := c.readCalls(doc); err != nil {
		return err
	}
	if v := lookup(doc, c.cfg.Reply); withText && v.Exists() && !selectsNothing(doc, c.cfg.Reply, v) {
		if v.Type == gjson.Null {
			c.found, c.null = true, c.null || !c.found
		} else if text, ok := textOf(v); ok {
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

// selectsNothing reports whether v is what a query such as "#.text" gives for a list
// of which no item fits it. A misspelt query would otherwise make every reply empty.
func selectsNothing(doc []byte, path string, v gjson.Result) bool {
	list, _, isQuery := strings.Cut(path, "#")
	return isQuery && v.Raw == "[]" && lookup(doc, list+"#").Int() > 0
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
	reply := chat.Reply{Text: c.text.String(), Usage: chat.Usage{Calls: 1}}
	if c.input.Exists() && c.output.Exists() {
		reply.Usage = wire.Metered(int(c.input.Int()), 0, 0, int(c.output.Int()))
	}
	var err error
	if reply.ToolsUsed, err = c.toolsUsed(); err != nil && !wire.Failed(c.finish.String()) {
		return chat.Reply{Usage: reply.Usage}, err
	}
	onlyActed := len(reply.ToolsUsed) > 0 && c.answers.Load() // until then, the path of the text may be wrong
	if !c.found && !onlyActed && !wire.Failed(c.finish.String()) {
		return chat.Reply{Usage: reply.Usage}, c.missing("reply", c.cfg.Reply)
	}
	reply, err = c.conclude(reply)
	id := c.id.String()
	switch {
	case err != nil:
		return reply, err
	case c.cfg.Conversation != "" && c.first && id == "",
		c.id.Type == gjson.JSON, len(id) > maxID, strings.ContainsFunc(id, unicode.IsControl):
		return chat.Reply{Usage: reply.Usage}, c.missing("conversation", c.cfg.Conversation)
	}
	c.answers.Store(true)
	if c.id.Type == gjson.Number {
		c.numbersIDs.Store(true)
	}
	reply.Conversation, reply.Dropped = id, c.dropped()
	return reply, nil
}

// conclude is [wire.Conclude] for an app, which need not count its tokens. So
// an empty text is its reply, unless it is null or the app counts none. Beside
// tool calls it always is.
func (c *call) conclude(reply chat.Reply) (chat.Reply, error) {
	reason := c.finish.String()
	finish, acted := wire.FinishOf(reason), len(reply.ToolsUsed) > 0
	wroteNothing := !acted && (c.null || c.output.Exists() && c.output.Int() == 0)
	if !wroteNothing && (reason == "" || finish == chat.Stopped || acted && finish == chat.CalledTools) {
		reply.Finish = chat.Stopped
		return reply, nil
	}
	return wire.Conclude(reply, reason)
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
