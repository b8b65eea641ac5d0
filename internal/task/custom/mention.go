package custom

import (
	"slices"
	"strings"
)

// A mention is a place where a reply names an option.
type mention struct {
	start, end int // tokens
	option     int // from 0; negative for a name that is none of the known ones

	several bool // "A or B"
	apart   bool // no word that follows depends on it: it has both a letter and a text, or is a yes or no
	unclear bool // it may be another value: "B) iron" where B is tin, or "New York" for York
	bare    bool // a letter with no bracket or "option", which may be a variable

	stance stance
	hedged bool // its sentence may not mean what it seems to
	heads  bool // it is the start of a sentence, and no part of its grammar
	opens  bool // it heads the reply
	closes bool // it is the reply's last sentence
}

// mentions returns the mentions in a reply, in order, each with its stance.
func (c *choice) mentions(t tokens) []mention {
	var all []mention
	strangers := map[string]int{}
	for i := 0; i < len(t.list); {
		m, ok := c.mentionAt(t, i)
		if !ok {
			i++
			continue
		}
		if i = m.end; m.option < 0 {
			name := fold(t.span(m.start, m.end))
			if strangers[name] == 0 {
				strangers[name] = -1 - len(strangers)
			}
			m.option = strangers[name]
		}
		if len(all) == 0 || !c.join(t, &all[len(all)-1], m) {
			all = append(all, m)
		}
	}
	for i := range all {
		t.weigh(&all[i])
	}
	return all
}

func (c *choice) mentionAt(t tokens, i int) (mention, bool) {
	if a, ok := c.aliasAt(t, i); ok {
		m := mention{start: i, end: i + len(a.tokens), option: a.option, apart: a.alone}
		if t.is(i-1, "-", "−") && t.list[i-1].End == t.list[i].Start && isDigit(t.firstRune(i)) {
			return m, false // it is negative
		}
		if c.open && c.proper {
			widenName(t, &m)
		}
		return m, true
	}
	if c.open {
		return c.strangerAt(t, i)
	}
	return c.letterAt(t, i)
}

// widenName takes in the names that touch a mention. "William Shakespeare" is
// Shakespeare but "New York" is not York, and the rules can only guess.
func widenName(t tokens, m *mention) {
	if t.isCapital(m.start-1) && t.is(m.start-1, "new", "north", "south", "east", "west") {
		m.option = -1
	}
	if t.isName(m.start-1) && !t.endsSentence(m.start-2) || t.isName(m.start-1) && !t.isWord(m.end) || m.option < 0 {
		m.start, m.unclear = m.start-1, true
	}
	for t.isName(m.end) {
		m.end, m.unclear = m.end+1, true
	}
}

// strangerAt finds a value at i that an open choice does not accept.
func (c *choice) strangerAt(t tokens, i int) (mention, bool) {
	m := mention{start: i, end: i + 1, option: -1}
	if !t.isWord(i) || c.given[t.at(i)] {
		return m, false
	}
	word := skeleton(t.at(i))
	if slices.Contains(c.golds, word) || slices.Contains(c.golds, strings.TrimSuffix(word, "s")) {
		m.option, m.unclear = 0, true // but for an accent, a hyphen or a plural
		return m, true
	}
	if rest, ok := strings.CutPrefix(t.at(i), "non-"); ok && c.aliases[rest] != nil {
		return m, true
	}
	if !c.proper || !t.isName(i) {
		s, _ := t.stanceBefore(i)
		bare := i == 0 && (len(t.list) == 1 || len(t.list) == 2 && t.is(1, "."))
		return m, (s == labelled || bare) && t.sign(i) == 0 && cues.At(t.list, i) == 0 && !t.isWord(i+1)
	}
	for m.end-i < maxClause && t.isName(m.end) {
		if _, known := c.aliasAt(t, m.end); known {
			return m, false
		}
		m.end++
	}
	// Any word has a capital at the start of a sentence.
	alone := t.endsSentence(m.end) && !t.is(m.end, "!") || t.is(m.end, "(") || t.has(m.end, []string{",", "not"})
	return m, !t.endsSentence(i-1) || alone || t.sign(m.end)&(copula|alternative) != 0
}

// letterAt finds an option's letter at i.
func (c *choice) letterAt(t tokens, i int) (mention, bool) {
	word := t.at(i)
	if len(word) > 5 || word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz"[:c.letters]) != "" {
		return mention{}, false
	}
	before, _ := t.stanceBefore(i)
	titled := t.sign(i-1)&option != 0
	bracketed := t.is(i+1, ")", "]") && !t.is(i-1, "/", "*", "+", "-")
	stated := before >= picked || len(t.list) < 3
	last := !inWord(t.firstRune(i + 1))
	m := mention{start: i, end: i + 1, option: int(word[0] - 'a'), several: len(word) > 1, bare: !titled && !bracketed}
	switch {
	case t.is(i-1, "°", "_", "^", "\\"), t.is(i+1, "_", "^", "=", "+", "#"), t.is(i+1, "-") && t.endsSentence(i+2):
		return m, false // it is part of a formula, or of a mark such as "A+"
	case m.several: // "AC"
		return m, stated && t.span(i, i+1) == strings.ToUpper(word) && slices.IsSorted([]byte(word))
	case !t.isCapital(i):
		return m, titled || last && (stated || bracketed && !t.isWord(i-2))
	case word == "i", word == "a" && !t.isWord(i-1) && before < labelled: // they are also words
		isSubject := t.sign(i+1)&(alternative|conjunction) != 0 || t.is(i+1, "is", "because", "isn't", "seems", "fits")
		return m, !m.bare || last || isSubject
	}
	return m, true
}

// join adds a mention to the one before it, if they are one: a letter and its
// text, or several options that are named together.
func (c *choice) join(t tokens, m *mention, next mention) bool {
	if next.start-m.end > 5 {
		return false
	}
	listed, comma, stop := false, false, false
	for i := m.end; i < next.start; i++ {
		switch found := t.sign(i); {
		case found&(alternative|conjunction) != 0:
			listed = true
		case t.is(i, "\n", "?", "!", ";"), t.isWord(i) && found&(option|qualifies) == 0 && !t.is(i, "the"):
			return false
		}
		comma, stop = comma || t.is(i, ","), stop || t.is(i, ".")
	}
	same := m.option == next.option
	goesOn := t.stanceAfter(next.end) != named
	switch {
	case same && !listed:
		m.apart, m.bare = true, false
	case stop, goesOn && (comma || t.stanceAfter(next.end) == subject || !t.is(t.skipClosers(next.end), "are")):
		return false
	case listed, comma && c.letters > 0 && next.end == next.start+1 && len(t.at(next.start)) == 1:
		m.several = m.several || !same && (!c.accepted[m.option] || !c.accepted[next.option])
		m.unclear = m.unclear || c.open
	case c.letters > 0 && !comma && !m.apart:
		m.unclear = true
	default:
		return false
	}
	m.end = next.end
	return true
}
