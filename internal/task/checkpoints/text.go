package checkpoints

import (
	"errors"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// A textMatcher wants the gold's words, numbers and signs, and nothing else. Spacing,
// Markdown, quotes and a full stop do not count, nor does a label before an item of a
// list, as in "Ana: hello; Ben: goodbye".
type textMatcher struct {
	gold      []string
	options   map[string]bool // words that a wrong answer may add
	keepsCase bool
	hasLabels bool // the gold has a colon itself
}

var (
	token     = lazyre.New(`[\pL\pM]+|\d+|[^\s\pZ*_"'“”‘’\\|` + "`]")
	itemLabel = lazyre.New(`^.*(?::|→|->)`)
	setOff    = lazyre.New(`\*\*[^*\n]+\*\*|"[^"\n]+"|“[^”\n]+”|` + "`[^`\n]+`")
	dashes    = lazyre.New(`[‐‑–−]`)
)

func newTextMatcher(gold string, options map[string]bool, keepsCase bool) (matcher, error) {
	m := textMatcher{options: options, keepsCase: keepsCase, hasLabels: itemLabel().MatchString(gold)}
	if m.gold = m.tokens(gold, false); m.gold == nil {
		return nil, errors.New("want some text")
	}
	return m, nil
}

func (m textMatcher) match(answer string) verdict {
	isGold := func(text string) bool {
		return slices.Equal(m.tokens(text, false), m.gold) || slices.Equal(m.tokens(text, !m.hasLabels), m.gold)
	}
	for i, text := range readings(answer) {
		if isGold(text) && (i == 0 || !hedge().MatchString(answer)) {
			return right
		}
	}
	spans := strings.Join(setOff().FindAllString(answer, -1), "\n")
	switch {
	case isGold(spans) && !hedge().MatchString(answer):
		return likelyRight
	case !m.mayHold(answer):
		return wrong
	}
	given := m.tokens(answer, !m.hasLabels)
	if len(given) < len(m.tokens(answer, false)) && len(given) == len(m.gold) {
		return unclear // its labels may say that the order is another
	}
	for _, t := range given {
		if word().MatchString(t) && !m.options[strings.ToLower(t)] && !slices.Contains(m.gold, t) {
			return unclear // it may be chatter
		}
	}
	return wrong
}

func (m textMatcher) mayHold(text string) bool {
	return slices.ContainsFunc(readings(text), func(s string) bool { return holdsAll(m.tokens(s, false), m.gold) })
}

// tokens returns the words, numbers and signs of a list's items.
func (m textMatcher) tokens(text string, dropLabels bool) (tokens []string) {
	if !m.keepsCase {
		text = strings.ToLower(text)
	}
	for _, item := range separator().Split(dashes().ReplaceAllString(text, "-"), -1) {
		if item = bullet().ReplaceAllString(item, ""); dropLabels {
			item = itemLabel().ReplaceAllString(item, "")
		}
		own := token().FindAllString(item, -1)
		if n := len(own); n > 0 && own[n-1] == "." {
			own = own[:n-1]
		}
		tokens = append(tokens, own...)
	}
	return tokens
}
