// Package dialog tells one request in two ways: written out whole, and bit by bit
// as people chat.
//
// In the chat, facts come out of order, point back at earlier ones, are revised or
// withdrawn, and are mixed with remarks that do not matter. Both tellings end at the
// same facts, and so have the same right answer.
package dialog

import (
	"maps"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// A Request is a family of requests. Its texts are in the syntax of text/template,
// and are filled in from [Values]. They are part of the program, so a malformed one panics.
type Request struct {
	Name string

	// Scenery is drawn once, and any text may use it: a name, say. The answer may
	// depend on it only if Goal and Full both state it.
	Scenery map[string][]Value
	Facts   []Fact

	Goal    []string // wordings of the first message, which states no fact
	Closing []string // wordings of what the last message ends with: that this is all
	Remarks []string // on the subject, perhaps with numbers, and plainly of no account; no questions
	// Full is the whole request, as a person would write it, in other words than the
	// chat's. An optional fact stands in {{with .name}}…{{end}}.
	Full string

	// Answer returns a right reply, or "" if the values make no sound request. It
	// gets every needed fact, and any of the optional ones.
	Answer func(Values) string
	// Fields returns the task's own fields of a record, with the whole request under
	// the task's name for it. Its grader must fail the answer to each of the mistaken
	// values. If that cannot be had it returns nil, and other values are drawn.
	Fields func(r *gen.Random, full string, v Values, mistakes []Values) gen.Object
	// SoFar returns those of the record's fields that differ if the request is v: its gold.
	SoFar func(r *gen.Random, v Values) gen.Object
}

// A Fact is one thing that a request depends on.
type Fact struct {
	Name  string
	Topic string // names it beyond doubt, after "about": "the hourly wage"

	Values []Value // with only one, it is never revised
	Small  []Value // if not nil, the values at difficulty 1

	// Chat has wordings that are clear wherever they come. They may use this fact's
	// value, and no other's.
	Chat []string
	// FollowUp is a wording that is clear only right after the fact named by Follows,
	// to which it points without naming it. It must stay true if that one is revised.
	Follows, FollowUp string

	// Optional says that the request is whole without it, and that it can be withdrawn.
	Optional bool
	// Overturns says that it goes against the obvious guess. It must be optional, and comes late.
	Overturns bool
	Needs     []string // earlier facts of the list, which are told before it
	Excludes  []string // earlier optional facts of the list, which never come with it
}

// A Value is one of the things that a fact may say.
type Value struct {
	Text string // as people say it
	Code string // as an answer has it; Text unless it is given
	N    int    // Code as a number, if it is one
}

func (v Value) String() string { return v.Text }

// Numbers returns the whole numbers from lo to hi, in steps.
func Numbers(lo, hi, step int) (values []Value) {
	for n := lo; n <= hi; n += step {
		values = append(values, Value{strconv.Itoa(n), strconv.Itoa(n), n})
	}
	return values
}

// Choices returns a value for each "text" or "text=code".
func Choices(choices ...string) (values []Value) {
	for _, choice := range choices {
		text, code, hasCode := strings.Cut(choice, "=")
		if !hasCode {
			code = text
		}
		n, _ := strconv.Atoi(code) // 0 for words
		values = append(values, Value{text, code, n})
	}
	return values
}

// Values are the scenery and the facts that hold, by name.
type Values map[string]Value

// Has reports whether a fact holds.
func (v Values) Has(name string) bool { _, ok := v[name]; return ok }

// N returns a fact's number, or 0 if it does not hold.
func (v Values) N(name string) int { return v[name].N }

// Code returns a fact's code, or "" if it does not hold.
func (v Values) Code(name string) string { return v[name].Code }

// With returns a copy of v in which a fact has the value.
func (v Values) With(name string, value Value) Values {
	v = maps.Clone(v)
	v[name] = value
	return v
}

// parsed holds each text as a template.
var parsed sync.Map

// Fill fills in a text: {{.name}} is a value's text, and {{.name.Code}} its code.
func (v Values) Fill(text string) string {
	t, ok := parsed.Load(text)
	if !ok {
		t, _ = parsed.LoadOrStore(text, template.Must(template.New("").Parse(text)))
	}
	var b strings.Builder
	if err := t.(*template.Template).Execute(&b, v); err != nil {
		panic(err)
	}
	if strings.Contains(b.String(), "<no value>") {
		panic("a text uses a fact that does not hold: " + b.String())
	}
	return b.String()
}
