package file

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// richText is a string, whole or in runs of one font each.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

var (
	escapedRune = lazyre.New(`_x00[0-9A-Fa-f]{2}_`)
	cellAddress = lazyre.New(`^([A-Z]{1,3})([1-9]\d{0,6})$`)
)

func (t richText) String() string {
	text := escapedRune().ReplaceAllStringFunc(t.Text+strings.Join(t.Runs, ""), func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 8) // the pattern allows nothing else
		return string(rune(code))
	})
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

type sheetCell struct {
	Address string    `xml:"r,attr"`
	Type    string    `xml:"t,attr"`
	Style   uint      `xml:"s,attr"`
	Value   string    `xml:"v"`
	Formula *struct{} `xml:"f"`
	Inline  richText  `xml:"is"`
}

// parseAddress reads "B7" as column 1 of row 7.
func parseAddress(address string) (column, row int, ok bool) {
	m := cellAddress().FindStringSubmatch(address)
	if m == nil {
		return 0, 0, false
	}
	for _, letter := range m[1] {
		column = 26*column + int(letter-'A') + 1
	}
	row, _ = strconv.Atoi(m[2]) // seven digits at most
	return column - 1, row, true
}

// readSheet returns the rows that hold anything.
func (w *workbook) readSheet(part string) ([]line, error) {
	s := sheetReader{workbook: w}
	err := w.walk(part, func(dec *xml.Decoder, start *xml.StartElement) error {
		switch start.Name.Local {
		case "row":
			number, _ := strconv.Atoi(attribute(start, "r")) // it is optional
			s.row, s.column = cmp.Or(number, s.row+1), -1
		case "c":
			var cell sheetCell
			if err := dec.DecodeElement(&cell, start); err != nil {
				return err
			}
			return s.add(cell)
		case "mergeCell":
			return s.fillDown(attribute(start, "ref"))
		}
		return nil
	})
	return s.lines, err
}

func attribute(element *xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

type sheetReader struct {
	*workbook
	lines       []line
	row, column int // of the latest cell
}

func (s *sheetReader) add(cell sheetCell) error {
	s.column++
	if column, _, ok := parseAddress(cell.Address); ok {
		s.column = column
	}
	text, fault := s.text(cell)
	if text == "" && fault == nil {
		return nil
	}
	if len(s.lines) == 0 || s.lines[len(s.lines)-1].number != s.row {
		s.lines = append(s.lines, line{number: s.row})
	}
	l := &s.lines[len(s.lines)-1]
	if fault != nil {
		l.faults = append(l.faults, cellFault{s.column, fault})
	}
	return s.set(l, s.column, text)
}

func (s *sheetReader) set(l *line, column int, text string) error {
	if column >= maxColumns {
		return errTooWide
	}
	const cellSize = 16
	more := max(0, column+1-len(l.cells))
	l.cells = append(l.cells, make([]string, more)...)
	l.cells[column] = text
	return s.spend(cellSize*(more+1) + len(text))
}

// fillDown gives a merged cell's text to every row that it spans.
func (s *sheetReader) fillDown(span string) error {
	from, to, _ := strings.Cut(span, ":")
	column, top, _ := parseAddress(from)
	_, bottom, _ := parseAddress(to)
	i, found := slices.BinarySearchFunc(s.lines, top, func(l line, row int) int { return cmp.Compare(l.number, row) })
	if !found || column >= len(s.lines[i].cells) {
		return nil
	}
	text := s.lines[i].cells[column]
	for i++; i < len(s.lines) && s.lines[i].number <= bottom; i++ {
		if err := s.set(&s.lines[i], column, text); err != nil {
			return err
		}
	}
	return nil
}

// text returns what was typed into a cell, or what its formula came to.
func (w *workbook) text(cell sheetCell) (string, error) {
	switch {
	case cell.Type == "inlineStr":
		return cell.Inline.String(), nil
	case cell.Type == "str":
		return richText{Text: cell.Value}.String(), nil
	case cell.Value == "" && cell.Formula != nil:
		return "", errors.New("a formula with no result; open the file in a spreadsheet and save it, or enter the cell as text")
	case cell.Value == "":
		return "", nil
	case cell.Type == "e":
		return "", fmt.Errorf("a formula that failed with %.20s; mend it, or enter the cell as text", cell.Value)
	case cell.Type == "b" && cell.Value == "1":
		return "TRUE", nil
	case cell.Type == "b":
		return "FALSE", nil
	case cell.Type == "d":
		return strings.TrimSuffix(strings.TrimSuffix(cell.Value, "Z"), "T00:00:00"), nil
	case cell.Type == "s":
		if i, err := strconv.Atoi(cell.Value); err == nil && i >= 0 && i < len(w.strings) {
			return w.strings[i], nil
		}
		return "", errors.New("its text is missing from the workbook; enter it again")
	}
	format := ""
	if cell.Style < uint(len(w.formats)) {
		format = w.formats[cell.Style]
	}
	return numberText(cell.Value, format, w.from1904), nil
}
