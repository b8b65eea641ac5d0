package database

import (
	"context"
	"fmt"

	"github.com/astray-eval/astray/internal/task"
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
		return []string{"the reference returns no rows, so any query that returns none passes, in doubt"}, nil
	}
	for _, in := range instances {
		for _, c := range append(innerCuts(p.Reference), outerCut(p.Reference)) {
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
		if want, err := p.runReference(ctx, env, in, p.Reference); err != nil || len(want.Rows) > 0 {
			return false, err
		}
	}
	return true, nil
}
