package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// A TurnRate is how often a turn passes all its checks: for each instruction, the
// share of its runs that reach the turn, and then the mean of those shares.
type TurnRate struct {
	Turn         int            `json:"turn"`         // from 1
	Instructions int            `json:"instructions"` // that reach the turn, and have a check on it
	Performance  stats.Interval `json:"performance"`
}

// A TurnRange is the rate of some turns together, from its Turn to Last.
type TurnRange struct {
	TurnRate
	Last   int
	Lowest TurnRate // of the turns in it
}

// Label returns "3", or "11–20".
func (r TurnRange) Label() string {
	if r.Last == r.Turn {
		return strconv.Itoa(r.Turn)
	}
	return fmt.Sprintf("%d–%d", r.Turn, r.Last)
}

// A turnCount counts the runs of an instruction in which one turn was checked.
type turnCount struct{ checked, passed int32 }

func (s *Scores) addTurns(turns []transcript.TurnSummary) {
	for i, t := range turns {
		if passed, checked := Checks(t); checked {
			s.turns = append(s.turns, make([]turnCount, max(i+1-len(s.turns), 0))...)
			s.turns[i].checked++
			s.turns[i].passed += int32(count(passed))
		}
	}
}

// Checks reports whether a turn passed its checks, and whether it has any.
func Checks(t transcript.TurnSummary) (passed, checked bool) {
	for _, score := range t.Others {
		if score.Name == transcript.ChecksScore {
			return score.Value >= 1, true
		}
	}
	return false, false
}

// measureTurns sets the rate of each turn that has checks.
func (c *Cell) measureTurns() {
	if c.Setting == sim.Benchmark { // it has formulas of its own
		return
	}
	var last int
	for _, s := range c.Scores {
		last = max(last, len(s.turns))
	}
	for turn := 1; turn <= last; turn++ {
		if rate := c.rate(turn, turn); rate.Instructions > 0 {
			c.Turns = append(c.Turns, rate)
		}
	}
}

func (c *Cell) rate(first, last int) TurnRate {
	var obs []stats.Obs
	for _, s := range c.Scores {
		var checked, passed float64
		for _, t := range s.turns[min(first-1, len(s.turns)):min(last, len(s.turns))] {
			checked, passed = checked+float64(t.checked), passed+float64(t.passed)
		}
		if checked > 0 {
			obs = append(obs, stats.Obs{Unit: UnitOf(s.Instruction), Value: 100 * passed / checked})
		}
	}
	return TurnRate{first, len(obs), stats.Mean(obs).Score()}
}

const maxTurnRanges = 10

// TurnRanges returns the cell's Turns in a few rows: each alone, or if they are
// many, in ranges. It returns none for a setting of one turn.
func (c *Cell) TurnRanges() (ranges []TurnRange) {
	if c.setting().SingleTurn || c.Setting == sim.Benchmark || len(c.Turns) == 0 {
		return nil
	}
	for turns := range slices.Chunk(c.Turns, (len(c.Turns)-1)/maxTurnRanges+1) {
		last := turns[len(turns)-1].Turn
		lowest := slices.MinFunc(turns, func(a, b TurnRate) int {
			return cmp.Compare(a.Performance.Value, b.Performance.Value)
		})
		ranges = append(ranges, TurnRange{c.rate(turns[0].Turn, last), last, lowest})
	}
	return ranges
}

// LowestInWords names the turn that passes least, if the range would hide it.
func (r TurnRange) LowestInWords() string {
	lowest := r.Lowest.Performance.Value
	return when(r.Last > r.Turn && lowest < r.Performance.Value, fmt.Sprintf("%s at turn %d", lowest.Text(1), r.Lowest.Turn))
}

// addTurns plots the cells' rates by turn, and says when they have halved.
func addTurns(p *layout.Page, cells []*Cell) {
	t := layout.Table{Keys: 3, Head: []string{"task", "setting", "turn", "instructions", "passed %", "", "lowest"}}
	for _, c := range cells {
		for _, r := range c.TurnRanges() {
			t.Add(c.Task, c.Label, r.Label(), number.Thousands(r.Instructions), r.Performance.Text(1),
				when(c.HasCurve(), bar(r.Performance.Value)), r.LowestInWords())
		}
	}
	p.AddTable("Turns that pass their checks", t)
	for _, c := range cells {
		if text := c.HalvingInWords(); text != "" {
			p.Add(layout.Paragraph, text)
		}
	}
}

// bar draws a score from 0 to 100.
func bar(score stats.Number) string {
	const width = 20
	filled := int(math.Round(float64(score) * width / 100))
	return strings.Repeat("█", filled) + strings.Repeat("·", width-filled)
}
