package file

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/astray-eval/astray/internal/data"
)

// A workbook is an open xlsx file. It is read here, and not with a library,
// because those pass a damaged sheet for a short one and a formula with no result
// for an empty cell, and spend memory on a cell by its address.
type workbook struct {
	parts    map[string]*zip.File // by name in lower case
	sheets   []sheetPart          // the visible ones
	strings  []string
	formats  []string // the number format of each style
	from1904 bool
	budget   int // bytes left for what is read from it
}

type sheetPart struct{ name, path string }

var (
	errNotWorkbook = errors.New("is a zip file but no xlsx workbook; unpack it, or save it as .xlsx or CSV")
	errExpands     = fmt.Errorf("unpacks to more than the limit of %d MiB; split the file", maxExpandedSize>>20)
)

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
			c.name = file + "[" + sheet.name + "]"
		}
		lines, err := w.readSheet(sheet.path)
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

func openWorkbook(raw []byte) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(raw), int64(len(raw)))
	if err != nil {
		return nil, damaged(err)
	}
	w := &workbook{parts: map[string]*zip.File{}, budget: maxExpandedSize}
	room := uint64(maxExpandedSize)
	for _, f := range archive.File {
		// Package zip fails on a part that is larger than it says.
		if f.UncompressedSize64 > room {
			return nil, errExpands
		}
		room -= f.UncompressedSize64
		w.parts[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	if w.parts["xl/workbook.xml"] == nil {
		return nil, errNotWorkbook
	}
	return w, w.readIndex()
}

func damaged(err error) error {
	return fmt.Errorf("is a damaged workbook (%w); open it in a spreadsheet and save it again", err)
}

// readIndex finds the sheets, and reads the strings and styles that they share.
func (w *workbook) readIndex() error {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	var book struct {
		Options struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	err := w.decode("xl/_rels/workbook.xml.rels", &links)
	if err == nil {
		err = w.decode("xl/workbook.xml", &book)
	}
	if err != nil {
		return err
	}
	w.from1904 = book.Options.From1904
	sheets := map[string]string{}
	for _, link := range links.Relationship {
		target, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			target = path.Join("xl", target)
		}
		switch path.Base(link.Type) {
		case "worksheet":
			sheets[link.ID] = target
		case "sharedStrings":
			err = w.readStrings(target)
		case "styles":
			err = w.readStyles(target)
		}
		if err != nil {
			return err
		}
	}
	for _, s := range book.Sheets {
		if target := sheets[s.Link]; target != "" && (s.State == "" || s.State == "visible") {
			w.sheets = append(w.sheets, sheetPart{s.Name, target})
		}
	}
	return nil
}

func (w *workbook) readStrings(part string) error {
	return w.walk(part, func(dec *xml.Decoder, start *xml.StartElement) error {
		if start.Name.Local != "si" {
			return nil
		}
		var text richText
		err := dec.DecodeElement(&text, start)
		w.strings = append(w.strings, text.String())
		return err
	})
}

func (w *workbook) readStyles(part string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	if err := w.decode(part, &styles); err != nil {
		return err
	}
	custom := map[int]string{}
	for _, f := range styles.Custom {
		custom[f.ID] = bareFormat(f.Code)
	}
	for _, style := range styles.Cells {
		code, ok := custom[style.ID]
		if !ok {
			code = builtinFormat(style.ID)
		}
		w.formats = append(w.formats, code)
	}
	return nil
}

func (w *workbook) decode(part string, v any) error {
	return w.walk(part, func(dec *xml.Decoder, root *xml.StartElement) error { return dec.DecodeElement(v, root) })
}

// walk calls visit at each element of a part, except those that visit has decoded.
func (w *workbook) walk(part string, visit func(*xml.Decoder, *xml.StartElement) error) error {
	f := w.parts[strings.ToLower(part)]
	if f == nil {
		return damaged(fmt.Errorf("%s is missing", part))
	}
	delete(w.parts, strings.ToLower(part)) // so that no part is unpacked twice
	r, err := f.Open()
	if err != nil {
		return damaged(err)
	}
	defer func() { _ = r.Close() }() // only read
	dec := xml.NewTokenDecoder(&boundedXML{dec: xml.NewDecoder(r), book: w})
	for {
		token, err := dec.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if start, ok := token.(xml.StartElement); ok && err == nil {
			err = visit(dec, &start)
		}
		switch {
		case errors.Is(err, errExpands), errors.Is(err, data.ErrTooDeep), errors.Is(err, errTooWide):
			return err
		case err != nil:
			return damaged(err)
		}
	}
}

func (w *workbook) spend(size int) error {
	if w.budget -= size; w.budget < 0 {
		return errExpands
	}
	return nil
}

// boundedXML limits the depth and the number of elements.
type boundedXML struct {
	dec   *xml.Decoder
	book  *workbook
	depth int
}

func (b *boundedXML) Token() (xml.Token, error) {
	token, err := b.dec.RawToken()
	switch token.(type) {
	case xml.StartElement:
		if b.depth++; b.depth > data.MaxDepth {
			return nil, data.ErrTooDeep
		}
		const elementSize = 32
		if err := b.book.spend(elementSize); err != nil {
			return nil, err
		}
	case xml.EndElement:
		b.depth--
	}
	return token, err
}
