package prose

import (
	"slices"
	"strings"
	"sync"
)

// A Lexicon finds phrases among words, and gives each the bits of its cue.
type Lexicon[Cue ~uint32] struct {
	index func() map[string][]phrase[Cue] // by first word
}

type phrase[Cue any] struct {
	rest  [][]string // for each later word, those that may stand there
	opens bool       // only at the start of a sentence
	cue   Cue
}

// NewLexicon takes each cue's phrases, parted by commas. In a phrase, "a|b" is
// either word, and a leading "^" ties it to the start of a sentence. The index
// is built on first use.
func NewLexicon[Cue ~uint32](phrases map[Cue]string) Lexicon[Cue] {
	return Lexicon[Cue]{sync.OnceValue(func() map[string][]phrase[Cue] {
		index := make(map[string][]phrase[Cue])
		for cue, list := range phrases {
			for text := range strings.SplitSeq(list, ",") {
				text, opens := strings.CutPrefix(strings.TrimSpace(text), "^")
				words := strings.Fields(strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "| ", "|"))
				p := phrase[Cue]{opens: opens, cue: cue}
				for _, w := range words[1:] {
					p.rest = append(p.rest, strings.Split(w, "|"))
				}
				for first := range strings.SplitSeq(words[0], "|") {
					index[first] = append(index[first], p)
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
	for _, p := range l.index()[words[i].Text] {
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
