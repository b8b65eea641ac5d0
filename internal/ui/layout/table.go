package layout

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
)

const (
	gutter = 2  // between columns
	minKey = 24 // a key column is not folded narrower
)

// table sets t within the screen. If it is too wide, long keys are folded, and
// the columns that still do not fit go into a further table with the same keys.
func (s Screen) table(t *Table) []string {
	t = t.tidy()
	widths := t.widths()
	for i := range t.Keys {
		widths[i] = min(widths[i], max(widths[i]-(span(widths)-s.Width), minKey, t.longestWord(i)))
	}
	var lines []string
	for _, columns := range parts(widths, t.Keys, s.Width) {
		if lines != nil {
			lines = append(lines, "")
		}
		own := make([]int, len(columns))
		for i, column := range columns {
			own[i] = widths[column]
		}
		lines = append(lines, s.grid(t.pick(columns), own)...)
	}
	return lines
}

// parts shares out the figure columns evenly, among as few tables as will fit.
func parts(widths []int, keys, limit int) [][]int {
	figures := len(widths) - keys
	for n := 1; ; n++ {
		var all [][]int
		fits := true
		for part := range n {
			var columns, own []int
			for i, width := range widths {
				if i < keys || (i-keys)*n/figures == part {
					columns, own = append(columns, i), append(own, width)
				}
			}
			all, fits = append(all, columns), fits && span(own) <= limit
		}
		if fits || n >= figures {
			return all
		}
	}
}

func (s Screen) grid(t *Table, widths []int) []string {
	var lines []string
	for _, line := range (Screen{}).row(t.Head, widths, t.Keys) {
		lines = append(lines, s.paint(bold, line))
	}
	lines = append(lines, s.paint(faint, strings.Repeat("─", span(widths))))
	for _, row := range t.Rows {
		lines = append(lines, s.row(row, widths, t.Keys)...)
	}
	return lines
}

// row returns one line, or more if a key is folded.
func (s Screen) row(cells []string, widths []int, keys int) []string {
	folded, height := make([][]string, len(cells)), 1
	for i, cell := range cells {
		if folded[i] = []string{cell}; i < keys {
			folded[i] = wrap(cell, widths[i], " ")
		}
		height = max(height, len(folded[i]))
	}
	lines := make([]string, height)
	for n := range lines {
		texts := make([]string, len(cells))
		for i := range cells {
			if n < len(folded[i]) {
				texts[i] = folded[i][n]
			}
			if i < keys {
				texts[i] += padding(texts[i], widths[i])
			} else if at := strings.Index(texts[i], " ["); at >= 0 {
				texts[i] = padding(texts[i], widths[i]) + texts[i][:at] + s.paint(faint, texts[i][at:])
			} else {
				texts[i] = padding(texts[i], widths[i]) + texts[i]
			}
		}
		lines[n] = strings.TrimRight(strings.Join(texts, strings.Repeat(" ", gutter)), " ")
	}
	return lines
}

func padding(text string, width int) string {
	return strings.Repeat(" ", max(width-lipgloss.Width(text), 0))
}

// tidy returns a copy of t with harmless cells, in which figures line up
// although the bounds that follow them, in brackets, differ in length.
func (t *Table) tidy() *Table {
	clean := func(row []string) []string {
		row = slices.Clone(row)
		for i := range row {
			row[i] = oneLine(row[i])
		}
		return row
	}
	tidy := &Table{Head: clean(t.Head), Keys: t.Keys}
	for _, row := range t.Rows {
		tidy.Add(clean(row)...)
	}
	bounds := func(cell string) string {
		if at := strings.Index(cell, " ["); at >= 0 {
			return cell[at:]
		}
		return ""
	}
	for i := t.Keys; i < len(t.Head); i++ {
		var longest int
		for _, row := range tidy.Rows {
			longest = max(longest, lipgloss.Width(bounds(row[i])))
		}
		for _, row := range tidy.Rows {
			row[i] += padding(bounds(row[i]), longest)
		}
	}
	return tidy
}

func (t *Table) widths() []int {
	widths := make([]int, len(t.Head))
	for _, row := range append([][]string{t.Head}, t.Rows...) {
		for i, cell := range row {
			widths[i] = max(widths[i], lipgloss.Width(cell))
		}
	}
	return widths
}

// longestWord returns the width that a column needs when it is folded.
func (t *Table) longestWord(column int) (width int) {
	for _, row := range t.Rows {
		for word := range strings.FieldsSeq(row[column]) {
			width = max(width, lipgloss.Width(word)+1)
		}
	}
	return width
}

func span(widths []int) int {
	total := gutter * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	return total
}
