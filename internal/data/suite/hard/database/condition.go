package database

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

// A condition is a fact that selects subjects.
type condition struct {
	dialog.Fact
	test
}

func optional(name, topic string, t test, chat ...string) condition {
	return condition{dialog.Optional(name, topic, t.values, chat...), t}
}

func needed(name, topic string, t test, chat ...string) condition {
	return condition{dialog.Needed(name, topic, t.values, chat...), t}
}

// after is [dialog.Fact.After] for a condition.
func (c condition) after(other, wording string) condition {
	return condition{c.After(other, wording), c.test}
}

// A test is a condition's SQL, and the cells that show whether a query has it right.
type test struct {
	// cell is what it looks at, and no other test does: "alias.column", or a name
	// that the question's write function turns into columns and rows.
	cell    string
	sql     string // ? stands for the value's code
	ofGroup bool   // it belongs in HAVING
	values  []dialog.Value
	// probes returns cells that pass, at most sparseHits of them, and cells that fail.
	probes func(dialog.Value) (pass, fail []string)
	safe   []string // whatever the value, one of these cells passes
	words  []string // all that the column may hold, for the schema to list
}

// as replaces the test's SQL.
func (t test) as(sql string) test {
	t.sql = sql
	return t
}

// having makes it a test of groups, with this SQL.
func (t test) having(sql string) test {
	t.ofGroup = true
	return t.as(sql)
}

// orNone lets NULL pass too.
func (t test) orNone() test {
	probes := t.probes
	t.probes = func(v dialog.Value) (pass, fail []string) {
		pass, fail = probes(v)
		return append(pass, null), fail
	}
	return t
}

// compare tests a number or a date against one of the values, which ascend.
func compare(cell, op string, values []dialog.Value) test {
	inward, strictest := 1, values[len(values)-1]
	if op[0] == '<' {
		inward, strictest = -1, values[0]
	}
	edge := func(v dialog.Value) int {
		if strings.HasSuffix(op, "=") {
			return v.N
		}
		return v.N + inward
	}
	far := edge(strictest) + inward
	return test{
		cell: cell, sql: cell + " " + op + " ?", values: values, safe: numbers(far),
		probes: func(v dialog.Value) (pass, fail []string) { return numbers(edge(v), far), numbers(edge(v) - inward) },
	}
}

// equal tests for one of the words. The last of them is never asked for.
func equal(cell string, words ...string) test {
	t := test{cell: cell, sql: cell + " = ?"}
	for _, word := range words {
		t.words = append(t.words, quote(word))
	}
	t.safe = t.words[:len(words)-1]
	for i, code := range t.safe {
		t.values = append(t.values, dialog.Value{Text: words[i], Code: code})
	}
	t.probes = func(v dialog.Value) (pass, fail []string) { return []string{v.Code}, except(t.words, v.Code) }
	return t
}

// unequal tests for any but one of the words. The last of them always passes.
func unequal(cell string, words ...string) test {
	t := equal(cell, words...).as(cell + " <> ?")
	t.safe = t.words[len(words)-1:]
	t.probes = func(v dialog.Value) (pass, fail []string) { return except(t.words, v.Code), []string{v.Code} }
	return t
}

// fixed is a test with no value to revise. Its cells are separated by spaces.
func fixed(cell, sql, pass, fail string) test {
	return test{
		cell: cell, sql: sql, values: dialog.Choices("yes"), safe: strings.Fields(pass)[:1],
		probes: func(dialog.Value) (_, _ []string) { return strings.Fields(pass), strings.Fields(fail) },
	}
}

func isSet(cell string) test   { return fixed(cell, cell+" = 1", "1", "0") }
func isClear(cell string) test { return fixed(cell, cell+" = 0", "0", "1") }
func isNull(cell string) test  { return fixed(cell, cell+" IS NULL", null, "19500") }

// lacks tests that a text has one of the words nowhere in it.
func lacks(cell string, words ...string) test {
	return test{
		cell: cell, sql: cell + " NOT LIKE '%?%'", values: dialog.Choices(words...), safe: []string{"'ok'"},
		probes: func(v dialog.Value) (pass, fail []string) {
			for _, word := range except(words, v.Code) {
				pass = append(pass, quote("a "+word+" b"))
			}
			return pass, []string{quote("a " + v.Code + " b"), quote(v.Code)}
		},
	}
}

// inMonth tests that a date is in one of these months of 2024.
func inMonth(cell string, months ...time.Month) test {
	t := test{cell: cell, sql: "strftime('%Y-%m', " + cell + ") = ?"}
	for _, m := range months {
		first := day(2024, m, 1)
		t.values = append(t.values,
			dialog.Value{Text: m.String() + " 2024", Code: quote(date(first).Format("2006-01")), N: int(m)})
		t.safe = append(t.safe, strconv.Itoa(first))
	}
	t.probes = func(v dialog.Value) (pass, fail []string) {
		m := time.Month(v.N)
		first, next := day(2024, m, 1), day(2024, m+1, 1)
		return numbers(first, next-1), numbers(first-1, next, day(2023, m, 15))
	}
	return t
}

// notOnWeekday tests that a date is not on a given day from Friday to Monday.
func notOnWeekday(cell string) test {
	sunday := day(2024, time.March, 3)
	return test{
		cell: cell, sql: "strftime('%w', " + cell + ") <> '?'", safe: numbers(sunday + 3),
		values: dialog.Choices("Friday=5", "Saturday=6", "Sunday=0", "Monday=1"),
		probes: func(v dialog.Value) (pass, fail []string) {
			fail = numbers(sunday + v.N)
			return except(numbers(sunday, sunday+1, sunday+3, sunday+5, sunday+6), fail[0]), fail
		},
	}
}

const secondsADay = 24 * 60 * 60

// day returns a date as a cell has it: in days since 1970.
func day(year int, month time.Month, d int) int {
	return int(time.Date(year, month, d, 0, 0, 0, 0, time.UTC).Unix() / secondsADay)
}

func date(day int) time.Time { return time.Unix(int64(day)*secondsADay, 0).UTC() }

func dateSQL(day int) string { return quote(date(day).Format(time.DateOnly)) }

// dates returns some days of a year.
func dates(year int) (values []dialog.Value) {
	for d := day(year, time.February, 3); d < day(year, time.November, 1); d += 23 {
		values = append(values, dialog.Value{Text: date(d).Format("2 January 2006"), Code: dateSQL(d), N: d})
	}
	return values
}

// yearEnds returns years, which SQL has as their last days.
func yearEnds(first, last int) (values []dialog.Value) {
	for year := first; year <= last; year++ {
		d := day(year, time.December, 31)
		values = append(values, dialog.Value{Text: strconv.Itoa(year), Code: dateSQL(d), N: d})
	}
	return values
}

func span(lo, hi, step int) []dialog.Value { return dialog.Numbers(lo, hi, step) }

func numbers(ns ...int) (cells []string) {
	for _, n := range ns {
		cells = append(cells, strconv.Itoa(n))
	}
	return cells
}

func quote(word string) string { return "'" + word + "'" }

func except(cells []string, cell string) []string {
	return slices.DeleteFunc(slices.Clone(cells), func(c string) bool { return c == cell })
}
