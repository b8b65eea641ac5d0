package markup

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// A productParser keeps the stars of 2*3*4 from being taken for emphasis.
type productParser struct{}

func (productParser) Trigger() []byte { return []byte("*") }

func (productParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	before, rest := block.PrecendingCharacter(), bytes.TrimLeft(line, "*")
	operand := func(r, bracket rune) bool {
		return r == bracket || r <= unicode.MaxASCII && (unicode.IsDigit(r) || unicode.IsLetter(r))
	}
	if len(rest) == 0 || !operand(before, ')') || !operand(rune(rest[0]), '(') {
		return nil
	}
	stars := len(line) - len(rest)
	block.Advance(stars)
	return ast.NewTextSegment(at.WithStop(at.Start + stars))
}

// A formulaParser keeps TeX between \( \), \[ \] or $$ as it is written: Markdown
// would eat its backslashes and underscores. A lone $ is far more often money.
type formulaParser struct{}

var closers = map[string]string{`\(`: `\)`, `\[`: `\]`, `$$`: `$$`}

const maxFormulaLines = 20

func (formulaParser) Trigger() []byte { return []byte(`\$`) }

func (formulaParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	closer, ok := closers[string(line[:min(len(line), 2)])]
	if !ok {
		return nil
	}
	tex := slices.Clone(line[:2])
	block.Advance(2)
	for range maxFormulaLines {
		line, _ := block.PeekLine()
		if end := bytes.Index(line, []byte(closer)); end >= 0 {
			block.Advance(end + len(closer))
			formula := ast.NewString(append(tex, line[:end+len(closer)]...))
			formula.SetRaw(true) // escaped, but not read as Markdown
			return formula
		}
		tex = append(tex, line...)
		block.AdvanceLine()
	}
	return nil
}
