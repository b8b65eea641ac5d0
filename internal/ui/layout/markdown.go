package layout

import (
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/text/safetext"
)

// WriteMarkdown writes the page as GitHub's Markdown.
func (p Page) WriteMarkdown(w io.Writer) error {
	blocks := make([]string, len(p))
	for i, b := range p {
		blocks[i] = b.markdown() + "\n"
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

func (b Block) markdown() string {
	text := escape(b.Text)
	switch b.Kind {
	case Title:
		return "## " + text
	case Heading:
		return "### " + text
	case Verdict:
		return "**" + text + "**"
	case Warning:
		return "> **Warning:** " + text
	case Quote:
		return "    " + strings.ReplaceAll(safetext.Terminal(b.Text), "\n", "\n    ")
	case Tabular:
		if text == "" {
			return b.Table.markdown()
		}
		return text + "\n\n" + b.Table.markdown()
	}
	return text
}

func (t *Table) markdown() string {
	line := func(cells []string) string {
		text := "|"
		for _, cell := range cells {
			text += " " + escape(cell) + " |"
		}
		return text
	}
	lines := []string{line(t.Head), "|" + strings.Repeat("---|", t.Keys) + strings.Repeat("--:|", len(t.Head)-t.Keys)}
	for _, row := range t.Rows {
		lines = append(lines, line(row))
	}
	return strings.Join(lines, "\n")
}

// escape returns s as one line of Markdown that marks nothing up. Plain
// brackets stay readable: they are a link only if a parenthesis follows.
func escape(s string) string {
	runes := []rune(oneLine(s))
	lead := slices.IndexFunc(runes, func(r rune) bool { return !unicode.IsDigit(r) })
	var b strings.Builder
	for i, r := range runes {
		before, after := ' ', ' '
		if i > 0 {
			before = runes[i-1]
		}
		if i+1 < len(runes) {
			after = runes[i+1]
		}
		switch {
		case r == '<':
			b.WriteString("&lt;")
			continue
		case strings.ContainsRune("\\`*|~&#", r),
			r == '_' && (!isWordy(before) || !isWordy(after)),
			r == '(' && before == ']',
			i == lead && opensBlock(r, after, lead > 0):
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// opensBlock reports whether r, first in a line or after a number that is,
// would begin a list, quote, rule or link definition.
func opensBlock(r, after rune, numbered bool) bool {
	if numbered {
		return (r == '.' || r == ')') && after == ' '
	}
	return r == '>' || r == '[' || (r == '-' || r == '+') && !unicode.IsDigit(after)
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func oneLine(s string) string { return safetext.Line(s, len(s)+1) }
