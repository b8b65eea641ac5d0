package file

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/astray-eval/astray/internal/data"
)

var (
	errNotWorkbook = errors.New("is a zip file but no xlsx workbook; unpack it, or save it as .xlsx or CSV")
	errExpands     = fmt.Errorf("unpacks to more than the limit of %d MiB; split the file", maxExpandedSize>>20)
)

// A workbook is an open xlsx file.
type workbook struct {
	*excelize.File
	sheets    []string // the visible ones
	from1904  bool
	formats   map[int]string // the number format of each style met so far
	textBytes int            // read so far
}

// readWorkbook reads every visible sheet that has a table's header.
func (c *contents) readWorkbook(raw []byte) error {
	w, err := openWorkbook(raw)
	if err != nil {
		return &FileError{Pos: c.at(0), Err: err}
	}
	file, found := c.name, false
	defer func() { c.name = file }()
	for _, sheet := range w.sheets {
		if len(w.sheets) > 1 {
			c.name = file + "[" + sheet + "]"
		}
		lines, err := w.readSheet(sheet)
		if err != nil {
			return &FileError{Pos: c.at(0), Err: err}
		}
		header, score := findHeader(lines)
		if score < min(2, len(w.sheets)) { // one word in a sheet of notes is no header
			continue
		}
		found = true
		if err := c.readSheetTable(lines[header:]); err != nil {
			return err
		}
	}
	if !found {
		return fileErrorf(data.Position{File: file}, "no visible sheet has a header; %s", wantHeader)
	}
	return nil
}

func (c *contents) readSheetTable(lines []line) error {
	t, err := c.newTable(lines[0], 0)
	if err != nil {
		return err
	}
	for _, l := range lines[1:] {
		if err := t.addLine(l); err != nil {
			return err
		}
	}
	return nil
}

// openWorkbook unpacks a workbook in memory, so that it needs no closing.
func openWorkbook(raw []byte) (*workbook, error) {
	f, err := excelize.OpenReader(bytes.NewReader(raw), excelize.Options{
		UnzipSizeLimit: maxExpandedSize, UnzipXMLSizeLimit: maxExpandedSize, RawCellValue: true,
	})
	switch {
	case err != nil && strings.Contains(err.Error(), "unzip size"):
		return nil, errExpands
	case f != nil && len(f.GetSheetList()) == 0:
		return nil, errNotWorkbook
	case err != nil:
		return nil, damaged(err)
	}
	if err := checkSize(f); err != nil {
		return nil, err
	}
	props, err := f.GetWorkbookProps()
	if err != nil {
		return nil, damaged(err)
	}
	w := &workbook{File: f, from1904: props.Date1904 != nil && *props.Date1904, formats: make(map[int]string)}
	for _, sheet := range f.GetSheetList() {
		if visible, _ := f.GetSheetVisible(sheet); visible { // the name is its own
			w.sheets = append(w.sheets, sheet)
		}
	}
	return w, nil
}

func damaged(err error) error {
	return fmt.Errorf("is a damaged workbook (%w); open it in a spreadsheet and save it again", err)
}
