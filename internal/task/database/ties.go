package database

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/database/sqlbox"
)

// A cut is a query split where one more sort key fits: before a LIMIT, or at its end.
type cut struct {
	before, after string
	sorted        bool // before ends in an ORDER BY clause
}

// outerTokens yields the tokens of a statement that stand in no brackets.
func outerTokens(sql string) iter.Seq[sqlbox.Token] {
	return func(yield func(sqlbox.Token) bool) {
		depth := 0
		for t := range sqlbox.Tokens(sql) {
			if t.Is(")") {
				depth--
			}
			if t.Is(";") || depth == 0 && !yield(t) {
				return
			}
			if t.Is("(") {
				depth++
			}
		}
	}
}

// outerCut returns the cut of the query itself.
func outerCut(sql string) cut {
	var c cut
	for t := range outerTokens(sql) {
		if t.Is("limit") {
			c.after = sql[t.Start:]
			break
		}
		c.before, c.sorted = sql[:t.End()], c.sorted || t.Is("order")
	}
	return c
}

// innerCuts returns a cut for each LIMIT of a subquery.
func innerCuts(sql string) []cut {
	var all []cut
	sorted := []bool{false} // for each open bracket, whether it has had an ORDER BY
	for t := range sqlbox.Tokens(sql) {
		switch top := len(sorted) - 1; {
		case t.Is("("):
			sorted = append(sorted, false)
		case t.Is(")") && top > 0:
			sorted = sorted[:top]
		case t.Is("order"):
			sorted[top] = true
		case t.Is("limit") && top > 0:
			all = append(all, cut{sql[:t.Start], sql[t.Start:], sorted[top]})
		}
	}
	return all
}

// bothWays runs the query with its ties broken by the columns from first to
// last, upwards and then downwards.
func (c cut) bothWays(ctx context.Context, env task.Env, in instance, first, last int) (ranking, error) {
	joint := "ORDER BY"
	if c.sorted {
		joint = ","
	}
	var rows [2][]sqlbox.Row
	for i, direction := range []string{"ASC", "DESC"} {
		var keys []string
		for column := first; column <= last; column++ {
			keys = append(keys, fmt.Sprintf("%d COLLATE BINARY %s", column, direction))
		}
		sql := strings.Join([]string{c.before, joint, strings.Join(keys, ", "), c.after}, " ")
		result, err := sqlbox.Query(ctx, in.Database, sql, sqlbox.Limits{Timeout: env.SQLTimeout})
		if err != nil {
			return ranking{}, err
		}
		rows[i] = result.Rows
	}
	return ranking{up: rows[0], down: rows[1]}, nil
}

// tied reports whether the rows that pass the LIMIT depend on how ties are broken.
func (c cut) tied(ctx context.Context, env task.Env, in instance) (bool, error) {
	for column := 1; c.after != ""; column++ {
		r, err := c.bothWays(ctx, env, in, column, column)
		if isFault(err) {
			break // past the last column
		}
		if err != nil || len(r.up) != len(r.down) || len(without(r.up, r.down)) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// A ranking is all the rows of a query, before any LIMIT, in the two opposite
// orders that its ties allow.
type ranking struct {
	up, down []sqlbox.Row
	skipped  int // by an OFFSET
}

// ranking returns that of the query whose outer cut is c, and which gave want.
// The error is a [*sqlbox.Fault] if the ranking cannot be had.
func (c cut) ranking(ctx context.Context, env task.Env, in instance, want sqlbox.Result) (ranking, error) {
	if !c.sorted && c.after == "" { // all rows tie, so the order is left to admits
		return ranking{up: want.Rows}, nil
	}
	var skipped string
	switch limit := strings.Fields(words(c.after)); {
	case len(limit) == 4 && limit[2] == ",":
		skipped = limit[1]
	case len(limit) == 4 && limit[2] == "offset":
		skipped = limit[3]
	case len(limit) <= 2:
		skipped = "0"
	}
	n, err := strconv.Atoi(skipped)
	if err != nil {
		return ranking{}, &sqlbox.Fault{Reason: "its LIMIT is an expression"}
	}
	r, err := cut{before: c.before, sorted: c.sorted}.bothWays(ctx, env, in, 1, want.Columns)
	r.skipped = n
	return r, err
}

// A rank is shared by rows that may stand in any order. As a cell, it equals no
// value of a database.
type rank int

// ranks returns the rank of each row. A rank ends where both orders have had
// the same rows, which within a tie happens only if its rows are all equal.
// With no second order, all rows tie.
func ranks(up, down []sqlbox.Row) []rank {
	all := make([]rank, len(up))
	surplus := map[string]int{}
	count := func(row sqlbox.Row, n int) {
		key := strings.Join(literals(row), ",")
		if surplus[key] += n; surplus[key] == 0 {
			delete(surplus, key)
		}
	}
	for i := range min(len(up), len(down)) - 1 {
		count(up[i], 1)
		count(down[i], -1)
		if all[i+1] = all[i]; len(surplus) == 0 {
			all[i+1]++
		}
	}
	return all
}

// admits reports whether some way of breaking the ties gives got, which has as
// many rows as the LIMIT lets pass.
func (r ranking) admits(got []sqlbox.Row, t tolerance) (bool, error) {
	if r.skipped+len(got) > len(r.up) {
		return false, nil
	}
	tables := t.unify(r.up, r.down, got)
	rankOf := ranks(tables[0], tables[1])
	ranked := func(rows []sqlbox.Row, from int) (out []sqlbox.Row) {
		for i, row := range rows {
			out = append(out, append(slices.Clip(row), rankOf[from+i]))
		}
		return out
	}
	all, got := ranked(tables[0], 0), ranked(tables[2], r.skipped)
	want := without(all, withoutBy(all, got, anyOrder)) // those that got may have kept
	why, err := compare(want, got, false)
	return why == "" && err == nil, err
}
