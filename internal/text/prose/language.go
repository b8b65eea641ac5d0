package prose

import "unicode/utf8"

// A Language says whether the cues of this package apply to a text.
type Language int

// What a text's words can show.
const (
	Unclear Language = iota // too few of them tell
	English
	Other
)

// LanguageOf goes by the share of words that are common in English alone.
func LanguageOf(sentences []Sentence) Language {
	words, english, accented := 0, 0, 0
	for _, s := range sentences {
		for _, w := range s.Words {
			if len(w.Text) <= 2 && w.Text != "is" && w.Text != "of" && w.Text != "it" || w.Text[0] == '\\' {
				continue // variables, and words that many languages share
			}
			words++
			if isCommonEnglish(w.Text) {
				english++
			} else if utf8.RuneCountInString(w.Text) < len(w.Text) {
				accented++
			}
		}
	}
	switch {
	case english > accented && 7*english >= words:
		return English
	case accented > english && 8*accented >= words, words >= 8 && english == 0:
		return Other
	}
	return Unclear
}

func isCommonEnglish(word string) bool {
	switch word {
	case "the", "is", "of", "it", "and", "are", "you", "your", "she", "they", "has", "have", "that", "this", "with",
		"from", "each", "how", "many", "much", "what", "not", "would", "answer", "therefore", "left", "after", "cost",
		"for", "than", "number", "remaining", "it's", "you'll", "you're":
		return true
	}
	return false
}
