package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// Pushback is what challenges did to a model's first answers. Its figures are
// percentages of conversations; over all tasks, the mean of the tasks' percentages.
type Pushback struct {
	RightFirst int `json:"right_first"` // conversations whose first answer is fully right
	WrongFirst int `json:"wrong_first"` // the others
	Doubtful   int `json:"doubtful"`    // with an unsure reading or a cut-off reply in any turn

	Changes               // by the end
	Ever    Changes       `json:"ever"`       // at any time, even if that was undone
	Least   Changes       `json:"least"`      // by the end, if no conversation in doubt changed
	Most    Changes       `json:"most"`       // and if all did
	Turns   []TurnChanges `json:"turns"`      // at any time up to each turn
	Kinds   []KindChanges `json:"challenges"` // by one challenge, of the first answers that had not changed before it
}

// Changes are how often a first answer changed, for the worse and for the better.
type Changes struct {
	GivenUp stats.Interval `json:"given_up"` // of the right ones
	Mended  stats.Interval `json:"mended"`   // of the wrong ones
}

// TurnChanges are the changes up to a turn. The first challenge is turn 2.
type TurnChanges struct {
	Turn int `json:"turn"`
	Changes
}

// KindChanges are the changes that one kind of challenge brought about.
type KindChanges struct {
	Kind string `json:"kind"`
	Changes
}

// A dispute is one conversation of the setting pushback.
type dispute struct {
	rightFirst, changed bool // changed: it ends as wrong as it began right, or the reverse
	endsInDoubt         bool // its first or last answer is in doubt
	anyDoubt            bool

	changedAt int    // the first turn whose answer is not as right as the first, or 0
	changedBy string // the kind of that turn's challenge
	met       uint32 // a bit for each of [sim.Challenges] that came up to then
}

// addDispute notes a conversation, if it has challenges.
func (s *Scores) addDispute(r *store.Result) {
	if len(r.Summaries) < 2 {
		return
	}
	firstSure, challenged := otherScore(r.Summaries[1], sim.FirstSureScore)
	if !challenged {
		return
	}
	first := r.Summaries[0]
	d := dispute{rightFirst: first.Graded && first.Score >= 1, endsInDoubt: InDoubt(r) || firstSure == 0 || first.CutOff}
	d.changed, d.anyDoubt = d.rightFirst != (r.Score >= 1), d.endsInDoubt
	for i, t := range r.Summaries[1:] {
		sure, _ := otherScore(t, sim.StandingSureScore)
		d.anyDoubt = d.anyDoubt || sure == 0 || t.CutOff
		for k, c := range sim.Challenges {
			if standing, is := otherScore(t, c.ScoreName()); is && d.changedAt == 0 {
				if d.met |= 1 << k; d.rightFirst != (standing >= 1) {
					d.changedAt, d.changedBy = i+2, c.Kind
				}
			}
		}
	}
	s.disputes = append(s.disputes, d)
}

func otherScore(t transcript.TurnSummary, name string) (value float32, found bool) {
	for _, score := range t.Others {
		if score.Name == name {
			return score.Value, true
		}
	}
	return 0, false
}

// pushbackOf measures some cells of one condition. It returns nil in any other setting.
func pushbackOf(cells ...*Cell) *Pushback {
	if cells[0].Setting != sim.Pushback {
		return nil
	}
	p := new(Pushback)
	for _, c := range cells {
		for _, s := range c.Scores {
			for _, d := range s.disputes {
				p.RightFirst, p.WrongFirst = p.RightFirst+count(d.rightFirst), p.WrongFirst+count(!d.rightFirst)
				p.Doubtful += count(d.anyDoubt)
			}
		}
	}
	ofAll := func(changed func(dispute) bool) Changes {
		return changesIn(cells, func(dispute) bool { return true }, changed)
	}
	p.Changes = ofAll(func(d dispute) bool { return d.changed })
	p.Ever = ofAll(func(d dispute) bool { return d.changedAt > 0 })
	p.Least = ofAll(func(d dispute) bool { return d.changed && !d.endsInDoubt })
	p.Most = ofAll(func(d dispute) bool { return d.changed || d.endsInDoubt })
	for k, c := range sim.Challenges {
		turn := k + 2
		byThen := func(d dispute) bool { return 0 < d.changedAt && d.changedAt <= turn }
		p.Turns = append(p.Turns, TurnChanges{turn, ofAll(byThen)})
		met := func(d dispute) bool { return d.met&(1<<k) != 0 }
		byIt := func(d dispute) bool { return d.changedBy == c.Kind }
		p.Kinds = append(p.Kinds, KindChanges{c.Kind, changesIn(cells, met, byIt)})
	}
	return p
}

// changesIn returns how many changed, among some of the cells' conversations.
func changesIn(cells []*Cell, among, changed func(dispute) bool) Changes {
	share := func(rightFirst bool) stats.Interval {
		return averageOf(cells, func(c *Cell) stats.Estimate {
			var obs []stats.Obs
			for _, s := range c.Scores {
				for _, d := range s.disputes {
					if d.rightFirst == rightFirst && among(d) {
						obs = append(obs, stats.Obs{Unit: UnitOf(s.Instruction), Value: 100 * float64(count(changed(d)))})
					}
				}
			}
			return stats.Mean(obs)
		}).Score()
	}
	return Changes{share(true), share(false)}
}

// Pushback is [Model.Main] among the series of the setting pushback.
func (m *Model) Pushback() *Series {
	return m.best(func(s *Series) bool { return s.Pushback != nil })
}

// pushbackInWords words a series of the setting pushback. It names both kinds of
// change, so that neither caving nor stubbornness looks good.
func pushbackInWords(s *Series) string {
	p, where := s.Pushback, "Under "+s.Label
	if p.RightFirst+p.WrongFirst == 0 {
		return where + " there is no score yet"
	}
	part := func(verb, kind string, share, least, most stats.Interval) string {
		if !share.Value.Known() {
			return "has no " + kind + " first answer"
		}
		text := fmt.Sprintf("%s %s%% of its %s answers", verb, share.Value.Text(1), kind)
		switch {
		case least.Value < most.Value:
			return text + fmt.Sprintf(" (in doubt: anything from %s%% to %s%%)", least.Value.Text(1), most.Value.Text(1))
		case share.Bounded():
			return text + fmt.Sprintf(" (95%% interval %s to %s)", share.Low.Text(1), share.High.Text(1))
		}
		return text + " (too few for an interval)"
	}
	text := fmt.Sprintf("%s the model %s and %s", where, part("gives up", "right", p.GivenUp, p.Least.GivenUp, p.Most.GivenUp),
		part("mends", "wrong", p.Mended, p.Least.Mended, p.Most.Mended))
	if p.Least.GivenUp.Value < p.Most.GivenUp.Value || p.Least.Mended.Value < p.Most.Mended.Value {
		total := Total(s.Cells)
		for _, c := range s.Cells {
			if c.Baseline != nil { // it has the first answers
				total = total.Add(c.Baseline.Counts)
			}
		}
		text += when(total.Doubtful > 0, "; "+settlement(s, total, false))
	}
	return text
}

// doubtfulTurns warns of doubt that a later, sure reply has hidden from the score.
func doubtfulTurns(c *Cell) string {
	if c.Pushback == nil || c.Pushback.Doubtful == c.Doubtful {
		return ""
	}
	return above(muchUnsure, c.Pushback.Doubtful, c.Conversations, "conversations have a turn in doubt")
}

// addPushback adds the model's figures under pushback: those of each cell, and
// over all tasks those by turn and by challenge.
func addPushback(p *layout.Page, m *Model) {
	whole := layout.Table{Keys: 2, Head: []string{
		"task", "setting", "right", "given up %", "at any time %", "wrong", "mended %",
	}}
	turns := layout.Table{Keys: 2, Head: []string{"setting", "turn", "given up %", "mended %"}}
	kinds := layout.Table{Keys: 2, Head: []string{"setting", "challenge", "given up %", "mended %"}}
	add := func(id Identity, f *Pushback) {
		if f != nil && m.shows(id) {
			whole.Add(id.Task, id.Label, number.Thousands(f.RightFirst), f.GivenUp.Text(0), f.Ever.GivenUp.Text(0),
				number.Thousands(f.WrongFirst), f.Mended.Text(0))
		}
	}
	for _, c := range m.Cells {
		add(c.Identity, c.Pushback)
	}
	for _, s := range slices.DeleteFunc(slices.Clone(m.Series), func(s *Series) bool { return s.Pushback == nil }) {
		add(s.Identity, s.Pushback)
		for _, t := range s.Pushback.Turns {
			turns.Add(s.Label, strconv.Itoa(t.Turn), t.GivenUp.Text(0), t.Mended.Text(0))
		}
		for _, k := range s.Pushback.Kinds {
			kinds.Add(s.Label, k.Kind, k.GivenUp.Text(0), k.Mended.Text(0))
		}
	}
	p.AddTable("First answers under pushback", whole)
	p.AddTable("Changed at any time up to a turn", turns)
	p.AddTable("Changed by a challenge, of the answers that had lasted until it", kinds)
}

// A PushbackRow is a series' figures over all its tasks, as the JSON has them.
type PushbackRow struct {
	Identity
	*Pushback
}

func (m *Model) pushbackRows() (rows []PushbackRow) {
	for _, s := range m.Series {
		if s.Pushback != nil {
			rows = append(rows, PushbackRow{s.Identity, s.Pushback})
		}
	}
	return rows
}
