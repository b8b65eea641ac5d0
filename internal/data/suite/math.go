package suite

import (
	"slices"
	"strconv"
	"strings"
)

// A sum is a word problem whose answer is a whole number. Its first shard is
// the question.
type sum struct {
	name   string
	shards []string
	answer func(v *values) int
}

func (s sum) template(l level) *template {
	t := newTemplate(s.name, l.cutAll(s.shards))
	question := strings.Join(slices.Concat(t.shards[1:], t.shards[:1]), " ")
	t.solve = func(v *values) string {
		answer := s.answer(v)
		v.need(answer > 2) // shards may say "one" or "two"
		for i, b := range t.blanks {
			v.need(b.options[v.picks[i]].number != answer)
		}
		return strconv.Itoa(answer)
	}
	t.finish = func(v *values, record object) {
		record["question"] = v.fill(question)
		record["answer"] = "#### " + v.gold
	}
	return t
}

func wordProblems(l level) []*template {
	if l == easy {
		return templatesOf(l, easySums())
	}
	return templatesOf(l, standardSums())
}
