// Package pycall parses function calls written in Python's syntax. It
// evaluates nothing.
package pycall

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxDepth is how deeply brackets may nest within a call.
const MaxDepth = 64

var (
	errUnclosed = errors.New("a bracket or quote is not closed")
	errTooDeep  = fmt.Errorf("brackets nest more than %d deep", MaxDepth)
)

// Parse reads the call that text starts with, in time linear in n, the number
// of bytes it read. On an error the call holds what was read before it.
func Parse(text string) (c Call, n int, err error) {
	p := parser{text: text}
	c.Name = p.name()
	if c.Name == "" || !p.take("(") {
		return c, p.pos, errors.New("not a call")
	}
	_, err = p.sequence(")", func() error {
		arg := Arg{Name: p.keyword()}
		var err error
		arg.Value, err = p.value()
		c.Args = append(c.Args, arg)
		return err
	})
	return c, p.pos, err
}

// NameLen returns the length of the name, perhaps with dots, that text starts with.
func NameLen(text string) int {
	end, atStart := 0, true
	for i, r := range text {
		switch {
		case r == '_' || unicode.IsLetter(r) || !atStart && unicode.IsDigit(r):
			end, atStart = i+utf8.RuneLen(r), false
		case r == '.' && !atStart:
			atStart = true
		default:
			return end
		}
	}
	return end
}

type parser struct {
	text       string
	pos, depth int
	data       bool // it reads for [ParseData]
}

func (p *parser) rest() string { return p.text[p.pos:] }

func (p *parser) take(s string) bool {
	ok := strings.HasPrefix(p.rest(), s)
	if ok {
		p.pos += len(s)
	}
	return ok
}

// at reports whether the next byte is one of set.
func (p *parser) at(set string) bool {
	return p.pos < len(p.text) && strings.IndexByte(set, p.text[p.pos]) >= 0
}

// space skips white space and comments.
func (p *parser) space() {
	for {
		p.pos = len(p.text) - len(strings.TrimLeftFunc(p.rest(), unicode.IsSpace))
		if !p.at("#") {
			return
		}
		line, _, _ := strings.Cut(p.rest(), "\n")
		p.pos += len(line)
	}
}

func (p *parser) name() string {
	name := p.rest()[:NameLen(p.rest())]
	p.pos += len(name)
	return name
}

// keyword takes "name=" if that comes next.
func (p *parser) keyword() string {
	start := p.pos
	name := p.name()
	if p.space(); name != "" && p.take("=") && !p.at("=") {
		return name
	}
	p.pos = start
	return ""
}

// sequence reads comma-separated items up to the closing bracket, and reports
// whether it met a comma.
func (p *parser) sequence(closing string, item func() error) (comma bool, err error) {
	if p.depth++; p.depth > MaxDepth {
		return false, errTooDeep
	}
	defer func() { p.depth-- }()
	for {
		if p.space(); p.take(closing) {
			return comma, nil
		}
		if err := item(); err != nil {
			return comma, err
		}
		if p.take(closing) {
			return comma, nil
		}
		if !p.take(",") {
			return comma, errUnclosed
		}
		comma = true
	}
}

// value reads up to the next comma or closing bracket.
func (p *parser) value() (Value, error) { return p.valueBefore(",)]}") }

func (p *parser) valueBefore(stops string) (Value, error) {
	p.space()
	start := p.pos
	v, err := p.atom()
	if err != nil {
		return Value{}, err
	}
	if p.space(); v.Kind != Other && p.at(stops) {
		return v, nil
	}
	if err := p.skipTo(stops); err != nil {
		return Value{}, err
	}
	v = Value{Text: strings.TrimSpace(p.text[start:p.pos])}
	if strings.Trim(v.Text, ".?…") == "" || v.Text[0] == '<' && strings.HasSuffix(v.Text, ">") {
		v.Kind = Placeholder
	}
	return v, nil
}

// skipTo passes over an expression, to the first of stops outside its brackets.
func (p *parser) skipTo(stops string) error {
	for open := 0; p.pos < len(p.text); {
		switch {
		case open == 0 && p.at(stops):
			return nil
		case p.at(`"'`):
			if _, err := p.quoted(false); err != nil {
				return err
			}
			continue
		case p.at("([{"):
			if open++; p.depth+open > MaxDepth {
				return errTooDeep
			}
		case p.at(")]}"):
			open--
		}
		p.pos++
	}
	return errUnclosed
}

// atom reads a literal or a name. Before anything else it returns an Other.
func (p *parser) atom() (Value, error) {
	if p.data {
		if s, ok := p.dataString(); ok {
			return Value{Kind: String, Text: s}, nil
		}
	}
	switch {
	case p.take("["):
		v, _, err := p.list("]")
		return v, err
	case p.take("("):
		v, comma, err := p.list(")")
		if len(v.Items) == 1 && !comma {
			return v.Items[0], err
		}
		return v, err
	case p.take("{"):
		return p.dict()
	case p.atString():
		return p.str()
	case p.at("+-.0123456789"):
		return p.number(), nil
	}
	name := p.name()
	if word, ok := jsonWords[name]; ok && p.data {
		name = word
	}
	switch name {
	case "":
		return Value{}, nil
	case "True", "False":
		return Value{Kind: Bool, Text: name}, nil
	case "None":
		return Value{Kind: None, Text: name}, nil
	default:
		return Value{Kind: Name, Text: name}, nil
	}
}

func (p *parser) list(closing string) (v Value, comma bool, err error) {
	v.Kind = List
	comma, err = p.sequence(closing, func() error {
		item, err := p.value()
		v.Items = append(v.Items, item)
		return err
	})
	return v, comma, err
}

func (p *parser) dict() (Value, error) {
	v := Value{Kind: Dict}
	_, err := p.sequence("}", func() error {
		key, err := p.valueBefore(":,)]}")
		if err != nil || !p.take(":") {
			v.Kind = Other // a set
			return err
		}
		item, err := p.value()
		v.Keys, v.Items = append(v.Keys, key), append(v.Items, item)
		return err
	})
	return v, err
}
