package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

// A check finds one kind of weakness. It returns what is wrong with a cell, or "".
type check struct {
	find   func(*Cell) string
	advice string
}

var checks = []check{
	{unscored, "Figures rest on the scored conversations alone; the same run command plays the rest."},
	{void, "The simulated user spoiled them, so they have no score and are not played again; astray view lists them."},
	{neverEnded, "A model that stalls can cause that: read some, and raise max_turns if they were getting on."},
	{leftRole, "Try another --user-model."},
	{overLimit, "The model may be looping; if it needs that many calls, raise max_tool_calls."},
	{unsure, "The rules' best guess was scored; astray view lists them, and --judge-model settles those that were hard to read."},
	{unsureBeyondJudge, "The best guess was scored; astray view lists them, to be read by hand."},
	{unsureOfJury, "Where the judges disagree, their majority or mean was scored; astray view lists them, " +
		"and astray judge check shows whom to trust."},
	{doubtfulTurns, "The figures by turn and by challenge use the best guess there; --judge-model settles most."},
	{cutOff, "A reply that hits the token limit may hide a right answer; raise --max-tokens."},
	{manyRightEarly, "A lucky guess can end a conversation so; --play-all sends every shard, and scores the last answer."},
	{doubtfulGain, "The gain is not shown until that doubt is settled."},
	{replaced, "The simulated user misbehaved there, and the shard's own text was sent instead."},
	{refused, "A setting such as the temperature was left out of those requests, so it may not be as stated."},
	{reworded, "That part of the loss comes from the wording of the shards, not from the turns."},
	{inexactBaseline, "No full cell was run under the same conditions, so the drop includes that difference."},
	{noPercent, "There is no percentage drop there, and that over all tasks leaves it out."},
}

// The percentages of a cell's conversations above which a warning is given.
const (
	muchUnsure = 10
	muchCutOff = 5
	manyEarly  = 2
)

// maxListed bounds the cells that a warning names.
const maxListed = 4

// warnings lists what a reader should know before trusting the model's figures.
func warnings(m *Model) []string {
	all := []string{}
	if warning := otherModel(m); warning != "" {
		all = append(all, warning)
	}
	for _, c := range m.Cells {
		if k := c.condition(); !k.Imported && k.SelfJudge() != "" && !slices.Contains(all, k.SelfJudgeWarning()) {
			all = append(all, k.SelfJudgeWarning())
		}
	}
	for _, p := range m.Precision {
		if p.State != store.PrecisionReached {
			all = append(all, p.String())
		}
	}
	for _, check := range checks {
		var found []string
		for _, c := range m.Cells {
			if problem := check.find(c); problem != "" {
				found = append(found, when(c.Setting != sim.Script, c.Task+" ")+c.Label+": "+problem)
			}
		}
		if len(found) > maxListed {
			found = append(found[:maxListed-1], fmt.Sprintf("likewise in %d more cells", len(found)-maxListed+1))
		}
		if len(found) > 0 {
			all = append(all, strings.Join(found, "; ")+". "+check.advice)
		}
	}
	if i := slices.IndexFunc(m.Cells, func(c *Cell) bool { return c.anError != "" }); i >= 0 {
		all = append(all, "One of the errors: "+safetext.Line(m.Cells[i].anError, 300))
	}
	return all
}

func unscored(c *Cell) string {
	return when(c.Errors+c.Unfinished > 0, c.Scored())
}

func void(c *Cell) string {
	text := above(0, c.Void, c.Conversations+c.Void, "conversations are void")
	if n := len(c.AllVoid); n > 0 {
		text += ", among them every run of " + safetext.Line(c.AllVoid[0].Instruction.TaskID, 60)
		text += when(n > 1, " and of "+number.Plural(n-1, "more case"))
	}
	return text
}

func neverEnded(c *Cell) string {
	return above(0, c.NeverEnded, c.Conversations+c.Void, "users never ended the conversation")
}

func leftRole(c *Cell) string {
	return above(0, c.LeftRole, c.Conversations+c.Void, "users left their role")
}

func overLimit(c *Cell) string {
	return when(c.OverLimit > 0, number.Plural(c.OverLimit, "turn")+" ran into the limit on tool calls")
}

func (c *Cell) asksJudge() bool { return c.Task != "checkpoints" && c.Task != "world" }

// JudgeWouldHelp reports whether the cell has no judge, and its task would ask one.
func (c *Cell) JudgeWouldHelp() bool {
	return c.condition().Judge == "" && c.asksJudge()
}

func (c *Cell) hasJury() bool {
	return len(c.condition().Judges()) > 1 && c.asksJudge()
}

func unsure(c *Cell) string { return when(c.JudgeWouldHelp(), manyUnsure(c)) }

func unsureBeyondJudge(c *Cell) string {
	return when(!c.JudgeWouldHelp() && !c.hasJury(), manyUnsure(c))
}

func unsureOfJury(c *Cell) string { return when(c.hasJury(), manyUnsure(c)) }

func manyUnsure(c *Cell) string {
	return above(muchUnsure, c.Unsure, c.Conversations, "verdicts are unsure")
}

func cutOff(c *Cell) string {
	return above(muchCutOff, c.CutOffConversations, c.Conversations, "conversations rest on a reply that was cut off")
}

func manyRightEarly(c *Cell) string {
	if c.condition().Imported {
		return ""
	}
	return above(manyEarly, c.RightEarly, c.Conversations, "conversations ended on a right answer before the last shard")
}

func doubtfulGain(c *Cell) string {
	if g := c.Gain; g != nil && g.Points.Low > 0 && !g.Helps() {
		return fmt.Sprintf("gains %s points, or %s if the doubtful conversations without the remedy count as right",
			g.Points.Value.Text(1), g.PointsBeyondDoubt.Text(1))
	}
	return ""
}

func replaced(c *Cell) string { return above(0, c.Replaced, c.Replies, "user turns were replaced") }

func refused(c *Cell) string {
	return above(0, c.Refused, c.Replies, "requests had a setting refused")
}

// above words part of whole, if it is more than the given percentage.
func above(percent, part, whole int, what string) string {
	if 100*part <= percent*whole {
		return ""
	}
	return fmt.Sprintf("%s of %s %s (%s)", number.Thousands(part), number.Thousands(whole), what, share(part, whole))
}

func share(part, whole int) string {
	if 0 < part && 100*part < whole {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(whole, 1)))
}

// minKept is the percentage of full that a sound sharding keeps in concat.
const minKept = 80

func reworded(c *Cell) string {
	if d := c.Control; d != nil && d.Lost() && d.Kept().Value < minKept {
		return fmt.Sprintf("keeps only %s%% of %s", d.Kept().Value.Text(0), d.Baseline)
	}
	return ""
}

func inexactBaseline(c *Cell) string {
	if c.Baseline == nil || c.condition().Imported {
		return ""
	}
	differences := Differences(c.Baseline, c)
	if c.Baseline.Remedy != transcript.NoRemedy {
		differences = append(differences, "remedy "+c.Baseline.Remedy)
	}
	if len(differences) == 0 {
		return ""
	}
	return fmt.Sprintf("compared with %s at %s", c.Baseline.Setting, strings.Join(differences, ", "))
}

func noPercent(c *Cell) string {
	if d := c.Drop; d != nil && d.Points.Value.Known() && !d.Percent.Value.Known() {
		return fmt.Sprintf("the score in %s cannot be told from 0", d.Baseline)
	}
	return ""
}
