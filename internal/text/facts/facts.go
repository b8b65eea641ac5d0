// Package facts finds what a rewording must neither drop nor add: numbers and
// names.
package facts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/prose"
)

// A Set holds the numbers and the lower-cased words of some texts.
type Set map[string]bool

// In returns everything that the texts mention.
func In(texts ...string) Set {
	set := make(Set)
	for _, text := range texts {
		for _, n := range number.Find(text) {
			set[number.Format(n.Value)] = true
		}
		for _, w := range words(text) {
			set[strings.ToLower(w.text)] = true
		}
	}
	return set
}

// Lacks returns those of the facts that are not in the set.
func (s Set) Lacks(facts []string) []string {
	return slices.DeleteFunc(slices.Clone(facts), func(f string) bool { return s[strings.ToLower(f)] })
}

// Numbers returns the numbers in text, each spelled one way. It leaves out the
// word "one" and ordinal words, which are mostly not quantities.
func Numbers(text string) []string {
	var found []string
	for _, n := range number.Find(text) {
		if value := number.Format(n.Value); !n.Spelled || !n.Ordinal && value != "1" {
			found = append(found, value)
		}
	}
	return found
}

// Names returns the names in text: the words that it, or the context, writes
// with a capital in the middle of a sentence, and never without one.
func Names(text string, context ...string) []string {
	proper, common := make(Set), make(Set)
	for _, t := range append([]string{text}, context...) {
		for _, w := range words(t) {
			switch first, size := utf8.DecodeRuneInString(w.text); {
			case !unicode.IsUpper(first):
				common[w.text] = true
			case !w.opens && size < len(w.text):
				proper[w.text] = true
			}
		}
	}
	var found []string
	for _, w := range words(text) {
		if proper[w.text] && !common[strings.ToLower(w.text)] && !slices.Contains(found, w.text) {
			found = append(found, w.text)
		}
	}
	return found
}

type word struct {
	text  string
	opens bool // a sentence, a line or a list item
}

// words cuts text as [prose.Words] does, and at apostrophes too, so that "Mira's"
// mentions Mira.
func words(text string) (found []word) {
	end := 0
	for _, w := range prose.Words(text) {
		opens := end == 0 || strings.ContainsAny(text[end:w.Start], ".!?:\n")
		for part := range strings.FieldsFuncSeq(text[w.Start:w.End], func(r rune) bool { return !unicode.IsLetter(r) }) {
			found, opens = append(found, word{part, opens}), false
		}
		end = w.End
	}
	return found
}
