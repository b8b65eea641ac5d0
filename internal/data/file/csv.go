package file

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

var delimiters = []rune{',', ';', '\t', '|'}

// findDelimited returns the header of a CSV or TSV text, and the delimiter under
// which it names the most of our columns. Titles above it need not be valid CSV.
func findDelimited(text []byte) (header line, delimiter rune, score int) {
	var top []line
	n := 0
	for l := range bytes.Lines(text[:min(len(text), 1<<20)]) {
		if n++; len(bytes.Trim(l, " \t\n,;|\"")) > 0 {
			top = append(top, line{number: n, cells: []string{string(l)}})
		}
		if len(top) > maxTitleRows {
			break
		}
	}
	for _, d := range delimiters {
		lines := slices.Clone(top)
		for i, l := range top {
			r := newCSVReader([]byte(l.cells[0]), d)
			r.LazyQuotes = true
			lines[i].cells, _ = r.Read() // what cannot be read is no header
		}
		if i, s := findHeader(lines); s > score {
			header, delimiter, score = lines[i], d, s
		}
	}
	return header, delimiter, score
}

func startsAsTable(text []byte) bool {
	_, _, score := findDelimited(text)
	return score >= 2
}

func newCSVReader(text []byte, delimiter rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma = delimiter
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = delimiter != '\t'
	return r
}

// readDelimited reads CSV or TSV.
func (c *contents) readDelimited(text []byte) error {
	header, delimiter, score := findDelimited(text)
	if score == 0 {
		return fileErrorf(c.at(1), "found neither JSON, YAML nor a table's header; %s", wantHeader)
	}
	return c.readRows(text, header, delimiter)
}

// readRows reads the rows of a delimited text that stand below its header.
func (c *contents) readRows(text []byte, header line, delimiter rune) error {
	t, err := c.newTable(header, delimiter)
	if err != nil {
		return err
	}
	for range header.number {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	for number := header.number + 1; len(text) > 0; {
		cells, size, err := readRow(text[:min(len(text), maxRowSize)], delimiter)
		if size == maxRowSize {
			return fileErrorf(c.at(number), "a row is longer than the limit of %d MiB", maxRowSize>>20)
		}
		if err != nil {
			return fileErrorf(c.at(number), "%w", err)
		}
		if err := t.addLine(line{number: number, cells: cells}); err != nil {
			return err
		}
		number += bytes.Count(text[:size], []byte("\n"))
		text = text[size:]
	}
	return nil
}

var errQuote = errors.New(`a cell's opening quote is not closed where the cell ends; put the whole cell in double quotes, and write each quote inside it as ""`)

// readRow returns the cells of the first row of text, and the bytes that it takes.
func readRow(text []byte, delimiter rune) (cells []string, size int, err error) {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	size = min(len(first)+1, len(text))
	split := func() []string { return strings.SplitN(string(first), string(delimiter), 20*maxColumns) }
	if !bytes.Contains(first, []byte(`"`)) {
		return split(), size, nil
	}
	r := newCSVReader(text, delimiter)
	cells, err = r.Read()
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return cells, int(r.InputOffset()), nil
	case errors.Is(err, csv.ErrBareQuote):
		// A quote inside a bare cell, as in 5" nail, is only text.
		r = newCSVReader(first, delimiter)
		r.LazyQuotes = true
		cells, err = r.Read()
		if err == nil && !swallowed(cells, first) {
			return cells, size, nil
		}
	case delimiter == '\t':
		return split(), size, nil // many programs write TSV with no quoting at all
	}
	return nil, 0, errQuote
}

// swallowed reports whether a lenient reading of a line ended inside an open quote.
func swallowed(cells []string, text []byte) bool {
	last := strings.ReplaceAll(cells[len(cells)-1], `"`, "")
	tail := text[max(0, len(text)-len(cells[len(cells)-1])-1):]
	return last != "" && tail[0] == '"' && !bytes.HasSuffix(text, []byte(`"`))
}
