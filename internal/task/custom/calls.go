package custom

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/task/tool"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

// A callCheck is the value of a check called or not_called.
type callCheck struct {
	name    string
	with    tool.Pattern
	forbids bool // no such call may be made, or even tried
	times   int  // 0 for once or more
}

func parseCallCheck(kind string, value json.RawMessage) (*callCheck, error) {
	c := &callCheck{forbids: kind == kindNotCalled}
	fields := map[string]json.RawMessage{"name": value}
	if value[0] == '{' {
		clear(fields)
		_ = json.Unmarshal(value, &fields) // it is an object
		maps.DeleteFunc(fields, isNull)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if key != "name" && key != "with" && (key != "times" || c.forbids) {
			return nil, fmt.Errorf(`has the key %q; use "name", "with" and, in called, "times"`, key)
		}
	}
	if json.Unmarshal(fields["name"], &c.name) != nil || strings.TrimSpace(c.name) == "" || strings.ContainsAny(c.name, ",;({") {
		return nil, errors.New(`want one tool's name, or an object such as {"name": "refund", "with": {"order": "5512"}}`)
	}
	c.name = strings.TrimSpace(c.name)
	var err error
	if c.with, err = tool.ParsePattern(fields["with"]); err != nil {
		return nil, fmt.Errorf("with: %w", err)
	}
	if raw := fields["times"]; raw != nil {
		if c.times, err = strconv.Atoi(strings.TrimSuffix(strings.Trim(string(raw), `"`), ".0")); err != nil || c.times < 0 {
			return nil, errors.New("times: want a whole number")
		}
		c.forbids = c.times == 0
	}
	return c, nil
}

// A call is a tool call and its place in the conversation.
type call struct {
	transcript.Call
	turn int  // from 1
	last bool // the user had said all by then
}

func callsIn(turns []transcript.Turn) (calls []call) {
	for i, t := range turns {
		for _, c := range t.Calls() {
			calls = append(calls, call{c, i + 1, t.Last})
		}
	}
	return calls
}

func (c call) String() string {
	return fmt.Sprintf("%s in turn %d", safetext.Line(c.Name+"("+c.Arguments+")", 200), c.turn)
}

// early returns the call's turn if the user had more to say after it, or else 0.
func (c call) early() int {
	if c.last {
		return 0
	}
	return c.turn
}

func (c *callCheck) describes(made call) bool {
	return made.Name == c.name && c.with.Matches(made.Arguments)
}

// test looks at the calls from the given turn on. The check's own list comes with
// it, since a call that another of its checks asks for is not one too many.
func (c *callCheck) test(all []call, from int, list []check) result {
	var before, matching, others []call // of this tool
	for _, made := range all {
		switch {
		case made.Name != c.name:
		case made.turn < from:
			if made.Ran {
				before = append(before, made)
			}
		case c.describes(made) && (made.Ran || c.forbids):
			matching = append(matching, made)
		case !made.Ran || !slices.ContainsFunc(list, func(k check) bool { return k.wants(made) }):
			others = append(others, made)
		}
	}
	stray := slices.IndexFunc(others, func(made call) bool { return made.Ran })
	switch {
	case c.forbids && matching == nil:
		return result{pass: true}
	case c.forbids && before == nil:
		return result{note: "it called " + matching[0].String(), rival: true, early: matching[0].early()}
	case c.forbids:
		return result{note: "it called " + matching[0].String(), rival: true}
	case c.times > 0 && len(matching) > c.times:
		r := result{note: "it was called " + number.Plural(len(matching), "time"), rival: true}
		first, last := matching[0], matching[len(matching)-1]
		if again, _ := tool.ParsePattern([]byte(last.Arguments)); first.turn < last.turn && !again.Matches(first.Arguments) {
			r.early = first.turn // it had to be made again with other arguments
		}
		return r
	case stray >= 0 && matching == nil:
		return result{note: "it called " + others[stray].String(), rival: c.times > 0, early: others[stray].early()}
	case stray >= 0 && c.times > 0:
		return result{note: "it also called " + others[stray].String(), rival: true, early: others[stray].early()}
	case len(matching) >= max(c.times, 1):
		return result{pass: true}
	case matching != nil:
		return result{note: "it was called only " + number.Plural(len(matching), "time")}
	case others != nil:
		return result{note: "the call " + others[0].String() + " did not reach the tool"}
	case before != nil:
		return result{note: "it was called before: " + before[0].String(), early: before[0].early()}
	}
	return result{note: "it was not called"}
}

// wants reports whether the check asks for such a call.
func (c check) wants(made call) bool {
	return c.calls != nil && !c.calls.forbids && c.calls.describes(made)
}
