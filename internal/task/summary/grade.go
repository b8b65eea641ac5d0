package summary

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/task"
)

// A coverage says how much of an insight a summary holds, and in which bullet.
type coverage struct {
	share  float64 // 0, 0.5 or 1
	bullet int     // an index; meaningless if share is 0
}

// Grade returns the mean over insights of coverage times the F1 of the covering
// bullet's citations.
func (p *problem) Grade(ctx context.Context, env task.Env, answer string) (task.Verdict, error) {
	lines, cut := bullets(answer)
	if len(lines) == 0 {
		return task.Verdict{Why: "the summary is empty"}, nil
	}
	r, err := p.rate(ctx, env, lines)
	if cut {
		r.Why = fmt.Sprintf("cut to %d words; %s", maxWords, r.Why)
	}
	return task.Verdict{Score: r.Value, Why: r.Why, Unsure: r.Unsure}, err
}

// rate finds the coverage of each insight, all by keywords or all by the judges, and scores it.
func (p *problem) rate(ctx context.Context, env task.Env, lines []string) (judge.Rating, error) {
	if !p.needsJudge() {
		covers := make([]coverage, len(p.Insights))
		for i, in := range p.Insights {
			covers[i] = in.Keywords.cover(lines)
		}
		return p.score(covers, lines), nil
	}
	if len(env.Judges) == 0 {
		return judge.Rating{}, p.noJudge()
	}
	ratings, err := judge.Each(env, func(m chat.Model) (judge.Rating, error) {
		covers, err := askJudge(ctx, m, p.Insights, lines)
		if err != nil {
			return judge.Rating{}, err
		}
		return p.score(covers, lines), nil
	})
	if err != nil {
		return judge.Rating{}, err
	}
	return judge.Mean(env, ratings, 1), nil
}

func (p *problem) score(covers []coverage, lines []string) judge.Rating {
	var sum float64
	var reasons []string
	for i, c := range covers {
		if c.share == 0 {
			reasons = append(reasons, fmt.Sprintf("insight %d: not covered", i+1))
			continue
		}
		cited, want := citations(lines[c.bullet]), distinct(p.References[p.Insights[i].ID])
		right := 0
		for _, index := range cited {
			if slices.Contains(want, index) {
				right++
			}
		}
		f1 := 2 * float64(right) / float64(len(cited)+len(want))
		sum += c.share * f1
		how := "fully"
		if c.share < 1 {
			how = "partly"
		}
		reasons = append(reasons, fmt.Sprintf("insight %d: %s in line %d, which cites %d of its %d documents and %d others (F1 %.2f)",
			i+1, how, c.bullet+1, right, len(want), len(cited)-right, f1))
	}
	return judge.Rating{Value: sum / float64(len(covers)), Why: strings.Join(reasons, "; ")}
}

func (p *problem) noJudge() error {
	return p.rec.Errorf("insights", "%w; name one with --judge-model, or give every insight keywords", ErrNoJudge)
}

// Check grades the insights themselves, with their citations, as a summary. It
// can do that only by keywords; otherwise it asks only that there be a judge.
func (p *problem) Check(ctx context.Context, env task.Env) (warnings []string, err error) {
	for _, d := range p.Documents {
		if _, sent := p.shardOf[d.Index]; !sent {
			warnings = append(warnings, fmt.Sprintf("no shard sends document %d, so only the setting full shows it", d.Index))
		}
	}
	if p.needsJudge() {
		if len(env.Judges) == 0 {
			return warnings, p.noJudge()
		}
		return warnings, nil
	}
	var gold strings.Builder
	for _, in := range p.Insights {
		gold.WriteString(strings.Join(strings.Fields(in.Text), " ") + " ")
		for _, index := range p.References[in.ID] {
			fmt.Fprintf(&gold, "[%d]", index)
		}
		gold.WriteString("\n")
	}
	v, err := p.Grade(ctx, env, gold.String())
	if err == nil && v.Score < 1 {
		err = p.rec.Errorf("insights", "as a summary, they fail their own grader: %s", v.Why)
	}
	return warnings, err
}
