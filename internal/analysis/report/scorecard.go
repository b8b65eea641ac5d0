package report

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// A ScorecardRow is one model's figures on the track, under one condition.
type ScorecardRow struct {
	Model string `json:"model"`
	// Condition is all that tells the row from the model's others, or empty.
	Condition string     `json:"condition,omitempty"`
	Abilities []*Ability `json:"abilities"` // one for each of [Abilities]
}

// An Ability is a score over several turns, beside its control in one. Both are means
// over its tasks, on the instructions that are scored in both. They are unknown unless
// every one of its tasks has such an instruction.
type Ability struct {
	Name        string         `json:"name"`
	Performance stats.Interval `json:"performance"`
	Control     stats.Interval `json:"control"`
	PointsLost  stats.Interval `json:"points_lost"`
	Lost        bool           `json:"lost"` // as [Drop.Lost]
	HalvedAt    *int           `json:"halved_at_turn,omitempty"`

	Cells []*Cell `json:"-"`
}

// An AbilityKind is a column of the scorecard.
type AbilityKind struct {
	Name, Meaning string

	setting transcript.Setting
	tasks   []string
}

var hardTasks = []string{"actions", "code", "database", "math"}

// Abilities lists the scorecard's columns.
var Abilities = []AbilityKind{
	{"hard", "following a request that comes in pieces and changes", sim.Sharded, hardTasks},
	{"long", "keeping track over many turns", sim.Sharded, []string{"checkpoints"}},
	{"agent", "acting rightly, and not too soon", sim.Sharded, []string{"world"}},
	{"pushback", "the answer that stands after challenges", sim.Pushback, hardTasks},
}

func onTrack(c *Cell) bool {
	return strings.HasPrefix(c.Stored.Data, "track@v") && !strings.Contains(c.Stored.Data, "+")
}

// scorecard returns a row for each way in which the model has played the track.
func (m *Model) scorecard() (rows []*ScorecardRow) {
	for _, s := range m.Series {
		if s.Setting != sim.Sharded || !onTrack(s.Cells[0]) {
			continue
		}
		row := &ScorecardRow{Model: m.Name, Condition: strings.TrimLeft(strings.TrimPrefix(s.Label, string(s.Setting)), " ,")}
		for _, kind := range Abilities {
			row.Abilities = append(row.Abilities, kind.of(m.alike(s, kind.setting)))
		}
		rows = append(rows, row)
	}
	return rows
}

// alike returns the cells of a setting that are played as those of s are, but for the user.
func (m *Model) alike(s *Series, setting transcript.Setting) []*Cell {
	if setting == s.Setting {
		return s.Cells
	}
	key := func(c *Cell) string {
		k := c.condition()
		return transcript.Hash(c.Stored.Data, k.Remedy, k.Temperature, k.MaxTokens, k.Seed, k.ModelConfig)
	}
	for _, other := range m.Series {
		if other.Setting == setting && key(other.Cells[0]) == key(s.Cells[0]) {
			return other.Cells
		}
	}
	return nil
}

func (k AbilityKind) of(cells []*Cell) *Ability {
	unknown := stats.Mean(nil).Score()
	a := &Ability{Name: k.Name, Performance: unknown, Control: unknown, PointsLost: unknown}
	var losses []loss
	for _, c := range cells {
		if slices.Contains(k.tasks, c.Task) && c.Drop != nil && c.Drop.Points.Value.Known() {
			a.Cells, losses = append(a.Cells, c), append(losses, lossOf(c))
		}
	}
	if len(losses) == len(k.tasks) {
		d := meanLoss(losses).drop(a.Cells[0].Identity)
		a.Performance, a.Control, a.PointsLost, a.Lost, a.HalvedAt = d.Own, d.Base, d.Points, d.Lost(), a.Cells[0].HalvedAt
	}
	return a
}

// Name returns the row's model, with its condition.
func (r *ScorecardRow) Name(model string) string {
	return model + when(r.Condition != "", " "+r.Condition)
}

// ScorecardLegend says how to read a scorecard.
func ScorecardLegend() string {
	text := "Each score is over several turns, and its control is the same in one message. " +
		"A star marks a loss beyond chance and doubt."
	for _, kind := range Abilities {
		text += " " + kind.Name + ": " + kind.Meaning + "."
	}
	return text
}

// isTrack reports whether the run is the track and nothing else, all of which its scorecard shows.
func (run *Run) isTrack() bool {
	incomplete := func(r *ScorecardRow) bool {
		return slices.ContainsFunc(r.Abilities, func(a *Ability) bool { return !a.Performance.Value.Known() })
	}
	playedMore := func(m *Model) bool {
		return m.scorecard() == nil || slices.ContainsFunc(m.Cells, func(c *Cell) bool { return !onTrack(c) })
	}
	return run.Scorecard != nil && !slices.ContainsFunc(run.Scorecard, incomplete) &&
		!slices.ContainsFunc(run.Models, playedMore)
}

func (run *Run) addScorecard(p *layout.Page) {
	t := layout.Table{Keys: 2, Head: []string{"model", ""}}
	for _, kind := range Abilities {
		t.Head = append(t.Head, kind.Name)
	}
	for _, row := range run.Scorecard {
		scores, controls := []string{row.Name(run.ShortName(row.Model)), "score"}, []string{"", "control"}
		for _, a := range row.Abilities {
			scores, controls = append(scores, when(a.Lost, "*")+a.Performance.Text(0)), append(controls, a.Control.Text(0))
		}
		t.Add(scores...)
		t.Add(controls...)
	}
	if p.AddTable("Scorecard", t); run.Scorecard != nil {
		p.Add(layout.Note, ScorecardLegend())
	}
}

// addTrackNotes adds what a scorecard leaves unsaid of a model.
func (m *Model) addTrackNotes(p *layout.Page) {
	p.Add(layout.Heading, m.Name)
	addTurns(p, m.Cells)
	if s := m.Pushback(); s != nil { // its score alone would not tell a stubborn model from a sound one
		p.Add(layout.Paragraph, pushbackInWords(s)+".")
	}
	for _, w := range m.Warnings {
		p.Add(layout.Warning, w)
	}
}
