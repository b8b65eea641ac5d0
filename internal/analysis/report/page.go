package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// Page lays the report out for reading.
func (r *Report) Page() layout.Page {
	var p layout.Page
	for _, run := range r.Runs {
		p.Addf(layout.Title, "Run %s: %s", run.Name, run.Counts.Scored())
		run.addScorecard(&p)
		track := run.isTrack()
		for _, m := range run.Models {
			if track {
				m.addTrackNotes(&p)
			} else {
				m.addTo(&p)
			}
		}
		if track {
			p.Add(layout.Note, "astray view and --format json have the figures of each task.")
		} else if len(run.Models) > 1 {
			p.Add(layout.Heading, "Models side by side")
			p.AddTable("", modelsTable(run.Models))
			p.AddTable("", run.BenchmarksTable())
		}
		p = append(p, run.Footnotes()...)
	}
	if r.Paper != nil {
		r.Paper.addTo(&p)
	}
	return p
}

// Page returns the model's part of [Report.Page].
func (m *Model) Page() (p layout.Page) {
	m.addTo(&p)
	return p
}

// Footnotes returns the run's usage and protocol, as [Report.Page] has them.
func (run *Run) Footnotes() (p layout.Page) {
	p.AddTable("", usageTable(run.Spend))
	run.addNotes(&p)
	return p
}

// Page returns the paper's part of [Report.Page].
func (p *Paper) Page() (page layout.Page) {
	p.addTo(&page)
	return page
}

func (m *Model) addTo(p *layout.Page) {
	p.Add(layout.Heading, m.Name)
	p.AddTable("", scoresTable(m.Cells))
	p.AddTable("Spread over the runs of an instruction", spreadTable(m.Cells))
	addTurns(p, m.Cells)
	addBenchmarks(p, m.Cells)
	for _, base := range distinct(m.Series, func(s *Series) transcript.Setting { return s.setting().Baseline }) {
		p.AddTable("Loss against "+string(base), dropsTable(m, base))
	}
	addPushback(p, m)
	addSweeps(p, m)
	p.AddTable("Remedies, against none; extras are for each turn", remediesTable(m))
	p.AddTable(m.FailingTable())
	if len(m.Failing) > 0 {
		p.Addf(layout.Note, "To read one, run astray view and open /conversations/%d.", m.Failing[0].Conversation)
	}
	p.Add(layout.Verdict, m.Verdict)
	for _, figure := range m.Precision {
		if figure.State == store.PrecisionReached { // the others are among the warnings
			p.Add(layout.Paragraph, figure.String())
		}
	}
	for _, w := range m.Warnings {
		p.Add(layout.Warning, w)
	}
}

func scoresTable(cells []*Cell) layout.Table {
	k := commonK(cells)
	t := layout.Table{Keys: 2, Head: []string{
		"task", "setting", "scored", "errors", "void", "unsure", "cut off", "performance", fmt.Sprintf("pass^%d", k),
	}}
	total := Total(cells)
	for _, c := range cells {
		scored := number.Thousands(c.Conversations)
		if c.Conversations < c.Planned() {
			scored += " of " + number.Thousands(c.Planned())
		}
		t.Add(c.Task, c.Label, scored, number.Thousands(c.Errors),
			when(total.Void > 0, number.Thousands(c.Void)), when(total.Unsure > 0, number.Thousands(c.Unsure)),
			when(total.CutOffConversations > 0, number.Thousands(c.CutOffConversations)),
			c.Performance.Text(1), when(k > 1, c.Pass(k).Text(0)))
	}
	return t
}

// commonK returns the largest k whose pass^k every scored cell has.
func commonK(cells []*Cell) int {
	depths := slices.DeleteFunc(distinct(cells, func(c *Cell) int { return c.Depth }), func(n int) bool { return n == 0 })
	switch len(depths) {
	case 0:
		return 0
	case 1:
		return depths[0]
	}
	return min(slices.Min(depths), maxK)
}

func spreadTable(cells []*Cell) layout.Table {
	t := layout.Table{Keys: 2, Head: []string{"task", "setting", "runs", "aptitude", "unreliability"}}
	for _, c := range cells {
		if c.Depth >= MinRuns && !c.setting().Scripts { // of a pass or a failure, pass^k says more
			t.Add(c.Task, c.Label, number.Thousands(c.Depth), c.Aptitude.Text(1), c.Unreliability.Text(1))
		}
	}
	return t
}

// dropsTable lists the drops against one baseline, and as their control, the share that concat keeps.
func dropsTable(m *Model, base transcript.Setting) layout.Table {
	t := layout.Table{Keys: 2, Head: []string{"task", "setting", "points lost", "beyond doubt", "drop %", "concat keeps %"}}
	controls := rows(m, func(c *Cell) *Drop { return c.Control }, func(s *Series) *Drop { return s.Control })
	against := func(drops []*Drop) []*Drop {
		return slices.DeleteFunc(drops, func(d *Drop) bool { return d.Baseline != base })
	}
	drops, controls := against(m.Drops()), against(controls)
	doubt := slices.ContainsFunc(drops, func(d *Drop) bool { return d.PointsBeyondDoubt.Value < d.Points.Value })
	for _, d := range drops {
		if !m.shows(d.Identity) {
			continue
		}
		kept := ""
		if i := slices.IndexFunc(controls, d.controlledBy); i >= 0 {
			kept = controls[i].Kept().Text(0)
		}
		t.Add(d.Task, d.Label, d.Points.Text(1), when(doubt, d.PointsBeyondDoubt.Text(1)), d.Percent.Text(1), kept)
	}
	for _, d := range controls {
		shown := slices.ContainsFunc(drops, func(drop *Drop) bool { return drop.controlledBy(d) })
		if !shown && m.shows(d.Identity) {
			t.Add(d.Task, d.Label+" (control)", d.Points.Text(1), "", "", d.Kept().Text(0))
		}
	}
	return t
}

func (d *Drop) controlledBy(c *Drop) bool {
	return c.Setting == sim.Concat && c.Remedy == transcript.NoRemedy && c.Task == d.Task &&
		c.Variant == d.Variant && decimal(c.Temperature) == decimal(d.Temperature)
}

// shows reports whether a row adds to a table: one over a single task does not.
func (m *Model) shows(id Identity) bool {
	return id.Task != AllTasks || slices.ContainsFunc(m.Series, func(s *Series) bool {
		return s.Label == id.Label && len(s.Cells) > 1
	})
}

func remediesTable(m *Model) layout.Table {
	t := layout.Table{Keys: 2, Head: []string{"task", "remedy", "gap closed %", "points gained", "calls", "tokens", "seconds"}}
	for _, r := range m.Remedies() {
		if m.shows(r.Identity) {
			t.Add(r.Task, strings.TrimPrefix(r.Label, "sharded + "), r.GapClosed.Text(0), r.Points.Text(1),
				Signed(r.ExtraCalls, 2), Signed(r.ExtraTokens, 0), Signed(r.ExtraSeconds, 2))
		}
	}
	return t
}

// modelsTable sets each model's main series, over all tasks, beside the others'.
func modelsTable(models []*Model) layout.Table {
	t := layout.Table{Keys: 1, Head: []string{"model", "scored", "full", "multi-turn", "points lost", "drop %", "scripts"}}
	var labels []string
	for _, m := range models {
		if s := m.Main(); s != nil && s.Drop != nil && !slices.Contains(labels, s.Label) {
			labels = append(labels, s.Label)
		}
	}
	if len(labels) == 1 {
		t.Head[3] = labels[0]
	}
	for _, m := range models {
		name, figures := m.Name, make([]string, 5)
		if s := m.Main(); s != nil && s.Drop != nil {
			d := s.Drop
			name += when(len(labels) > 1, " ("+s.Label+")")
			figures = []string{d.Base.Value.Text(1), d.Own.Value.Text(1), d.Points.Text(1), d.Percent.Text(1), ""}
		} else if m.Scripts() == nil {
			continue
		}
		if s := m.Scripts(); s != nil {
			figures[4] = s.Performance.Text(1)
		}
		total := Total(m.Cells)
		scored := number.Thousands(total.Conversations) + " of " + number.Thousands(total.Planned())
		t.Add(append([]string{name, when(total.Conversations < total.Planned(), scored)}, figures...)...)
	}
	return t
}

func usageTable(s transcript.Spend) layout.Table {
	t := layout.Table{Keys: 1, Head: []string{"usage", "calls", "input tokens", "output tokens", "USD"}}
	add := func(role string, u chat.Usage) {
		if u.Calls > 0 {
			t.Add(role, number.Thousands(u.Calls), partly(u.Metered, u.Calls, number.Thousands(u.InputTokens)),
				partly(u.Metered, u.Calls, number.Thousands(u.OutputTokens)), partly(u.Priced, u.Calls, dollars(u.USD)))
		}
	}
	add("model", s.Model)
	add("user", s.User)
	add("judge", s.Judge)
	if len(t.Rows) > 1 {
		add("total", s.Total())
	}
	return t
}

// partly words a sum that is known of only some calls.
func partly(known, calls int, sum string) string {
	switch {
	case known >= calls:
		return sum
	case known == 0:
		return "unknown"
	}
	return "at least " + sum
}

func dollars(usd float64) string {
	if 0 < usd && usd < 0.0001 {
		return "<0.0001"
	}
	if 0 < usd && usd < 1 {
		return fmt.Sprintf("%.4f", usd)
	}
	return fmt.Sprintf("%.2f", usd)
}

func (run *Run) addNotes(p *layout.Page) {
	if n := len(run.Skipped); n > 0 {
		const most = 10
		var listed []string
		for _, reason := range run.Skipped[:min(n, most)] {
			listed = append(listed, safetext.Line(reason, 400))
		}
		p.Addf(layout.Warning, "%s left out: %s%s",
			number.Plural(n, "record"), strings.Join(listed, "; "), when(n > most, "; --format json lists all"))
	}
	if len(run.Models) == 0 {
		return
	}
	notes := slices.Clone(run.Protocol)
	var versions []string
	for _, name := range slices.Sorted(maps.Keys(run.Versions)) {
		versions = append(versions, name+" "+run.Versions[name])
	}
	if len(versions) > 0 {
		notes = append(notes, "Versions: "+strings.Join(versions, ", ")+".")
	}
	p.Add(layout.Note, strings.Join(notes, " "))
	scale := "Scores are out of 100"
	if len(run.BenchmarksTable().Rows) > 0 {
		scale = "A benchmark's figures are on its own scale, and performance is the mean of its records out of 100"
	}
	p.Addf(layout.Note, "%s. Brackets hold 95%% intervals, which need %d instructions or groups.", scale, stats.MinUnits)
}

// Signed writes a change with its sign.
func Signed(n stats.Number, decimals int) string {
	text := n.Text(decimals)
	return when(n > 0 && strings.Trim(text, "0.") != "", "+") + text
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
