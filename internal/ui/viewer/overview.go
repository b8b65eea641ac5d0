package viewer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/compare"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
	"github.com/astray-eval/astray/internal/ui/viewer/chart"
)

// A heading opens the page of a run or of a model.
type heading struct {
	Above  link
	Title  string
	Facts  []string
	Counts report.Counts
	Live   bool
}

func (s *study) heading() heading {
	h := heading{Above: link{Text: "Run"}, Title: s.Name, Counts: s.Counts}
	if len(s.Models) == 1 {
		h.Above.Text, h.Title = "Run "+s.Name, s.ShortName(s.Models[0].Name)
	} else {
		h.Facts = append(h.Facts, number.Plural(len(s.Models), "model"))
	}
	h.Facts = append(h.Facts, number.Plural(len(tasksOf(s.cells)), "task"), number.Plural(len(s.instructions), "instruction"),
		s.Counts.Scored(), s.stored.Played.Format("2 January 2006"))
	return h
}

// An overview is a leaderboard, or the summary of a run's only model.
type overview struct {
	Heading   heading
	Scorecard *scorecard
	Board     *board
	Summary   *summary
	Footnotes layout.Page
}

func (s *study) overview(task string) overview {
	o := overview{Heading: s.heading(), Scorecard: s.scorecard(), Footnotes: s.Footnotes()}
	if len(s.Models) == 1 {
		o.Summary = s.summary(s.Models[0])
	} else if len(s.Models) > 1 {
		o.Board = s.board(task)
	}
	return o
}

func (r *visit) overview() (page, error) {
	s, err := r.study()
	if err != nil {
		return page{}, err
	}
	if task := r.filter.Task; task != "" && !slices.Contains(tasksOf(s.cells), task) {
		return page{}, missingf("the run %s has no task %q", s.Name, task)
	}
	o := s.overview(cmp.Or(r.filter.Task, report.AllTasks))
	o.Heading.Live = r.playing(s)
	return page{template: "overview", Title: s.Name, Data: o}, nil
}

func (r *visit) modelPage() (page, error) {
	s, m, err := r.model()
	if err != nil {
		return page{}, err
	}
	h := heading{Above: link{Text: "Run " + s.Name, Href: s.url("/", filter{})}, Title: s.ShortName(m.Name), Counts: report.Total(m.Cells)}
	h.Facts = []string{number.Plural(len(tasksOf(m.Cells)), "task"), h.Counts.Scored()}
	h.Live = r.playing(s)
	return page{template: "overview", Title: h.Title, Data: overview{Heading: h, Summary: s.summary(m)}}, nil
}

// model returns the model that the address names, or the run's first.
func (r *visit) model() (*study, *report.Model, error) {
	s, err := r.study()
	if err != nil {
		return nil, nil, err
	}
	m, err := s.model(r.filter.Model)
	if err != nil {
		return nil, nil, err
	}
	r.filter.Model = m.Name
	return s, m, nil
}

// A board sets models side by side.
type board struct {
	Tasks    []link
	Table    table
	Notes    []string
	Charts   []chart.Chart
	NoBands  bool
	ByTask   []table
	Remedies *remedies
}

func (s *study) board(task string) *board {
	b := &board{Remedies: s.remediesOf(s.Models, task)}
	var lines []line
	b.Table, lines = s.leaderboard(task, true)
	b.Notes = caveatsOf(lines)
	lines = slices.DeleteFunc(lines, line.ofBenchmarks)
	b.Charts = drawn(s.fallChart(lines), s.bandChart(lines))
	b.NoBands = len(b.Charts) == 1
	if headlines := s.headlineCharts(task); len(headlines) > 0 {
		b.Charts, b.Notes = append(b.Charts, headlines...), append(b.Notes, recordMeanNote)
	}
	tasks := tasksOf(s.cells)
	if len(tasks) < 2 {
		return b
	}
	b.Tasks = []link{{"All tasks", s.url("/", filter{}), task == report.AllTasks}}
	for _, name := range tasks {
		b.Tasks = append(b.Tasks, link{name, s.url("/", filter{Task: name}), name == task})
		if task == report.AllTasks {
			t, _ := s.leaderboard(name, false)
			t.Caption = name
			b.ByTask = append(b.ByTask, t)
		}
	}
	slices.SortStableFunc(b.ByTask, func(x, y table) int { return len(y.Rows) - len(x.Rows) }) // tables of a height stand together
	return b
}

// leaderboard ranks the models that have played the task.
func (s *study) leaderboard(task string, withCost bool) (table, []line) {
	var lines []line
	var standings []compare.Standing
	var mostTasks int
	for _, standing := range compare.Rank(s.Models, task) {
		if l := lineOf(s.ShortName(standing.Model.Name), standing.Model, task); len(l.scores()) > 0 {
			lines, standings, mostTasks = append(lines, l), append(standings, standing), max(mostTasks, l.tasks())
		}
	}
	heads, figures := figureHeads(lines), s.figures
	if multiTurnName(lines) == string(sim.Benchmark) {
		heads, figures = s.benchmarkColumns(lines)
	}
	t := table{Keys: 2, Head: slices.Concat([]string{"rank", "model"}, heads, []string{"cost"}), Sortable: true}
	for i, l := range lines {
		m := standings[i].Model
		var asides []string
		if l.multi != nil && l.multi.Label != multiTurnName(lines) {
			asides = append(asides, l.multi.Label)
		}
		if l.multi != nil && l.tasks() < mostTasks {
			asides = append(asides, fmt.Sprintf("%d of %d tasks", l.tasks(), mostTasks))
		}
		if len(m.Warnings) > 0 && withCost {
			asides = append(asides, number.Plural(len(m.Warnings), "warning"))
		}
		name := figure{Text: l.name, Small: strings.Join(asides, " · "), Href: s.url("/model", filter{Model: m.Name}), Class: "name"}
		var spent figure
		if withCost {
			spent = cost(slices.DeleteFunc(slices.Clone(m.Cells), func(c *report.Cell) bool {
				return task != report.AllTasks && c.Task != task
			}))
		}
		t.add(slices.Concat([]figure{places(standings[i]), name}, figures(l), []figure{spent})...)
	}
	return t.trim(), lines
}

func places(s compare.Standing) figure {
	f := figure{Text: strconv.Itoa(s.Best), Class: "rank"}
	if s.Best == 0 {
		return unknown
	} else if s.Worst > s.Best {
		f.Text += "–" + strconv.Itoa(s.Worst)
	}
	return f
}

func cost(cells []*report.Cell) figure {
	spent := report.Spent(cells)
	if spent.Priced == 0 {
		return unknown
	}
	return figure{Text: report.Cost(spent)}
}

// A summary is all the figures of one model.
type summary struct {
	Name, Verdict string
	Example       link // to a failed conversation, or else to the errors
	Notes         []string
	Tiles         []tile
	Charts        []chart.Chart
	NoBands       bool
	Table         table
	Failing       table
	AllFailing    string // the address of the rest, if there are more
	Turns         []chart.Chart
	Remedies      *remedies
	Sweeps        []chart.Chart
	Warnings      []string
	Figures       layout.Page
}

// A tile is a figure set large.
type tile struct {
	Name, Hint, Class string
	Figure            figure
}

func (s *study) summary(m *report.Model) *summary {
	sum := &summary{
		Name: s.ShortName(m.Name), Verdict: m.Verdict, Warnings: m.Warnings,
		Remedies: s.remediesOf([]*report.Model{m}, report.AllTasks), Sweeps: s.sweepCharts(m),
		Figures: without(m.Page(), layout.Heading, layout.Verdict, layout.Warning, layout.Note),
		Failing: s.failingTable(m), Turns: s.turnCharts(m),
	}
	var lines []line
	for _, task := range tasksOf(m.Cells) {
		if l := lineOf(task, m, task); !l.ofScripts() && len(l.scores()) > 0 {
			lines = append(lines, l)
		}
	}
	all := lineOf("all tasks", m, report.AllTasks)
	if len(lines) > 1 {
		lines = slices.Insert(lines, 0, all)
	}
	sum.Charts = drawn(s.fallChart(lines), s.bandChart(lines))
	sum.NoBands, sum.Notes = len(sum.Charts) == 1, caveatsOf(lines)

	if len(lines) > 1 {
		t := table{Caption: "By task", Keys: 1, Head: append([]string{"task"}, figureHeads(lines)...)}
		for _, l := range lines[1:] {
			name := figure{Text: l.name, Href: s.url("/grid", filter{Model: m.Name, Task: l.name}), Class: "name"}
			t.add(append([]figure{name}, s.figures(l)...)...)
		}
		sum.Table = t.trim()
	}

	sum.Tiles, sum.Example = s.tiles(m, all), s.exampleLink(m, all)
	for _, c := range m.Cells {
		if c.Benchmark != nil {
			sum.Turns = append(sum.Turns, s.benchmarkCharts(c)...)
		}
	}
	sum.Turns = append(sum.Turns, s.pushbackCharts(m)...)
	if m.FailingCases > len(m.Failing) {
		sum.AllFailing = s.url("/conversations", filter{Model: m.Name, Outcome: failed})
	}
	return sum
}

// exampleLink leads to what a reader should see first of what went wrong, if anything did.
func (s *study) exampleLink(m *report.Model, all line) link {
	const text = "Read a failed conversation"
	switch {
	case all.drop() != nil && s.example(all.multi.cells) != nil:
		return link{Text: text, Href: s.exampleURL(all.multi.Identity, all.multi.cells)}
	case len(m.Failing) > 0:
		return link{Text: text, Href: s.failureURL(m.Failing[0])}
	case all.ofBenchmarks() && s.example(all.multi.cells) != nil:
		return link{Text: "Read the worst conversation", Href: s.exampleURL(all.multi.Identity, all.multi.cells)}
	case report.Total(m.Cells).Errors > 0:
		return link{Text: "Read the errors", Href: s.url("/conversations", filter{Model: m.Name, Outcome: errored})}
	}
	return link{}
}

// tiles returns a model's main figures. The line is that of all its tasks.
func (s *study) tiles(m *report.Model, all line) (tiles []tile) {
	hints := map[*score]string{
		all.full: "the request in one message", all.concat: "its pieces in one message", all.multi: "its pieces turn by turn",
	}
	if all.multi != nil && all.multi.Setting == sim.Pushback {
		hints[all.multi] = "after eight challenges"
	}
	for _, sc := range all.scores() {
		if !sim.SettingOf(sc.Setting).Scripts {
			tiles = append(tiles, tile{sc.Label, hints[sc], settingClass(sc.Identity), s.performance(sc)})
		}
	}
	if d := all.drop(); d != nil {
		hint := "against " + string(d.Baseline)
		if d.Lost() {
			hint = "lost " + hint
		} else if d.Points.Low > 0 {
			hint += ", and in doubt"
		}
		tiles = append(tiles, tile{"drop", hint, "", s.dropFigure(all)})
	}
	if sc := scoreOf(m.Scripts(), report.AllTasks); sc != nil {
		tiles = append(tiles, tile{sc.Label, "runs that pass every check", settingClass(sc.Identity), s.performance(sc)})
	}
	for _, c := range m.Cells {
		if c.Benchmark != nil {
			tiles = append(tiles, s.benchmarkTile(c))
		}
	}
	tiles = append(tiles, s.pushbackTiles(m)...)
	if best := bestRemedy(m); best != nil {
		hint := "closes " + best.Gain.GapClosed.Value.Text(0) + "% of the gap"
		tiles = append(tiles, tile{best.Label, hint, "remedy", figureOf(best.Drop.Own.Text(1), s.listURL(best.Identity))})
	}
	count := func(n int, name, hint, outcome string) {
		if href := s.url("/conversations", filter{Model: m.Name, Outcome: outcome}); n > 0 {
			tiles = append(tiles, tile{name, hint, "", figure{Text: number.Thousands(n), Href: href}})
		}
	}
	total := report.Total(m.Cells)
	count(total.Doubtful, "in doubt", "unsure or cut off", unsure)
	count(total.Errors, "errors", "conversations with no score", errored)
	count(total.Void, void, "spoiled by the simulated user", void)
	if spent := cost(m.Cells); spent != unknown {
		tiles = append(tiles, tile{"cost", "for " + number.Plural(report.Spent(m.Cells).Calls, "call"), "", spent})
	}
	return tiles
}

// bestRemedy returns the series whose remedy closes most of the gap, or nil if
// none clearly gains anything.
func bestRemedy(m *report.Model) (best *report.Series) {
	for _, s := range m.Series {
		gains := s.Remedy != transcript.NoRemedy && s.Gain != nil && s.Gain.Helps() && s.Gain.GapClosed.Value.Known()
		if gains && s.Drop != nil && (best == nil || s.Gain.GapClosed.Value > best.Gain.GapClosed.Value) {
			best = s
		}
	}
	return best
}
