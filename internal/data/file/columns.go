package file

import (
	"bytes"
	"slices"

	"github.com/astray-eval/astray/internal/data"
)

// ReadColumns is [ReadObjects] for a table whose header names the given columns,
// and perhaps none of ours. Empty names are ignored.
func ReadColumns(path string, columns ...string) ([]data.Object, error) {
	name, raw, err := readBytes(path)
	if err != nil {
		return nil, err
	}
	c := &contents{name: name}
	for _, column := range columns {
		if key := data.Key(column); key != "" {
			c.columns = append(c.columns, key)
		}
	}
	found, err := c.readColumns(raw)
	if !found {
		c, err = decode(name, raw)
	}
	if err != nil {
		return nil, err
	}
	return c.objects, c.err()
}

// reads reports whether a column is one of ours or of the caller's, whose cells must be sound.
func (c *contents) reads(key string) bool {
	return data.KnownColumn(key) || slices.Contains(c.columns, key)
}

// namesColumns reports whether a line names all of the caller's columns.
func (c *contents) namesColumns(l line) bool {
	for _, key := range c.columns {
		if !slices.ContainsFunc(l.cells, func(cell string) bool { return len(cell) <= 200 && data.Key(cell) == key }) {
			return false
		}
	}
	return true
}

// readColumns reports whether a file is a table that has the caller's columns, and
// reads it if so. It leaves the faults of other files for [decode] to word.
func (c *contents) readColumns(raw []byte) (found bool, err error) {
	if len(c.columns) == 0 {
		return false, nil
	}
	if book, err := openWorkbook(raw); err == nil {
		return c.readColumnsOfSheets(book)
	}
	text, err := c.toUTF8(raw)
	if head := text[:min(len(text), 64<<10)]; err != nil || startsAsJSON().Match(head) || startsAsYAML().Match(head) {
		return false, nil
	}
	text = unfence(text)
	lines := bytes.SplitAfterN(text, []byte("\n"), 2*maxTitleRows)
	for i, l := range lines[:len(lines)-1] {
		for _, delimiter := range delimiters {
			cells, _, err := readRow(l, delimiter)
			if header := (line{number: i + 1, cells: cells}); err == nil && c.namesColumns(header) {
				return true, c.readRows(text, header, delimiter)
			}
		}
	}
	return false, nil
}

func (c *contents) readColumnsOfSheets(book *workbook) (found bool, err error) {
	for _, sheet := range book.sheets {
		lines, err := book.readSheet(sheet)
		if err != nil {
			return false, nil
		}
		header := slices.IndexFunc(lines[:min(len(lines), maxTitleRows+1)], c.namesColumns)
		if header < 0 {
			continue
		}
		found = true
		if err := c.readSheetTable(lines[header:]); err != nil {
			return true, err
		}
	}
	return found, nil
}
