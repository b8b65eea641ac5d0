package custom

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/prose"
)

// A choice reads replies whose answer is one value out of several: an option that
// the prompt offers, a yes or no, or a name.
type choice struct {
	aliases  map[string][]alias // by first token, the longest first
	names    []string           // of the options
	accepted map[int]bool
	letters  int // how many of the options have a letter

	stems map[string]bool // of the prompt's words

	polar bool
	// open says that the prompt offers no options. Option 0 is then the accepted
	// name, and any other name in a reply is an option too.
	open    bool
	golds   []string        // the skeletons of an open choice's accepted names
	parts   []string        // what any other spelling of them is likely to have
	given   map[string]bool // the prompt's words, if an open choice's answer is not among them
	proper  bool            // an open choice's answer is capitalized
	english bool            // the prompt is
}

// An alias is one way to write an option.
type alias struct {
	tokens []string
	option int
	alone  bool // it counts only where no word depends on it: "No, …" but not "no fee"
}

var goldLetter = lazyre.New(`^(?:[(\[]?([A-Za-z])[)\].]?$|\(?([A-Z])[).:] )`)

// newChoice finds out from the prompt what the accepted answers are chosen among.
func newChoice(prompt string, accepted []string) *choice {
	c := &choice{aliases: map[string][]alias{}, accepted: map[int]bool{}}
	prompt = withoutMarkdown(prompt)
	c.stems = stemsOf(prompt)
	if c.offerLetters(letteredOptions(prompt), accepted) || c.offerSides(accepted) {
		return c
	}
	for _, answer := range accepted {
		options := listedOptions(prompt, spelling(answer))
		if options == nil {
			options = inlineOptions(prompt, spelling(answer))
		}
		if options != nil {
			c.offer(options)
			c.accept(accepted)
			return c
		}
	}
	said := tokenize(prompt)
	c.open, c.names, c.accepted[0], c.english = true, accepted[:1], true, said.isEnglish()
	c.given = map[string]bool{}
	for _, w := range said.list {
		c.given[w.Text] = true
	}
	for _, answer := range accepted {
		words := spelling(answer)
		if len(words) > 1 && slices.Contains([]string{"the", "a", "an"}, words[0]) {
			c.add(words[1:], 0, false)
		}
		c.add(words, 0, false)
		c.golds, c.proper = append(c.golds, skeleton(answer)), c.proper || tokenize(answer).isCapital(0)
		c.parts = append(c.parts, partsOf(answer, words)...)
		if !slices.ContainsFunc(words, func(w string) bool { return !c.given[w] }) {
			clear(c.given) // then so may its rivals be
		}
	}
	return c
}

// partsOf returns the skeletons of a name and of its words, without their endings.
// A date or a time has too many spellings, so any digit may be part of one.
func partsOf(name string, words []string) (parts []string) {
	if strings.ContainsFunc(name, isDigit) {
		parts = strings.Split("0123456789", "")
	}
	for i, word := range append([]string{name}, words...) {
		if letters := []rune(skeleton(word)); len(letters) > 4 {
			parts = append(parts, string(letters[:len(letters)-1]))
		} else if len(letters) > 0 && (i == 0 || len(letters) > 2 && prose.Stem(word) != "") {
			parts = append(parts, string(letters))
		}
	}
	return parts
}

// offerLetters makes c a choice among lettered options, if an answer is one of them.
func (c *choice) offerLetters(texts, accepted []string) bool {
	for _, answer := range accepted {
		words := spelling(answer)
		place := slices.IndexFunc(texts, func(text string) bool { return slices.Equal(spelling(text), words) })
		if m := goldLetter().FindStringSubmatch(answer); m != nil {
			letter := int((m[1] + m[2])[0]|0x20) - 'a'
			if len(texts) == 0 && m[1] != "" && m[1] <= "J" {
				texts = make([]string, max(letter+1, 8)) // the options are not where the rules can see them
			}
			if letter < len(texts) {
				place = letter
			}
		}
		if place >= 0 {
			c.accepted[place] = true
		}
	}
	if len(c.accepted) == 0 {
		return false
	}
	c.letters = len(texts)
	c.offer(texts)
	for i := range c.names {
		c.names[i] = string(rune('A' + i))
	}
	return true
}

// offerSides makes c a yes or no, if that is what the first answer is.
func (c *choice) offerSides(accepted []string) bool {
	answer := strings.Join(spelling(accepted[0]), "")
	side := slices.IndexFunc(polarOptions[:], func(words []string) bool { return slices.Contains(words, answer) })
	if side < 0 {
		return false
	}
	c.polar, c.names = true, []string{"yes", "no"}
	for i, words := range polarOptions {
		for _, w := range words {
			c.add(spelling(w), i, w != "true" && w != "false" || answer != "true" && answer != "false")
		}
	}
	c.accepted[side] = true
	c.accept(accepted)
	return true
}

func (c *choice) offer(texts []string) {
	c.names = slices.Clone(texts)
	for i, text := range texts {
		if words := spelling(text); len(text) > 1 || text != "" && isDigit(rune(text[0])) {
			c.add(words, i, len(words) == 1 && prose.Stem(words[0]) == "")
			if len(words) > 1 && slices.Contains([]string{"the", "a", "an"}, words[0]) {
				c.add(words[1:], i, false)
			}
		}
		for _, name := range placeNames(i, len(texts)) {
			c.add(spelling(name), i, strings.HasPrefix(name, "the "))
		}
	}
}

// accept marks the options that the answers name. Any other answer is one more
// way to write an accepted option.
func (c *choice) accept(answers []string) {
	var others [][]string
	for _, answer := range answers {
		t := tokenize(strings.Join(spelling(answer), " "))
		if a, ok := c.aliasAt(t, 0); ok && len(a.tokens) == len(t.list) {
			c.accepted[a.option] = true
		} else {
			others = append(others, spelling(answer))
		}
	}
	for option := range c.names {
		if c.accepted[option] {
			for _, words := range others {
				c.add(words, option, false)
			}
			return
		}
	}
}

func (c *choice) add(words []string, option int, alone bool) {
	if len(words) == 0 {
		return
	}
	list := append(c.aliases[words[0]], alias{words, option, alone})
	slices.SortStableFunc(list, func(a, b alias) int { return len(b.tokens) - len(a.tokens) })
	c.aliases[words[0]] = list
}

func (c *choice) aliasAt(t tokens, i int) (alias, bool) {
	for _, a := range c.aliases[t.at(i)] {
		next := i + len(a.tokens)
		free := !t.isWord(next) || t.sign(next)&alternative != 0 ||
			t.is(next, "and", "because", "since") ||
			t.is(next, "it", "you", "i", "he", "she", "they", "we", "that", "this", "the", "there") ||
			i == 0 && isDigit(t.firstRune(next))
		if t.has(i, a.tokens) && (!a.alone || free) {
			return a, true
		}
	}
	return alias{}, false
}

// wanted tells a judge what to copy from a reply.
func (c *choice) wanted() string {
	const commits = " that the reply finally commits to"
	const only = ", and none that it only mentions or rejects; if it commits to several, all of them"
	switch {
	case c.polar:
		return "the yes, no, true or false" + commits + " or, if it has no such word, the few words that say so"
	case c.open:
		return "the one name or short phrase" + commits + only
	}
	return "the letter or the text of the one option" + commits + only
}
