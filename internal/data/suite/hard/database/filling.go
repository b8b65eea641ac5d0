package database

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// How many subjects meet every condition, at least, in each of the two fillings.
const (
	sparseHits = 4  // fewer than any LIMIT, so that every row gained or lost shows
	denseHits  = 12 // more than any LIMIT
)

const null = "NULL"

// cells describe one subject. Each is a SQL literal, but a date is a number of days.
type cells map[string]string

func (c cells) n(name string) int {
	n, _ := strconv.Atoi(c[name]) // 0 for NULL
	return n
}

func (c cells) set(name string, n int) { c[name] = strconv.Itoa(n) }

func (c cells) with(name, cell string) cells {
	c = maps.Clone(c)
	c[name] = cell
	return c
}

// fillings returns two scripts of INSERT statements. The sparse one has a few hits,
// and a miss for each way to fail a condition. The dense one shows the order and the
// limit, and has a subject that passes for each earlier state of the request.
func (q *question) fillings(r *gen.Random, tables []table, v dialog.Values, mistakes []dialog.Values) []string {
	sparse, dense, safe := emptyCells(sparseHits), emptyCells(denseHits), []cells{{}}
	failing := cells{}
	for _, c := range q.conditions {
		pass, fail := c.probes(c.valueIn(v, mistakes))
		failing[c.cell] = fail[0]
		if !v.Has(c.Name) { // a query that has the condition must lose a hit
			pass = append(fail[:1:1], pass...)
		}
		deal(r, sparse, c.cell, pass)
		deal(r, dense, c.cell, pass)
		safe = combine(safe, c.cell, c.safe)
	}
	for _, c := range q.conditions {
		if v.Has(c.Name) {
			_, fail := c.probes(v[c.Name])
			for _, cell := range fail {
				sparse = append(sparse, sparse[len(sparse)%sparseHits].with(c.cell, cell))
			}
		}
	}
	var scripts []string
	for _, subjects := range [][]cells{sparse, append(dense, safe...)} {
		f := &filling{
			r: r, tables: tables, passing: safe[0], failing: failing,
			rows: make([][]string, len(tables)), taken: map[claim]bool{},
		}
		for _, c := range subjects {
			q.write(f, maps.Clone(c))
		}
		scripts = append(scripts, f.script())
	}
	return scripts
}

// valueIn returns the condition's final value, or else the one that was withdrawn,
// or else any.
func (c condition) valueIn(v dialog.Values, mistakes []dialog.Values) dialog.Value {
	if v.Has(c.Name) {
		return v[c.Name]
	}
	for _, m := range mistakes {
		if m.Has(c.Name) {
			return m[c.Name]
		}
	}
	return c.Values[0]
}

func emptyCells(n int) []cells {
	subjects := make([]cells, n)
	for i := range subjects {
		subjects[i] = cells{}
	}
	return subjects
}

// deal gives the choices in turn to the subjects, which it takes in random order.
func deal(r *gen.Random, subjects []cells, name string, choices []string) {
	for i, c := range gen.Shuffled(r, subjects) {
		c[name] = choices[i%len(choices)]
	}
}

// combine returns each subject with each of the choices.
func combine(subjects []cells, name string, choices []string) (all []cells) {
	for _, c := range subjects {
		for _, choice := range choices[1:] {
			all = append(all, c.with(name, choice))
		}
		c[name] = choices[0]
	}
	return append(subjects, all...)
}

// A filling collects the rows of one database.
type filling struct {
	r      *gen.Random
	tables []table
	// Subjects that pass every comparison and that fail every test, for rows that must not count.
	passing, failing cells

	rows  [][]string // by table
	taken map[claim]bool
}

// A claim is a number that has been used for a key.
type claim struct {
	key string
	n   int
}

// fresh returns a number from 100 to 999 that it has not returned for the key before.
func (f *filling) fresh(key string) int {
	for {
		if c := (claim{key, f.r.Between(100, 999)}); !f.taken[c] {
			f.taken[c] = true
			return c.n
		}
	}
}

// add adds a row to a table, if the schema has it, and returns the row's id. The row
// has the cells "alias.column", and in its other columns what no other row has.
func (f *filling) add(name, alias string, c cells) string {
	i := slices.IndexFunc(f.tables, func(t table) bool { return t.name == name })
	if i < 0 {
		return null
	}
	row := []string{strconv.Itoa(f.fresh(name))}
	for _, col := range f.tables[i].columns {
		cell, given := c[alias+"."+col.name]
		switch {
		case given:
		case col.kind == "TEXT":
			cell = quote(col.name[:2] + strconv.Itoa(f.fresh(col.name)))
		case col.kind == "DATE":
			cell = strconv.Itoa(day(2022, 1, 1) + f.fresh(col.name))
		default:
			cell = strconv.Itoa(f.fresh(col.name))
		}
		if col.kind == "DATE" && cell != null {
			d, _ := strconv.Atoi(cell) // a date's cell is a number
			cell = dateSQL(d)
		}
		row = append(row, cell)
	}
	f.rows[i] = append(f.rows[i], "("+strings.Join(row, ",")+")")
	return row[0]
}

func (f *filling) script() (sql string) {
	for i, t := range f.tables {
		sql += "INSERT INTO " + t.name + " VALUES " + strings.Join(f.rows[i], ",") + ";\n"
	}
	return sql
}
