package suite

import "fmt"

// A writing is a custom task that rules can check.
type writing struct {
	name   string
	shards []string
	prompt string          // the single request; if empty, the shards joined
	derive func(v *values) // sets computed values; may be nil
	checks []check
	reply  string // one that passes every check
}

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
		record["checks"] = []object{allOf(w.fillChecks(l, v))}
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
