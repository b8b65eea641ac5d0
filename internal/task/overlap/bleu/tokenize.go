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
	text = setApart(text, '.', ',', -1, false) // a point or comma after no digit
	text = setApart(text, '.', ',', +1, false) // or before none
	text = setApart(text, '-', '-', -1, true)  // a dash after a digit
	return fields(string(text))
}

// isSymbol holds all ASCII punctuation but the apostrophe, comma, dash and point.
var isSymbol = func() (set [256]bool) {
	for _, c := range "!\"#$%&()*+/:;<=>?@[\\]^_`{|}~" {
		set[c] = true
	}
	return set
}()

// spaceSymbols puts spaces around s and around each symbol in it.
func spaceSymbols(s string) []byte {
	out := append(make([]byte, 0, len(s)+len(s)/4+2), ' ')
	copied := 0
	for i := range len(s) {
		if isSymbol[s[i]] {
			out = append(append(out, s[copied:i]...), ' ', s[i], ' ')
			copied = i + 1
		}
	}
	return append(append(out, s[copied:]...), ' ')
}

// setApart puts spaces around each a or b whose neighbour on the given side is,
// or is not, a digit. The pairs that it matches do not overlap. The text must
// begin and end with a space.
func setApart(text []byte, a, b byte, side int, digit bool) []byte {
	out := make([]byte, 0, len(text)+len(text)/8)
	copied, unmatched := 0, 0
	for i, c := range text {
		if c != a && c != b {
			continue
		}
		if n := text[i+side]; ('0' <= n && n <= '9') == digit && min(i, i+side) >= unmatched {
			out = append(append(out, text[copied:i]...), ' ', c, ' ')
			copied, unmatched = i+1, max(i, i+side)+1
		}
	}
	return append(out, text[copied:]...)
}

// fields is Python's str.split. Its separators are those of [strings.Fields],
// which is fast, and four control characters.
func fields(s string) []string {
	for _, separator := range [...]string{"\x1c", "\x1d", "\x1e", "\x1f"} {
		s = strings.ReplaceAll(s, separator, " ")
	}
	return strings.Fields(s)
}
