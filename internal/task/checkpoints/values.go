package checkpoints

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/number"
)

// A valueMatcher wants some numbers, or some of the record's options, in order. Other
// words do not count, so "Ben has it" is the answer "Ben".
type valueMatcher struct {
	gold     []string
	lists    []string        // the gold as it is written, cut at each semicolon
	options  map[string]bool // nil if the values are numbers
	question string
}

var (
	sentence = lazyre.New(`[.!?]\s|\n`)
	// These match what leads up to a value or to a list, as in "12 + 5 = " and "[3, 1, 2] → ".
	beforeValue = lazyre.New(`[^,;\n]*(?:[=→:]|->)`)
	beforeList  = lazyre.New(`[^;\n]*(?:[=→:]|->)`)
)

func newValueMatcher(gold, question string, options map[string]bool) (matcher, error) {
	gold = joinThousands(gold)
	m := valueMatcher{question: question, lists: strings.Split(gold, ";")}
	for _, w := range word().FindAllString(strings.ToLower(gold), -1) {
		if m.options = options; !options[w] {
			return nil, fmt.Errorf(`%q is not among the record's "options"; add it there, or set "match" to "text"`, w)
		}
	}
	if m.options != nil && strings.ContainsAny(gold, "0123456789") {
		return nil, errors.New(`it has both numbers and words; set "match" to "text"`)
	}
	if m.gold = m.values(gold); m.gold == nil {
		return nil, errors.New("want a number or a word")
	}
	return m, nil
}

func (m valueMatcher) match(answer string) verdict {
	lines := strings.Split(answer, "\n")
	for i := range lines {
		lines[i] = bullet().ReplaceAllString(lines[i], "")
	}
	answer = strings.Join(lines, "\n")
	given := m.values(answer)
	for _, text := range append(readings(answer), standardized(answer)) {
		switch {
		case !m.isGold(text) && !m.isGold(beforeValue().ReplaceAllString(text, " ")) && !m.endsInGold(text):
		case m.hedges(answer):
			return unclear
		case len(given) > 2*len(m.gold)+2: // most of what it names was set aside
			return likelyRight
		default:
			return right
		}
	}
	switch {
	case given == nil:
		return absent
	case !m.mayHold(answer):
		return wrong
	case len(given) == len(m.gold) && m.hasWordsBeyond(answer, nil):
		return unclear // its words may say that the order is another
	case m.hasWordsBeyond(answer, wordSet(m.question)):
		return unclear
	case len(given) > len(m.gold) && len(given) <= 2*len(m.gold) && strings.ContainsAny(answer, "-–—/"):
		return unclear // each may be a pair of what was asked and its answer
	}
	return wrong
}

// endsInGold reports whether the gold is what text comes to, after lists that lead up to it.
func (m valueMatcher) endsInGold(text string) bool {
	return len(m.gold) > 1 && m.isGold(beforeList().ReplaceAllString(text, " "))
}

// isGold reports whether the text's values are the gold, apart from any that repeat the question.
func (m valueMatcher) isGold(text string) bool {
	values := m.values(text)
	if lists := strings.Split(text, ";"); len(lists) == len(m.lists) && slices.Equal(values, m.gold) {
		// "Ana, Ben; Cy" is not "Ana; Ben, Cy".
		return slices.EqualFunc(lists, m.lists, func(a, b string) bool { return len(m.values(a)) == len(m.values(b)) })
	}
	if len(values) > len(m.gold) {
		asked := m.values(m.question)
		values = slices.DeleteFunc(values, func(v string) bool { return slices.Contains(asked, v) })
	}
	return slices.Equal(values, m.gold)
}

func (m valueMatcher) mayHold(text string) bool {
	all := slices.Concat(m.values(text), m.values(joinThousands(text)))
	if m.options == nil { // it may be in words, or a fraction
		for _, n := range number.Find(standardized(text)) {
			all = append(all, number.Format(n.Value))
		}
	}
	return holdsAll(all, m.gold)
}

// standardized returns text with its numbers in one notation: "1 200" becomes "1200".
func standardized(text string) string {
	text, _ = number.Notation{}.Standardize(number.Fold(text))
	return text
}

// hedges reports whether a sentence that gives a value denies or doubts something.
func (m valueMatcher) hedges(answer string) bool {
	return slices.ContainsFunc(sentence().Split(answer, -1), func(s string) bool {
		return hedge().MatchString(s) && m.values(s) != nil
	})
}

// hasWordsBeyond reports whether text has a word that is neither a value nor a known one.
func (m valueMatcher) hasWordsBeyond(text string, known map[string]bool) bool {
	for w := range wordSet(text) {
		if !m.options[w] && !known[w] && w != "and" {
			return true
		}
	}
	return false
}

// values returns the options that text names, or its numbers. Numbers in words count
// only where there is none in digits.
func (m valueMatcher) values(text string) (values []string) {
	if m.options != nil {
		for _, w := range word().FindAllString(strings.ToLower(text), -1) {
			if m.options[w] {
				values = append(values, w)
			}
		}
		return values
	}
	var spelled []string
	for _, n := range number.Find(apart.Replace(number.Fold(text))) {
		if n.Spelled {
			spelled = append(spelled, number.Format(n.Value))
		} else {
			values = append(values, number.Format(n.Value))
		}
	}
	if values == nil {
		return spelled
	}
	return values
}

// apart keeps the items of "120,135", "3/5" and "3 -5" from being read as one
// number, or as a subtraction.
var apart = strings.NewReplacer(",", ", ", "/", " / ", " -", ", -", " −", ", -")
