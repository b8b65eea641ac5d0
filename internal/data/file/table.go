package file

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// maxTitleRows is how many filled rows may stand above a table's header.
const maxTitleRows = 50

var nearlyShard = lazyre.New(`^shards?(_[a-z]|_?\d.*)?$`) // shard, shard_a, shard_1_1

// headerScore counts the distinct columns of ours that the cells name.
func headerScore(cells []string) int {
	found := map[string]bool{}
	for _, cell := range cells[:min(len(cells), maxColumns)] {
		if len(cell) > 40 {
			continue
		}
		if key := data.Key(cell); data.KnownColumn(key) {
			found[key] = true
		}
	}
	return len(found)
}

// A line is a row of a table as its file has it.
type line struct {
	number int
	cells  []string
	faults []cellFault
}

// A cellFault says why a workbook's cell has no text.
type cellFault struct {
	column int
	err    error
}

func (l line) blank() bool {
	return len(l.faults) == 0 && !slices.ContainsFunc(l.cells, func(cell string) bool { return cleanCell(cell) != "" })
}

// findHeader returns the index of the first line that names the most of our
// columns, and how many it names.
func findHeader(lines []line) (index, score int) {
	for i, l := range lines[:min(len(lines), maxTitleRows+1)] {
		if s := headerScore(l.cells); s > score {
			index, score = i, s
		}
	}
	return index, score
}

const wantHeader = `a table needs a row that names its columns, such as "id", "prompt", "answer", "shard 1" and "shard 2", ` +
	`or for a script "user 1" and "check 1"`

var errTooWide = fmt.Errorf("more than the limit of %d columns", maxColumns)

// A table turns the lines below a header into objects.
type table struct {
	*contents
	header    []string
	keys      []string // "" for a column with no header
	delimiter rune     // 0 in a workbook, whose rows cannot be ragged
}

func (c *contents) newTable(header line, delimiter rune) (*table, error) {
	t := &table{contents: c, header: header.cells, delimiter: delimiter}
	for i, key := range data.Keys(header.cells) {
		cell := header.cells[i]
		if key != "" && i >= maxColumns {
			return nil, &FileError{Pos: c.at(header.number), Err: errTooWide}
		}
		if c.reads(key) && slices.Contains(t.keys, key) {
			return nil, fileErrorf(c.at(header.number), "two columns are named %q; rename or remove one", strings.TrimSpace(cell))
		}
		if !c.reads(key) && nearlyShard().MatchString(key) {
			return nil, fileErrorf(c.at(header.number), `the column %q would not be read as a shard; name shards "shard 1", "shard 2", …, and other columns otherwise`, strings.TrimSpace(cell))
		}
		t.keys = append(t.keys, key)
	}
	return t, nil
}

func (t *table) addLine(l line) error {
	if l.blank() || t.repeatsHeader(l) {
		return nil
	}
	t.rows++
	cells := map[string]string{}
	for i, key := range t.keys {
		if key == "" {
			continue
		}
		cells[key] = ""
		if i < len(l.cells) {
			cells[key] = cleanCell(l.cells[i])
		}
	}
	reject := func(field string, err error) error {
		return t.reject(&data.Error{Pos: t.at(l.number), ID: cmp.Or(cells["task_id"], cells["id"]), Field: field, Err: err})
	}
	if err := t.checkWidth(l); err != nil {
		return reject("", err)
	}
	for _, f := range l.faults {
		if f.column < len(t.keys) && t.reads(t.keys[f.column]) {
			return reject(t.keys[f.column], f.err)
		}
	}
	raw := data.Encode(cells)
	if t.rowBytes += len(raw); t.rowBytes > maxExpandedSize {
		return fileErrorf(t.at(l.number), "the rows come to more than the limit of %d MiB; split the file", maxExpandedSize>>20)
	}
	return t.add(data.Object{Raw: raw, Pos: t.at(l.number), Row: t.rows, CommaDecimals: t.delimiter == ';'})
}

// repeatsHeader finds the header again, as in two files that were joined.
func (t *table) repeatsHeader(l line) bool {
	return slices.EqualFunc(l.cells, t.header, func(cell, name string) bool {
		return len(cell) <= 100 && data.Key(cell) == data.Key(name)
	})
}

// checkWidth refuses a row whose cells may have slid into the wrong columns.
// Even an empty extra cell is a sign of that, where the last shard is blank.
func (t *table) checkWidth(l line) error {
	if t.delimiter != 0 && len(l.cells) > len(t.keys) {
		return fmt.Errorf("the row has %d cells but the header has %d; put double quotes around any cell that holds %q",
			len(l.cells), len(t.keys), t.delimiter)
	}
	last := len(t.keys) - 1
	for t.keys[last] == "" {
		last--
	}
	for i := last + 1; i < len(l.cells); i++ {
		if cleanCell(l.cells[i]) != "" {
			return fmt.Errorf("cell %d is filled, but its column has no header; name the column or empty the cell", i+1)
		}
	}
	return nil
}

// cleanCell trims a cell, and removes what keeps a spreadsheet from taking it for
// a formula ('=1) or a number (="0042").
func cleanCell(cell string) string {
	cell = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
	if rest, ok := strings.CutPrefix(cell, "'"); ok {
		if rest = strings.TrimSpace(rest); rest != "" && strings.ContainsRune("=+-@", rune(rest[0])) {
			return rest
		}
	}
	if m := guardedDigits().FindStringSubmatch(cell); m != nil {
		return m[1]
	}
	return cell
}

var guardedDigits = lazyre.New(`^="(\d+)"$`)
