package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
// with both as written or both without DISTINCT.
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
	same := "the rows equal the reference's on " + instances[0].name
	if len(instances) > 1 {
		same = fmt.Sprintf("the rows equal the reference's on all %d databases", len(instances))
	}
	why, err := p.differ(ctx, env, instances, p.Reference, answer)
	if err != nil {
		return task.Verdict{}, err
	}
	if why == "" {
		return task.Verdict{Score: 1, Why: same}, nil
	}
	if reference, query := dropDistinct(p.Reference), dropDistinct(answer); reference != p.Reference || query != answer {
		still, err := p.differ(ctx, env, instances, reference, query)
		if _, isFault := errors.AsType[*sqlbox.Fault](err); err != nil && !isFault { // a reference may need its DISTINCT to end
			return task.Verdict{}, err
		}
		if err == nil && still == "" {
			return task.Verdict{Score: 1, Why: same + ", once DISTINCT is removed from both"}, nil
		}
	}
	return task.Verdict{Why: why}, nil
}

// differ says how the query first fails to match the reference, if it does.
func (p *problem) differ(ctx context.Context, env task.Env, instances []instance, reference, query string) (string, error) {
	ordered := hasOrderBy(reference)
	for _, in := range instances {
		want, err := p.runReference(ctx, env, in, reference)
		if err != nil {
			return "", err
		}
		got, err := sqlbox.Query(ctx, in.Database, query, sqlbox.Limits{Timeout: env.SQLTimeout, Rows: len(want) + spareRows})
		if fault, ok := errors.AsType[*sqlbox.Fault](err); ok {
			return fmt.Sprintf("the query fails on %s: %s", in.name, safetext.Line(fault.Reason, 200)), nil
		}
		if err != nil {
			return "", fmt.Errorf("querying %s: %w", in.name, err)
		}
		why, err := compare(want, got, ordered)
		if err != nil {
			return "", fmt.Errorf("comparing rows on %s: %w", in.name, err)
		}
		if why != "" {
			return fmt.Sprintf("on %s: %s", in.name, why), nil
		}
	}
	return "", nil
}

func (p *problem) runReference(ctx context.Context, env task.Env, in instance, reference string) ([]sqlbox.Row, error) {
	rows, err := sqlbox.Query(ctx, in.Database, reference, sqlbox.Limits{Timeout: env.SQLTimeout})
	_, isFault := errors.AsType[*sqlbox.Fault](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return rows, err
	case isFault:
		return nil, p.Rec.Errorf("reference_sql", "fails on %s: %w", in.name, err)
	case in.File == "":
		return nil, p.Rec.Errorf("fillings", "cannot run schema_sql and %s: %w", in.name, err)
	}
	return nil, p.Rec.Errorf("db_id", "cannot read %s: %w", in.File, err)
}

// dropDistinct removes the keyword, except from IS [NOT] DISTINCT FROM.
func dropDistinct(sql string) string {
	var b strings.Builder
	var prev sqlbox.Token
	kept := 0
	for t := range sqlbox.Tokens(sql) {
		if t.Is("distinct") && !prev.Is("is", "not") {
			b.WriteString(sql[kept:t.Start])
			kept = t.End()
		}
		prev = t
	}
	return b.String() + sql[kept:]
}

// hasOrderBy finds the keyword outside strings and comments, at any depth.
func hasOrderBy(sql string) bool {
	return has(slices.Collect(sqlbox.Tokens(sql)), "order")
}
