package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/database/sqlbox"
)

// Check grades the reference as an answer. It warns of one that returns no
// rows, or whose rows depend on how a tie is broken.
func (p *problem) Check(ctx context.Context, env task.Env) (warnings []string, err error) {
	v, err := p.Grade(ctx, env, p.Reference)
	if err != nil {
		return nil, err
	}
	if v.Score < 1 {
		return nil, p.Rec.Errorf("reference_sql", "fails its own grader: %s", v.Why)
	}
	instances, err := p.instances(env)
	if err != nil {
		return nil, err
	}
	if empty, err := p.alwaysEmpty(ctx, env, instances); err != nil {
		return nil, err
	} else if empty {
		return []string{"the reference returns no rows, so any query that returns none is right"}, nil
	}
	for _, in := range instances {
		for _, c := range cuts(p.Reference) {
			if tied, err := c.tied(ctx, env, in); err != nil {
				return nil, err
			} else if tied {
				return []string{fmt.Sprintf("the reference has a tie at its LIMIT on %s, so a right query may return other rows than SQLite %s picks for it",
					in.name, SQLiteVersion())}, nil
			}
		}
	}
	return nil, nil
}

func (p *problem) alwaysEmpty(ctx context.Context, env task.Env, instances []instance) (bool, error) {
	for _, in := range instances {
		if rows, err := p.runReference(ctx, env, in, p.Reference); err != nil || len(rows) > 0 {
			return false, err
		}
	}
	return true, nil
}

// A cut is a query split at one of its LIMITs, where one more sort key fits.
type cut struct{ before, after string }

// cuts returns a cut for each LIMIT, those of subqueries too.
func cuts(sql string) []cut {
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
		case t.Is("limit") && sorted[top]:
			all = append(all, cut{sql[:t.Start] + ",", sql[t.Start:]})
		case t.Is("limit"):
			all = append(all, cut{sql[:t.Start] + " ORDER BY", sql[t.Start:]})
		}
	}
	return all
}

// tied reports whether breaking ties by some column, upwards and downwards,
// gives different rows.
func (c cut) tied(ctx context.Context, env task.Env, in instance) (bool, error) {
	for column := 1; ; column++ {
		var results [2][]sqlbox.Row
		for i, direction := range []string{"ASC", "DESC"} {
			sql := fmt.Sprintf("%s %d %s %s", c.before, column, direction, c.after)
			var err error
			results[i], err = sqlbox.Query(ctx, in.Database, sql, sqlbox.Limits{Timeout: env.SQLTimeout})
			if _, isFault := errors.AsType[*sqlbox.Fault](err); isFault {
				return false, nil // past the last column
			}
			if err != nil {
				return false, err
			}
		}
		if len(results[0]) != len(results[1]) || len(without(results[0], results[1])) > 0 {
			return true, nil
		}
	}
}
