package database

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/task/database/sqlbox"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// compare says how got differs from want under every order of its columns, or
// is empty if under one it does not.
func compare(want, got []sqlbox.Row, ordered bool) (string, error) {
	switch {
	case len(want) == 0 && len(got) == 0:
		return "", nil
	case len(want) > 0 && len(got) > 0 && len(want[0]) != len(got[0]):
		return fmt.Sprintf("columns: %d, want %d; the first row is %s, the reference's %s",
			len(got[0]), len(want[0]), show(got[:1]), show(want[:1])), nil
	case len(want) != len(got):
		return fmt.Sprintf("rows: %d, want %d; %s", len(got), len(want), difference(want, got)), nil
	}
	numbers := map[any]int32{}
	a, b := columnsOf(want, numbers), columnsOf(got, numbers)
	if ordered && sameColumns(a, b) {
		return "", nil
	}
	switch same, err := sameRows(a, b, maxSpareWork); {
	case err != nil:
		return "", err
	case !same:
		return difference(want, got), nil
	case ordered:
		return fmt.Sprintf("the rows are right but not their order: %s, want %s", show(got), show(want)), nil
	}
	return "", nil
}

// A column holds a number for each row. Equal numbers stand for equal values.
type column []int32

func columnsOf(rows []sqlbox.Row, numbers map[any]int32) []column {
	columns := make([]column, len(rows[0]))
	for _, row := range rows {
		for c, v := range row {
			columns[c] = append(columns[c], number(numbers, v))
		}
	}
	return columns
}

func number[K comparable](numbers map[K]int32, key K) int32 {
	n, ok := numbers[key]
	if !ok {
		n = int32(len(numbers))
		numbers[key] = n
	}
	return n
}

func sortedColumns(columns []column) []column {
	return slices.SortedFunc(slices.Values(columns), slices.Compare)
}

// sameColumns reports whether the rows are equal in order, under some order of columns.
func sameColumns(a, b []column) bool {
	return slices.EqualFunc(sortedColumns(a), sortedColumns(b), slices.Equal)
}

// maxSpareWork is how many cells a search may visit beyond one with no dead end.
const maxSpareWork = 5_000_000

var errTooAlike = errors.New("the columns are too many and too alike to try their orders")

// sameRows reports whether the rows are equal as multisets under some order of
// columns. That is as hard as graph isomorphism, so the search has a bound,
// though only tables built for the purpose reach it.
func sameRows(want, got []column, spareWork int) (bool, error) {
	numbers := map[string]int32{}
	s := search{want: want, got: sortedColumns(got), used: make([]bool, len(got))}
	s.wantBags, s.gotBags = bags(s.want, numbers), bags(s.got, numbers)
	s.work = spareWork + len(want)*len(want)*len(want[0])
	wantRows, gotRows := bags(transpose(want), numbers), bags(transpose(got), numbers)
	if !sameBag(s.wantBags, s.gotBags) || !sameBag(wantRows, gotRows) {
		return false, nil
	}
	found := s.extend(0, wantRows, gotRows)
	if !found && s.work < 0 {
		return false, errTooAlike
	}
	return found, nil
}

// A search pairs the columns of two tables one by one.
type search struct {
	want, got         []column
	wantBags, gotBags column // of each column; only those with the same can pair
	used              []bool // of got
	work              int    // left, in cells
}

// extend pairs the columns of want from the next on. Rows have the same class
// if they agree on the columns paired so far.
func (s *search) extend(next int, wantClasses, gotClasses column) bool {
	if next == len(s.want) {
		return true
	}
	for i, candidate := range s.got {
		twin := i > 0 && !s.used[i-1] && slices.Equal(candidate, s.got[i-1]) // just tried
		if s.used[i] || twin || s.gotBags[i] != s.wantBags[next] {
			continue
		}
		if s.work -= len(candidate); s.work < 0 {
			return false
		}
		numbers := map[[2]int32]int32{}
		a, b := refine(wantClasses, s.want[next], numbers), refine(gotClasses, candidate, numbers)
		s.used[i] = true
		if sameBag(a, b) && s.extend(next+1, a, b) {
			return true
		}
		s.used[i] = false
	}
	return false
}

func refine(classes, by column, numbers map[[2]int32]int32) column {
	finer := make(column, len(classes))
	for r := range classes {
		finer[r] = number(numbers, [2]int32{classes[r], by[r]})
	}
	return finer
}

// bags numbers each list by its values, whatever their order.
func bags(lists []column, numbers map[string]int32) column {
	out := make(column, len(lists))
	for i, list := range lists {
		out[i] = number(numbers, fmt.Sprint(slices.Sorted(slices.Values(list))))
	}
	return out
}

func sameBag(a, b column) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func transpose(columns []column) []column {
	rows := make([]column, len(columns[0]))
	for _, c := range columns {
		for r, v := range c {
			rows[r] = append(rows[r], v)
		}
	}
	return rows
}

// difference names rows that only one side has. It looks past the order of
// columns, unless nothing else differs.
func difference(want, got []sqlbox.Row) string {
	missing, extra := withoutBy(want, got, anyOrder), withoutBy(got, want, anyOrder)
	if len(missing)+len(extra) == 0 {
		missing, extra = without(want, got), without(got, want)
	}
	var parts []string
	if len(missing) > 0 {
		parts = append(parts, "missing "+show(missing))
	}
	if len(extra) > 0 {
		parts = append(parts, "not wanted "+show(extra))
	}
	return strings.Join(parts, "; ")
}

// anyOrder is the same for rows that have the same values, in any columns.
func anyOrder(row sqlbox.Row) string {
	return strings.Join(slices.Sorted(slices.Values(literals(row))), ",")
}

// without subtracts one multiset of rows from another.
func without(rows, others []sqlbox.Row) []sqlbox.Row {
	return withoutBy(rows, others, func(row sqlbox.Row) string { return strings.Join(literals(row), ",") })
}

func withoutBy(rows, others []sqlbox.Row, key func(sqlbox.Row) string) []sqlbox.Row {
	count := map[string]int{}
	for _, row := range others {
		count[key(row)]++
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row sqlbox.Row) bool {
		k := key(row)
		count[k]--
		return count[k] >= 0
	})
}

func literals(row sqlbox.Row) []string {
	texts := make([]string, len(row))
	for i, v := range row {
		switch v := v.(type) {
		case nil:
			texts[i] = "NULL"
		case string:
			texts[i] = fmt.Sprintf("%q", v)
		case rank:
			texts[i] = fmt.Sprint("#", v)
		case sqlbox.Blob:
			texts[i] = fmt.Sprintf("x'%x'", string(v))
		default:
			texts[i] = fmt.Sprint(v)
		}
	}
	return texts
}

// show writes out the first few rows.
func show(rows []sqlbox.Row) string {
	const maxShown = 3
	var texts []string
	for _, row := range rows[:min(len(rows), maxShown)] {
		texts = append(texts, "("+safetext.Line(strings.Join(literals(row), ", "), 100)+")")
	}
	if len(rows) > maxShown {
		texts = append(texts, fmt.Sprintf("and %d more", len(rows)-maxShown))
	}
	return strings.Join(texts, ", ")
}
