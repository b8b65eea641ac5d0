package benchmark

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/data"
)

// Limit leaves n groups of each benchmark's records, and all other records. A group is
// a whole dialogue with its controls. The categories take turns, each in its own order,
// so a larger n only adds to a smaller one.
func Limit(records []*data.Record, n int) []*data.Record {
	type group struct {
		name string
		rank int // among those of its category
	}
	nameOf := func(r *data.Record) string { return cmp.Or(r.Group, r.ID) }
	groups, sizes := make(map[*Benchmark][]group), make(map[[2]string]int)
	kept := make(map[string]bool)
	for _, r := range records {
		b := Find(r.Task)
		if _, seen := kept[nameOf(r)]; b == nil || seen {
			continue
		}
		category := [2]string{b.Name, gjson.GetBytes(r.Raw, "category").String()}
		groups[b], kept[nameOf(r)] = append(groups[b], group{nameOf(r), sizes[category]}), false
		sizes[category]++
	}
	for _, own := range groups {
		slices.SortStableFunc(own, func(a, b group) int { return a.rank - b.rank })
		for _, g := range own[:min(n, len(own))] {
			kept[g.name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(records), func(r *data.Record) bool { return Find(r.Task) != nil && !kept[nameOf(r)] })
}
