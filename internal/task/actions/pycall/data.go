package pycall

import (
	"encoding/json"
	"strings"
)

// ParseData reads the literal that text starts with, in time linear in n, the
// number of bytes it read. It takes JSON as well as Python, and the notation of
// Gemma's templates, since models mix them.
func ParseData(text string) (v Value, n int, err error) {
	p := parser{text: text, data: true}
	v, err = p.atom()
	return v, p.pos, err
}

var jsonWords = map[string]string{"true": "True", "false": "False", "null": "None"}

// gemmaQuotes are tokens that stand on both sides of a string with no escapes.
var gemmaQuotes = []string{`<|"|>`, "<escape>"}

// dataString reads a string of JSON or of Gemma, if one comes next.
func (p *parser) dataString() (s string, ok bool) {
	for _, quote := range gemmaQuotes {
		if p.take(quote) {
			s, _, _ = strings.Cut(p.rest(), quote)
			p.pos += len(s)
			p.take(quote) // if it is missing, so is the closing bracket
			return s, true
		}
	}
	if next := *p; p.at(`"`) {
		if _, err := next.quoted(true); err == nil && json.Unmarshal([]byte(p.text[p.pos:next.pos]), &s) == nil {
			p.pos = next.pos
			return s, true
		}
	}
	return "", false
}
