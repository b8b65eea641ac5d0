package suite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// A question is a request for SQL about one table, or about a table and the
// parent that its rows belong to.
type question struct {
	name   string
	shards []string
	sql    string
	parent table // may be zero
	rows   table
	least  string // the blank, if any, that holds the fewest rows a parent needs
}

// A table also has the key id, and its rows refer to any parent by NAME_id.
type table struct {
	name    string
	columns []column
}

// plans give, for each filling, how many matching rows each matching parent
// has. The first filling is so sparse that any row gained or lost shows even
// under a LIMIT; the others have more rows than any LIMIT and groups of each size.
var plans = [][]int{{2, 0}, {5, 4, 0, 3, 2, 1}, {1, 0, 5, 3}}

func questions(l level) []*template { return templatesOf(l, allQuestions()) }

func (q question) template(l level) *template {
	t := newTemplate(q.name, l.cutAll(q.shards))
	q.parent, q.rows = q.parent.within(t), q.rows.within(t)
	sql, schema := l.cut(q.sql), q.schema()
	t.solve = func(v *values) string { return v.fill(sql) }
	t.finish = func(v *values, record object) {
		r := v.random()
		fillings := make([]string, len(plans))
		for i, plan := range plans {
			fillings[i] = q.filling(v, r, plan, i == 0)
		}
		record["db_id"] = q.name
		record["schema_sql"] = schema
		record["fully_specified_question"] = v.request()
		record["reference_sql"] = v.gold
		record["fillings"] = fillings
	}
	return t
}

// within drops the columns whose fact the template lacks at its level.
func (tb table) within(t *template) table {
	tb.columns = slices.DeleteFunc(slices.Clone(tb.columns), func(c column) bool { return c.fact != "" && t.index(c.fact) < 0 })
	return tb
}

func (q question) schema() string {
	if q.parent.name == "" {
		return q.rows.create()
	}
	key := fmt.Sprintf("%s_id INTEGER REFERENCES %s(id)", strings.TrimSuffix(q.parent.name, "s"), q.parent.name)
	return q.parent.create() + "\n\n" + q.rows.create(key)
}

func (tb table) create(keys ...string) string {
	lines := append([]string{"id INTEGER PRIMARY KEY"}, keys...)
	for _, c := range tb.columns {
		lines = append(lines, c.declaration)
	}
	return fmt.Sprintf("CREATE TABLE %s (\n  %s\n);", tb.name, strings.Join(lines, ",\n  "))
}

// filling returns INSERT statements for rows that meet every condition, and for
// rows that miss exactly one. A query that drops or shifts a condition so
// returns other rows by construction, not by chance.
func (q question) filling(v *values, r *gen.Random, plan []int, sparse bool) string {
	parents, rows := newSheet(q.parent, v, r), newSheet(q.rows, v, r)
	least, hit := 2, inside
	if v.has(q.least) {
		least = v.n(q.least)
	}
	if sparse {
		plan, hit = []int{least, 0}, edge
	}
	var owners []string // the ids of the matching parents, or empty strings
	for _, count := range plan {
		owner := parents.add("", hit, nil)
		owners = append(owners, owner)
		for range count {
			rows.add(owner, hit, nil)
		}
	}
	if !sparse || q.parent.name == "" {
		owners = []string{gen.OneOf(r, owners)}
	}
	for _, owner := range owners {
		for _, m := range rows.misses() {
			rows.add(owner, inside, &m)
		}
	}
	for _, m := range parents.misses() {
		owner := parents.add("", inside, &m)
		for i := 0; i < least && m.turn != 1; i++ { // one such parent has no rows
			rows.add(owner, inside, nil)
		}
	}
	return parents.insert() + rows.insert()
}

// A sheet collects the rows of one table. With no table it collects nothing.
type sheet struct {
	table
	cells []cell // by column
	rows  []string
}

func newSheet(tb table, v *values, r *gen.Random) *sheet {
	s := &sheet{table: tb}
	for _, c := range tb.columns {
		s.cells = append(s.cells, c.open(v, r))
	}
	return s
}

// A miss is the one condition that a row fails.
type miss struct {
	column, turn int
	fit          fit
}

func (s *sheet) misses() []miss {
	var misses []miss
	for i, c := range s.columns {
		if !c.filters {
			continue
		}
		for turn, f := range []fit{justOutside, justOutside, outside} {
			misses = append(misses, miss{i, turn, f})
		}
	}
	return misses
}

// add appends a row and returns its id.
func (s *sheet) add(owner string, f fit, m *miss) string {
	if s.name == "" {
		return ""
	}
	id := strconv.Itoa(len(s.rows) + 1)
	row := []string{id}
	if owner != "" {
		row = append(row, owner)
	}
	for i, cell := range s.cells {
		if m != nil && m.column == i {
			row = append(row, cell(m.fit))
		} else {
			row = append(row, cell(f))
		}
	}
	s.rows = append(s.rows, "("+strings.Join(row, ", ")+")")
	return id
}

func (s *sheet) insert() string {
	if s.name == "" {
		return ""
	}
	return fmt.Sprintf("INSERT INTO %s VALUES %s;\n", s.name, strings.Join(s.rows, ", "))
}
