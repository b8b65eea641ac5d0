package file

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/astray-eval/astray/internal/data"

	"go.yaml.in/yaml/v4"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// readYAML reads documents that are each a record or a list of records.
func (c *contents) readYAML(text []byte) error {
	if len(text) > maxYAMLSize {
		return fileErrorf(c.at(0), "larger than the limit of %d MiB for YAML; split it, or use JSON Lines", maxYAMLSize>>20)
	}
	dec := yaml.NewDecoder(bytes.NewReader(text))
	conv := &yamlConverter{budget: 2*len(text) + maxAliasGrowth}
	for {
		var doc yaml.Node
		err := dec.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*yaml.LoadError](err); ok {
			return fileErrorf(c.at(bad.Mark.Line), "invalid YAML: %s%s", bad.Message, yamlHint(text, bad.Mark.Line))
		}
		if err != nil {
			return fileErrorf(c.at(0), "invalid YAML: %w", err)
		}
		for _, node := range yamlRecords(&doc) {
			if err := c.addYAML(conv, node); err != nil {
				return err
			}
		}
	}
}

func yamlRecords(doc *yaml.Node) []*yaml.Node {
	switch {
	case len(doc.Content) == 0 || doc.Content[0].ShortTag() == "!!null":
		return nil
	case doc.Content[0].Kind == yaml.SequenceNode:
		return doc.Content[0].Content
	}
	return doc.Content
}

func (c *contents) addYAML(conv *yamlConverter, node *yaml.Node) error {
	conv.out = nil
	switch err := conv.value(node, 1); {
	case errors.Is(err, data.ErrTooDeep), errors.Is(err, errAliases):
		return &FileError{Pos: c.at(node.Line), Err: err}
	case err != nil:
		return c.reject(&data.Error{Pos: c.at(node.Line), Err: err})
	}
	return c.addJSON(conv.out, node.Line)
}

var errAliases = fmt.Errorf("aliases expand the file by more than the limit of %d MiB", maxAliasGrowth>>20)

// A yamlConverter writes YAML nodes as JSON. It works from nodes, not decoded
// values, so that 0042, 1.50 and 2024-01-02 stay as they were written.
type yamlConverter struct {
	out    []byte
	budget int // bytes left for the whole file
}

// visit charges for a node, and follows it if it is an alias.
func (c *yamlConverter) visit(n *yaml.Node, depth int) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		const cost = 16 // so that many tiny values are refused as soon as a few large ones
		c.budget -= cost
		n = n.Alias
	}
	if c.budget -= len(n.Value) + 2; c.budget < 0 {
		return nil, errAliases
	}
	if depth > data.MaxDepth {
		return nil, data.ErrTooDeep
	}
	return n, nil
}

func (c *yamlConverter) value(n *yaml.Node, depth int) error {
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
		c.scalar(n)
	}
	return nil
}

func (c *yamlConverter) close(bracket byte) {
	c.out = append(bytes.TrimSuffix(c.out, []byte(",")), bracket)
}

// members writes those keys of a mapping that are not yet written, then the keys that it merges.
func (c *yamlConverter) members(n *yaml.Node, depth int, written map[string]bool) error {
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

func (c *yamlConverter) merge(sources []*yaml.Node, depth int, written map[string]bool) error {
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
func (c *yamlConverter) scalar(n *yaml.Node) {
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		c.out = append(c.out, "null"...)
	case tag == "!!bool" && n.Value != "":
		c.out = append(c.out, data.Encode(n.Value[0] == 't' || n.Value[0] == 'T')...)
	case (tag == "!!int" || tag == "!!float") && json.Valid([]byte(n.Value)):
		c.out = append(c.out, n.Value...)
	default:
		c.text(n.Value)
	}
}

func (c *yamlConverter) text(s string) {
	if bareText().MatchString(s) {
		c.out = append(append(append(c.out, '"'), s...), '"')
		return
	}
	c.out = append(c.out, data.Encode(s)...)
}

var bareText = lazyre.New(`^[\w ]*$`)
