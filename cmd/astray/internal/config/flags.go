package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v4"
)

// readSection reads the part of the file that is for cmd and those under it.
func (f *File) readSection(n *yaml.Node, cmd *cobra.Command) error {
	entries, err := pairs(n, sectionName(cmd))
	if err != nil {
		return err
	}
	tables := map[string]func(*yaml.Node) error{}
	if !cmd.HasParent() {
		tables["models"], tables["apps"], tables["prices"] = f.readModels, f.readApps, f.readPrices
	}
	flags, sections := flagNames(cmd), make(map[string]*cobra.Command)
	for _, sub := range cmd.Commands() {
		sections[sub.Name()] = sub
	}
	for _, p := range entries {
		// A name such as "data" is both a flag and a command.
		isFlag, sub := flags[p.name()], sections[p.name()]
		switch {
		case tables[p.name()] != nil:
			err = tables[p.name()](p.value)
		case sub != nil && (!isFlag || p.value.Kind == yaml.MappingNode):
			err = f.readSection(p.value, sub)
		case isFlag:
			_, err = p.texts()
			f.flags[cmd] = append(f.flags[cmd], p)
		default:
			err = unknownKey(p.key, slices.Concat(slices.Sorted(maps.Keys(flags)), slices.Sorted(maps.Keys(tables)), slices.Sorted(maps.Keys(sections))))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sectionName(cmd *cobra.Command) string {
	if cmd.HasParent() {
		return cmd.Name()
	}
	return "the file"
}

// flagNames returns the flags that a file may set for cmd or a command under it.
func flagNames(cmd *cobra.Command) map[string]bool {
	names := make(map[string]bool)
	add := func(flag *pflag.Flag) { names[flag.Name] = true }
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	for _, sub := range cmd.Commands() {
		maps.Copy(names, flagNames(sub))
	}
	delete(names, "config")
	delete(names, "help")
	return names
}

// texts returns a flag's values as they would be typed.
func (p pair) texts() ([]string, error) {
	items := []*yaml.Node{p.value}
	if p.value.Kind == yaml.SequenceNode && len(p.value.Content) > 0 {
		items = p.value.Content
	}
	var texts []string
	for _, item := range items {
		if item = resolve(item); item.Kind != yaml.ScalarNode || isNull(item) {
			return nil, errorAt(p.key, "%s needs a value, or a list of values", p.name())
		}
		texts = append(texts, item.Value)
	}
	return texts, nil
}

// Apply sets the flags of cmd that the command line left alone: from cmd's own
// section if it can, and else from further out. They then count as changed.
func (f File) Apply(cmd *cobra.Command) error {
	for section := cmd; section != nil; section = section.Parent() {
		for _, p := range f.flags[section] {
			if flag := cmd.Flags().Lookup(p.name()); flag != nil && !flag.Changed {
				if err := p.set(cmd, flag); err != nil {
					return f.locate(err)
				}
			}
		}
	}
	return nil
}

func (p pair) set(cmd *cobra.Command, flag *pflag.Flag) error {
	texts, err := p.texts()
	if err != nil {
		return err
	}
	if _, repeats := flag.Value.(pflag.SliceValue); len(texts) > 1 && !repeats {
		return errorAt(p.key, "%s takes one --%s, not a list; pass that flag, or set it under %q", cmd.CommandPath(), flag.Name, cmd.Name())
	}
	for _, text := range texts {
		if err := cmd.Flags().Set(flag.Name, text); err != nil {
			if kind, ok := kinds[strings.TrimRight(flag.Value.Type(), "0123456789")]; ok {
				return errorAt(p.key, "%s must be %s", p.name(), kind)
			}
			return errorAt(p.key, "%v", err)
		}
	}
	return nil
}
