// Package database holds the requests of the suite hard that ask for a SQLite query.
//
// A request selects subjects, such as flats or sellers, by conditions that are
// independent of each other. Its fillings have subjects that meet them all, some
// only just, and subjects that miss exactly one. So a query that drops, shifts or
// adds a condition returns other rows by construction.
package database

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// Templates returns the requests as templates of a suite.
func Templates() []gen.Template { return dialog.Templates(requests()) }

func requests() (all []*dialog.Request) {
	for _, q := range []*question{
		flats(), books(), flights(), sales(), members(), cars(), songs(), employees(), bookings(), trucks(),
	} {
		all = append(all, q.request())
	}
	return all
}

// A question is a family of queries on one schema.
type question struct {
	name    string
	goal    []string // says which columns to return unless a fact changes them
	full    string   // the conditions in prose; the output's own sentences follow
	remarks []string

	tables []table  // the first holds the subjects
	from   string   // that table and its alias
	joins  []string // "table alias ON …"; a query has those whose alias it uses
	group  string   // the GROUP BY, if any

	conditions []condition
	// shape names the conditions that give the query its structure. A request with
	// optional facts has at least one of them.
	shape  []string
	output output

	// write adds the rows of one subject to a filling. It may change the cells.
	write func(f *filling, c cells)
}

func (q *question) request() *dialog.Request {
	var facts []dialog.Fact
	for _, c := range q.conditions {
		facts = append(facts, c.Fact)
	}
	return &dialog.Request{
		Name: q.name, Goal: q.goal, Full: q.full + " " + q.output.prose(),
		Facts: append(facts, q.output.facts()...),
		Remarks: append(q.remarks,
			"sorry for the drip feed, people keep coming to my desk",
			"haven't written SQL myself in about 12 years",
			"no rush, my next meeting isn't for 45 minutes"),
		Closing: []string{
			"That's everything, can you give me the whole final query?",
			"ok that's all, send the complete query please",
			"Nothing else to add. What's the full query now?",
			"and that's it, write out the final SQL in one piece",
		},
		Answer: func(v dialog.Values) string { return "```sql\n" + q.sql(v) + "\n```" },
		Fields: q.fields,
		SoFar:  func(_ *gen.Random, v dialog.Values) gen.Object { return gen.Object{"reference_sql": q.sql(v)} },
	}
}

func (q *question) fields(r *gen.Random, full string, v dialog.Values, mistakes []dialog.Values) gen.Object {
	// With no optional fact, the two or three needed ones make a query on one small table.
	small := !slices.ContainsFunc(mistakes, q.hasOptional) && !q.hasOptional(v)
	if !small && q.shape != nil && !slices.ContainsFunc(q.shape, v.Has) {
		return nil
	}
	// Rows in any order pass for an unsorted query, so the grader cannot tell that sorting was withdrawn.
	if !v.Has("sort") && slices.ContainsFunc(mistakes, func(m dialog.Values) bool { return m.Has("sort") }) {
		return nil
	}
	// A count rules out the other facts on the output, and would be drawn too often.
	if v.Has("count") && r.Below(2) == 0 {
		return nil
	}
	tables := q.tables
	if small {
		tables = []table{{tables[0].name, tables[0].columns[:smallColumns]}}
	}
	return gen.Object{
		"db_id":                    q.name,
		"schema_sql":               q.schema(tables),
		"fully_specified_question": full,
		"reference_sql":            q.sql(v),
		"fillings":                 q.fillings(r, tables, v, mistakes),
	}
}

func (q *question) hasOptional(v dialog.Values) bool {
	return q.output.hasOptional(v) ||
		slices.ContainsFunc(q.conditions, func(c condition) bool { return c.Optional && v.Has(c.Name) })
}

// sql returns the query that the values ask for.
func (q *question) sql(v dialog.Values) string {
	var where, having []string
	for _, c := range q.conditions {
		if !v.Has(c.Name) {
			continue
		}
		if sql := strings.ReplaceAll(c.sql, "?", v.Code(c.Name)); c.ofGroup {
			having = append(having, sql)
		} else {
			where = append(where, sql)
		}
	}
	rest := " WHERE " + strings.Join(where, " AND ")
	if q.group != "" {
		rest += " GROUP BY " + q.group
	}
	if having != nil {
		rest += " HAVING " + strings.Join(having, " AND ")
	}
	rest += q.output.order(v)

	head := "SELECT " + q.output.columns(v)
	from := " FROM " + q.from
	for _, join := range q.joins {
		alias := strings.Fields(join)[1] + "."
		if strings.Contains(head+rest, " "+alias) || strings.Contains(head+rest, "("+alias) {
			from += " JOIN " + join
		}
	}
	switch {
	case !v.Has("count"):
		return head + from + rest
	case q.group != "":
		return "SELECT COUNT(*) FROM (SELECT " + q.group + from + rest + ")"
	}
	return "SELECT COUNT(*)" + from + rest
}
