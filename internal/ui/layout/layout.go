// Package layout sets headings, sentences and tables for a terminal or as
// Markdown. Whatever text it is given stays text.
package layout

import (
	"fmt"
	"slices"
)

// A Page is a sequence of blocks.
type Page []Block

// A Block is text of some kind, or a table.
type Block struct {
	Kind  Kind
	Text  string // for a table, its caption, if any
	Table *Table
}

// A Kind is the part that a block plays.
type Kind int

// The kinds of block.
const (
	Title Kind = iota
	Heading
	Paragraph
	Verdict // what the reader came for
	Warning
	Note // small print
	Tabular
	Quote // someone else's words, whose lines are kept
)

// A Table is rows of cells under a head. Its first Keys columns say what a row
// is about; the others hold figures.
type Table struct {
	Head []string
	Rows [][]string
	Keys int
}

// Add appends a block of text.
func (p *Page) Add(kind Kind, text string) { *p = append(*p, Block{Kind: kind, Text: text}) }

// Addf appends a block of formatted text.
func (p *Page) Addf(kind Kind, format string, args ...any) { p.Add(kind, fmt.Sprintf(format, args...)) }

// AddTable appends a table, unless it has no rows, without those of its figure
// columns that are empty throughout.
func (p *Page) AddTable(caption string, t Table) {
	if len(t.Rows) == 0 {
		return
	}
	var used []int
	for i := range t.Head {
		if i < t.Keys || slices.ContainsFunc(t.Rows, func(row []string) bool { return row[i] != "" }) {
			used = append(used, i)
		}
	}
	*p = append(*p, Block{Kind: Tabular, Text: caption, Table: t.pick(used)})
}

// Add appends a row, which must have a cell for each column.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// pick returns a copy of the table with only the given columns.
func (t *Table) pick(columns []int) *Table {
	from := func(row []string) []string {
		cells := make([]string, len(columns))
		for i, column := range columns {
			cells[i] = row[column]
		}
		return cells
	}
	picked := &Table{Head: from(t.Head), Keys: t.Keys}
	for _, row := range t.Rows {
		picked.Add(from(row)...)
	}
	return picked
}
