package judge

import (
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/text/number"
)

// quotes reports whether answer comes from reply, give or take its formatting:
// each of its lines is a run of the reply's whole words and numbers. It keeps a
// judge from solving the task in the model's place.
func quotes(answer, reply string) bool {
	said := terms(reply)
	for line := range strings.Lines(answer) {
		if own := terms(line); own != " " && !strings.Contains(said, own) {
			return false
		}
	}
	return terms(answer) != " " || strings.TrimSpace(answer) != "" && strings.Contains(reply, strings.TrimSpace(answer))
}

// terms returns the words of text in lower case and its numbers by their value,
// each between spaces.
func terms(text string) string {
	var b strings.Builder
	from := 0
	for _, n := range number.Find(text) {
		writeWords(&b, text[from:n.Start])
		b.WriteString(" " + number.Format(n.Value) + " ")
		from = n.End
	}
	writeWords(&b, text[from:])
	return " " + strings.Join(append(strings.Fields(b.String()), ""), " ")
}

func writeWords(b *strings.Builder, text string) {
	for _, r := range text {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai): // which have no spaces
			b.WriteString(" " + string(r) + " ")
		case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			b.WriteRune(unicode.ToLower(r))
		default:
			b.WriteByte(' ')
		}
	}
}
