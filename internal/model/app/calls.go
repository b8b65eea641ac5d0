package app

// This file finds the calls that an app has made of its own tools. To miss one
// would pass a check that the app should fail, so whatever is unclear is a fault.

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
)

// readCalls takes the calls in a JSON document.
func (c *call) readCalls(doc []byte) error {
	path := c.cfg.ToolCalls
	v := lookup(doc, path)
	if !v.Exists() {
		if path != "" && c.elsewhere == "" && !c.listsCalls.Load() {
			c.elsewhere = findCalls(gjson.ParseBytes(doc), path[strings.LastIndexByte(path, '.')+1:], 0)
		}
		return nil
	}
	c.hasPath = true
	uses, err := parseUses(v)
	switch {
	case err != nil:
	case c.closing && !c.tools.closed:
		err = c.tools.close(uses)
	default:
		err = c.tools.add(uses)
	}
	if err != nil {
		return c.unreadable(err)
	}
	return nil
}

// findCalls returns the path of the first calls under the given key or a usual one, or "".
func findCalls(v gjson.Result, wanted string, depth int) string {
	const deepest = 6
	if v.Type != gjson.JSON || depth > deepest {
		return ""
	}
	for key, value := range v.ForEach {
		if key.Str == wanted || key.Str == "tool_calls" || key.Str == "toolCalls" {
			if uses, _ := parseUses(value); len(uses) > 0 && uses[0].Name != "" && value.Type == gjson.JSON {
				return key.Str
			}
		}
		if rest := findCalls(value, wanted, depth+1); rest != "" {
			return cmp.Or(key.Str, fmt.Sprint(key.Num)) + "." + rest
		}
	}
	return ""
}

// toolsUsed returns the calls of a whole response.
func (c *call) toolsUsed() ([]chat.ToolUse, error) {
	used, err := c.tools.done()
	if err == nil && !c.hasPath && c.elsewhere != "" && !c.listsCalls.Load() {
		err = fmt.Errorf("nothing is there, but there are calls at %q", c.elsewhere)
	}
	if err != nil {
		return nil, c.unreadable(err)
	}
	// A query gives an empty list even if it is misspelt.
	if isQuery := strings.ContainsAny(c.cfg.ToolCalls, "#@"); len(used) > 0 || c.hasPath && !isQuery {
		c.listsCalls.Store(true)
		c.readsCalls.CompareAndSwap(false, len(used) > 0)
	}
	return used, nil
}

// unreadable is the fault of calls that cannot be read. The request is not sent
// again, since the app has acted. If no call has ever been read, the config is to blame.
func (c *call) unreadable(why error) error {
	e := &fault.Error{Class: fault.Rejected, Status: http.StatusOK, Begun: true,
		Message: fmt.Sprintf("cannot read the tool calls at %q: %v", c.cfg.ToolCalls, why)}
	if !c.readsCalls.Load() {
		return e.With(fault.Fatal, `correct the app's "tool_calls" path, or what the app gives there`)
	}
	return e
}

// Warning says, after the last call, what casts doubt on the app's results. It is empty if nothing does.
func (a *App) Warning() string {
	if a.cfg.ToolCalls == "" || !a.answers.Load() || a.listsCalls.Load() {
		return ""
	}
	return fmt.Sprintf(`had no tool calls at %q in any response. If it did call a tool, correct its "tool_calls" path: `+
		"with a wrong one, every not_called check passes", a.cfg.ToolCalls)
}
