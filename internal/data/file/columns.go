package file

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/astray-eval/astray/internal/data"
)

// ReadColumns is [ReadObjects] for a table whose header names the given columns,
// and perhaps none of ours. Empty names are ignored.
func ReadColumns(path string, columns ...string) ([]data.Object, error) {
	var wanted aliases
	for _, column := range columns {
		if key := data.Key(column); key != "" && !slices.Contains(wanted, key) {
			wanted = append(wanted, key)
		}
	}
	if len(wanted) == 0 {
		return ReadObjects(path)
	}
	f, c := os.Stdin, &contents{name: "standard input"}
	if path != "-" {
		var err error
		if f, err = os.Open(path); err != nil {
			return nil, fileError(path, err)
		}
		defer func() { _ = f.Close() }() // only read
		c.name = path
	}
	raw, err := readAll(f)
	if err != nil {
		return nil, fileError(c.name, err)
	}
	found, err := wanted.read(c, raw)
	if !found {
		c, err = decode(c.name, raw)
	}
	if err != nil {
		return nil, err
	}
	for i := 0; found && i < len(c.objects); i++ {
		c.objects[i].Raw = wanted.restore(c.objects[i].Raw)
	}
	return c.objects, c.err()
}

// aliases are the keys of a user's columns. While a table is read, each goes by
// a name of ours, so that its header is found and its cells are checked.
type aliases []string

func alias(i int) string { return fmt.Sprint("assistant_", 999000+i) }

// disguise renames the columns, if the cells name them all.
func (a aliases) disguise(cells []string) bool {
	places := make([]int, len(a))
	for i, key := range a {
		if places[i] = slices.IndexFunc(cells, func(cell string) bool { return len(cell) <= 200 && data.Key(cell) == key }); places[i] < 0 {
			return false
		}
	}
	for i, place := range places {
		cells[place] = alias(i)
	}
	return true
}

func (a aliases) restore(raw json.RawMessage) json.RawMessage {
	var cells map[string]string
	_ = json.Unmarshal(raw, &cells) // a table has just written it
	for i, key := range a {
		cells[key] = cells[alias(i)]
		delete(cells, alias(i))
	}
	return data.Encode(cells)
}

// read reports whether data is a table that has the columns, and reads it if so.
// It leaves the faults of other files for [decode] to word.
func (a aliases) read(c *contents, raw []byte) (found bool, err error) {
	if book, err := openWorkbook(raw); err == nil {
		return a.readSheets(c, book)
	}
	text, err := c.toUTF8(raw)
	if head := text[:min(len(text), 64<<10)]; err != nil || startsAsJSON().Match(head) || startsAsYAML().Match(head) {
		return false, nil
	}
	lines := bytes.SplitAfterN(unfence(text), []byte("\n"), 2*maxTitleRows)
	for i, l := range lines[:len(lines)-1] {
		for _, delimiter := range delimiters {
			if cells, _, err := readRow(l, delimiter); err == nil && a.disguise(cells) {
				var header bytes.Buffer
				w := csv.NewWriter(&header)
				w.Comma = delimiter
				_ = w.WriteAll([][]string{cells}) // to memory
				lines[i] = header.Bytes()
				return true, c.readDelimited(bytes.Join(lines, nil))
			}
		}
	}
	return false, nil
}

func (a aliases) readSheets(c *contents, book *workbook) (found bool, err error) {
	for _, sheet := range book.sheets {
		lines, err := book.readSheet(sheet)
		if err != nil {
			return false, nil
		}
		header := slices.IndexFunc(lines[:min(len(lines), maxTitleRows+1)], func(l line) bool { return a.disguise(l.cells) })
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
