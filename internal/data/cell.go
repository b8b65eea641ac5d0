package data

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// valueInCell reads a cell that is written in JSON, in YAML, or as Python prints it.
func valueInCell(cell string) (json.RawMessage, error) {
	if items, ok := ListInCell("[" + cell + "]"); ok && len(items) == 1 {
		return items[0], nil
	}
	var doc yaml.Node
	dec := yaml.NewDecoder(strings.NewReader(cell))
	err := dec.Decode(&doc)
	if bad, ok := errors.AsType[*yaml.LoadError](err); ok {
		return nil, fmt.Errorf("is neither JSON nor YAML: %s", bad.Message)
	}
	if err != nil || len(doc.Content) == 0 || !errors.Is(dec.Decode(new(yaml.Node)), io.EOF) {
		return nil, errors.New("is not one value in JSON or YAML")
	}
	if err := readAsTyped(&doc); err != nil {
		return nil, err
	}
	return NewYAMLConverter(10 * len(cell)).JSON(doc.Content[0])
}

// readAsTyped takes the curly quotes that a spreadsheet puts in for quotes. It
// refuses a comment after text, which in a cell is more likely part of it.
func readAsTyped(n *yaml.Node) error {
	if isPlain(n) && n.LineComment != "" {
		return fmt.Errorf("YAML would drop %q as a comment; put the text in quotes", n.LineComment)
	}
	if first, _ := utf8.DecodeRuneInString(n.Value); isPlain(n) && closingQuotes[first] != "" {
		text, ok := unquote(n.Value)
		if !ok || strings.ContainsRune(text, first) {
			return fmt.Errorf(`write straight quotes (") in place of the curly ones at %s`, excerpt(n.Value))
		}
		n.Value, n.Tag, n.Style = text, "!!str", yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		if err := readAsTyped(child); err != nil {
			return err
		}
	}
	return nil
}

// closingQuotes are the marks that may close each opening one.
var closingQuotes = map[rune]string{
	'"': `"”`, '“': `”“"`, '”': `”`, '„': `“”`, '«': `»`,
	'\'': `'’`, '‘': `’‘'`, '’': `’`, '‚': `‘’`,
}

// unquote removes one pair of quotes from around text, if it has one.
func unquote(text string) (string, bool) {
	first, size := utf8.DecodeRuneInString(text)
	last, lastSize := utf8.DecodeLastRuneInString(text[size:])
	if !strings.ContainsRune(closingQuotes[first], last) {
		return text, false
	}
	inner := text[size : len(text)-lastSize]
	if first == '«' { // French sets these off with spaces
		inner = strings.TrimSpace(inner)
	}
	return inner, true
}

// excerpt quotes the start of a text, for a message.
func excerpt(text string) string { return fmt.Sprintf("%.60q", text) }

// toolsInCell reads a list of tools, or one tool.
func toolsInCell(cell string) (json.RawMessage, error) {
	value, err := valueInCell(cell)
	if err != nil {
		return nil, err
	}
	if value = asList(value); value[0] != '[' {
		return nil, errors.New(`want a list such as [{name: refund, description: Refunds an order., result: done}]`)
	}
	return value, nil
}

// commandInCell reads a program and its arguments: a list, an object, or words.
func commandInCell(cell string) (any, error) {
	if opensValue(cell) || strings.HasPrefix(cell, "- ") || strings.HasPrefix(cell, "command:") ||
		strings.HasPrefix(cell, "args:") {
		return valueInCell(cell)
	}
	return splitCommand(cell)
}

// splitCommand returns the words of a command line that has no quotes.
func splitCommand(line string) ([]string, error) {
	if strings.ContainsAny(line, `"'“”`) {
		return nil, errors.New(`no shell reads a command's quotes; ` +
			`write its arguments as a list, such as ["grep", "-q", "two words"]`)
	}
	return strings.Fields(line), nil
}

// opensValue reports whether text starts as a list or an object does.
func opensValue(text string) bool {
	return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
}
