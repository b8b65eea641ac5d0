package data

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v4"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// ErrAliases says that YAML has outgrown its converter's budget.
var ErrAliases = errors.New("its aliases expand it too much")

// A YAMLConverter writes YAML nodes as JSON. It works from nodes, not decoded
// values, so that 0042, 1.50 and 2024-01-02 stay as they were written.
type YAMLConverter struct {
	out    []byte
	budget int // bytes left
}

// NewYAMLConverter returns a converter that writes about budget bytes at most, over all its calls.
func NewYAMLConverter(budget int) *YAMLConverter { return &YAMLConverter{budget: budget} }

// JSON returns a node as compact JSON.
func (c *YAMLConverter) JSON(n *yaml.Node) (json.RawMessage, error) {
	c.out = nil
	err := c.value(n, 1)
	return c.out, err
}

// visit charges for a node, and follows it if it is an alias.
func (c *YAMLConverter) visit(n *yaml.Node, depth int) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		const cost = 16 // so that many tiny values are refused as soon as a few large ones
		c.budget -= cost
		n = n.Alias
	}
	if c.budget -= len(n.Value) + 2; c.budget < 0 {
		return nil, ErrAliases
	}
	if depth > MaxDepth {
		return nil, ErrTooDeep
	}
	return n, nil
}

func (c *YAMLConverter) value(n *yaml.Node, depth int) error {
	n, err := c.visit(n, depth)
	if err != nil {
		return err
	}
	switch n.Kind {
	case yaml.SequenceNode:
		c.out = append(c.out, '[')
		for _, item := range n.Content {
			if err := c.value(item, depth+1); err != nil {
				return err
			}
			c.out = append(c.out, ',')
		}
		c.close(']')
	case yaml.MappingNode:
		c.out = append(c.out, '{')
		if err := c.members(n, depth, map[string]bool{}); err != nil {
			return err
		}
		c.close('}')
	default:
		if isPlain(n) && n.ShortTag() == "!!str" && numberSign().MatchString(n.LineComment) {
			return fmt.Errorf("line %d: YAML would drop %q as a comment; put the text in quotes, "+
				"or a space after the # of a comment", n.Line, n.LineComment)
		}
		c.scalar(n)
	}
	return nil
}

func (c *YAMLConverter) close(bracket byte) {
	c.out = append(bytes.TrimSuffix(c.out, []byte(",")), bracket)
}

// members writes those keys of a mapping that are not yet written, then the keys that it merges.
func (c *YAMLConverter) members(n *yaml.Node, depth int, written map[string]bool) error {
	var merged []*yaml.Node
	own := map[string]bool{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, err := c.visit(n.Content[i], depth)
		switch {
		case err != nil:
			return err
		case key.Kind != yaml.ScalarNode:
			return fmt.Errorf("line %d: a key must be text; put quotes around text that starts with { or [", key.Line)
		case key.ShortTag() == "!!merge":
			merged = append(merged, n.Content[i+1])
			continue
		case cutAtComma(n, i):
			return fmt.Errorf("line %d: inside { }, a comma ends the text before %q; put the text in quotes",
				key.Line, key.Value)
		case key.Value == "not_contains" && isPlain(n.Content[i+1]) && inQuotes(n.Content[i+1].Value):
			return fmt.Errorf(`line %d: YAML keeps curly quotes as text, so this check would pass without them; `+
				`write straight ones (")`, key.Line)
		case own[key.Value]:
			return fmt.Errorf("line %d: the key %q stands twice; keep one", key.Line, key.Value)
		}
		if own[key.Value] = true; written[key.Value] {
			continue
		}
		written[key.Value] = true
		c.text(key.Value)
		c.out = append(c.out, ':')
		if err := c.value(n.Content[i+1], depth+1); err != nil {
			return err
		}
		c.out = append(c.out, ',')
	}
	return c.merge(merged, depth+1, written)
}

func isPlain(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 }

func inQuotes(text string) bool {
	_, quoted := unquote(text)
	return quoted
}

// cutAtComma reports whether the key at index i of a mapping is the rest of the
// text before it, as in {user: Yes, please}.
func cutAtComma(n *yaml.Node, i int) bool {
	return n.Style&yaml.FlowStyle != 0 && i > 0 && isPlain(n.Content[i-1]) &&
		isPlain(n.Content[i+1]) && n.Content[i+1].Value == "" && !KnownColumn(n.Content[i].Value)
}

func (c *YAMLConverter) merge(sources []*yaml.Node, depth int, written map[string]bool) error {
	for _, source := range sources {
		n, err := c.visit(source, depth)
		switch {
		case err != nil:
		case n.Kind == yaml.SequenceNode:
			err = c.merge(n.Content, depth+1, written)
		case n.Kind == yaml.MappingNode:
			err = c.members(n, depth, written)
		default:
			err = fmt.Errorf("line %d: << needs a mapping", n.Line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scalar writes as text whatever JSON would spell differently.
func (c *YAMLConverter) scalar(n *yaml.Node) {
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		c.out = append(c.out, "null"...)
	case tag == "!!bool" && n.Value != "":
		c.out = append(c.out, Encode(n.Value[0] == 't' || n.Value[0] == 'T')...)
	case (tag == "!!int" || tag == "!!float") && json.Valid([]byte(n.Value)):
		c.out = append(c.out, n.Value...)
	default:
		c.text(n.Value)
	}
}

func (c *YAMLConverter) text(s string) {
	if bareText().MatchString(s) {
		c.out = append(append(append(c.out, '"'), s...), '"')
		return
	}
	c.out = append(c.out, Encode(s)...)
}

var (
	bareText   = lazyre.New(`^[\w ]*$`)
	numberSign = lazyre.New(`^#\d`) // as in "my order is #5512"
)
