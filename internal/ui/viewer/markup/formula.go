package markup

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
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

// A formulaParser reads TeX between \( \), \[ \] or $$, whose backslashes and
// underscores Markdown would eat. A lone $ is far more often money.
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
	block.Advance(2)
	var tex []byte
	for range maxFormulaLines {
		line, _ := block.PeekLine()
		if end := bytes.Index(line, []byte(closer)); end >= 0 {
			block.Advance(end + len(closer))
			formula := ast.NewString([]byte(readable(string(append(tex, line[:end]...)))))
			formula.SetRaw(true) // escaped, but not read as Markdown
			return formula
		}
		tex = append(tex, line...)
		block.AdvanceLine()
	}
	return nil
}

var symbols = map[string]string{
	`\times`: "×", `\cdot`: "·", `\div`: "÷", `\approx`: "≈", `\pm`: "±", `\leq`: "≤", `\le`: "≤", `\geq`: "≥", `\ge`: "≥",
	`\neq`: "≠", `\pi`: "π", `\implies`: "⇒", `\Rightarrow`: "⇒", `\rightarrow`: "→", `\to`: "→", `\dots`: "…", `\ldots`: "…",
	`\left`: "", `\right`: "", `\quad`: " ", `\,`: " ", `\;`: " ", `\ `: " ", `\!`: "", `\$`: "$", `\%`: "%",
}

type texPatterns struct{ command, wrapper, fraction *regexp.Regexp }

var tex = sync.OnceValue(func() texPatterns {
	return texPatterns{
		regexp.MustCompile(`\\([A-Za-z]+|.)`),
		regexp.MustCompile(`\\(?:text|textbf|mathrm|mathbf|boxed)\{([^{}]*)\}`),
		regexp.MustCompile(`\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}`),
	}
})

// readable spells the arithmetic of a formula in plain characters, and leaves
// any other TeX as it is.
func readable(formula string) string {
	const maxDepth = 4
	p := tex()
	formula = p.command.ReplaceAllStringFunc(strings.ReplaceAll(formula, "{,}", ","), func(command string) string {
		if symbol, ok := symbols[command]; ok {
			return symbol
		}
		return command
	})
	for range maxDepth {
		formula = p.fraction.ReplaceAllStringFunc(p.wrapper.ReplaceAllString(formula, "$1"), func(fraction string) string {
			parts := p.fraction.FindStringSubmatch(fraction)
			return "(" + grouped(parts[1]) + "/" + grouped(parts[2]) + ")"
		})
	}
	return strings.TrimSpace(formula)
}

func grouped(term string) string {
	if strings.ContainsAny(term, "+-×·÷*/ ") {
		return "(" + term + ")"
	}
	return term
}
