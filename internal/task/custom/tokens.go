package custom

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/astray-eval/astray/internal/text/prose"
)

// tokens are a text cut into words, numbers, marks and line breaks, each folded.
// A value such as "non-toxic" or "1,750" is one token, so no part of it matches.
// In a script with no spaces, each character is one.
type tokens struct {
	text string
	list []prose.Word
}

func tokenize(text string) tokens {
	t := tokens{text, make([]prose.Word, 0, len(text)/4+1)}
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		end := i + size
		if inWord(r) || possessiveAt(text, i) {
			end = tokenEnd(text, end)
		}
		if r == '\n' || !unicode.IsSpace(r) {
			word := text[i:end]
			if r >= utf8.RuneSelf {
				word = norm.NFKC.String(word) // full-width letters and marks
			}
			t.list = append(t.list, prose.Word{Text: fold(word), Start: i, End: end})
		}
		i = end
	}
	return t
}

// tokenEnd returns the end of the word that goes on at i.
func tokenEnd(text string, i int) int {
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		if text[i-1] < utf8.RuneSelf && unicode.Is(unicode.Hangul, r) {
			break // Korean joins its endings to a foreign word
		}
		if !inWord(r) {
			next, _ := utf8.DecodeRuneInString(text[i+size:])
			inNumber := (r == '.' || r == ',') && isDigit(rune(text[i-1])) && isDigit(next)
			if !inNumber && (!strings.ContainsRune("-‐‑'’", r) || !inWord(next) || possessiveAt(text, i)) {
				break
			}
		}
		i += size
	}
	return i
}

// possessiveAt reports whether "'s" ends a word at i.
func possessiveAt(text string, i int) bool {
	rest, ok := strings.CutPrefix(text[i:], "'s")
	if !ok {
		rest, ok = strings.CutPrefix(text[i:], "’s")
	}
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !inWord(next)
}

// at returns the token at i, and a line break outside the text.
func (t tokens) at(i int) string {
	if i < 0 || i >= len(t.list) {
		return "\n"
	}
	return t.list[i].Text
}

// span returns the tokens from start up to end as they were written.
func (t tokens) span(start, end int) string { return t.text[t.list[start].Start:t.list[end-1].End] }

func (t tokens) firstRune(i int) rune {
	if i < 0 || i >= len(t.list) {
		return '\n'
	}
	r, _ := utf8.DecodeRuneInString(t.text[t.list[i].Start:])
	return r
}

func (t tokens) isWord(i int) bool {
	r := t.firstRune(i)
	return unicode.IsLetter(r) || unicode.IsNumber(r)
}

func (t tokens) isCapital(i int) bool { return unicode.IsUpper(t.firstRune(i)) }

func (t tokens) is(i int, texts ...string) bool { return slices.Contains(texts, t.at(i)) }

func (t tokens) endsSentence(i int) bool { return t.is(i, "\n", ".", "!", "?", "。") }

// isName reports whether the token is capitalized and no common word.
func (t tokens) isName(i int) bool {
	return t.isCapital(i) && prose.Stem(t.at(i)) != "" && t.sign(i) == 0 && cues.At(t.list, i) == 0
}

// words counts the words from start up to end.
func (t tokens) words(start, end int) (n int) {
	for i := start; i < end; i++ {
		if t.isWord(i) {
			n++
		}
	}
	return n
}

// isEnglish reports whether English function words are as common as in English.
func (t tokens) isEnglish() bool {
	common := 0
	for i, w := range t.list {
		alsoForeign := t.is(i, "a", "i", "in", "an", "so", "no", "me", "do", "as", "was")
		if t.isWord(i) && prose.Stem(w.Text) == "" && !alsoForeign || strings.HasSuffix(w.Text, "n't") {
			common++
		}
	}
	return common > 0 && 8*common >= t.words(0, len(t.list))
}

// spelling returns the tokens of a value as they are compared, without the marks
// that would end or quote it in a sentence.
func spelling(value string) []string {
	var all []string
	for _, w := range tokenize(strings.Trim(withoutMarkdown(value), " \t\r\n.,;\"“”。")).list {
		all = append(all, w.Text)
	}
	return all
}

// skeleton returns only the letters and digits of a text, without case or accents.
func skeleton(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return r
		}
		return -1
	}, norm.NFKD.String(fold(text)))
}
