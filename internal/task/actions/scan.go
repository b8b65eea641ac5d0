package actions

import (
	"slices"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/task/actions/pycall"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// A call is a function call as it stands in a reply.
type call struct {
	pycall.Call
	text       string
	start, end int
	listed     bool  // it stands in square brackets
	respelled  bool  // text is not the reply's, which has the call as data
	guessed    bool  // it is data that stands among calls, and names no known function
	err        error // why it could not be read to its end
}

// A run is calls with only punctuation between them, such as one list.
type run []call

// scan finds the calls in a reply, leaving out runs that only show their form.
func (p *problem) scan(reply string) []run {
	s := scanner{problem: p, reply: reply}
	budget := 1<<20 + 8*len(reply) // of bytes parsed in vain, to keep the time linear
	for pos := 0; pos < len(reply) && budget > 0; {
		name := pycall.NameLen(reply[pos:])
		if n, found := s.callsAt(pos, name); found {
			pos += n
		} else {
			budget -= n
			pos += max(name, 1) // it may wrap a call, as print does
		}
	}
	return dropShorthand(slices.DeleteFunc(s.runs, func(r run) bool { return !slices.ContainsFunc(r, call.complete) }))
}

// A scanner collects a reply's calls, in order.
type scanner struct {
	*problem
	reply string
	runs  []run
	prev  call
}

// callsAt adds the calls that start at pos, where a name of the given length
// stands. n is how many bytes it read.
func (s *scanner) callsAt(pos, name int) (n int, found bool) {
	before, text := s.reply[:pos], s.reply[pos:]
	var calls []call
	switch {
	case text[0] == '{':
		calls, n = s.objectCalls(text)
	case name == 0:
	case strings.HasPrefix(text[name:], "("):
		return s.pythonCallAt(pos)
	default:
		c, length, ok := s.markupCall(before, text[:name], text[name:])
		if n = name + length; ok {
			calls = []call{c}
		}
	}
	for i, c := range calls {
		c.start, c.end = pos, pos+n
		s.add(c, i > 0 || s.follows(pos, true))
	}
	return n, len(calls) > 0
}

func (s *scanner) pythonCallAt(pos int) (n int, found bool) {
	c := call{start: pos}
	c.Call, n, c.err = pycall.Parse(s.reply[pos:])
	c.end, c.text = pos+n, s.reply[pos:pos+n]
	before := strings.TrimRightFunc(s.reply[:pos], unicode.IsSpace)
	follows := s.follows(pos, false)
	c.listed = strings.HasSuffix(before, "[") || strings.HasSuffix(before, "call>") ||
		follows && s.prev.listed && !strings.Contains(s.reply[s.prev.end:pos], "]")
	if !s.meant(c, follows) || strings.HasSuffix(s.reply[:pos], "def ") {
		return n, false
	}
	s.add(c, follows)
	return n, true
}

func (s *scanner) add(c call, follows bool) {
	if !follows {
		s.runs = append(s.runs, nil)
	}
	s.runs[len(s.runs)-1], s.prev = append(s.runs[len(s.runs)-1], c), c
}

const (
	comments = `(?:[\s,;()\[\]]|#[^\n]*\n)*`
	nextItem = "[`*,;.\\] \\t\\r]*\\n\\s*(?:\\d+[.)]|[-*•])[ `*\\[]*"
)

var (
	punctuation = lazyre.New(`^(?:` + comments + `|` + nextItem + `)$`)
	markup      = lazyre.New(`^(?:[\s,;\[\]]|<[^<>]*>|TOOL_CALLS|` + "```" +
		`\w*|function|assistant|commentary|call:|to=|Action:)*(?:<[^<>]*)?$`)
)

// follows reports whether a call at pos is in one list with the last, be that a
// list of Python, of bullets or of a template's tags.
func (s *scanner) follows(pos int, respelled bool) bool {
	const maxLen = 400
	between := s.reply[s.prev.end:pos]
	if len(s.runs) == 0 || len(between) > maxLen {
		return false
	}
	return punctuation().MatchString(between) ||
		(respelled || strings.Contains(between, "<")) && markup().MatchString(between)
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
