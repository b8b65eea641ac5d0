package shard

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// Formats are what records can be written as. Every one can be read again.
var Formats = []string{"jsonl", "csv", "yaml"}

// Writable returns an error if the format cannot hold all of the entries.
func Writable(entries []*Entry, format string) error {
	if !slices.Contains(Formats, format) {
		return fmt.Errorf("unknown format %q; use one of %s", format, strings.Join(Formats, ", "))
	}
	for _, e := range entries {
		if rec := e.Record(); format == "csv" && !rec.FitsTable() {
			return rec.Errorf("", "a table cannot hold a record of the task %s; use --format yaml", rec.Task)
		}
	}
	return nil
}

// Write prints the entries that have shards.
func Write(w io.Writer, entries []*Entry, format string) error {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return !e.sharded })
	switch {
	case len(entries) == 0:
		return nil
	case format == "csv":
		return writeCSV(w, entries)
	case format == "yaml":
		return writeYAML(w, entries)
	}
	for _, e := range entries {
		if _, err := fmt.Fprintf(w, "%s\n", e.object().ordered()); err != nil {
			return err
		}
	}
	return nil
}

// object returns all of the entry's fields.
func (e *Entry) object() object {
	f := object(maps.Clone(e.fields))
	f["shards"] = newObject(e.Record().Raw)["shards"]
	for name, text := range map[string]string{
		"status": string(e.Status), "reason": e.Reason, "sharded_by": e.ShardedBy, "verified_by": e.VerifiedBy, "stamp": e.stamp.String(),
	} {
		if text != "" {
			f[name] = encode(text)
		}
	}
	if e.Runs > 0 {
		f["runs"], f["full"], f["concat"], f["shuffle_concat"] = encode(e.Runs), encode(e.Full), encode(e.Concat), encode(e.ShuffleConcat)
	}
	return f
}

// fieldOrder puts first what a reviewer reads first. Other fields stand at "".
var fieldOrder = []string{
	"task_id", "status", "reason", "task", "group", "system", "prompt", "question", "answer", "checks", "shards", "",
	"sharded_by", "verified_by", "runs", "full", "concat", "shuffle_concat", "stamp",
}

// names returns the names of the fields in the order that they are written.
func (f object) names() []string {
	place := func(name string) (int, int) {
		kind, digits, _ := strings.Cut(name, "_")
		if n, err := strconv.Atoi(digits); err == nil && data.KnownColumn(name) {
			if n *= 2; kind == "check" { // it is of the reply to its shard
				n++
			}
			return slices.Index(fieldOrder, "shards"), n
		}
		if !slices.Contains(fieldOrder, name) {
			name = ""
		}
		return slices.Index(fieldOrder, name), 0
	}
	return slices.SortedFunc(maps.Keys(f), func(a, b string) int {
		i, m := place(a)
		j, n := place(b)
		return cmp.Or(i-j, m-n, strings.Compare(a, b))
	})
}

func (f object) ordered() []byte {
	var members [][]byte
	for _, name := range f.names() {
		members = append(members, fmt.Appendf(nil, "%s:%s", encode(name), f[name]))
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
}

func writeCSV(w io.Writer, entries []*Entry) error {
	columns := object{"reason": nil} // for the reviewer to fill
	rows := make([]object, len(entries))
	for i, e := range entries {
		rows[i] = e.row()
		maps.Copy(columns, rows[i])
	}
	names := columns.names()
	table := [][]string{names}
	for _, row := range rows {
		cells := make([]string, len(names))
		for i, name := range names {
			cells[i] = safetext.Cell(plain(row[name]))
		}
		table = append(table, cells)
	}
	if _, err := io.WriteString(w, "\ufeff"); err != nil { // or Excel guesses another encoding
		return err
	}
	return csv.NewWriter(w).WriteAll(table)
}

// row returns the entry's fields by column, with a column for each shard.
func (e *Entry) row() object {
	row, f := make(object), e.object()
	for _, name := range f.names() {
		if key := data.Key(name); key != "" && key != "shards" && row[key] == nil {
			row[key] = f[name]
		}
	}
	for i, s := range e.Record().Shards {
		cells := map[string]string{"shard": s.Text, "wrong": s.Wrong, "assistant": s.Assistant, "check": s.Checks}
		for kind, text := range cells {
			if text != "" {
				row[fmt.Sprint(kind, "_", i+1)] = encode(text)
			}
		}
	}
	return row
}

func writeYAML(w io.Writer, entries []*Entry) error {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, e := range entries {
		f, rec := e.object(), e.Record()
		moreThanText := func(s data.Shard) bool { return s.Wrong+s.Assistant+s.Checks != "" }
		if rec.FitsTable() && !slices.ContainsFunc(rec.Shards, moreThanText) {
			f["shards"] = encode(texts(rec.Shards))
		}
		dec := json.NewDecoder(bytes.NewReader(f.ordered()))
		dec.UseNumber()
		node, err := yamlNode(dec)
		if err != nil {
			return err
		}
		list.Content = append(list.Content, node)
	}
	enc := yaml.NewEncoder(w)
	enc.SetIndent(2)
	return cmp.Or(enc.Encode(list), enc.Close())
}

// yamlNode converts the next JSON value, keeping its order and its numbers' digits.
func yamlNode(dec *json.Decoder) (*yaml.Node, error) {
	token, err := dec.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: token}, nil
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for dec.More() {
			child, err := yamlNode(dec)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err := dec.Token()
		return node, err
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: string(encode(token))}, nil
}
