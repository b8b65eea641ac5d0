package database

import (
	"cmp"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

// An output is what a query may return, and in which order. Its lists hold
// "words=SQL". No two subjects are equal in a sort key, so no condition tests one.
type output struct {
	subjects string // in the plural
	always   string // "words=SQL" of a column that no fact changes, if any
	usual    string // "words=SQL" of the column that the goal asks for
	instead  []string
	extra    []string
	sorts    []string
	// chart says that the subjects are a top N. Then the sort key and the limit are
	// needed, and the keys have no direction, since a fact may turn it round.
	chart bool
}

func (o output) facts() []dialog.Fact {
	usual, _, _ := strings.Cut(o.usual, "=")
	sort := dialog.Optional("sort", "the sort order", dialog.Choices(o.sorts...),
		"sort by {}", "can you order them by {}")
	limit := dialog.Optional("limit", "the number of rows", dialog.Numbers(sparseHits+1, denseHits-2, 1),
		"only the first {} rows", "cut the list off after {} rows").
		Needing("sort").After("sort", "and going by that, keep just the first {}")
	extra := dialog.Optional("extra", "the extra column", dialog.Choices(o.extra...),
		"add one extra column with {}", "I'd like {} in the output too, as the one extra column")
	instead := dialog.Overturning("instead", "the column that replaces "+usual, dialog.Choices(o.instead...),
		"turns out "+usual+" is no use to me, return {} in its place", "in the output, swap "+usual+" for {}")
	last := dialog.Overturning("count", "wanting just a count", dialog.Choices("yes"),
		"actually I don't need the list, just how many "+o.subjects+" make it, as one number",
		"change of plan on the output: only a count of those "+o.subjects+", no other columns")
	last.Excludes = []string{"sort", "limit", "extra", "instead"}
	if o.chart {
		sort = dialog.Optional("sort", "what they are ranked by", sort.Values,
			"rank them by {}", "the ranking should go by {}")
		sort.Optional, limit.Optional, sort.Small = false, false, sort.Values[:2]
		last = dialog.Overturning("bottom", "turning the ranking round", dialog.Choices("yes"),
			"actually it's the flops I'm after: take the lowest instead of the highest, lowest first",
			"change of plan, turn the ranking round so it picks from the bottom, lowest first")
	}
	return []dialog.Fact{sort, limit, extra, instead, last}
}

func (o output) hasOptional(v dialog.Values) bool {
	return slices.ContainsFunc([]string{"extra", "instead", "count", "bottom"}, v.Has) || !o.chart && v.Has("sort")
}

// prose returns the last sentences of the whole request.
func (o output) prose() string {
	usual, _, _ := strings.Cut(o.usual, "=")
	columns := "{{or .instead `" + usual + "`}}{{with .extra}} and {{.}}{{end}}"
	if always, _, _ := strings.Cut(o.always, "="); always != "" {
		columns = always + "{{if .extra}}, {{else}} and {{end}}" + columns
	}
	list := "For each of these " + o.subjects + ", return " + columns + ", with no other column."
	if o.chart {
		const end = "{{if .bottom}}lowest{{else}}highest{{end}}"
		return "Of the " + o.subjects + " that qualify, I want the {{.limit}} that come " + end +
			" in {{.sort}}, starting with the " + end + ". " + list
	}
	return "{{if .count}}The result should be a single number: how many such " + o.subjects + " there are.{{else}}" + list +
		"{{with .sort}} The rows should be ordered by {{.}}" +
		"{{with $.limit}}, and I need no more than the first {{.}}{{end}}.{{end}}{{end}}"
}

// columns returns the list after SELECT.
func (o output) columns(v dialog.Values) string {
	_, always, _ := strings.Cut(o.always, "=")
	_, usual, _ := strings.Cut(o.usual, "=")
	columns := []string{always, cmp.Or(v.Code("instead"), usual), v.Code("extra")}
	return strings.Join(slices.DeleteFunc(columns, func(c string) bool { return c == "" }), ", ")
}

// order returns any ORDER BY and LIMIT.
func (o output) order(v dialog.Values) (sql string) {
	if v.Has("sort") {
		sql = " ORDER BY " + v.Code("sort")
	}
	if o.chart && !v.Has("bottom") {
		sql += " DESC"
	}
	if v.Has("limit") {
		sql += " LIMIT " + v.Code("limit")
	}
	return sql
}
