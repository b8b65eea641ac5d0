package custom

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// fold removes differences that a reader would not notice or mind: case, the
// encoding of accents, and typographic quotes, hyphens and spaces.
func fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '‘', r == '’':
			return '\''
		case r == '“', r == '”':
			return '"'
		case r == '\u2010', r == '\u2011':
			return '-'
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, norm.NFC.String(cases.Fold().String(s)))
}

// containsWord reports whether word is in text other than as part of a longer
// word or number.
func containsWord(text, word string) bool {
	for from := 0; ; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return false
		}
		start := from + i
		if isBoundary(text, start) && isBoundary(text, start+len(word)) {
			return true
		}
		from = start + 1
	}
}

func isBoundary(text string, i int) bool {
	digit := func(j int) bool { return 0 <= j && j < len(text) && '0' <= text[j] && text[j] <= '9' }
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	switch {
	case before == '.':
		return !digit(i-2) || !digit(i)
	case before == ',' && digit(i-2) && isGroup(text[i:]), after == ',' && digit(i-1) && isGroup(text[i+1:]):
		return false
	case after == '.':
		return !digit(i-1) || !digit(i+1)
	}
	return !inWord(before) || !inWord(after)
}

// isGroup reports whether text starts with three digits and no more, as after the comma of 1,750.
func isGroup(text string) bool {
	text = text[:min(len(text), 4)]
	return len(text)-len(strings.TrimLeft(text, "0123456789")) == 3
}

// inWord is false for scripts that put no spaces between words.
func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isDigit(r) || 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
