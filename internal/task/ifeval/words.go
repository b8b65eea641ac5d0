package ifeval

import (
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// Words counts the runs of letters, digits and underscores, so "don't" is two words.
func Words(text string) (n int) {
	for range strings.FieldsFuncSeq(text, func(r rune) bool { return !isWordRune(r) }) {
		n++
	}
	return n
}

// Where NLTK's Treebank tokenizer divides a sentence, other than at spaces.
var (
	finalPeriod = lazyre.New(`\.[\])}>"'»”’ ]*$`)
	punctuation = lazyre.New("[«“‘„`»”’\";@#$%&?!*()<>{}[\\]]|''|--|\\.\\.+")
	separator   = lazyre.New(`[:,]+(\P{Nd}|$)`)
	clitic      = lazyre.New(`([^' ])('[sSmMdD]|'ll|'LL|'re|'RE|'ve|'VE|n't|N'T)'? `)
	contraction = lazyre.New(`(?i)\b(can)(not)\b|\b(gim|lem)(me)\b|\b(gon)(na)\b|\b(got)(ta)\b|\b(wan)(na)$`)
)

// capitalWords counts the Treebank tokens that are all in capitals. "WELL-KNOWN" is
// one, "DON'T" and "CANNOT" are two, and "I'm" has one.
func capitalWords(text string) (n int) {
	for _, sentence := range sentences(text) {
		sentence = finalPeriod().ReplaceAllString(strings.TrimSpace(sentence), "")
		sentence = separator().ReplaceAllString(punctuation().ReplaceAllString(sentence, " "), " $1")
		for word := range strings.FieldsSeq(clitic().ReplaceAllString(sentence+" ", "$1 $2 ")) {
			if !strings.ContainsFunc(word, isUpper) {
				continue
			}
			word = contraction().ReplaceAllString(word, " $1$3$5$7$9 $2$4$6$8$10 ")
			for token := range strings.FieldsSeq(word) {
				if strings.ContainsFunc(token, isUpper) && !strings.ContainsFunc(token, isLower) {
					n++
				}
			}
		}
	}
	return n
}
