package config

import (
	"cmp"
	"errors"
	"iter"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// nodes yields n and every node written under it. It follows no alias.
func nodes(n *yaml.Node) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) {
		for left := []*yaml.Node{n}; len(left) > 0 && yield(left[0]); {
			left = append(left[1:], left[0].Content...)
		}
	}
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

// pairs returns the entries of a mapping, with those that it merges in by "<<",
// in the file's order. A null has none.
func pairs(n *yaml.Node, what string) ([]pair, error) {
	if n.Kind != yaml.MappingNode && !isNull(n) {
		return nil, errorAt(n, "%s must hold lines of the form key: value", what)
	}
	var values map[string]yaml.Node
	if err := decode(pair{n, n}, &values); err != nil {
		return nil, err
	}
	lines := make(map[string]int) // of the mapping's own keys
	for entry := range slices.Chunk(n.Content, 2) {
		lines[entry[0].Value] = entry[0].Line
	}
	var all []pair
	for name, value := range values {
		all = append(all, pair{&yaml.Node{Value: name, Line: cmp.Or(lines[name], value.Line)}, resolve(&value)})
	}
	slices.SortFunc(all, func(a, b pair) int { return cmp.Or(a.key.Line-b.key.Line, cmp.Compare(a.name(), b.name())) })
	return all, nil
}

// kinds says in words what a value must be, by Go's or pflag's name for its type.
var kinds = map[string]string{
	"bool": "true or false", "int": "a whole number", "uint": "a whole number, 0 or more", "float": "a number",
	"string": "text", "duration": "a duration such as 90s",
	"[]string": "a list such as [a, b]", "map": "lines of the form key: value",
}

// What the decoder says of the slips that people make.
var (
	unknownField = regexp.MustCompile(`^field (.*) not found in type`)
	repeatedKey  = regexp.MustCompile(`^mapping key (".*") already defined`)
	wrongType    = regexp.MustCompile(`(?s)^cannot construct .* into (?:time\.)?((?:\[\])?[A-Za-z]+)`)
)

// decode stores p's value in v, refusing keys for which v has no field.
func decode(p pair, v any) error {
	err := p.value.Load(v, yaml.WithKnownFields(), yaml.WithUniqueKeys())
	if all, ok := errors.AsType[*yaml.LoadErrors](err); ok {
		err = all.Errors[0]
	}
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return err
	}
	at := &yaml.Node{Line: cmp.Or(e.Mark.Line, p.key.Line)}
	if m := unknownField.FindStringSubmatch(e.Message); m != nil {
		at.Value = m[1]
		return unknownKey(at, fieldNames(reflect.TypeOf(v).Elem()))
	}
	if m := repeatedKey.FindStringSubmatch(e.Message); m != nil {
		return errorAt(at, "%s is given twice", m[1])
	}
	if m := wrongType.FindStringSubmatch(e.Message); m != nil {
		return errorAt(at, "%s must be %s", p.keyOf(e.Mark), cmp.Or(kinds[strings.ToLower(m[1])], kinds["map"]))
	}
	return errorAt(at, "not valid YAML: %s", e.Message)
}

// keyOf returns the name of the innermost entry whose value starts at the mark,
// or else p's own.
func (p pair) keyOf(mark yaml.Mark) string {
	name := p.name()
	for n := range nodes(p.value) {
		for i := 1; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
			if value := n.Content[i]; value.Line == mark.Line && value.Column == mark.Column {
				name = n.Content[i-1].Value
			}
		}
	}
	return name
}

func fieldNames(t reflect.Type) (names []string) {
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
