package viewer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/diagnose"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/viewer/chart"
)

// maxPooled is the most multi-turn conversations of several models that a page
// diagnoses together. More would keep it waiting, and then each model has plenty.
const maxPooled = 5000

// An analysis is one chart of a diagnosis.
type analysis struct {
	key, title, caption string
	unit                string
	open                bool
	label               string // the format of a bin's
	bins                []diagnose.Bin
}

func analysesOf(d *diagnose.Diagnosis) []analysis {
	var causes, bloat []diagnose.Bin
	for _, c := range d.Causes {
		causes = append(causes, c.Bin)
	}
	for _, g := range d.Bloat {
		if g.Label = "attempt " + g.Label; g.Label == "attempt right" {
			g.Label = "right answers"
		}
		bloat = append(bloat, g.Bin)
	}
	return []analysis{
		{"cause", "Why conversations failed", "Share of the failed conversations, by rule.", "%", false, "%s", causes},
		{"first", "Premature answers", "Score, by the share of the shards known at the first attempt.", "", false, "%s known", d.FirstAttempt},
		{"recovery", "Recovery", "Share that end right, by what came before the last shard.", "%", false, "after %s", d.Recovery.Bins},
		{"verbosity", "Verbosity", "Score of an instruction's runs, by the length of their replies.", "", false, "%s", d.Verbosity.Bins},
		{"bloat", "Answer bloat", "Length of the answer, in characters.", "", true, "%s", bloat},
		{"citations", "Citations by turn", "Share of the last answer's citations.", "%", true, "turn %s", d.Citations},
		{"recall", "Lost middle turns", "Share of a turn's facts that a failed last reply uses.", "%", false, "%s turn", d.Recall},
	}
}

func kindKey(kind transcript.Kind) string { return "kind-" + string(kind) }

func kindName(kind transcript.Kind) string { return strings.ReplaceAll(string(kind), "_", " ") }

// binOf returns the bin that an address names as KEY:LABEL, and says what it is.
func binOf(d *diagnose.Diagnosis, name string) (diagnose.Bin, string) {
	for _, a := range analysesOf(d) {
		for _, b := range a.bins {
			if name == a.key+":"+b.Label {
				return b, a.title + ": " + fmt.Sprintf(a.label, b.Label)
			}
		}
	}
	for _, t := range d.Turns {
		for kind, b := range t.Kinds {
			if name == kindKey(kind)+":"+t.Label {
				return b, "Turn " + t.Label + ": " + kindName(kind)
			}
		}
	}
	return diagnose.Bin{}, name
}

// A findings is a diagnosis, set for reading.
type findings struct {
	Facts    []string
	Verdicts []string
	Advice   []string
	Charts   []chart.Chart
	Losses   table
	Unknown  []string
}

func (s *study) findingsOf(d *diagnose.Diagnosis) *findings {
	if d == nil {
		return nil
	}
	among, who := filterOf(d.Identity), s.ShortName(d.Model)
	if d.Series == nil {
		among, who = filter{}, "all models together"
	}
	href := func(key, label string) string {
		f := among
		f.Among = key + ":" + label
		return s.url("/conversations", f)
	}
	view := &findings{
		Facts:  []string{who, d.Label, number.Thousands(d.Failed) + " of " + number.Plural(d.Conversations, "conversation") + " failed"},
		Advice: d.Advice, Unknown: d.Unknown,
		Losses: table{Caption: d.LossesTitle(), Keys: 1, Head: []string{"instruction", "full", d.Label, "failed"}},
	}
	if d.Unscored > 0 {
		view.Facts = append(view.Facts, number.Thousands(d.Unscored)+" unscored and left out")
	}
	if d.Void > 0 {
		view.Facts = append(view.Facts, number.Thousands(d.Void)+" void and left out")
	}
	for _, f := range d.Findings {
		view.Verdicts = append(view.Verdicts, f.Text)
	}
	if len(d.Findings) == 0 && len(d.Advice) > 0 {
		view.Verdicts, view.Advice = d.Advice[:1], d.Advice[1:]
	}
	for _, a := range analysesOf(d) {
		c := chart.Chart{Title: a.title, Caption: a.caption, Unit: a.unit, Open: a.open}
		for _, b := range a.bins {
			label, to := fmt.Sprintf(a.label, b.Label), href(a.key, b.Label)
			c.Rows = append(c.Rows, chart.Row{
				Label: label, Note: fmt.Sprintf("%s%s · n = %s", b.Value.Text(0), a.unit, number.Thousands(b.Count)), Href: to,
				Marks: []chart.Mark{{Interval: b.Interval, Class: "multi", Href: to, Title: label + ": " + b.Text(1)}},
			})
		}
		view.Charts = append(view.Charts, c)
	}
	view.Charts = drawn(append(view.Charts, kindsChart(d.Turns, href))...)
	for _, l := range d.Losses {
		f := among
		f.Task, f.Instruction, f.Outcome, f.Setting = l.Task, l.TaskID, failed, d.Label
		var first string
		if len(l.Failed) > 0 {
			first = s.url(conversationPath(l.Failed[0]), f)
		}
		view.Losses.add(figure{Text: l.TaskID, Small: l.Task, Href: first, Class: "name"}, figureOf(l.Full.Text(1), ""),
			figureOf(l.Own.Text(1), ""), figure{Text: number.Thousands(len(l.Failed)), Href: s.url("/conversations", f)})
	}
	view.Losses = view.Losses.trim()
	return view
}

func kindsChart(turns []diagnose.Turn, href func(key, label string) string) chart.Chart {
	c := chart.Chart{Title: "Kinds of reply", Caption: "Share of the replies at each turn.", Unit: "%"}
	for _, t := range turns {
		row := chart.Row{Label: "turn " + t.Label, Note: "n = " + number.Thousands(t.Replies)}
		var left stats.Number
		for _, kind := range transcript.Kinds {
			if b, ok := t.Kinds[kind]; ok {
				row.Marks = append(row.Marks, chart.Mark{
					Interval: stats.Interval{Value: b.Value, Low: left, High: left + b.Value}, Shape: chart.Bar,
					Class: kindKey(kind), Key: kindName(kind), Title: kindName(kind) + ": " + b.Text(0), Href: href(kindKey(kind), t.Label),
				})
				left += b.Value
			}
		}
		c.Rows = append(c.Rows, row)
	}
	return c
}

func multiTurnSeries(m *report.Model) []*report.Series {
	return slices.DeleteFunc(slices.Clone(m.Series), func(s *report.Series) bool { return !diagnose.Covers(s.Setting) })
}

// poolable reports whether a page may diagnose the study's models together.
func (s *study) poolable() bool {
	var mains []*report.Series
	var conversations int
	for _, m := range s.Models {
		if main := m.Main(); main != nil {
			mains, conversations = append(mains, main), conversations+report.Total(main.Cells).Conversations
		}
	}
	treatments := each(mains, func(s *report.Series) string { return string(s.Setting) + "+" + s.Remedy })
	return len(mains) > 1 && len(treatments) == 1 && conversations <= maxPooled
}

// diagnosed returns the diagnosis of the filter's model and setting, by default its
// main one; or with no model, that of all together. It may be nil.
func (r *visit) diagnosed(s *study) (*diagnose.Diagnosis, error) {
	model, label := r.filter.Model, r.filter.Setting
	var wanted *report.Series
	if model != "" {
		m, err := s.model(model)
		if err != nil {
			return nil, err
		}
		wanted = m.Main()
		if label != "" {
			all := multiTurnSeries(m)
			i := slices.IndexFunc(all, func(s *report.Series) bool { return s.Label == label })
			if i < 0 {
				return nil, nil
			}
			wanted = all[i]
		}
	}
	if wanted == nil && (model != "" || !s.poolable()) {
		return nil, nil
	}
	keep := func(m *report.Model, series *report.Series) bool {
		return series == wanted || wanted == nil && series == m.Main()
	}
	key := fmt.Sprintf("%s %q %q", keyOf(s.stored), model, label)
	return r.diagnoses.get(r, key, func(ctx context.Context, st *store.Store) (*diagnose.Diagnosis, error) {
		found, err := diagnose.Build(ctx, st, s.Run, diagnose.Options{Keep: keep})
		switch {
		case err != nil:
			return nil, err
		case wanted == nil || len(found.Diagnoses) == 0:
			return found.Pooled, nil
		}
		return found.Diagnoses[0], nil
	})
}

func (r *visit) diagnosis() (page, error) {
	s, err := r.study()
	if err != nil {
		return page{}, err
	}
	var all string
	if s.poolable() {
		all = "All models together"
	}
	var settings []choice
	if r.filter.Model != "" || all == "" {
		m, err := s.model(r.filter.Model)
		if err != nil {
			return page{}, err
		}
		r.filter.Model = m.Name
		labels := each(multiTurnSeries(m), func(s *report.Series) string { return s.Label })
		if len(labels) > 0 && !slices.Contains(labels, r.filter.Setting) { // it may be left from another model
			r.filter.Setting = m.Main().Label
		}
		if len(labels) > 1 {
			settings = append(settings, choose("setting", "Setting", "", r.filter.Setting, labels, nil))
		}
	}
	d, err := r.diagnosed(s)
	return page{template: "diagnosis", Title: "Diagnosis of " + s.Name, Data: struct {
		Run      string
		Choices  []choice
		Findings *findings
	}{s.Name, append([]choice{s.modelChoice(all, r.filter.Model)}, settings...), s.findingsOf(d)}}, err
}

// bin returns the part of a diagnosis to which the filter keeps, and says what it is.
func (r *visit) bin(s *study) (diagnose.Bin, string, error) {
	d, err := r.diagnosed(s)
	if d == nil {
		return diagnose.Bin{}, r.filter.Among, err
	}
	b, name := binOf(d, r.filter.Among)
	return b, name, nil
}
