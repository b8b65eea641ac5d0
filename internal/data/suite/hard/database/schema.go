package database

import "strings"

// smallColumns is how many of the first table's columns the smallest requests have,
// beside the key. They serve every value of the needed facts, and not all are used.
const smallColumns = 5

// A table also has the key id.
type table struct {
	name    string
	columns []column
}

type column struct {
	name string
	kind string // TEXT, INTEGER, DATE, FLAG, or the table that it refers to
	note string // the column may hold NULL only if this says what that means
}

// newTable returns a table whose columns are each "name kind", and perhaps a note.
func newTable(name string, columns ...string) table {
	t := table{name: name}
	for _, text := range columns {
		parts := append(strings.SplitN(text, " ", 3), "")
		t.columns = append(t.columns, column{parts[0], parts[1], parts[2]})
	}
	return t
}

// schema returns the CREATE TABLE statements. A model sees no rows, so comments say
// how each word, date and flag is stored.
func (q *question) schema(tables []table) string {
	var statements []string
	for _, t := range tables {
		sql := "CREATE TABLE " + t.name + " (\n  id INTEGER PRIMARY KEY,\n"
		for i, c := range t.columns {
			declaration, note := q.declare(c)
			if sql += "  " + declaration; i < len(t.columns)-1 {
				sql += ","
			}
			if note != "" {
				sql += " -- " + note
			}
			sql += "\n"
		}
		statements = append(statements, sql+");")
	}
	return strings.Join(statements, "\n\n")
}

func (q *question) declare(c column) (declaration, note string) {
	kind := c.kind
	switch c.kind {
	case "INTEGER":
	case "TEXT":
		for _, t := range q.conditions {
			if t.words != nil && strings.HasSuffix(t.cell, "."+c.name) {
				note = "one of " + strings.Join(t.words, ", ")
			}
		}
	case "DATE":
		kind, note = "TEXT", "YYYY-MM-DD"
	case "FLAG":
		kind, note = "INTEGER", "1 for yes, 0 for no"
	default:
		kind = "INTEGER REFERENCES " + c.kind + "(id)"
	}
	if !strings.Contains(c.note, null) {
		kind += " NOT NULL"
	}
	return c.name + " " + kind, strings.Trim(note+"; "+c.note, "; ")
}
