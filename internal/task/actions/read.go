package actions

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/actions/pycall"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/transcript"
)

// A call is a function call as it stands in a reply.
type call struct {
	pycall.Call
	text       string
	start, end int
	listed     bool  // it stands in square brackets
	err        error // why it could not be read to its end
}

// A run is calls with only punctuation between them, such as one list.
type run []call

// Read takes any reply with a call for an attempt. It is unsure where prose
// parts the calls, since a later one may replace an earlier one.
func (p *problem) Read(reply string) task.Reading {
	runs := p.scan(reply)
	if len(runs) == 0 {
		return task.Reading{Kind: task.Classify(reply), Sure: true}
	}
	calls := unite(runs)
	return task.Reading{
		Kind:   transcript.Attempt,
		Answer: spell(reply, calls),
		Sure:   len(runs[len(runs)-1]) == len(calls),
	}
}

// Merge lists the distinct calls of all the answers.
func (p *problem) Merge(answers []string) string {
	var texts []string
	seen := map[string]bool{}
	for _, answer := range answers {
		for _, c := range unite(p.scan(answer)) {
			if key := c.key(); c.err == nil && !seen[key] {
				seen[key] = true
				texts = append(texts, c.text)
			}
		}
	}
	return list(texts)
}

// spell returns the calls as one list: in the reply's own spelling, if that
// has them as one.
func spell(reply string, calls []call) string {
	texts := make([]string, len(calls))
	oneList := true
	for i, c := range calls {
		texts[i] = c.text
		oneList = oneList && c.listed && (i == 0 || strings.TrimSpace(reply[calls[i-1].end:c.start]) == ",")
	}
	last := calls[len(calls)-1]
	if tail := strings.TrimLeft(reply[last.end:], ", \t\r\n"); oneList && strings.HasPrefix(tail, "]") {
		return reply[strings.LastIndexByte(reply[:calls[0].start], '[') : len(reply)-len(tail)+1]
	}
	if last.err != nil {
		return "[" + strings.Join(texts, ", ") // a bracket might complete it
	}
	return list(texts)
}

// scan finds the calls in a reply, leaving out runs that only show their form.
func (p *problem) scan(reply string) []run {
	var runs []run
	var prev call
	budget := 1<<20 + 8*len(reply) // of bytes parsed in vain, to keep the time linear
	for pos := 0; pos < len(reply) && budget > 0; {
		n := pycall.NameLen(reply[pos:])
		if n == 0 || !strings.HasPrefix(reply[pos+n:], "(") {
			pos += max(n, 1)
			continue
		}
		c := call{start: pos}
		var length int
		c.Call, length, c.err = pycall.Parse(reply[pos:])
		c.end, c.text = pos+length, reply[pos:pos+length]
		before := strings.TrimRightFunc(reply[:pos], unicode.IsSpace)
		follows := len(runs) > 0 && adjoins(reply[prev.end:pos])
		c.listed = strings.HasSuffix(before, "[") || follows && prev.listed && !strings.Contains(reply[prev.end:pos], "]")
		if !p.meant(c, follows) || strings.HasSuffix(reply[:pos], "def ") {
			budget -= length
			pos += n // it may wrap a call, as print does
			continue
		}
		if !follows {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], c)
		prev, pos = c, c.end
	}
	runs = slices.DeleteFunc(runs, func(r run) bool { return !slices.ContainsFunc(r, call.complete) })
	return dropShorthand(runs)
}

const (
	comments = `(?:[\s,;\[\]]|#[^\n]*\n)*`
	nextItem = "[`*,;.\\] \\t\\r]*\\n\\s*(?:\\d+[.)]|[-*•])[ `*\\[]*"
)

var punctuation = lazyre.New(`^(?:` + comments + `|` + nextItem + `)$`)

// adjoins reports whether the text between two calls leaves them in one list,
// be it Python's or one of bullets.
func adjoins(between string) bool {
	const maxLen = 400
	return len(between) <= maxLen && punctuation().MatchString(between)
}

// dropShorthand removes a lone f(5) from prose that explains f(n=5).
func dropShorthand(runs []run) []run {
	named := map[string]bool{}
	for _, r := range runs {
		for _, c := range r {
			if c.namesArgs() {
				named[c.unnamed().key()] = true
			}
		}
	}
	return slices.DeleteFunc(runs, func(r run) bool {
		return !slices.ContainsFunc(r, func(c call) bool { return c.listed || c.namesArgs() || !named[c.key()] })
	})
}

func (c call) namesArgs() bool {
	return slices.ContainsFunc(c.Args, func(a pycall.Arg) bool { return a.Name != "" })
}

func (c call) unnamed() call {
	c.Args = slices.Clone(c.Args)
	for i := range c.Args {
		c.Args[i].Name = ""
	}
	return c
}

// meant tells a call from prose that looks like one, such as "parameter(s)",
// "f(x, y)", the notation "P(X=3)" or the mention "f()".
func (p *problem) meant(c call, follows bool) bool {
	params, known := p.functions[c.Name]
	switch {
	case c.err != nil:
		return follows && (known || c.listed)
	case c.listed:
		return true
	case !known:
		return c.namesArgs() && (follows || len(c.Name) > len("Pr"))
	case c.namesArgs():
		return true
	case len(c.Args) == 0:
		return len(params.Required) == 0
	}
	return slices.ContainsFunc(c.Args, func(a pycall.Arg) bool {
		return a.Value.Kind != pycall.Name && a.Value.Kind != pycall.Other
	})
}

// complete reports whether the call has nothing left to fill in.
func (c call) complete() bool {
	return c.err == nil && !slices.ContainsFunc(c.Args, func(a pycall.Arg) bool {
		return a.Value.Kind == pycall.Placeholder || a.Value.Kind == pycall.Name && a.Value.Text == a.Name
	})
}

// unite joins the runs. A call that repeats one of an earlier run restates it,
// and counts once; within a run every call counts.
func unite(runs []run) []call {
	var calls []call
	kept := map[string]int{}
	for _, r := range runs {
		here := map[string]int{}
		for _, c := range r {
			key := c.key()
			if here[key]++; here[key] > kept[key] {
				kept[key]++
				calls = append(calls, c)
			}
		}
	}
	return calls
}

// key is the same for calls that differ only in spelling or in the order of arguments.
func (c call) key() string {
	args := make([]string, len(c.Args))
	for i, a := range c.Args {
		args[i] = a.Name + "=" + valueKey(a.Value)
	}
	slices.Sort(args)
	return c.Name + list(args)
}

func valueKey(v pycall.Value) string {
	switch v.Kind {
	case pycall.String, pycall.Name:
		if n := numberIn(v.Text); n != nil {
			return "#" + n.String()
		}
		return strconv.Quote(fold(v.Text))
	case pycall.Float:
		f, _ := strconv.ParseFloat(v.Text, 64) // the parser has checked it
		return strconv.FormatFloat(f, 'f', -1, 64)
	case pycall.List, pycall.Dict:
		items := make([]string, len(v.Items))
		for i, item := range v.Items {
			if items[i] = valueKey(item); v.Kind == pycall.Dict {
				items[i] = v.Keys[i].String() + ":" + items[i]
			}
		}
		if v.Kind == pycall.Dict {
			slices.Sort(items)
		}
		return list(items)
	}
	return v.Text
}
