package viewer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/compare"
	"github.com/astray-eval/astray/internal/analysis/diagnose"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/ui/layout"
	"github.com/astray-eval/astray/internal/ui/viewer/markup"
)

const maxExamples = 3 // of a run

// A chapter is one run's part of a file.
type chapter struct {
	overview
	Sharded  bool      // it sets sharded against full
	Findings *findings // of the only model, or of all together
	Models   []profile // if there are several
	Examples []*conversationView
}

type profile struct {
	Summary  *summary
	Findings *findings
}

// WriteReport writes the runs' report as one HTML file that needs no other.
// With paper, it includes the published figures.
func WriteReport(ctx context.Context, w io.Writer, st *store.Store, runs []store.Run, paper bool) error {
	whole, studies, err := readStudies(ctx, st, runs)
	if err != nil {
		return err
	}
	file := newFile(strings.Join(each(runs, func(r store.Run) string { return r.Name }), ", "))
	for _, s := range studies {
		s.static = true
		c, err := s.chapter(ctx, st)
		if err != nil {
			return err
		}
		file.Chapters = append(file.Chapters, c)
	}
	if paper {
		whole.AddPaper()
		file.Paper = whole.Paper.Page()
	}
	return file.write(w)
}

// A file is a page that needs no other: chapters, or else an audit.
type file struct {
	Title, Policy string
	Icon          template.URL
	Style         template.CSS
	Script        template.JS
	Chapters      []chapter
	Paper         layout.Page
	Audit         *auditOverview
}

func newFile(title string) *file {
	style, script := asset("app.css"), asset("app.js")
	return &file{
		Title: title,
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'",
			digest(style), digest(script)),
		Icon:  template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(asset("icon.svg")))),
		Style: template.CSS(style), Script: template.JS(script),
	}
}

func (f *file) write(w io.Writer) error {
	var html bytes.Buffer
	if err := templates().ExecuteTemplate(&html, "file", f); err != nil {
		return err
	}
	_, err := html.WriteTo(w)
	return err
}

// digest names inline text in a content security policy, as a browser reads it.
func digest(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (s *study) chapter(ctx context.Context, st *store.Store) (chapter, error) {
	c := chapter{overview: s.overview(report.AllTasks)}
	c.Sharded = slices.ContainsFunc(s.cells, func(c *report.Cell) bool { return c.Setting == sim.Sharded && c.Drop != nil })
	isMain := func(m *report.Model, series *report.Series) bool { return series == m.Main() }
	diagnosed, err := diagnose.Build(ctx, st, s.Run, diagnose.Options{Keep: isMain})
	if err != nil {
		return c, err
	}
	byModel := make(map[string]*findings)
	for _, d := range diagnosed.Diagnoses {
		byModel[d.Model] = s.findingsOf(d)
	}
	if c.Findings = s.findingsOf(diagnosed.Pooled); len(s.Models) == 1 {
		c.Findings = byModel[s.Models[0].Name]
	}
	var ranked []*report.Model
	for _, standing := range compare.Rank(s.Models, report.AllTasks) {
		if ranked = append(ranked, standing.Model); c.Board != nil {
			c.Models = append(c.Models, profile{s.summary(standing.Model), byModel[standing.Model.Name]})
		}
	}
	for _, p := range s.examples(ranked) {
		conversation, err := st.Conversation(ctx, p.ID)
		if err != nil {
			return c, err
		}
		sp, err := s.withCounterpart(ctx, st, conversation, p.cell, markup.Markdown)
		if err != nil {
			return c, err
		}
		c.Examples = append(c.Examples, sp)
	}
	return c, nil
}

// examples picks a few failures on different instructions: as far as it can, of
// different models and tasks, and the best models first.
func (s *study) examples(ranked []*report.Model) (picked []*play) {
	var candidates []*play
	for _, m := range ranked {
		for _, f := range m.Failing {
			if p := s.playOfFailure(m, f); p != nil {
				candidates = append(candidates, p)
			}
		}
		for _, series := range []*report.Series{m.Main(), m.Benchmarks()} {
			if series != nil {
				candidates = append(candidates, s.worstOf(series)...)
			}
		}
	}
	for _, alike := range []func(a, b *play) bool{
		func(a, b *play) bool { return a.cell.Model == b.cell.Model || a.cell.Task == b.cell.Task },
		func(a, b *play) bool { return a.cell.Model == b.cell.Model || a.instruction == b.instruction },
		func(a, b *play) bool { return a.instruction == b.instruction },
	} {
		for _, p := range candidates {
			if len(picked) < maxExamples && !slices.ContainsFunc(picked, func(q *play) bool { return alike(p, q) }) {
				picked = append(picked, p)
			}
		}
	}
	return picked
}

// worstOf returns a failure of each of a series' cells. A benchmark is one cell,
// so it gives its worst few.
func (s *study) worstOf(series *report.Series) (worst []*play) {
	for i, c := range series.Cells {
		if p := s.example(series.Cells[i : i+1]); p != nil {
			worst = append(worst, p)
		}
		if c.Benchmark == nil {
			continue
		}
		var scored []*play
		for n := range s.plays[c] {
			if p := &s.plays[c][n]; p.scored() {
				scored = append(scored, p)
			}
		}
		slices.SortStableFunc(scored, func(a, b *play) int { return cmp.Compare(a.score, b.score) })
		worst = append(worst, scored[:min(len(scored), maxExamples)]...)
	}
	return worst
}
