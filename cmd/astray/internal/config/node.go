package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// Both limits count what aliases expand to.
const (
	maxNodes = 100_000
	maxDepth = 64
)

// vet checks the whole tree under n for what no part of it may have.
func vet(n *yaml.Node, depth int, budget *int) error {
	if *budget--; *budget < 0 || depth > maxDepth {
		return errorAt(n, "a config file has at most %d values, nested %d deep", maxNodes, maxDepth)
	}
	n = resolve(n)
	if n.ShortTag() == "!!timestamp" {
		n.Tag = "!!str" // a date in a request must go as it was written
	}
	seen := make(map[string]bool)
	for i, child := range n.Content {
		if key := resolve(child); n.Kind == yaml.MappingNode && i%2 == 0 {
			switch {
			case key.Kind != yaml.ScalarNode:
				return errorAt(child, `a key must be a word; write a placeholder in quotes, as "{{message}}"`)
			case seen[key.Value]:
				return errorAt(child, "%q is given twice", key.Value)
			}
			seen[key.Value] = true
		}
		if err := vet(child, depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

// A pair is one entry of a mapping.
type pair struct{ key, value *yaml.Node }

func (p pair) name() string { return p.key.Value }

// pairs returns the entries of a mapping, with those that it merges in by "<<".
// A null has none.
func pairs(n *yaml.Node, what string) ([]pair, error) {
	if n.Kind != yaml.MappingNode && !isNull(n) {
		return nil, errorAt(n, "%s must hold lines of the form key: value", what)
	}
	var own, merged []pair
	for entry := range slices.Chunk(n.Content, 2) {
		p := pair{resolve(entry[0]), resolve(entry[1])}
		if p.key.ShortTag() != "!!merge" {
			own = append(own, p)
			continue
		}
		sources := []*yaml.Node{p.value}
		if p.value.Kind == yaml.SequenceNode {
			sources = p.value.Content
		}
		for _, source := range sources {
			more, err := pairs(resolve(source), "<<")
			if err != nil {
				return nil, err
			}
			merged = append(merged, more...)
		}
	}
	seen := make(map[string]bool)
	return slices.DeleteFunc(append(own, merged...), func(p pair) bool {
		overridden := seen[p.name()]
		seen[p.name()] = true
		return overridden
	}), nil
}

// kinds says in words what a value must be, by reflect's or pflag's name for its type.
var kinds = map[string]string{
	"bool": "true or false", "int": "a whole number", "uint": "a whole number, 0 or more", "float": "a number",
	"string": "text", "duration": "a duration such as 90s", "slice": "a list such as [a, b]", "map": "lines of the form key: value",
}

// decode stores p's value in v, refusing keys for which v has no field.
func decode(p pair, v any) error {
	if err := check(p, reflect.TypeOf(v).Elem()); err != nil {
		return err
	}
	if err := p.value.Decode(v); err != nil {
		return syntaxError(err)
	}
	return nil
}

// check finds the first place where p's value does not fit t.
func check(p pair, t reflect.Type) error {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return checkLeaf(p, t)
	}
	fields := make(map[string]reflect.Type)
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	entries, err := pairs(p.value, p.name())
	if err != nil {
		return err
	}
	for _, entry := range entries {
		field, ok := fields[entry.name()]
		if !ok {
			return unknownKey(entry.key, slices.Sorted(maps.Keys(fields)))
		}
		if err := check(entry, field); err != nil {
			return err
		}
	}
	return nil
}

func checkLeaf(p pair, t reflect.Type) error {
	err := p.value.Decode(reflect.New(t).Interface())
	if err == nil {
		return nil
	}
	name := strings.TrimRight(t.Kind().String(), "0123456789")
	if t == reflect.TypeFor[time.Duration]() {
		name = "duration"
	}
	if kind, ok := kinds[name]; ok {
		return errorAt(p.key, "%s must be %s", p.name(), kind)
	}
	return syntaxError(err)
}
