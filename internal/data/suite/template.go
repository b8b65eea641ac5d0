package suite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// A template is a family of instructions. Its shards are patterns, in which a
// blank is declared once and may then be used by name:
//
//	{n:2..9}  {n:10..90/5}       a whole number, perhaps in steps
//	{who:@person}                a word from a pool; blanks of one pool differ
//	{dir:rising=ASC|falling=DESC} a choice, each perhaps with a hidden value
//	{dir}  {=dir}                its words; its hidden value
//	<<text>>                     only at the standard level
//
// The blanks that a later shard declares are its facts. Patterns are part of
// the program, so a malformed one panics.
type template struct {
	name    string
	shards  []string
	replies []string // by shard: the fixed reply before it; may be short
	blanks  []blank
	spoken  int    // how many of the blanks, from the first, are in the user's turns
	slip    string // if set, the only blank that gets a wrong version

	// solve returns a digest of the gold answer. It may call [values.need].
	solve func(v *values) string
	// finish adds the task's own fields to a record.
	finish func(v *values, record object)
}

// A blank is a place in a template that takes one of several options.
type blank struct {
	name    string
	shard   int // that declares it
	pool    string
	options []option
}

type option struct {
	text, value string
	number      int // value as a number, if it is one
}

// A level is how hard a template is made.
type level int

const (
	easy level = iota
	standard
)

// cut keeps or removes the parts of a pattern that are marked <<so>>.
func (l level) cut(pattern string) string {
	before, rest, found := strings.Cut(pattern, "<<")
	if !found {
		return pattern
	}
	marked, after, _ := strings.Cut(rest, ">>")
	if l == easy {
		marked = ""
	}
	return before + marked + l.cut(after)
}

// cutAll cuts each pattern, and drops those that are left empty.
func (l level) cutAll(patterns []string) []string {
	var kept []string
	for _, p := range patterns {
		if p = l.cut(p); p != "" {
			kept = append(kept, p)
		}
	}
	return kept
}

func newTemplate(name string, shards []string) *template {
	t := &template{name: name, shards: shards}
	for i, pattern := range shards {
		t.declare(i, pattern)
	}
	t.spoken = len(t.blanks)
	return t
}

// declare adds the blanks that a pattern declares, as those of the given shard.
func (t *template) declare(shard int, pattern string) {
	for pattern != "" {
		var inside string
		_, inside, pattern = nextBlank(pattern)
		name, domain, declared := strings.Cut(inside, ":")
		if !declared {
			continue
		}
		if t.index(name) >= 0 {
			panic(fmt.Sprintf("template %s declares %q twice", t.name, name))
		}
		b := blank{name: name, shard: shard}
		if pool, ok := strings.CutPrefix(domain, "@"); ok {
			b.pool, domain = pool, pools[pool]
		}
		if b.options = optionsOf(domain); len(b.options) < 2 {
			panic(fmt.Sprintf("template %s: {%s} leaves no choice", t.name, inside))
		}
		if slices.ContainsFunc(b.options, func(o option) bool { return o.text == "" }) {
			panic(fmt.Sprintf("template %s: {%s} has an option with no words", t.name, inside))
		}
		t.blanks = append(t.blanks, b)
	}
}

func (t *template) index(name string) int {
	return slices.IndexFunc(t.blanks, func(b blank) bool { return b.name == name })
}

// nextBlank splits a pattern around its first blank. A brace opens one only
// before a small letter or "=", so JSON and regular expressions need no escapes.
func nextBlank(pattern string) (before, inside, after string) {
	for i := 0; i+1 < len(pattern); i++ {
		if c := pattern[i+1]; pattern[i] == '{' && (c == '=' || 'a' <= c && c <= 'z') {
			inside, after, _ = strings.Cut(pattern[i+1:], "}")
			return pattern[:i], inside, after
		}
	}
	return pattern, "", ""
}

// parsedOptions holds the options of each domain, which templates share and never change.
var parsedOptions sync.Map

// optionsOf parses a domain only once, since an environment builds the templates for every episode.
func optionsOf(domain string) []option {
	options, ok := parsedOptions.Load(domain)
	if !ok {
		options, _ = parsedOptions.LoadOrStore(domain, parseOptions(domain))
	}
	return options.([]option)
}

func parseOptions(domain string) []option {
	var options []option
	lo, hi, step := 0, 0, 1
	if n, _ := fmt.Sscanf(domain, "%d..%d/%d", &lo, &hi, &step); n >= 2 {
		for i := lo; i <= hi; i += step {
			text := strconv.Itoa(i)
			options = append(options, option{text, text, i})
		}
		return options
	}
	for choice := range strings.SplitSeq(domain, "|") {
		text, value, hidden := strings.Cut(choice, "=")
		if !hidden {
			value = text
		}
		number, _ := strconv.Atoi(value) // 0 for words
		options = append(options, option{text, value, number})
	}
	return options
}

// draw fills every blank at random. It returns nil if the result is not sound.
func (t *template) draw(r *gen.Random) *values {
	picks := make([]int, len(t.blanks))
	for i, b := range t.blanks {
		picks[i] = r.Below(len(b.options))
	}
	return t.instance(picks, r.Uint64())
}

// instance solves the template for the given options, or returns nil if they
// break one of its conditions.
func (t *template) instance(picks []int, salt uint64) *values {
	for i, b := range t.blanks {
		for j, earlier := range t.blanks[:i] {
			if b.pool != "" && b.pool == earlier.pool && picks[i] == picks[j] {
				return nil
			}
		}
	}
	v := &values{template: t, picks: picks, salt: salt}
	if v.gold = t.solve(v); v.unsound {
		return nil
	}
	return v
}

// A description is what a template is built from.
type description interface{ template(level) *template }

// templatesOf builds a template from each of a task's descriptions.
func templatesOf[T description](l level, descriptions []T) []*template {
	templates := make([]*template, len(descriptions))
	for i, d := range descriptions {
		templates[i] = d.template(l)
	}
	return templates
}
