package markup

import (
	"html"
	"strings"
	"unicode"
)

// mark wraps the last occurrence of answer in the text of page, which must be
// this package's own HTML. The occurrence may span tags, and differ from the
// answer in spacing, commas and Markdown's signs.
func mark(page, answer string) string {
	pieces := split(page)
	var text strings.Builder
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = html.UnescapeString(pieces[i])
		text.WriteString(pieces[i])
	}
	start, end := locate(text.String(), answer)
	if start == end {
		return page
	}
	var b strings.Builder
	for i, piece := range pieces {
		if i%2 == 1 {
			b.WriteString(piece)
			continue
		}
		from, to := min(max(start, 0), len(piece)), min(max(end, 0), len(piece))
		if strings.TrimSpace(piece[from:to]) == "" {
			b.WriteString(html.EscapeString(piece))
		} else {
			marked := "<mark>" + html.EscapeString(piece[from:to]) + "</mark>"
			b.WriteString(html.EscapeString(piece[:from]) + marked + html.EscapeString(piece[to:]))
		}
		start, end = start-len(piece), end-len(piece)
	}
	return b.String()
}

// split returns text and tags by turns.
func split(page string) (pieces []string) {
	for {
		text, rest, more := strings.Cut(page, "<")
		if pieces = append(pieces, text); !more {
			return pieces
		}
		tag, rest, _ := strings.Cut(rest, ">")
		pieces, page = append(pieces, "<"+tag+">"), rest
	}
}

// locate returns the last place of answer in text that is not part of a longer
// number or word, or an empty range.
func locate(text, answer string) (start, end int) {
	const maxTries = 1000
	haystack, offsets := squeeze(text)
	needle, _ := squeeze(answer)
	for range maxTries {
		at := strings.LastIndex(haystack, needle)
		if at < 0 || needle == "" {
			break
		}
		start, end = offsets[at], offsets[at+len(needle)-1]+1
		if !joined(text, start, -1) && !joined(text, end-1, 1) {
			return start, end
		}
		haystack = haystack[:at+len(needle)-1]
	}
	return 0, 0
}

// squeeze drops what a match ignores, and gives the offset of each byte that is left.
func squeeze(s string) (string, []int) {
	var kept []byte
	var offsets []int
	for i := range len(s) {
		if !strings.ContainsRune(" \t\r\n,*`#", rune(s[i])) {
			kept, offsets = append(kept, s[i]), append(offsets, i)
		}
	}
	return string(kept), offsets
}

// joined reports whether the number or word at i goes on in the given direction.
func joined(text string, i, direction int) bool {
	at := func(step int) rune {
		if j := i + step*direction; 0 <= j && j < len(text) && text[j] <= unicode.MaxASCII {
			return rune(text[j])
		}
		return ' '
	}
	if unicode.IsDigit(at(0)) {
		return unicode.IsDigit(at(1)) || (at(1) == '.' || at(1) == ',') && unicode.IsDigit(at(2))
	}
	return unicode.IsLetter(at(0)) && unicode.IsLetter(at(1))
}
