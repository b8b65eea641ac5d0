package database

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/database/sqlbox"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

// spareRows is how far past the reference's rows an answer's are still read,
// to say how they differ.
const spareRows = 10_000

// Grade gives 1 if the answer returns the reference's rows on every database,
// with both as written or both without their outer DISTINCT.
func (p *problem) Grade(ctx context.Context, env task.Env, answer string) (task.Verdict, error) {
	instances, err := p.instances(env)
	if err != nil {
		return task.Verdict{}, err
	}
	if strings.Contains(answer, fence) { // a judge may keep it
		if r := p.Read(answer); r.Kind == transcript.Attempt {
			answer = r.Answer
		}
	}
	v, err := p.gradeAgainst(ctx, env, instances, p.Reference, answer)
	if err != nil || v.Score == 1 {
		return v, err
	}
	reference, query := dropDistinct(p.Reference), dropDistinct(answer)
	if reference == p.Reference && query == answer {
		return v, nil
	}
	lenient, err := p.gradeAgainst(ctx, env, instances, reference, query)
	if err != nil && !isFault(err) { // a reference may need its DISTINCT to end
		return task.Verdict{}, err
	}
	if lenient.Score < 1 {
		return v, nil
	}
	lenient.Why += ", once DISTINCT is removed from both"
	lenient.Unsure = lenient.Unsure || reference != p.Reference // the question may ask for each row once
	return lenient, nil
}

// gradeAgainst compares the query with a reference on every database.
func (p *problem) gradeAgainst(
	ctx context.Context, env task.Env, instances []instance, reference, query string,
) (task.Verdict, error) {
	pass := task.Verdict{Score: 1, Why: "the rows equal the reference's on " + instances[0].name}
	if len(instances) > 1 {
		pass.Why = fmt.Sprintf("the rows equal the reference's on all %d databases", len(instances))
	}
	empty := true
	for _, in := range instances {
		want, err := p.runReference(ctx, env, in, reference)
		if err != nil {
			return task.Verdict{}, err
		}
		limits := sqlbox.Limits{Timeout: env.SQLTimeout, Rows: len(want.Rows) + spareRows}
		got, err := sqlbox.Query(ctx, in.Database, query, limits)
		if fault, ok := errors.AsType[*sqlbox.Fault](err); ok {
			return task.Verdict{Why: "the query fails on " + in.name + ": " + safetext.Line(fault.Reason, 200)}, nil
		}
		if err != nil {
			return task.Verdict{}, fmt.Errorf("querying %s: %w", in.name, err)
		}
		why, unsure, err := differ(ctx, env, in, reference, want, got)
		if err != nil {
			return task.Verdict{}, fmt.Errorf("comparing rows on %s: %w", in.name, err)
		}
		if why != "" {
			return task.Verdict{Why: fmt.Sprintf("on %s: %s", in.name, why), Unsure: unsure}, nil
		}
		empty, pass.Unsure = empty && len(want.Rows) == 0, pass.Unsure || unsure
	}
	if empty && words(query) != words(reference) {
		pass.Why, pass.Unsure = "neither the query nor the reference returns a row, which shows little", true
	}
	return pass, nil
}

// differ says how got differs from every result that the reference allows, of
// which want is one. It is empty if got is one too.
func differ(
	ctx context.Context, env task.Env, in instance, reference string, want, got sqlbox.Result,
) (why string, unsure bool, err error) {
	if want.Columns != got.Columns && (len(want.Rows) == 0 || len(got.Rows) == 0) {
		return fmt.Sprintf("columns: %d, want %d", got.Columns, want.Columns), false, nil
	}
	end := outerCut(reference)
	if why, err = compare(want.Rows, got.Rows, end.sorted); why == "" || err != nil {
		return why, false, err
	}
	if want.Columns == got.Columns && len(want.Rows) == len(got.Rows) {
		allowed, err := end.ranking(ctx, env, in, want)
		if unsure = isFault(err); unsure {
			allowed = ranking{up: want.Rows, down: want.Rows}
		} else if err != nil {
			return "", false, err
		}
		for _, t := range []tolerance{lastDigits, cancellation} {
			if ok, err := allowed.admits(got.Rows, t); ok || err != nil {
				return "", t == cancellation, err
			}
		}
	}
	for _, c := range innerCuts(reference) {
		if tied, err := c.tied(ctx, env, in); tied || err != nil {
			return why + "; but a subquery of the reference has a tie at its LIMIT", true, err
		}
	}
	return why, unsure, nil
}

func isFault(err error) bool {
	_, ok := errors.AsType[*sqlbox.Fault](err)
	return ok
}

func (p *problem) runReference(ctx context.Context, env task.Env, in instance, sql string) (sqlbox.Result, error) {
	result, err := sqlbox.Query(ctx, in.Database, sql, sqlbox.Limits{Timeout: env.SQLTimeout})
	switch {
	case err == nil || ctx.Err() != nil:
		return result, err
	case isFault(err):
		return result, p.Rec.Errorf("reference_sql", "fails on %s: %w", in.name, err)
	case in.File == "":
		return result, p.Rec.Errorf("fillings", "cannot run schema_sql and %s: %w", in.name, err)
	}
	return result, p.Rec.Errorf("db_id", "cannot read %s: %w", in.File, err)
}

// dropDistinct removes the keyword where it only keeps rows from repeating. In
// an aggregate, in a subquery or under a LIMIT it decides the values, and stays.
func dropDistinct(sql string) string {
	var b strings.Builder
	var prev sqlbox.Token
	kept := 0
	for t := range outerTokens(sql) {
		switch {
		case t.Is("limit"):
			return sql
		case t.Is("distinct") && prev.Is("select"):
			b.WriteString(sql[kept:t.Start])
			kept = t.End()
		}
		prev = t
	}
	return b.String() + sql[kept:]
}
