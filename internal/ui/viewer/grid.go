package viewer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
)

const (
	pageRows = 50
	maxBoxes = 50 // of one instruction in one setting
)

// A box is the mark of one conversation.
type box struct {
	Outcome, Title, Href string
	Current, Unsure      bool
}

// Sign tells outcomes apart without colour.
func (b box) Sign() string {
	return map[string]string{passed: "✓", partial: "~", failed: "✕", errored: "!", void: "–", unfinished: "·"}[b.Outcome]
}

func verdictOf(outcome string, score float64) string {
	if outcome == partial {
		return "Scored " + stats.Number(min(max(100*score, 0.1), 99.9)).Text(1)
	}
	return capital(outcome)
}

func (p *play) box(href string) box {
	return box{Outcome: p.outcome(), Title: verdictOf(p.outcome(), p.score), Href: href, Unsure: p.Unsure}
}

// A strip is the runs of one instruction in one setting.
type strip struct {
	Label string
	Boxes []box
	More  link
}

func (s *study) strip(c *report.Cell, in store.Instruction, current int64) strip {
	st, plays := strip{Label: c.Label}, s.playsOf(c, in)
	for _, p := range plays[:min(len(plays), maxBoxes)] {
		b := p.box(s.url(conversationPath(p.ID), filterOf(c.Identity)))
		b.Title, b.Current = fmt.Sprintf("%s, run %d: %s", c.Label, p.Number, b.Title), p.ID == current
		if p.Unsure {
			b.Title += ", in doubt"
		}
		st.Boxes = append(st.Boxes, b)
	}
	if len(plays) > maxBoxes {
		f := filterOf(c.Identity)
		f.Instruction = in.TaskID
		st.More = link{Text: fmt.Sprintf("+%d", len(plays)-maxBoxes), Href: s.url("/conversations", f)}
	}
	return st
}

// A pager leads to the rows before and after those shown.
type pager struct{ Text, Previous, Next string }

// paged returns the rows that the address asks for.
func paged[T any](r *visit, rows []T, noun string) ([]T, pager) {
	f, path := r.filter, r.request.URL.Path
	from := min(f.From, len(rows))
	end := min(from+pageRows, len(rows))
	p := pager{Text: number.Plural(len(rows), noun)}
	if from > 0 {
		p.Previous = f.from(from - pageRows).url(path)
	}
	if end < len(rows) {
		p.Next = f.from(end).url(path)
	}
	if from < end && end-from < len(rows) {
		p.Text = fmt.Sprintf("%s–%s of %s", number.Thousands(from+1), number.Thousands(end), p.Text)
	}
	return rows[from:end], p
}

// A grid is a model's instructions by runs, those that lose most first.
type grid struct {
	Run      string
	Choices  []choice
	Settings []string
	Rows     []gridRow
	Pager    pager
	Key      []box
}

type gridRow struct {
	Name   figure
	Strips []strip
}

func (r *visit) grid() (page, error) {
	s, m, err := r.model()
	if err != nil {
		return page{}, err
	}
	g := grid{Run: s.Name, Choices: []choice{
		s.modelChoice("", m.Name), choose("task", "Task", "All tasks", r.filter.Task, tasksOf(m.Cells), nil),
	}}
	for _, outcome := range []string{passed, partial, failed, errored, void, unfinished} {
		if outcome != void || report.Total(m.Cells).Void > 0 {
			g.Key = append(g.Key, box{Outcome: outcome, Title: outcome})
		}
	}
	if report.Total(m.Cells).Doubtful > 0 {
		g.Key = append(g.Key, box{Title: "in doubt", Unsure: true})
	}
	for _, series := range m.Series {
		g.Settings = append(g.Settings, series.Label)
	}
	var shown []store.Instruction
	shown, g.Pager = paged(r, s.byLoss(m, r.filter.Task), "instruction")
	for _, in := range shown {
		all := s.url("/conversations", filter{Model: m.Name, Task: in.Task, Instruction: in.TaskID})
		row := gridRow{figure{Text: in.TaskID, Small: in.Task, Href: all}, make([]strip, len(m.Series))}
		for i, series := range m.Series {
			if sc := scoreOf(series, in.Task); sc != nil {
				row.Strips[i] = s.strip(sc.cells[0], in, 0)
			}
		}
		g.Rows = append(g.Rows, row)
	}
	return page{template: "grid", Title: "Grid of " + s.ShortName(m.Name), Data: g}, nil
}

// byLoss returns the instructions that a model has begun, in one task or in all.
func (s *study) byLoss(m *report.Model, task string) []store.Instruction {
	key := func(in store.Instruction, c *report.Cell) [2]string {
		if c.Stored.Condition.Imported {
			return [2]string{in.Task, in.TaskID}
		}
		return [2]string{in.Task, in.Hash}
	}
	begun := make(map[[2]string]store.Instruction)
	for _, c := range m.Cells {
		for _, p := range s.plays[c] {
			if in := s.instructions[p.instruction]; allows(task, c.Task) {
				begun[key(in, c)] = in
			}
		}
	}
	loss := make(map[int64]float64)
	for _, series := range []*report.Series{m.Main(), m.Scripts(), m.Benchmarks()} {
		if series == nil {
			continue
		}
		for _, c := range series.Cells {
			for in, points := range lossesOf(c) {
				loss[begun[key(*in, c)].ID] = points
			}
		}
	}
	return slices.SortedFunc(maps.Values(begun), func(a, b store.Instruction) int {
		return cmp.Or(cmp.Compare(loss[b.ID], loss[a.ID]), cmp.Compare(a.ID, b.ID))
	})
}
