package prose

import (
	"slices"
	"strings"
	"sync"
)

// A Lexicon finds phrases among words, and gives each the bits of its cue.
type Lexicon[Cue ~uint32] struct {
	index func() *index[Cue]
}

type index[Cue any] struct {
	phrases map[string][]phrase[Cue] // by first word
	shapes  [256]uint16              // the lengths of those words, by first byte; it spares most words the map
}

func lengthBit(word string) uint16 { return 1 << (len(word) % 16) }

type phrase[Cue any] struct {
	rest  [][]string // for each later word, those that may stand there
	opens bool       // only at the start of a sentence
	cue   Cue
}

// NewLexicon takes each cue's phrases, parted by commas. In a phrase, "a|b" is
// either word, and a leading "^" ties it to the start of a sentence. The index
// is built on first use.
func NewLexicon[Cue ~uint32](phrases map[Cue]string) Lexicon[Cue] {
	return Lexicon[Cue]{sync.OnceValue(func() *index[Cue] {
		index := &index[Cue]{phrases: make(map[string][]phrase[Cue])}
		for cue, list := range phrases {
			for text := range strings.SplitSeq(list, ",") {
				text, opens := strings.CutPrefix(strings.TrimSpace(text), "^")
				words := strings.Fields(strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "| ", "|"))
				p := phrase[Cue]{opens: opens, cue: cue}
				for _, w := range words[1:] {
					p.rest = append(p.rest, strings.Split(w, "|"))
				}
				for first := range strings.SplitSeq(words[0], "|") {
					index.phrases[first] = append(index.phrases[first], p)
					index.shapes[first[0]] |= lengthBit(first)
				}
			}
		}
		return index
	})}
}

// In returns the cues of all phrases in a sentence's words.
func (l Lexicon[Cue]) In(words []Word) (cues Cue) {
	for i := range words {
		cues |= l.At(words, i)
	}
	return cues
}

// At returns the cues of the phrases that start at words[i].
func (l Lexicon[Cue]) At(words []Word, i int) (cues Cue) {
	index, first := l.index(), words[i].Text
	if first == "" || index.shapes[first[0]]&lengthBit(first) == 0 {
		return 0
	}
	for _, p := range index.phrases[first] {
		if end := i + 1 + len(p.rest); end <= len(words) && (i == 0 || !p.opens) && slices.EqualFunc(p.rest, words[i+1:end], allows) {
			cues |= p.cue
		}
	}
	return cues
}

func allows(choices []string, w Word) bool { return slices.Contains(choices, w.Text) }

// Stem returns a word without its plural, possessive or tense, roughly, or ""
// for one that carries no topic, such as "the".
func Stem(word string) string {
	if word == "" || isFunctionWord(word) || word[0] == '\\' {
		return ""
	}
	if last := word[len(word)-1]; last != 's' && last != 'g' && last != 'd' && last != 'e' && last != 'y' {
		return word // it has none of the endings below
	}
	word = strings.TrimSuffix(word, "'s")
	for _, suffix := range [...]string{"ing", "ies", "ied", "ed", "es", "s", "e", "y"} {
		if stem, ok := strings.CutSuffix(word, suffix); ok && len(stem) >= 3 && (suffix != "s" || stem[len(stem)-1] != 's') {
			return stem
		}
	}
	return word
}

// isFunctionWord is a switch because that is faster than a map.
func isFunctionWord(word string) bool {
	switch word {
	case "a", "an", "the", "and", "or", "but", "if", "so", "of", "in", "on", "at", "to", "for", "from", "with",
		"by", "as", "about", "into", "is", "are", "was", "were", "be", "been", "being", "am", "do", "does",
		"did", "has", "have", "had", "will", "would", "can", "could", "should", "shall", "may", "might", "must",
		"i", "me", "my", "we", "us", "our", "you", "your", "he", "him", "his", "she", "her", "it", "its",
		"they", "them", "their", "this", "that", "these", "those", "there", "here", "it's", "that's", "there's",
		"what's", "i'm", "i'll", "i've", "you're", "what", "which", "who", "when", "where", "why", "how",
		"many", "much", "not", "no", "any", "some", "also", "just", "then", "than", "please", "help",
		"calculate", "find", "determine", "figure", "out", "know", "tell":
		return true
	}
	return false
}
