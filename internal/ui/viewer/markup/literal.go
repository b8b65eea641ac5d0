package markup

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A literalWriter leaves backslashes and entities as they are.
type literalWriter struct{ html.Writer }

func (w literalWriter) Write(to util.BufWriter, source []byte) { w.RawWrite(to, source) }

// A boldParser reads **bold**, and no other emphasis: not __init__, *.go or 2**3**4.
type boldParser struct{ parser.InlineParser }

func (boldParser) Trigger() []byte { return []byte("*") }

func (p boldParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, at := block.PeekLine()
	before, rest := block.PrecendingCharacter(), bytes.TrimLeft(line, "*")
	operand := func(r, bracket rune) bool {
		return r == bracket || r <= unicode.MaxASCII && (unicode.IsDigit(r) || unicode.IsLetter(r))
	}
	stars := len(line) - len(rest)
	power := len(rest) > 0 && operand(before, ')') && operand(rune(rest[0]), '(')
	if stars == 2 && !power {
		return p.InlineParser.Parse(parent, block, pc)
	}
	block.Advance(stars)
	return ast.NewTextSegment(at.WithStop(at.Start + stars))
}

// A listParser takes no plus for a bullet, since it may continue a sum.
type listParser struct{ parser.BlockParser }

func (listParser) Trigger() []byte { return []byte("-*0123456789") }

// An itemParser keeps each item's own number, where a browser would count.
type itemParser struct{ parser.BlockParser }

func (p itemParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	line = util.TrimLeftSpace(line)
	number := line[:len(line)-len(bytes.TrimLeft(line, "0123456789"))]
	item, state := p.BlockParser.Open(parent, reader, pc)
	if item != nil && len(number) > 0 {
		item.SetAttributeString("value", number)
	}
	return item, state
}

// A paragraphTransformer finds tables, and code that has no fence.
type paragraphTransformer struct{}

func (paragraphTransformer) Transform(p *ast.Paragraph, reader text.Reader, pc parser.Context) {
	var bars []int // of each line, from the first that has any
	var indented bool
	for i, segment := range p.Lines().Sliced(0, p.Lines().Len()) {
		line := segment.Value(reader.Source())
		if n := bytes.Count(line, []byte("|")) - bytes.Count(line, []byte(`\|`)); n > 0 || bars != nil {
			bars = append(bars, n)
		}
		indented = indented || i > 0 && (bytes.HasPrefix(line, []byte("  ")) || bytes.HasPrefix(line, []byte("\t")))
	}
	switch {
	// Uneven rows make no table: a long one would be cut, and a short one padded without bound.
	case len(bars) > 1 && slices.Min(bars) == slices.Max(bars):
		extension.NewTableParagraphTransformer().Transform(p, reader, pc)
	case indented && p.Parent().Kind() == ast.KindDocument:
		code := ast.NewCodeBlock()
		code.SetLines(p.Lines())
		p.Parent().ReplaceChild(p.Parent(), p, code)
	}
}
