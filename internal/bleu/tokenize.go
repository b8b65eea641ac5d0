package bleu

import (
	"strings"
	"unicode"
)

// isSpace is Python's str.isspace.
func isSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

// Trim removes the white space around s, as Python's str.strip does.
func Trim(s string) string { return strings.TrimFunc(s, isSpace) }

// tokenize is sacreBLEU's tokenizer 13a. Its regular expressions are applied
// one after another, and each consumes what it matches, so "1..2" is not split
// as a single pass would split it.
func tokenize(s string) []string {
	s = strings.TrimRightFunc(s, isSpace)
	for _, r := range [...][2]string{
		{"<skipped>", ""}, {"-\n", ""}, {"&quot;", `"`}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"},
	} {
		s = strings.ReplaceAll(s, r[0], r[1])
	}
	text := spaceSymbols(s)
	text = spaceAfter(text, func(a, b byte) bool { return isStop(b) && !isDigit(a) })
	text = spaceBefore(text, func(a, b byte) bool { return isStop(a) && !isDigit(b) })
	text = spaceAfter(text, func(a, b byte) bool { return b == '-' && isDigit(a) })
	return strings.FieldsFunc(string(text), isSpace)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isStop(c byte) bool  { return c == '.' || c == ',' }

// spaceSymbols sets apart all ASCII punctuation but ' , - and the full stop.
func spaceSymbols(s string) []byte {
	out := append(make([]byte, 0, len(s)+len(s)/4+2), ' ')
	for i := range len(s) {
		switch c := s[i]; {
		case '{' <= c && c <= '~', '[' <= c && c <= '`', '!' <= c && c <= '&', '(' <= c && c <= '+', ':' <= c && c <= '@', c == '/':
			out = append(out, ' ', c, ' ')
		default:
			out = append(out, c)
		}
	}
	return append(out, ' ')
}

// spaceAfter puts a space after both bytes of each pair that matches.
func spaceAfter(text []byte, match func(a, b byte) bool) []byte {
	out := make([]byte, 0, len(text)+len(text)/4)
	for i := 0; i < len(text); i++ {
		if out = append(out, text[i]); i+1 < len(text) && match(text[i], text[i+1]) {
			i++
			out = append(out, ' ', text[i], ' ')
		}
	}
	return out
}

// spaceBefore puts a space before both bytes of each pair that matches.
func spaceBefore(text []byte, match func(a, b byte) bool) []byte {
	out := make([]byte, 0, len(text)+len(text)/4)
	for i := 0; i < len(text); i++ {
		if i+1 < len(text) && match(text[i], text[i+1]) {
			out = append(out, ' ', text[i], ' ')
			i++
		}
		out = append(out, text[i])
	}
	return out
}
