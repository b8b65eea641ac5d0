package file

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/astray-eval/astray/internal/data"
)

// Limits on a workbook. Its cells count up to the last one of each row.
const (
	maxCells  = 4_000_000
	maxMerges = 20_000
)

var errTooManyCells = fmt.Errorf("has more than the limit of %d cells or %d merged ranges; "+
	"delete unused rows and columns, or save it as CSV", maxCells, maxMerges)

// checkSize refuses a workbook that would take too much to load. The limit on
// unzipping is not enough: excelize takes memory for a cell by its address, so
// one at the end of a row costs as much as 16,384.
func checkSize(f *excelize.File) (err error) {
	cells, merges := 0, 0
	f.Pkg.Range(func(_, part any) bool {
		content, _ := part.([]byte)
		depth, row, column := 0, 0, 0
		for dec := xml.NewDecoder(bytes.NewReader(content)); err == nil; {
			token, notXML := dec.RawToken()
			if notXML != nil {
				break // excelize says so, if it needs the part
			}
			switch token := token.(type) {
			case xml.EndElement:
				depth--
			case xml.StartElement:
				depth++
				switch address := attribute(token, "r"); token.Name.Local {
				case "row":
					_, number, _ := excelize.SplitCellName("A" + address) // it is optional
					cells, row, column = cells+max(number-row, 1), max(number, row+1), 0
				case "c":
					number, _, _ := excelize.CellNameToCoordinates(address) // likewise
					cells, column = cells+max(number-column, 1), max(number, column+1)
				case "mergeCell":
					merges++
				}
			}
			if depth > data.MaxDepth {
				err = data.ErrTooDeep
			} else if cells > maxCells || merges > maxMerges {
				err = errTooManyCells
			}
		}
		return err == nil
	})
	return err
}

func attribute(element xml.StartElement, name string) string {
	if i := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return element.Attr[i].Value
	}
	return ""
}
