package file

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// A book is a workbook under construction.
type book struct {
	*excelize.File
	t *testing.T
}

func newBook(t *testing.T) book { return book{excelize.NewFile(), t} }

func (b book) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b book) fill(sheet string, firstRow int, rows ...[]any) {
	_, err := b.NewSheet(sheet)
	b.must(err)
	for i, cells := range rows {
		b.must(b.SetSheetRow(sheet, fmt.Sprint("B", firstRow+i), &cells))
	}
}

func (b book) gist() string {
	saved, err := b.WriteToBuffer()
	b.must(err)
	return gist(b.t, "a.xlsx", saved.String())
}

var headerCells = []any{"ID", "Prompt", "Answer", "Shard 1", "Shard 2"}

func TestWorkbookWithTitleAndOtherSheets(t *testing.T) {
	b := newBook(t)
	b.fill("Sheet1", 1, []any{"Answer"}, []any{"by Friday"})
	b.fill("First", 2, []any{"Our cases"}, nil, headerCells, nil, []any{"0042", nil, "NA", "a code", "for Zoë"})
	b.must(b.MergeCell("First", "B2", "F2"))
	b.must(b.SetCellRichText("First", "C6", []excelize.RichTextRun{{Text: "Zoë’s ", Font: &excelize.Font{Bold: true}}, {Text: "code, please"}}))
	b.fill("Old", 1, headerCells, []any{"hidden", "p", "a", "s"})
	b.must(b.SetSheetVisible("Old", false))
	b.fill("Second", 1, headerCells, []any{"12345678901234567890", `Say "12.5"`, 12.5, "say it"})
	if got := b.gist(); got != wantGist {
		t.Error(got)
	}
	b.fill("Second", 9, []any{"x", "p", nil, "s"})
	if got := b.gist(); !strings.HasPrefix(got, `a.xlsx[Second]:9: record "x": field "answer"`) {
		t.Error(got)
	}
}

func TestMergedCellAppliesToEachRow(t *testing.T) {
	b := newBook(t)
	b.fill("Sheet1", 1, headerCells, []any{1, "p", "a", "goal", "one"}, []any{2, "p", "a", nil, "two"}, []any{3, "p", "a", nil, "three"})
	b.must(b.MergeCell("Sheet1", "E2", "E3"))
	if got := b.gist(); !strings.Contains(got, "|goal/two|") || !strings.Contains(got, "|three|") {
		t.Error(got)
	}
}

func TestCellsReadAsTheyWereTyped(t *testing.T) {
	tenth := 0.1
	for _, c := range []struct {
		value  any
		format any // the id of a built-in one, or a code
		want   string
	}{
		{42, "0000", "0042"},
		{1234567890123456789, 0, "1234567890123456789"},
		{1234567890123, 11, "1234567890123"},
		{tenth + 0.2, 0, "0.3"},
		{3.14159, "0.00", "3.14159"},
		{1198.5, `[Red]#,##0.00 "dollars";(#,##0.00)`, "1198.5"},
		{1198.5, `[$€-407]\ #,##0.00`, "1198.5"},
		{0.07, 9, "7%"},
		{true, 0, "TRUE"},
		{time.Date(2024, 3, 5, 0, 0, 0, 0, time.UTC), 14, "2024-03-05"},
		{time.Date(2024, 3, 5, 14, 30, 0, 0, time.UTC), "d mmm yyyy hh:mm", "2024-03-05 14:30"},
		{0.375, 20, "9:00"},
		{1.5, "[h]:mm", "36:00"},
		{"one\r\ntwo _x000D_", 0, "one\ntwo"},
	} {
		b := newBook(t)
		b.fill("Sheet1", 1, headerCells, []any{c.value, "p", "a", "s"})
		style := new(excelize.Style)
		if code, ok := c.format.(string); ok {
			style.CustomNumFmt = &code
		} else {
			style.NumFmt, _ = c.format.(int)
		}
		id, err := b.NewStyle(style)
		b.must(errors.Join(err, b.SetCellStyle("Sheet1", "B2", "B2", id)))
		if got, _, _ := strings.Cut(b.gist(), "|"); got != c.want {
			t.Errorf("%v as %v: got %q, want %q", c.value, c.format, got, c.want)
		}
	}
}

// rawWorkbook packs the XML of one sheet. Each header adds an empty part.
func rawWorkbook(sheet string, more ...*zip.FileHeader) string {
	const (
		spreadsheet = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
		relations   = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	)
	rels := func(kind, target string) string {
		return fmt.Sprintf(`<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`+
			`<Relationship Id="a" Type="%s/%s" Target="%s"/></Relationships>`, relations, kind, target)
	}
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for name, text := range map[string]string{
		"_rels/.rels": rels("officeDocument", "xl/workbook.xml"),
		"xl/workbook.xml": `<workbook xmlns:r="` + relations + `"` + spreadsheet + `><workbookPr date1904="1"/>` +
			`<sheets><sheet name="S" sheetId="1" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": rels("worksheet", "worksheets/sheet1.xml"),
		"xl/styles.xml":              `<styleSheet` + spreadsheet + `><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>`,
		"xl/worksheets/sheet1.xml":   strings.Replace(sheet, "<worksheet", "<worksheet"+spreadsheet, 1),
	} {
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: name}) // a buffer takes every write
		_, _ = w.Write([]byte(text))
	}
	for _, h := range more {
		_, _ = archive.CreateRaw(h)
	}
	_ = archive.Close()
	return b.String()
}

func otherZip() string {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	_, _ = archive.Create("word/document.xml") // a buffer takes every write
	_ = archive.Close()
	return b.String()
}

func textCells(texts ...string) (cells string) {
	for _, text := range texts {
		cells += `<c t="inlineStr"><is><t>` + text + `</t></is></c>`
	}
	return cells
}

// sheetWith returns a sheet whose one record ends in the given cells, from its answer on.
func sheetWith(cells string) string {
	return "<worksheet><sheetData><row>" + textCells("id", "prompt", "shard 1", "answer", "note") + "</row><row>" +
		textCells("1", "p", "s") + cells + "</row></sheetData></worksheet>"
}

var sampleSheet = sheetWith(`<c r="D2" s="1"><f>1+1</f><v>2</v></c><c t="e"><v>#N/A</v></c>`)

func TestWorkbookOddities(t *testing.T) {
	whole := rawWorkbook(sampleSheet)
	for _, c := range []struct{ content, want string }{
		{whole, `[{"word":"1904-01-03"}]`},
		{rawWorkbook(sheetWith(`<c><v>1.5E+20</v></c>`)), `"150000000000000000000"`},
		{rawWorkbook(sheetWith(`<c><v>1.23456789012345E+18</v></c>`)), `a.xlsx:2: record "1": field "answer": a spreadsheet has rounded`},
		{rawWorkbook(sheetWith(`<c><f>1+1</f><v/></c>`)), `a.xlsx:2: record "1": field "answer": a formula with no result`},
		{rawWorkbook(sheetWith(`<c t="e"><v>#NAME?</v></c>`)), `field "answer": a formula that failed with #NAME?`},
		{rawWorkbook(sheetWith(`<c t="s"><v>9</v></c>`)), "missing from the workbook"},
		{rawWorkbook(sheetWith(textCells("a", "n", "stray"))), "cell 6 is filled, but its column has no header"},
		{rawWorkbook(sheetWith(textCells("a") + `<c r="XFD2" s="1"/>`)), `[{"word":"a"}]`},
		{rawWorkbook(sheetWith(`<c r="XFD2"><v>1</v></c>`)), "limit of 1000 columns"},
		{rawWorkbook(strings.TrimSuffix(sampleSheet, "</sheetData></worksheet>")), "a.xlsx: is a damaged workbook"},
		{whole[:len(whole)/2], "a.xlsx: is a damaged workbook"},
		{rawWorkbook("<worksheet/>"), "no visible sheet has a header"},
		{otherZip(), "no xlsx workbook"},
		{rawWorkbook(strings.Repeat("<a>", 1<<20)), "limit of 100 levels"},
		{rawWorkbook(sampleSheet, &zip.FileHeader{Name: "huge", UncompressedSize64: 1 << 40}), "unpacks to more than the limit"},
		{rawWorkbook(sheetWith(strings.Repeat(`</row><row><c r="XFD2"/>`, 300))), "limit of 4000000 cells"},
		{rawWorkbook(strings.Replace(
			sheetWith(textCells(strings.Repeat("a", 1<<20))+strings.Repeat("</row><row><c><v>1</v></c>", 300)),
			"</sheetData>", `</sheetData><mergeCells><mergeCell ref="D2:D999"/></mergeCells>`, 1,
		)), "more than the limit of 256 MiB"},
	} {
		if got := gist(t, "a.xlsx", c.content); !strings.Contains(got, c.want) {
			t.Errorf("got %.200s\nwant %s", got, c.want)
		}
	}
}

// FuzzSheet reaches what a zip file's checksums keep from [FuzzDecode].
func FuzzSheet(f *testing.F) {
	f.Add(sampleSheet)
	f.Fuzz(func(t *testing.T, sheet string) { checkDecoding(t, "f.xlsx", []byte(rawWorkbook(sheet))) })
}

func TestAScriptInAWorkbook(t *testing.T) {
	b := newBook(t)
	b.fill("Sheet1", 1, []any{"User 1", "Check 1", "User 2", "Always", "Must pass"},
		[]any{"Hi.", "word: a\nword: b", 5512, "not_contains: x", true}, []any{"Bye.", nil, nil, nil, false})
	b.must(b.MergeCell("Sheet1", "E2", "E3"))
	saved, err := b.WriteToBuffer()
	b.must(err)
	records, err := load(t, "a.xlsx", saved.String())
	b.must(err)
	const always = `{"always":[{"not_contains":"x"}],`
	for i, want := range []string{
		always + `"must_pass":true,"task":"script","task_id":"1",` +
			`"turns":[{"checks":[{"word":"a"},{"word":"b"}],"user":"Hi."},{"user":"5512"}]}`,
		always + `"task":"script","task_id":"2","turns":[{"user":"Bye."}]}`,
	} {
		if got := string(records[i].Raw); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
