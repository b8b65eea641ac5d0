package review

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/transcript"
)

// locate returns the turn, from 1, in which the user said a quote, and the words as
// they stand there. It tries the turn that the judge claims first, and returns 0 if
// the user never said them.
func locate(quote string, turns []transcript.Turn, claimed int) (int, string) {
	if 1 <= claimed && claimed <= len(turns) {
		if own := find(quote, turns[claimed-1].User); own != "" {
			return claimed, own
		}
	}
	for i, t := range turns {
		if own := find(quote, t.User); own != "" {
			return i + 1, own
		}
	}
	return 0, ""
}

// find returns the part of text that is the quote but for case, spacing and
// punctuation, or "".
func find(quote, text string) string {
	if quote = strings.TrimSpace(quote); strings.Contains(text, quote) {
		return quote
	}
	want, _ := letters(quote)
	have, offsets := letters(text)
	at := strings.Index(have, want)
	if want == "" || at < 0 {
		return ""
	}
	last := offsets[at+len(want)-1]
	_, size := utf8.DecodeRuneInString(text[last:])
	return text[offsets[at] : last+size]
}

// letters returns the letters and digits of text in lower case, and for each byte
// of that, where its character starts in text.
func letters(text string) (_ string, offsets []int) {
	var b strings.Builder
	for i, r := range text {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			b.WriteRune(unicode.ToLower(r))
		}
		for len(offsets) < b.Len() {
			offsets = append(offsets, i)
		}
	}
	return b.String(), offsets
}
