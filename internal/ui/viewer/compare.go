package viewer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/compare"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/ui/viewer/chart"
)

// A side is a run, or one of the models of a run that has several.
type side struct {
	run   store.Run
	model string
}

func (s side) name() string {
	if s.model == "" {
		return s.run.Name
	}
	return s.run.Name + ":" + s.model
}

func readSides(ctx context.Context, st *store.Store) (sides []side, err error) {
	runs, err := st.Runs(ctx)
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(r store.Run) bool { return r.Notes.Audit != nil }) // they have no scores
	// The newest first. The store's order would swap the sides when a finished run is repeated.
	slices.SortFunc(runs, func(a, b store.Run) int { return cmp.Compare(b.ID, a.ID) })
	for _, run := range runs {
		models, err := st.Models(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		if len(runs) > 1 || len(models) == 1 {
			sides = append(sides, side{run: run})
		}
		for _, model := range models {
			if len(models) > 1 {
				sides = append(sides, side{run, model})
			}
		}
	}
	return sides, nil
}

// A comparePage is two sides, and what differs between them.
type comparePage struct {
	Choices     []choice
	Refusal     string
	Charts      []chart.Chart // a row for each model
	Comparisons []comparison
	Warnings    []string
}

type comparison struct {
	Title, Model, Verdict string
	Charts                []chart.Chart
	Table, Worse, Better  table
	WorseCount            int    // for a link down to Worse; 0 on a page of several comparisons
	All                   string // the address of a page with all of Worse, if some are left out
	Warnings              []string
}

func (r *visit) compare() (page, error) {
	sides, err := r.sides.get(r, "", readSides)
	if err != nil {
		return page{}, err
	}
	var c comparePage
	p := page{template: "compare", Title: "Compare", Data: &c}
	if len(sides) < 2 {
		return p, nil
	}
	names := each(sides, side.name)
	var studies [2]*study
	var models [2][]*report.Model
	for i, chosen := range defaultSides(sides, r.filter.Run) {
		param := []string{"base", "new"}[i]
		name := cmp.Or(r.request.URL.Query().Get(param), chosen.name())
		at := slices.IndexFunc(sides, func(s side) bool { return s.name() == name })
		if at < 0 {
			return page{}, missingf("the store has no run or model %q", name)
		}
		if studies[i], err = r.studyOf(sides[at].run); err != nil {
			return page{}, err
		}
		other := func(m *report.Model) bool { return !allows(sides[at].model, m.Name) }
		models[i] = slices.DeleteFunc(slices.Clone(studies[i].Models), other)
		c.Choices = append(c.Choices, choose(param, capital(param), "", name, names, nil))
	}
	r.filter.Run = studies[1].Name
	result, err := compare.Models(r.request.Context(), r.store, models[0], models[1])
	if errors.Is(err, compare.ErrRefused) {
		c.Refusal = sentence(err.Error())
		return p, nil
	} else if err != nil {
		return page{}, err
	}
	c.Warnings = result.Warnings
	var together pairCharts
	for _, one := range result.Comparisons {
		view := comparisonOf(one, studies[0], studies[1])
		view.setMoved(one, studies[0], studies[1], len(result.Comparisons) > 1)
		c.Comparisons = append(c.Comparisons, view)
		if d := one.Main(); d != nil {
			together.add(studies[1].ShortName(one.New.Model)+", "+d.Condition, one, d, studies[0], studies[1])
		}
	}
	c.Charts = together.charts()
	return p, nil
}

// defaultSides returns the run, or the latest, after the one before it; or with
// only one run, its first two models.
func defaultSides(sides []side, run string) [2]side {
	runs := slices.DeleteFunc(slices.Clone(sides), func(s side) bool { return s.model != "" })
	if len(runs) < 2 {
		return [2]side{sides[0], sides[1]}
	}
	at := max(slices.IndexFunc(runs, func(s side) bool { return s.run.Name == run }), 0)
	if at == len(runs)-1 {
		at--
	}
	return [2]side{runs[at+1], runs[at]}
}

func comparisonOf(c *compare.Comparison, base, next *study) comparison {
	name := func(s *study, side compare.Side) string {
		if base == next {
			return s.ShortName(side.Model)
		}
		return side.Run + ": " + s.ShortName(side.Model)
	}
	view := comparison{
		Title: name(base, c.Base) + " → " + name(next, c.New),
		Model: next.ShortName(c.New.Model), Verdict: c.Verdict, Warnings: c.Warnings,
		Table: table{Keys: 2, Head: []string{
			"setting", "task", "instructions", "base", "new", "change", "in unreliability", "detectable",
		}},
	}
	var settings pairCharts
	for i, d := range c.Differences {
		overall := d.Task == report.AllTasks
		before, after := identities(c, d.Task, d.Condition)
		from, to := base.listURL(before), next.listURL(after)
		if !overall || d.Instructions != c.Differences[i-1].Instructions { // or it repeats the only task
			view.Table.add(figure{Text: d.Condition}, figure{Text: d.Task}, figure{Text: number.Thousands(d.Instructions)},
				figureOf(d.Base.Text(1), from), figureOf(d.New.Text(1), to), change(d.Points),
				figureOf(d.Unreliability.Text(1), ""), figureOf(d.Detectable.Text(1), ""))
		}
		if overall {
			settings.add(d.Condition, c, d, base, next)
		}
	}
	view.Table, view.Charts = view.Table.trim(), settings.charts()
	return view
}

// identities returns those of the two sides of a row of a comparison.
func identities(c *compare.Comparison, task, condition string) (base, next report.Identity) {
	before, after, differ := strings.Cut(condition, " → ")
	if !differ {
		after = before
	}
	return report.Identity{Model: c.Base.Model, Task: task, Label: before},
		report.Identity{Model: c.New.Model, Task: task, Label: after}
}

// pairCharts gathers the rows of two charts: of scores, and of their changes.
type pairCharts struct{ scores, changes []chart.Row }

func (p *pairCharts) add(label string, c *compare.Comparison, d *compare.Difference, base, next *study) {
	before, after := identities(c, d.Task, d.Condition)
	from, to := base.listURL(before), next.listURL(after)
	note := d.Base.Value.Text(1) + " → " + d.New.Value.Text(1)
	p.scores = append(p.scores, chart.Row{Label: label, Note: note, Arrow: true, Marks: []chart.Mark{
		{Interval: d.Base, Shape: chart.Square, Class: "control", Key: "base", Title: "Base: " + d.Base.Text(1), Href: from},
		{Interval: d.New, Class: "full", Key: "new", Title: "New: " + d.New.Text(1), Href: to},
	}})
	class, key := "control", "no clear change"
	if d.Points.High < 0 {
		class, key = "multi", "worse"
	} else if d.Points.Low > 0 {
		class, key = "remedy", "better"
	}
	p.changes = append(p.changes, chart.Row{Label: label, Note: d.Points.Text(1), Marks: []chart.Mark{
		{Interval: d.Points, Class: class, Key: key, Title: label + ": " + d.Points.Text(1), Href: to},
	}})
}

func (p *pairCharts) charts() []chart.Chart {
	return drawn(
		chart.Chart{Title: "Side by side", Caption: "Performance out of 100, on the instructions that both have scored.", Rows: p.scores},
		chart.Chart{Title: "Change", Caption: "New less base, in points. Shading is the 95% interval.", Open: true, Rows: p.changes},
	)
}

// change is coloured only if it is beyond chance.
func change(points stats.Interval) figure {
	f := figureOf(points.Text(1), "")
	f.Text, f.Class = report.Signed(points.Value, 1), "strong"
	if points.High < 0 {
		f.Class = "loss"
	} else if points.Low > 0 {
		f.Class = "gain"
	}
	return f
}
