package custom

import (
	"strings"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	link       = lazyre.New(`\[([^\[\]\n]*)\]\([^()\s]*\)`)
	lineMark   = lazyre.New(`(?m)^ {0,3}(#{1,6} +|> ?)`)
	struckText = lazyre.New(`~~[^~\n]+~~`)
)

// withoutMarkdown returns text as it reads once it is rendered: without the marks
// of emphasis, code, links, headings and quotes. Those of 2*3 and snake_case stay.
func withoutMarkdown(text string) string {
	if strings.Contains(text, "](") {
		text = link().ReplaceAllString(text, "$1")
	}
	if strings.ContainsAny(text, "#>") {
		text = lineMark().ReplaceAllString(text, "")
	}
	var b strings.Builder
	for done := 0; ; {
		i := strings.IndexAny(text[done:], "*_`~\\")
		if i < 0 && done == 0 {
			return text
		} else if i < 0 {
			return b.String() + text[done:]
		}
		start := done + i
		end := len(text) - len(strings.TrimLeft(text[start:], text[start:start+1]))
		b.WriteString(text[done:start])
		if !isMarkup(text, start, end) {
			b.WriteString(text[start:end])
		}
		done = end
	}
}

// isMarkup reports whether text[start:end], a run of one mark, would not be shown.
func isMarkup(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	inside := inWord(before) && inWord(after)
	switch text[start] {
	case '\\':
		return strings.ContainsRune("$%#&.!+-", after)
	case '~':
		return end-start == 2
	case '_':
		return !inside
	case '*':
		apart := (before == ' ' || before == '\n' || start == 0) && after == ' '
		return !apart && (!inside || end-start > 1 && (!isDigit(before) || !isDigit(after)))
	}
	return true
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
