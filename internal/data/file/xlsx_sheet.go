package file

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// readSheet returns the rows that hold anything.
func (w *workbook) readSheet(sheet string) (lines []line, _ error) {
	// This loads the sheet, and so finds the damage that Rows takes for its end.
	merges, err := w.GetMergeCells(sheet, true)
	if err != nil && strings.Contains(err.Error(), "not a worksheet") { // but a chart
		return nil, nil
	}
	if err == nil { // or each cell of a range would read as its first
		err = w.UnmergeCell(sheet, "A1", "XFD1048576")
	}
	if err != nil {
		return nil, damaged(err)
	}
	rows, err := w.Rows(sheet)
	if err != nil {
		return nil, damaged(err)
	}
	for number, width := 1, 0; rows.Next(); number++ {
		cells, err := rows.Columns()
		if err != nil {
			return nil, damaged(err)
		}
		if width = max(width, len(cells)); width > maxColumns {
			return nil, errTooWide
		}
		if len(cells) == 0 {
			continue
		}
		l := line{number: number, cells: append(cells, make([]string, width-len(cells))...)}
		for column, value := range l.cells {
			if w.textBytes += len(value); w.textBytes > maxExpandedSize { // many cells may share one text
				return nil, errExpands
			}
			address, _ := excelize.CoordinatesToCellName(column+1, l.number) // it is within the sheet
			if l.cells[column], err = w.text(sheet, address, value); err != nil {
				l.faults = append(l.faults, cellFault{column, err})
			}
		}
		lines = append(lines, l)
	}
	for _, span := range merges {
		fillDown(lines, span)
	}
	return lines, nil
}

// fillDown gives a merged cell's text to every row that it spans.
func fillDown(lines []line, span excelize.MergeCell) {
	column, top, _ := excelize.CellNameToCoordinates(span.GetStartAxis()) // excelize has written both
	_, bottom, _ := excelize.CellNameToCoordinates(span.GetEndAxis())
	first, found := slices.BinarySearchFunc(lines, top, func(l line, row int) int { return cmp.Compare(l.number, row) })
	if !found || column > len(lines[first].cells) {
		return
	}
	for i := first + 1; i < len(lines) && lines[i].number <= bottom; i++ {
		lines[i].cells[column-1] = lines[first].cells[column-1] // no line is narrower than one above it
	}
}

// text returns what was typed into a cell, or what its formula came to, given
// its raw value.
func (w *workbook) text(sheet, address, value string) (string, error) {
	kind, err := w.GetCellType(sheet, address)
	switch {
	case err != nil:
		return "", err
	case kind == excelize.CellTypeSharedString && value == "":
		if _, err := w.GetCellValue(sheet, address); err != nil {
			return "", errors.New("its text is missing from the workbook; enter it again")
		}
		return "", nil
	case kind == excelize.CellTypeSharedString, kind == excelize.CellTypeInlineString, kind == excelize.CellTypeFormula:
		return strings.ReplaceAll(strings.ReplaceAll(value, "\r\n", "\n"), "\r", "\n"), nil
	case value == "":
		if formula, _ := w.GetCellFormula(sheet, address); formula != "" { // the address has just served
			return "", errors.New("a formula with no result; open the file in a spreadsheet and save it, or enter the cell as text")
		}
		return "", nil
	case kind == excelize.CellTypeError:
		return "", fmt.Errorf("a formula that failed with %.20s; mend it, or enter the cell as text", value)
	case kind == excelize.CellTypeBool && value == "1":
		return "TRUE", nil
	case kind == excelize.CellTypeBool:
		return "FALSE", nil
	case kind == excelize.CellTypeDate:
		return strings.TrimSuffix(strings.TrimSuffix(value, "Z"), "T00:00:00"), nil
	}
	style, err := w.GetCellStyle(sheet, address)
	return numberText(value, w.format(style), w.from1904), err
}

// format returns a style's number format, as [numberText] takes it.
func (w *workbook) format(id int) string {
	format, known := w.formats[id]
	if known {
		return format
	}
	if style, err := w.GetStyle(id); err == nil && style.CustomNumFmt != nil {
		format = bareFormat(*style.CustomNumFmt)
	} else if err == nil {
		format = builtinFormat(style.NumFmt)
	}
	w.formats[id] = format
	return format
}
