package suite

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// A column is one of a generated table's columns, with the source of its cells.
type column struct {
	declaration string
	fact        string // the blank that it exists for, if any
	filters     bool   // the query has a condition on it
	open        func(v *values, r *gen.Random) cell
}

// A cell returns the SQL literal for a column's next row.
type cell func(fit) string

// A fit is where a cell lies against its column's condition.
type fit int

const (
	inside fit = iota
	edge       // the last value that meets it
	justOutside
	outside
)

func (f fit) meets() bool { return f == inside || f == edge }

func sqlText(s string) string { return "'" + s + "'" } // no word list holds a quote

// names holds pairs of words from two pools, never the same pair twice.
func names(name, first, second string) column {
	as, bs := pool(first), pool(second)
	return column{declaration: name + " TEXT", open: func(_ *values, r *gen.Random) cell {
		next := unique(r, len(as)*len(bs))
		return func(fit) string {
			i := next()
			return sqlText(as[i%len(as)] + " " + bs[i/len(as)])
		}
	}}
}

// distinct holds numbers that never tie. Its range must exceed the row count.
func distinct(name string, lo, hi int) column {
	return column{declaration: name + " INTEGER", open: func(_ *values, r *gen.Random) cell {
		next := unique(r, hi-lo+1)
		return func(fit) string { return strconv.Itoa(lo + next()) }
	}}
}

// unique returns a source of numbers below n that repeats none until it must.
func unique(r *gen.Random, n int) func() int {
	used := map[int]bool{}
	return func() int {
		i := r.Below(n)
		for used[i] && len(used) < n {
			i = (i + 1) % n
		}
		used[i] = true
		return i
	}
}

// category holds a few words from a pool, each many times.
func category(name, from string) column {
	return column{declaration: name + " TEXT", open: func(_ *values, r *gen.Random) cell {
		words := gen.Shuffled(r, pool(from))[:4]
		return func(fit) string { return sqlText(gen.OneOf(r, words)) }
	}}
}

// matching is a column whose condition is that it holds the blank's value,
// which wrap makes into a literal.
func matching(declaration, fact string, wrap func(r *gen.Random, value string) string) column {
	return column{declaration, fact, true, func(v *values, r *gen.Random) cell {
		i := v.template.index(fact)
		options := v.template.blanks[i].options
		return func(f fit) string {
			pick := v.picks[i]
			if !f.meets() {
				pick = (pick + r.Between(1, len(options)-1)) % len(options)
			}
			return wrap(r, options[pick].value)
		}
	}}
}

func equal(name, fact string) column {
	return matching(name+" TEXT", fact, func(_ *gen.Random, value string) string { return sqlText(value) })
}

// state is equal for a column whose words the schema must spell out.
func state(name, fact string, words ...string) column {
	c := equal(name, fact)
	c.declaration += fmt.Sprintf(" CHECK (%s IN ('%s'))", name, strings.Join(words, "', '"))
	return c
}

// inYear is a date. Those that just miss the year are the days after and before it, in turn.
func inYear(name, fact string) column {
	return column{name + " TEXT /* YYYY-MM-DD */", fact, true, func(v *values, r *gen.Random) cell {
		ends, step := []string{"12-31", "01-01"}, -1
		return func(f fit) string {
			year, day := v.n(fact), gen.OneOf(r, []string{"01-01", "03-17", "06-30", "09-08", "12-31"})
			switch f {
			case inside:
			case edge:
				day, ends = ends[0], []string{ends[1], ends[0]}
			case justOutside:
				step = -step
				year, day = year+step, map[int]string{1: "01-01", -1: "12-31"}[step]
			case outside:
				year += gen.OneOf(r, []int{-3, -2, 2})
			}
			return sqlText(fmt.Sprintf("%d-%s", year, day))
		}
	}}
}

func atDomain(name, fact string) column {
	return matching(name+" TEXT", fact, func(r *gen.Random, domain string) string {
		return sqlText(fmt.Sprintf("user%d@%s", r.Between(100, 999), domain))
	})
}

// pending is a date for a blank whose values are IS NULL and IS NOT NULL.
func pending(name, fact string) column {
	return matching(name+" TEXT /* NULL if not yet */", fact, func(r *gen.Random, test string) string {
		if test == "IS NULL" {
			return "NULL"
		}
		return sqlText(fmt.Sprintf("2024-05-%d", r.Between(10, 28)))
	})
}

// bounded is a number that the query compares with the blank by op. Its cells
// lie within spread of that.
func bounded(name, op, fact string, spread int) column {
	inward := 1
	if op[0] == '<' {
		inward = -1
	}
	return column{name + " INTEGER", fact, true, func(v *values, r *gen.Random) cell {
		last := v.n(fact)
		if !strings.HasSuffix(op, "=") {
			last += inward
		}
		return func(f fit) string {
			steps := [...]int{inside: r.Below(spread), edge: 0, justOutside: -1, outside: -r.Between(1, spread)}
			return strconv.Itoa(last + inward*steps[f])
		}
	}}
}

// around is a number on either side of the blank, first the blank itself and
// then one less.
func around(name, fact string, spread int) column {
	return column{name + " INTEGER", fact, false, func(v *values, r *gen.Random) cell {
		row := 0
		return func(fit) string {
			offset := -row
			if row++; row > 2 {
				offset = r.Between(-spread, spread)
			}
			return strconv.Itoa(v.n(fact) + offset)
		}
	}}
}
