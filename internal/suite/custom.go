package suite

import (
	"encoding/json"
	"fmt"
	"slices"
)

// A writing is a custom task that rules can check.
type writing struct {
	name   string
	shards []string
	prompt string          // the single request; if empty, the shards joined
	derive func(v *values) // sets computed values; may be nil
	checks []check
	reply  string // one that passes every check
	slip   string // a blank whose wrong value must not show in the reply
}

// A check is one of the custom task's checks, with a pattern for its value.
type check struct{ kind, pattern string }

func word(pattern string) check    { return check{"word", pattern} }
func without(pattern string) check { return check{"not_contains", pattern} }
func number(pattern string) check  { return check{"number", pattern} }

// phrase matches a regular expression between word boundaries, in any case.
func phrase(pattern string) check { return check{"regex", `(?i)\b(?:` + pattern + `)\b`} }

const briefly = "You are a helpful assistant. Keep every reply short."

func (w writing) template(l level) *template {
	t := newTemplate(w.name, l.cutAll(w.shards))
	t.slip = w.slip
	t.solve = func(v *values) string {
		if w.derive != nil {
			w.derive(v)
		}
		return fmt.Sprint(w.fillChecks(l, v))
	}
	t.finish = func(v *values, record object) {
		checks := w.fillChecks(l, v)
		if i := slices.IndexFunc(v.slips, func(s *values) bool { return s != nil }); i >= 0 && w.slip != "" {
			checks = append(checks, check{"not_contains", v.slips[i].option(w.slip).text})
		}
		record["system"] = briefly
		record["prompt"] = v.request()
		if w.prompt != "" {
			record["prompt"] = v.fill(l.cut(w.prompt))
		}
		record["checks"] = checks
		record["reference_reply"] = v.fill(l.cut(w.reply))
	}
	return t
}

func (w writing) fillChecks(l level, v *values) []check {
	var checks []check
	for _, c := range w.checks {
		// A check whose only blank belongs to the standard level is left out below it.
		if pattern := l.cut(c.pattern); pattern != "" && pattern != phrase("").pattern {
			checks = append(checks, check{c.kind, v.fill(pattern)})
		}
	}
	return checks
}

// MarshalJSON writes a check whose blanks have been filled.
func (c check) MarshalJSON() ([]byte, error) {
	if c.kind == "number" || c.kind == "json" {
		return marshal(object{c.kind: json.RawMessage(c.pattern)})
	}
	return marshal(object{c.kind: c.pattern})
}
