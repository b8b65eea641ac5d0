package checkpoints

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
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
	numeral  = lazyre.New(`(?:(?:^|[\s(:=$])([-−]))?(\d+(?:\.\d+)?)`)
	sentence = lazyre.New(`[.!?]\s|\n`)
	// These match what leads up to a value or to a list, as in "12 + 5 = " and "[3, 1, 2] → ".
	beforeValue = lazyre.New(`[^,;\n]*(?:[=→:]|->)`)
	beforeList  = lazyre.New(`[^;\n]*(?:[=→:]|->)`)
)

func newValueMatcher(gold, question string, options map[string]bool) (matcher, error) {
	gold = thousands().ReplaceAllString(gold, "$1$2")
	m := valueMatcher{question: question, lists: strings.Split(gold, ";")}
	for _, w := range word().FindAllString(strings.ToLower(gold), -1) {
		if m.options = options; !options[w] {
			return nil, fmt.Errorf(`%q is not among the record's "options"; add it there, or set "match" to "text"`, w)
		}
	}
	if m.options != nil && numeral().MatchString(gold) {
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
	for _, text := range readings(answer) {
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
	all := slices.Concat(m.values(text), m.values(thousands().ReplaceAllString(text, "$1$2")))
	if m.options == nil {
		if largeNumberWord().MatchString(text) {
			return true
		}
		all = append(all, spelledNumbers(text)...)
	}
	return holdsAll(all, m.gold)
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
	for _, parts := range numeral().FindAllStringSubmatch(text, -1) {
		n, _ := strconv.ParseFloat(parts[2], 64) // too many digits are infinity, and no gold
		if parts[1] != "" && n != 0 {
			n = -n
		}
		values = append(values, strconv.FormatFloat(n, 'f', -1, 64))
	}
	if values == nil {
		return spelledNumbers(text)
	}
	return values
}

var (
	largeNumberWord = lazyre.New(`(?i)hundred|thousand`)

	belowTwenty = []string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
		"eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"}
	tens = []string{"twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"}
)

// spelledNumbers returns the numbers below a hundred that text has in English words.
// It returns none if there may be a larger one.
func spelledNumbers(text string) (numbers []string) {
	if largeNumberWord().MatchString(text) {
		return nil
	}
	words := word().FindAllString(strings.ToLower(text), -1)
	for i := 0; i < len(words); i++ {
		n := slices.Index(belowTwenty, words[i])
		if t := slices.Index(tens, words[i]); t >= 0 {
			n = 20 + 10*t
			if i+1 < len(words) && slices.Contains(belowTwenty[1:10], words[i+1]) {
				i++
				n += slices.Index(belowTwenty, words[i])
			}
		}
		if n >= 0 {
			numbers = append(numbers, strconv.Itoa(n))
		}
	}
	return numbers
}
