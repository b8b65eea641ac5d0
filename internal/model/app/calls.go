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
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// readCalls takes the calls in a JSON document.
func (c *call) readCalls(doc []byte) error {
	path := c.cfg.ToolCalls
	if path != "" && c.elsewhere == "" && !c.listsCalls.Load() {
		c.elsewhere = findCalls(doc, path[strings.LastIndexByte(path, '.')+1:])
	}
	v := lookup(doc, path)
	if !v.Exists() {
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

// findCalls returns the path of the first thing in doc that looks like calls, or "".
// Wanted is the key under which the config expects them.
func findCalls(doc []byte, wanted string) string {
	root := gjson.ParseBytes(doc)
	if looksLikeCalls(root, false) {
		return "@this"
	}
	return findCallsBelow(root, wanted, 0)
}

var callsKey = lazyre.New(`(?i)calls$|tools?_?(use|called|invocation)|used_?tools`)

func findCallsBelow(v gjson.Result, wanted string, depth int) string {
	const deepest = 6
	if v.Type != gjson.JSON || depth > deepest {
		return ""
	}
	for key, value := range v.ForEach {
		if value.Type != gjson.JSON {
			continue
		}
		step := cmp.Or(key.Str, fmt.Sprint(key.Num))
		if looksLikeCalls(value, key.Str == wanted || callsKey().MatchString(key.Str)) {
			return step
		}
		if rest := findCallsBelow(value, wanted, depth+1); rest != "" {
			return step + "." + rest
		}
	}
	return ""
}

// looksLikeCalls reports whether v is a call, or a list that begins with one. Many things
// have a name, so it needs arguments too, unless v is under a key that suggests calls.
func looksLikeCalls(v gjson.Result, suggested bool) bool {
	uses, _ := parseUses(v)
	if len(uses) == 0 || uses[0].Name == "" {
		return false
	}
	item := gjson.Parse(uses[0].raw)
	return suggested || item.Get("type").Str == "tool_use" ||
		first(item, []string{"function.arguments", "arguments", "args", "tool_input"}).Exists()
}

// toolsUsed returns the calls of a whole response.
func (c *call) toolsUsed() ([]chat.ToolUse, error) {
	used, err := c.tools.done()
	if err != nil {
		return nil, c.unreadable(err)
	}
	isQuery := strings.ContainsAny(c.cfg.ToolCalls, "#@") // which gives an empty list even if it is misspelt
	switch {
	case len(used) > 0 || c.hasPath && !isQuery:
		c.listsCalls.Store(true)
		c.readsCalls.CompareAndSwap(false, len(used) > 0)
	case c.elsewhere != "" && !c.listsCalls.Load():
		return nil, c.unreadable(fmt.Errorf("nothing is there, but there are calls at %q", c.elsewhere))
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
