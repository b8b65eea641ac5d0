package suite

import (
	"encoding/json"
	"fmt"
)

// A writing is a custom task that rules can check.
type writing struct {
	name   string
	shards []string
	prompt string          // the single request; if empty, the shards joined
	derive func(v *values) // sets computed values; may be nil
	checks []check
	reply  string // one that passes every check
}

// A check is one of the custom task's checks, with a pattern for its value.
type check struct{ kind, pattern string }

func word(pattern string) check    { return check{"word", pattern} }
func without(pattern string) check { return check{"not_contains", pattern} }

// phrase matches a regular expression between word boundaries, in any case.
func phrase(pattern string) check { return check{"phrase", pattern} }

// amount matches a whole number of dollars, with or without ".00".
func amount(pattern string) check { return check{"amount", pattern} }

const briefly = "You are a helpful assistant. Keep every reply short."

func (w writing) template(l level) *template {
	t := newTemplate(w.name, l.cutAll(w.shards))
	t.solve = func(v *values) string {
		if w.derive != nil {
			w.derive(v)
		}
		return fmt.Sprint(w.fillChecks(l, v))
	}
	t.finish = func(v *values, record object) {
		record["system"] = briefly
		record["prompt"] = v.request()
		if w.prompt != "" {
			record["prompt"] = v.fill(l.cut(w.prompt))
		}
		// Else an echo would earn a part for the user's words, and any text for a word that it lacks.
		record["checks"] = []object{{"all": w.fillChecks(l, v)}}
		record["reference_reply"] = v.fill(l.cut(w.reply))
	}
	return t
}

func (w writing) fillChecks(l level, v *values) []check {
	var checks []check
	for _, c := range w.checks {
		if pattern := l.cut(c.pattern); pattern != "" {
			checks = append(checks, check{c.kind, v.fill(pattern)})
		}
	}
	return checks
}

// MarshalJSON writes a check whose blanks have been filled.
func (c check) MarshalJSON() ([]byte, error) {
	switch c.kind {
	case "phrase":
		return marshal(object{"regex": `(?i)\b(?:` + c.pattern + `)\b`})
	case "amount":
		return marshal(object{"regex": `(?:^|[^\d.,])` + c.pattern + `(?:\.00)?(?:$|[^\d.,]|[.,](?:$|\D))`})
	case "json":
		return marshal(object{"json": json.RawMessage(c.pattern)})
	}
	return marshal(object{c.kind: c.pattern})
}
