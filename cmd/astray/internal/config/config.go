// Package config reads astray.yaml: values for flags, and named models, apps
// and prices. Every error gives the file and line.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v4"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/model/app"
	"github.com/astray-eval/astray/internal/model/price"
)

// DefaultPath is the file that is read, if it exists, when no other is named.
const DefaultPath = "astray.yaml"

const maxBytes = 1 << 20

// A File is what a config file holds. The zero File is an empty one.
type File struct {
	Models map[string]model.ModelConfig
	Apps   map[string]app.Config
	Prices map[string]price.Price

	path  string
	flags map[*cobra.Command][]pair // those at the top level are under the root
}

// Read reads the file at path, which may set the flags of root and of the
// commands under it.
func Read(path string, root *cobra.Command) (File, error) {
	f := File{path: path, flags: make(map[*cobra.Command][]pair)}
	top, err := parse(path)
	if err == nil && top != nil {
		err = f.readSection(top, root)
	}
	return f, f.locate(err)
}

// parse returns nil for a file with nothing but comments.
func parse(path string) (*yaml.Node, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, &lineError{text: fmt.Sprintf("a config file is at most %d MiB", maxBytes>>20)}
	}
	var doc, next yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, syntaxError(err)
	}
	if err := decoder.Decode(&next); err == nil {
		return nil, errorAt(&next, "a second document starts here; a config file holds one")
	} else if !errors.Is(err, io.EOF) {
		return nil, syntaxError(err)
	}
	for n := range nodes(&doc) {
		if n.ShortTag() == "!!timestamp" {
			n.Tag = "!!str" // a date in a request must go as it was written
		}
		if n.Kind == yaml.MappingNode && len(n.Content) > 0 && n.Content[0].Kind == yaml.MappingNode {
			return nil, errorAt(n, `a key must be a word; write a placeholder in quotes, as "{{message}}"`)
		}
	}
	return doc.Content[0], nil
}

func (f *File) readModels(n *yaml.Node) (err error) {
	if n.Kind == yaml.SequenceNode {
		return errorAt(n, `"models" gives names to models; list the ones to run under "model"`)
	}
	f.Models, err = named(n, "models", func(p pair) (m model.ModelConfig, err error) {
		if p.value.Kind == yaml.ScalarNode {
			err = decode(p, &m.Model)
		} else {
			err = decode(p, &m)
		}
		return m, err
	})
	return err
}

func (f *File) readApps(n *yaml.Node) (err error) {
	f.Apps, err = named(n, "apps", func(p pair) (c app.Config, err error) {
		if err := decode(p, &c); err != nil {
			return c, err
		}
		if err := c.Check(); err != nil {
			return c, errorAt(p.key, "app %s: %v", p.name(), err)
		}
		return c, nil
	})
	return err
}

func (f *File) readPrices(n *yaml.Node) (err error) {
	f.Prices, err = named(n, "prices", func(p pair) (cost price.Price, err error) {
		var given map[string]any
		if err := decode(p, &cost); err != nil {
			return cost, err
		}
		if p.value.Decode(&given) != nil || given["input"] == nil || given["output"] == nil {
			return cost, errorAt(p.key, "the price of %s needs both input and output, in dollars a million tokens", p.name())
		}
		if err := cost.Check(); err != nil {
			return cost, errorAt(p.key, "the price of %s: %v", p.name(), err)
		}
		return cost, nil
	})
	return err
}

// named reads each entry of a mapping whose keys are of the user's choice.
func named[T any](n *yaml.Node, what string, read func(pair) (T, error)) (map[string]T, error) {
	entries, err := pairs(n, what)
	if err != nil {
		return nil, err
	}
	m := make(map[string]T)
	for _, p := range entries {
		value, err := read(p)
		if err != nil {
			return nil, err
		}
		m[p.name()] = value
	}
	return m, nil
}
