package file

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v4"

	"github.com/astray-eval/astray/internal/data"
)

// readYAML reads documents that are each a record or a list of records.
func (c *contents) readYAML(text []byte) error {
	if len(text) > maxYAMLSize {
		return fileErrorf(c.at(0), "larger than the limit of %d MiB for YAML; split it, or use JSON Lines", maxYAMLSize>>20)
	}
	dec := yaml.NewDecoder(bytes.NewReader(text))
	conv := data.NewYAMLConverter(2*len(text) + maxAliasGrowth)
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

func (c *contents) addYAML(conv *data.YAMLConverter, node *yaml.Node) error {
	raw, err := conv.JSON(node)
	switch {
	case errors.Is(err, data.ErrAliases):
		return fileErrorf(c.at(node.Line), "aliases expand the file by more than the limit of %d MiB", maxAliasGrowth>>20)
	case errors.Is(err, data.ErrTooDeep):
		return &FileError{Pos: c.at(node.Line), Err: err}
	case err != nil:
		return c.reject(&data.Error{Pos: c.at(node.Line), Err: err})
	}
	return c.addJSON(raw, node.Line)
}
