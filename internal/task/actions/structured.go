package actions

import (
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/task/actions/pycall"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// This file reads calls that are written as data: in JSON, or in the markup of a
// chat template. Each is respelled in Python's syntax, and graded as that.

// The keys under which a JSON object has a function's name and its arguments.
var (
	nameKeys = []string{"name", "function", "function_name", "func_name", "tool", "tool_name", "action"}
	argsKeys = []string{"arguments", "parameters", "args", "params", "input", "action_input", "tool_input", "kwargs"}
)

// resolve returns the function that a name stands for. Templates put "functions."
// before a name, and APIs that forbid dots have them as underscores.
func (p *problem) resolve(name string) (resolved string, known bool) {
	for _, n := range []string{name, strings.TrimPrefix(name, "functions.")} {
		if p.functions[n] != nil {
			return n, true
		}
		if dotted := p.undotted[n]; dotted != "" {
			return dotted, true
		}
	}
	return name, false
}

// dataCall makes a call of a name and its arguments: a dict, or JSON text of one.
// Anything else becomes an argument with no name, which no reference accepts.
func (p *problem) dataCall(name string, args pycall.Value) call {
	if text := strings.TrimSpace(args.Text); args.Kind == pycall.String {
		if v, n, err := pycall.ParseData(text); text == "" || err == nil && n == len(text) && v.Kind == pycall.Dict {
			args = pycall.Value{Kind: pycall.Dict, Keys: v.Keys, Items: v.Items}
		}
	}
	c := call{listed: true, respelled: true}
	c.Name, _ = p.resolve(name)
	c.Name = asName(c.Name)
	switch args.Kind {
	case pycall.Dict:
		for i, key := range args.Keys {
			c.Args = append(c.Args, pycall.Arg{Name: asName(key.Text), Value: args.Items[i]})
		}
	case pycall.None:
	default:
		c.Args = []pycall.Arg{{Value: args}}
	}
	c.text = c.String()
	return c
}

// asName returns s if Python could have it for a name, and else a name that no function has.
func asName(s string) string {
	if s != "" && pycall.NameLen(s) == len(s) {
		return s
	}
	return "invalid_" + notInName().ReplaceAllString(s, "_")
}

var notInName = lazyre.New(`\W`)

// brokenCall is a call whose arguments, given as text, cannot be read.
func (p *problem) brokenCall(name, args string) call {
	return p.dataCall(name, pycall.Value{Kind: pycall.Other, Text: strconv.Quote(brief(args))})
}

// callsIn returns the calls in a JSON value, at any depth. What has the shape of
// a call and stands beside one is taken for a call of an unknown function.
func (p *problem) callsIn(v pycall.Value) (calls []call) {
	if c, ok := p.objectCall(v); ok {
		return []call{c}
	}
	var unknown []pycall.Arg // what may be other functions, each with its arguments
	amongCalls := false
	for i, item := range v.Items {
		keyed := v.Kind == pycall.Dict && item.Kind == pycall.Dict
		if keyed && p.isKeyedCall(v.Keys[i].Text, item) {
			calls, amongCalls = append(calls, p.dataCall(v.Keys[i].Text, item)), true
			continue
		}
		switch inner := p.callsIn(item); {
		case inner != nil:
			calls, amongCalls = append(calls, inner...), amongCalls || v.Kind == pycall.List
		case keyed: // "pay": {"amount": 5}
			unknown = append(unknown, pycall.Arg{Name: v.Keys[i].Text, Value: item})
		case v.Kind == pycall.List && len(item.Keys) == 1 && item.Items[0].Kind == pycall.Dict: // {"pay": {"amount": 5}}
			unknown = append(unknown, pycall.Arg{Name: item.Keys[0].Text, Value: item.Items[0]})
		case v.Kind == pycall.List && p.nameIndex(item) >= 0: // {"tool": "pay", "amount": 5}
			unknown = append(unknown, pycall.Arg{Name: item.Items[p.nameIndex(item)].Text, Value: item})
		}
	}
	if !amongCalls {
		return calls
	}
	for _, u := range unknown {
		c := p.dataCall(u.Name, u.Value)
		c.guessed = true
		calls = append(calls, c)
	}
	return calls
}

// isKeyedCall reports whether {key: args} is a call.
func (p *problem) isKeyedCall(key string, args pycall.Value) bool {
	_, known := p.resolve(key)
	return known && !isSchema(args)
}

// objectCall reads an object that names a function, and has its arguments under
// one key or beside the name.
func (p *problem) objectCall(v pycall.Value) (call, bool) {
	name := p.nameIndex(v)
	if name < 0 {
		return call{}, false
	}
	function, known := p.resolve(v.Items[name].Text)
	beside := pycall.Value{Kind: pycall.Dict}
	for i, key := range v.Keys {
		item, isParam := v.Items[i], p.functions[function].property(key.Text) != nil
		switch {
		case slices.Contains(argsKeys, key.Text) && (item.Kind == pycall.Dict || !isParam):
			isObject := item.Kind == pycall.Dict || strings.HasPrefix(item.Text, "{")
			return p.dataCall(function, item), (known || isObject) && !isSchema(item)
		case i != name && (isParam || key.Text != "id" && key.Text != "type"):
			beside.Keys, beside.Items = append(beside.Keys, key), append(beside.Items, item)
		}
	}
	given := slices.ContainsFunc(beside.Keys, func(k pycall.Value) bool {
		return p.functions[function].property(k.Text) != nil
	})
	if !known || !given && len(beside.Keys)+len(p.functions[function].Required) > 0 {
		return call{}, false
	}
	return p.dataCall(function, beside), true
}

// nameIndex returns where an object names a function, or -1. One of the record's
// may stand under any key, and wins, since a parameter may be called "name" too.
func (p *problem) nameIndex(v pycall.Value) int {
	index := -1
	for i, key := range v.Keys {
		if v.Items[i].Kind != pycall.String {
			continue
		}
		if _, known := p.resolve(v.Items[i].Text); known {
			return i
		}
		if index < 0 && slices.Contains(nameKeys, key.Text) {
			index = i
		}
	}
	return index
}

// isSchema tells a function's description, repeated, from its arguments.
func isSchema(v pycall.Value) bool {
	kind := field(v, "type").Text
	return field(v, "properties").Kind == pycall.Dict && (kind == "dict" || kind == "object")
}

func field(v pycall.Value, key string) pycall.Value {
	if i := slices.IndexFunc(v.Keys, func(k pycall.Value) bool { return k.Text == key }); i >= 0 {
		return v.Items[i]
	}
	return pycall.Value{}
}

var (
	// opening matches the start of an object that names a function.
	opening = lazyre.New(`^\{\s*["'](?:` + strings.Join(nameKeys, "|") + `)["']\s*:\s*["']([\w.]*)`)
	// announcement matches what a template puts just before a function's name.
	announcement = lazyre.New(`(?:<function=|invoke name=["']|<function name=["']|<tool_call>\s*|<tool_name>|` +
		`\[TOOL_CALLS\]\s*|(?:call.begin|sep)[|｜]>\s*|[>|]call:|\bto=|\bAction: *)$`)
	// bridge matches what may stand between a function's name and its arguments.
	bridge = lazyre.New(`^(?::\d+|["']?>)?(?:[\s:*` + "`" + `]|json|commentary|Action Input|\[CALL_ID\]\w+|\[ARGS\]|` +
		`<[|｜][^<>]*(?:constrain|message|channel|sep|argument_begin)[|｜]>|<\|(?:constrain|message|channel)\|>|` +
		`<tool_sep>|</(?:tool_|function_)?name>|<(?:parameters|arguments)>)*`)
	// argumentTag matches the tag that opens an argument, which it names.
	argumentTag = lazyre.New(`^\s*(?:<(?:[^<>\s=]*parameter|param)(?:=|\s+name=)["']?([^<>"']+)["']?[^<>]*>|` +
		`<arg_key>\s*([^<>]+?)\s*</arg_key>\s*<arg_value>|<(\w+)>)`)
	argumentEnd = lazyre.New(`</(?:[^<>\s=]*parameter|param|arg_value)>`)
)

// maxMarkup bounds one piece of markup, to keep the time linear.
const maxMarkup = 200

func head(s string) string { return s[:min(len(s), maxMarkup)] }

// objectCalls reads the calls in the JSON object that text starts with. n is how
// many bytes it looked at.
func (p *problem) objectCalls(text string) (calls []call, n int) {
	v, n, err := pycall.ParseData(text)
	if err == nil && v.Kind == pycall.Dict {
		return p.callsIn(v), n
	}
	if m := opening().FindStringSubmatch(head(text)); m != nil {
		if _, known := p.resolve(m[1]); known || m[1] == "" || len(m[0]) == len(text) {
			return []call{p.brokenCall(m[1], text[:n])}, max(n, 1)
		}
	}
	return nil, n
}

// markupCall reads a call whose name stands between before and after, and whose
// arguments follow as a JSON object or in tags. n is how much of after it looked at.
func (p *problem) markupCall(before, name, after string) (c call, n int, ok bool) {
	const maxAnnouncement = 40
	name, known := p.resolve(name)
	before = before[max(0, len(before)-maxAnnouncement):]
	marked := strings.TrimRight(before, " \r\n")
	announced := marked != "" && strings.ContainsAny(marked[len(marked)-1:], `=>]:"'`) &&
		announcement().MatchString(before)
	if !known && !announced {
		return call{}, 0, false
	}
	n = len(bridge().FindString(head(after)))
	if strings.HasPrefix(after[n:], "{") {
		v, length, err := pycall.ParseData(after[n:])
		if err != nil || v.Kind != pycall.Dict {
			return p.brokenCall(name, after[n:n+length]), n + length, announced
		}
		if len(p.callsIn(v)) > 0 && p.functions[name].property("name") == nil || isSchema(v) {
			return call{}, n + length, false // the name was a heading
		}
		return p.dataCall(name, v), n + length, true
	}
	args, length := taggedArgs(p.functions[name], after[n:])
	closed := strings.HasPrefix(strings.TrimSpace(head(after[n+length:])), "</")
	return p.dataCall(name, args), n + length, len(args.Keys) > 0 || announced && closed
}

// taggedArgs reads the arguments that text starts with, each in tags. Since tags
// have no types, the schema says which values are strings.
func taggedArgs(s *schema, text string) (args pycall.Value, n int) {
	args.Kind = pycall.Dict
	for {
		m := argumentTag().FindStringSubmatch(head(text[n:]))
		if m == nil || m[3] != "" && s.property(m[3]) == nil && len(args.Keys) == 0 {
			return args, n
		}
		key, rest := m[1]+m[2]+m[3], text[n+len(m[0]):]
		raw, length := rest, len(rest) // if it is cut off
		if m[3] != "" {
			if inner, _, ok := strings.Cut(rest, "</"+key+">"); ok {
				raw, length = inner, len(inner+"</"+key+">")
			}
		} else if end := argumentEnd().FindStringIndex(rest); end != nil {
			raw, length = rest[:end[0]], end[1]
		}
		args.Keys = append(args.Keys, pycall.Value{Kind: pycall.String, Text: key})
		args.Items = append(args.Items, taggedValue(strings.TrimSpace(raw), s.property(key)))
		n += len(m[0]) + length
	}
}

func taggedValue(raw string, s *schema) pycall.Value {
	v, n, err := pycall.ParseData(raw)
	literal := err == nil && n == len(raw) && v.Kind != pycall.Other && v.Kind != pycall.Name
	if literal && (v.Kind == pycall.String || !s.is("string")) {
		return v
	}
	return pycall.Value{Kind: pycall.String, Text: raw}
}
