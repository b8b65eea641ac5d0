package app

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

// An event is one server-sent event.
type event struct{ name, data string }

// kind returns the event's name, which some servers put in its data instead.
func (e event) kind() string {
	return cmp.Or(e.name, gjson.Get(e.data, "event").Str, gjson.Get(e.data, "type").Str, "message")
}

func (w *web) readStream(body io.Reader, c *call) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, wire.MaxResponse)
	for e, ok := nextEvent(lines); ok; e, ok = nextEvent(lines) {
		if e.data == cmp.Or(c.cfg.Done, "[DONE]") || e.data == "[DONE]" {
			w.marksEnd.Store(true)
			return nil
		}
		if err := c.readEvent(e); err != nil || e.kind() == c.cfg.Done {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	if w.marksEnd.Load() {
		return wire.Unfinished()
	}
	return nil
}

func (c *call) readEvent(e event) error {
	kind, data := e.kind(), []byte(e.data)
	withText := kind == c.cfg.Event || c.cfg.Event == "" && !slices.Contains([]string{c.cfg.Done, "ping", "done", "end"}, kind)
	c.closing = slices.Contains([]string{c.cfg.Done, "done", "end"}, kind)
	isObject := strings.HasPrefix(e.data, "{") && json.Valid(data)
	switch {
	case kind == "error":
		return fault.FromBody(data)
	case c.cfg.Reply != "" && withText && e.data != "":
		return c.read(data, true)
	case c.cfg.Reply == "" && withText && isObject && !c.found && !c.answers.Load():
		return needsPath(data)
	case c.cfg.Reply == "" && withText:
		return c.add(e.data)
	case isObject:
		return c.read(data, false)
	case strings.HasPrefix(e.data, "[") && json.Valid(data):
		return c.readCalls(data)
	}
	return nil
}

// nextEvent reads up to a blank line, or the end.
func nextEvent(lines *bufio.Scanner) (e event, ok bool) {
	var data []string
	for lines.Scan() {
		field, value, _ := strings.Cut(strings.TrimPrefix(lines.Text(), byteOrderMark), ":")
		value = strings.TrimPrefix(value, " ")
		if field == "event" {
			e.name = value
		} else if field == "data" {
			data = append(data, value)
		} else if lines.Text() == "" && (data != nil || e.name != "") {
			break
		}
	}
	e.data = strings.Join(data, "\n")
	return e, lines.Err() == nil && (data != nil || e.name != "")
}
