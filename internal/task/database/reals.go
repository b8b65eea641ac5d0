package database

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/astray-eval/astray/internal/task/database/sqlbox"
)

// A tolerance is how far a real may lie from a number that it stands for.
type tolerance struct{ relative, absolute float64 }

var (
	// lastDigits covers the same arithmetic in another order.
	lastDigits = tolerance{relative: 1e-12}
	// cancellation covers a difference of close numbers too. It can also hide a
	// true difference, such as a second between two timestamps.
	cancellation = tolerance{relative: 1e-9, absolute: 1e-12}
)

func (t tolerance) covers(a, b float64) bool {
	return !math.IsInf(a-b, 0) && math.Abs(a-b) <= t.relative*max(math.Abs(a), math.Abs(b))+t.absolute
}

// unify returns copies of the tables in which each real is replaced by one
// number that stands for all those near it. Integers never change.
func (t tolerance) unify(tables ...[]sqlbox.Row) [][]sqlbox.Row {
	values := map[any]float64{}
	for _, row := range slices.Concat(tables...) {
		for _, v := range row {
			switch n := v.(type) {
			case int64:
				values[v] = float64(n)
			case float64:
				values[v] = n
			}
		}
	}
	sorted := slices.SortedFunc(maps.Keys(values), func(a, b any) int { return cmp.Compare(values[a], values[b]) })
	standIn := map[any]any{}
	for from, to := 0, 1; from < len(sorted); from, to = to, to+1 {
		for to < len(sorted) && t.covers(values[sorted[to-1]], values[sorted[to]]) {
			to++
		}
		near := sorted[from:to]
		chosen := near[max(0, slices.IndexFunc(near, isInteger))]
		for _, v := range near {
			if !isInteger(v) {
				standIn[v] = chosen
			}
		}
	}
	copies := make([][]sqlbox.Row, len(tables))
	for i, table := range tables {
		for _, row := range table {
			row = slices.Clone(row)
			for c, v := range row {
				row[c] = cmp.Or(standIn[v], v)
			}
			copies[i] = append(copies[i], row)
		}
	}
	return copies
}

func isInteger(v any) bool {
	_, ok := v.(int64)
	return ok
}
