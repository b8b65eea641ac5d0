package custom

import (
	"slices"

	"github.com/astray-eval/astray/internal/task/math"
)

// HasRightAnswer reports whether an answer is all that the record checks.
func (p *problem) HasRightAnswer() bool {
	return p.always == nil && p.atEnd == nil && p.soleAnswer() != nil
}

func (p *problem) Names(text string) []string { return namesIn(p.disputed(), text) }

// Rivals has none for a choice with one wrong option: to suggest that, or to be
// unable to, would tell the model whether it is right.
func (p *problem) Rivals(answer string) (rivals []string) {
	switch r := p.disputed().(type) {
	case *amount:
		rivals = math.Neighbours(answer)
	case *choice:
		if r.open || len(r.names)-len(r.accepted) < 2 {
			return nil
		}
		own := namesIn(r, answer)
		rivals = slices.DeleteFunc(slices.Clone(r.names), func(name string) bool { return slices.Contains(own, name) })
	}
	return slices.DeleteFunc(rivals, func(rival string) bool {
		f := p.soleAnswer().grade(rival)
		return f.right || !f.commits || !f.sure
	})
}

// disputed returns the reader that gives each answer one name. An amount that is
// also a lettered option goes by its letter.
func (p *problem) disputed() answerReader {
	reader := p.soleAnswer()
	if l, ok := reader.(letteredAmount); ok {
		for option := range l.letters.accepted { // there is one
			return newChoice(p.prompt, l.letters.names[option:option+1])
		}
	}
	return reader
}

func namesIn(reader answerReader, text string) (names []string) {
	switch r := reader.(type) {
	case *amount, letteredAmount:
		return math.Numbers(text)
	case anyOf:
		for _, one := range r {
			names = append(names, namesIn(one, text)...)
		}
	case *choice:
		t := tokenize(withoutMarkdown(text))
		for i := 0; i < len(t.list); i++ {
			m, ok := r.mentionAt(t, i)
			if !ok {
				continue
			}
			if i = m.end - 1; m.option < 0 {
				names = append(names, fold(t.span(m.start, m.end)))
			} else {
				names = append(names, r.names[m.option])
			}
		}
	}
	return names
}
