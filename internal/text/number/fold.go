package number

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Fold rewrites in ASCII the digits and punctuation of every script, and moves
// Markdown out of numbers: "４２。" becomes "42. ", and "**1**,250" "**1,250**".
func Fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			text = foldRunes(text)
			break
		}
	}
	for _, marker := range [...]string{"**", "__", "`"} {
		text = widenEmphasis(text, marker)
	}
	return text
}

// punctuation holds the marks that need more than a change of width. Scripts
// that put no space after one get it here.
var punctuation = map[rune]string{
	'。': ". ", '।': ". ", '۔': ". ", '։': ". ", '።': ". ", '။': ". ", '？': "? ", '؟': "? ", '！': "! ",
	'，': ", ", '、': ", ", '،': ", ", '；': "; ", '؛': "; ", '【': "", '】': ": ", '\u3000': " ",
	'٫': ".", '٬': ",", '٪': "%", '￥': "¥", '⁄': "/", '\u200e': "", '\u200f': "",
}

func foldRunes(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	previous := rune(0)
	for i, r := range text {
		switch {
		case r < 0x580:
			b.WriteRune(r)
		case unicode.IsDigit(r):
			b.WriteByte('0' + digitValue(r))
		case r == '，' && '０' <= previous && previous <= '９' && startsWithDigit(text[i+len("，"):]):
			b.WriteByte(',')
		default:
			if ascii, ok := punctuation[r]; ok {
				b.WriteString(ascii)
			} else if '！' <= r && r <= '～' {
				b.WriteRune(r - '！' + '!')
			} else {
				b.WriteRune(r)
			}
		}
		previous = r
	}
	return b.String()
}

// digitValue relies on Unicode's promise that digits come in runs from 0 to 9.
func digitValue(r rune) byte {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return byte((r - zero) % 10)
}

func startsWithDigit(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsDigit(r)
}

// widenEmphasis moves each marker that stands inside a number to that number's edge.
func widenEmphasis(text, marker string) string {
	var b strings.Builder
	done := 0 // text[:done] is in b
	for from := 0; ; {
		before, rest, _ := strings.Cut(text[from:], marker)
		inner, after, closed := strings.Cut(rest, marker)
		if !closed {
			break
		}
		open := from + len(before)
		if strings.Contains(inner, "\n") { // emphasis ends with its line
			from = open + len(marker)
			continue
		}
		head, tail := leadsInto(before, inner), carriesOn(inner, after)
		if isDigit(at(before, len(before)-1)) && isDigit(at(after, 0)) { // two powers: 2**3 + 4**2
			head, tail = 0, 0
		}
		from = len(text) - len(after) + tail
		if head+tail > 0 {
			b.WriteString(text[done : open-head])
			b.WriteString(marker + text[open-head:open] + inner + after[:tail] + marker)
			done = from
		}
	}
	if done == 0 {
		return text
	}
	return b.String() + text[done:]
}

// leadsInto returns the length of the end of before that belongs to a number with which inner starts.
func leadsInto(before, inner string) int {
	rest := before
	switch first := at(inner, 0); {
	case isDigit(first), isMark(first) && isDigit(at(inner, 1)):
		for n := len(rest); isDigit(at(rest, n-1)) || isMark(at(rest, n-1)) && isDigit(at(rest, n-2)); n-- {
			rest = rest[:n-1]
		}
		rest, _ = cutCurrency(rest)
	case first != '$':
		return 0
	}
	return len(before) - len(strings.TrimSuffix(strings.TrimSuffix(rest, "-"), "−"))
}

// carriesOn returns the length of the start of after that belongs to a number with which inner ends.
func carriesOn(inner, after string) (end int) {
	if _, money := cutCurrency(inner); !money && !isDigit(at(inner, len(inner)-1)) && inner != "-" && inner != "−" {
		return 0
	}
	for isDigit(at(after, end)) || (isMark(at(after, end)) || at(after, end) == '/') && isDigit(at(after, end+1)) {
		end++
	}
	if at(after, end) == '%' {
		return end + 1
	}
	_, end = scale(after, end, false)
	return end
}

// isMark reports whether c may mark decimals or group digits.
func isMark(c byte) bool { return c == '.' || c == ',' }
