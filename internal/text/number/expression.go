package number

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An Expression is arithmetic on numbers, in plain text or LaTeX.
type Expression struct {
	Value *big.Rat // to 15 significant digits
	End   int      // a byte offset

	// Higher says that it has a power, a root, a factorial or π, so that none
	// of its numbers means anything alone.
	Higher bool
}

// These bound the time that one call of [Evaluate] takes.
const (
	maxExpression = 120 // bytes
	maxDepth      = 8   // of brackets, roots and fractions
)

// Evaluate reads the longest expression that starts at text[start], such as
// "4.5 × 10^5", "12²" or `\frac{\sqrt{3}}{2}`. It needs a digit and a finite value.
func Evaluate(text string, start int) (Expression, bool) {
	p := parser{s: text[:min(len(text), start+maxExpression)], place: place{i: start}}
	x, ok := p.sum()
	if !ok || math.IsNaN(x) || math.IsInf(x, 0) || !strings.ContainsAny(text[start:p.i], "0123456789") {
		return Expression{}, false
	}
	value, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', 14, 64))
	return Expression{value, p.i, p.higher}, true
}

// A parser's methods each read one rule of the grammar. After one fails, the caller restores the place.
type parser struct {
	s     string
	depth int
	place
}

type place struct {
	i      int
	higher bool
}

// take passes over the first of the given tokens that comes next.
func (p *parser) take(tokens ...string) bool {
	i := p.i
	for at(p.s, i) == ' ' || at(p.s, i) == '\\' && strings.IndexByte(",;! ", at(p.s, i+1)) >= 0 {
		if p.s[i] == '\\' {
			i++
		}
		i++
	}
	for _, token := range tokens {
		if rest, ok := strings.CutPrefix(p.s[i:], token); ok {
			last, _ := utf8.DecodeLastRuneInString(token)
			if next, _ := utf8.DecodeRuneInString(rest); !unicode.IsLetter(last) || !unicode.IsLetter(next) {
				p.i = i + len(token)
				return true
			}
		}
	}
	return false
}

func (p *parser) sum() (float64, bool) {
	x, ok := p.signed(p.product)
	for ok {
		before := p.place
		subtracts := p.take("-", "−")
		if !subtracts && !p.take("+") {
			break
		}
		y, more := p.product()
		if !more {
			p.place = before
			break
		}
		if subtracts {
			y = -y
		}
		x += y
	}
	return x, ok
}

func (p *parser) signed(rule func() (float64, bool)) (float64, bool) {
	if p.take("-", "−") {
		x, ok := rule()
		return -x, ok
	}
	return rule()
}

func (p *parser) product() (float64, bool) {
	x, ok := p.power()
	for ok {
		before := p.place
		divides := p.take("/", "÷", `\div`)
		if !divides && !p.take("*", "×", "·", "⋅", "x", `\times`, `\cdot`) && !p.factorFollows() {
			break
		}
		y, more := p.power()
		if !more {
			p.place = before
			break
		}
		if divides {
			y = 1 / y
		}
		x *= y
	}
	return x, ok
}

// factorFollows reports whether a factor comes next with no sign before it, as in 2√3.
func (p *parser) factorFollows() bool {
	ahead := *p
	return at(p.s, p.i) == '(' || ahead.take(`\sqrt`, "sqrt", "√", `\pi`, "pi", "π", `\left(`)
}

func (p *parser) power() (float64, bool) {
	x, ok := p.atom()
	if !ok {
		return 0, false
	}
	before := p.place
	// Elsewhere, the "!" of "It is 19!" ends a sentence.
	if at(p.s, p.i) == '!' && strings.IndexByte(`}$\/`, at(p.s, p.i+1)) >= 0 {
		p.place = place{p.i + 1, true}
		return math.Round(math.Gamma(x + 1)), true
	}
	y, raised := p.superscript()
	if !raised && (p.take("^") || isDigit(at(p.s, p.i+2)) && p.take("**")) {
		y, raised = p.signed(p.power)
	}
	if !raised {
		p.place = before
		return x, true
	}
	p.higher = true
	return math.Pow(x, y), true
}

func (p *parser) superscript() (y float64, ok bool) {
	rest, negative := strings.CutPrefix(p.s[p.i:], "⁻")
	for rest != "" && rest[0] >= utf8.RuneSelf {
		r, size := utf8.DecodeRuneInString(rest)
		before, _, found := strings.Cut("⁰¹²³⁴⁵⁶⁷⁸⁹", string(r))
		if !found {
			break
		}
		y, ok, rest = 10*y+float64(utf8.RuneCountInString(before)), true, rest[size:]
		p.i = len(p.s) - len(rest)
	}
	if negative {
		y = -y
	}
	return y, ok
}

func (p *parser) atom() (float64, bool) {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxDepth:
		return 0, false
	case p.take("(", `\left(`):
		x, ok := p.sum()
		return x, ok && p.take(")", `\right)`)
	case p.take("{"):
		x, ok := p.sum()
		return x, ok && p.take("}")
	case p.take(`\pi`, "pi", "π"):
		p.higher = true
		return math.Pi, true
	case p.take(`\sqrt`, "sqrt", "√"):
		return p.root()
	case p.take(`\frac`, `\dfrac`, `\tfrac`):
		x, ok := p.atom()
		if !ok {
			return 0, false
		}
		y, ok := p.atom()
		return x / y, ok
	}
	return p.literal()
}

func (p *parser) root() (float64, bool) {
	p.higher = true
	degree := 2.0
	if p.take("[") {
		var ok bool
		if degree, ok = p.literal(); !ok || !p.take("]") {
			return 0, false
		}
	}
	x, ok := p.atom()
	return math.Pow(x, 1/degree), ok
}

func (p *parser) literal() (float64, bool) {
	if p.take(""); !isDigit(at(p.s, p.i)) {
		return 0, false
	}
	value, end := decimal(p.s, p.i)
	if value == nil {
		return 0, false
	}
	if part, next := properFraction(p.s, end); part != nil {
		value, end = value.Add(value, part), next
	}
	p.i = end
	x, _ := value.Float64()
	return x, true
}
