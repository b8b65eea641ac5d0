package pycall

import (
	"math/big"
	"strconv"
	"strings"
)

// maxNumber bounds the length of a number, whose conversion is not linear.
const maxNumber = 400

// number reads an Int or a Float, or returns an Other.
func (p *parser) number() Value {
	sign := ""
	if p.take("-") {
		sign = "-"
	} else {
		p.take("+")
	}
	p.space()
	start := p.pos
	for p.at("0123456789._abcdefoxABCDEFOX") {
		exponent := p.at("eE")
		if p.pos++; exponent && p.at("+-") {
			p.pos++
		}
	}
	digits := p.text[start:p.pos]
	if len(digits) > maxNumber {
		return Value{}
	}
	base := 0
	if strings.Trim(digits, "0123456789") == "" {
		base = 10 // a leading zero does not mean octal
	}
	if n, ok := new(big.Int).SetString(sign+digits, base); ok {
		return Value{Kind: Int, Text: n.String()}
	}
	text := sign + strings.ReplaceAll(digits, "_", "")
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return Value{}
	}
	return Value{Kind: Float, Text: text}
}

func (p *parser) atString() bool {
	next := *p
	if next.at("rRuU") {
		next.pos++
	}
	return next.at(`"'`)
}

// str reads a string, joining neighbouring literals as Python does.
func (p *parser) str() (Value, error) {
	var b strings.Builder
	for p.atString() {
		raw := p.at("rR")
		if p.at("rRuU") {
			p.pos++
		}
		s, err := p.quoted(raw)
		if err != nil {
			return Value{}, err
		}
		b.WriteString(s)
		p.space()
	}
	return Value{Kind: String, Text: b.String()}, nil
}

// quoted reads one string literal, from its opening quote.
func (p *parser) quoted(raw bool) (string, error) {
	quote := p.rest()[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(p.rest(), triple) {
		quote = triple
	}
	p.pos += len(quote)
	var b strings.Builder
	for !p.take(quote) {
		switch rest := p.rest(); {
		case rest == "" || rest[0] == '\n' && len(quote) == 1:
			return "", errUnclosed
		case rest[0] != '\\' || len(rest) == 1:
			b.WriteByte(rest[0])
			p.pos++
		case raw:
			b.WriteString(rest[:2])
			p.pos += 2
		default:
			b.WriteString(p.escape())
		}
	}
	return b.String(), nil
}

// escape reads a backslash and what it escapes. Python keeps an unknown escape.
func (p *parser) escape() string {
	switch {
	case p.take("\\\n"):
		return ""
	case p.take(`\'`):
		return "'"
	}
	r, _, tail, err := strconv.UnquoteChar(p.rest(), '"')
	if err != nil {
		p.pos++
		return `\`
	}
	p.pos = len(p.text) - len(tail)
	return string(r)
}
