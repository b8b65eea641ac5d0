package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
)

const (
	lowScore   = 20 // in full; below it there is little to lose
	smallLoss  = 10 // points; an interval that allows more does not rule out a loss
	muchUnsure = 10 // percent of a cell's conversations
	muchCutOff = 5  // percent of a cell's replies
)

// Main returns the multi-turn series that best stands for the model, or nil:
// plain sharded if it was run, at temperature 1 if there is a choice.
func (m *Model) Main() *Series {
	rank := func(s *Series) []int {
		return []int{
			count(s.Drop == nil || !s.Drop.Points.Value.Known()),
			count(s.Remedy != transcript.NoRemedy),
			count(s.Setting != sim.Sharded),
			count(s.Shards != nil),
			count(decimal(s.Temperature) != "1"),
			count(decimal(s.UserTemperature) != "1"),
		}
	}
	multiTurn := slices.DeleteFunc(slices.Clone(m.Series), func(s *Series) bool { return s.setting().SingleTurn })
	if len(multiTurn) == 0 {
		return nil
	}
	return slices.MinFunc(multiTurn, func(a, b *Series) int { return slices.Compare(rank(a), rank(b)) })
}

// verdict says in one sentence what the model's figures mean.
func verdict(m *Model) string {
	total := Total(m.Cells)
	sentence := finding(m.Main(), total)
	if total.Conversations < total.Planned() {
		sentence += fmt.Sprintf(" (%s)", total.Scored())
	}
	return sentence + "."
}

func finding(s *Series, total Counts) string {
	switch {
	case total.Conversations == 0:
		return "There is no score yet"
	case s == nil:
		return "No multi-turn setting was run, so there is no loss to measure: add sharded to --setting"
	case s.setting().Baseline == "":
		return fmt.Sprintf("The model scores %s in %s", s.Performance.Text(1), s.Label)
	case s.Drop == nil:
		return fmt.Sprintf("There is nothing to measure a loss against: add %s to --setting", s.setting().Baseline)
	case !s.Drop.Points.Value.Known():
		return fmt.Sprintf("There are too few runs to tell: no instruction is scored in both %s and %s", s.Drop.Baseline, s.Label)
	}
	d := s.Drop
	scores := fmt.Sprintf("%s in %s and %s in %s", d.Base.Value.Text(1), d.Baseline, d.Own.Value.Text(1), s.Label)
	bounds := fmt.Sprintf("95%% interval %s to %s", d.Points.Low.Text(1), d.Points.High.Text(1))
	switch {
	case d.Points.Low > 0:
		share := ""
		if d.Percent.Value.Known() {
			share = fmt.Sprintf(", a drop of %s%%", d.Percent.Value.Text(0))
		}
		return fmt.Sprintf("The model gets lost over several turns: it scores %s, losing %s points (%s)%s", scores, d.Points.Value.Text(1), bounds, share)
	case d.Points.High < 0:
		return fmt.Sprintf("The model does better over several turns: it scores %s, gaining %s points (95%% interval %s to %s)",
			scores, (-d.Points.Value).Text(1), (-d.Points.High).Text(1), (-d.Points.Low).Text(1))
	case !d.Points.Bounded() && d.Base.Value >= lowScore:
		return fmt.Sprintf("There are too few runs to tell: the model scores %s, but an interval needs %d instructions or groups of them, and there are only %d",
			scores, stats.MinUnits, d.Units)
	case !d.Points.Bounded():
		return fmt.Sprintf("There are too few runs to tell, and the model scores too low in %s to tell anyway: %s", d.Baseline, scores)
	case d.Base.Value < lowScore && d.Points.High > d.Base.Value/4, !d.Percent.Value.Known():
		return fmt.Sprintf("The model scores too low in %s to tell whether it gets lost (%s): try easier data or a stronger model",
			d.Baseline, scores)
	case d.Points.High > smallLoss:
		return fmt.Sprintf("There are too few runs to tell whether the model gets lost: it scores %s, and the loss could be anything from %s to %s points, which more instructions would narrow",
			scores, d.Points.Low.Text(1), d.Points.High.Text(1))
	}
	return fmt.Sprintf("The model shows no clear loss over several turns: it scores %s, and any loss is likely under %s points", scores, d.Points.High.Text(1))
}

// Scored words the counts: "1 of 8 scored, 7 errors".
func (c Counts) Scored() string {
	text := fmt.Sprintf("%s of %s scored", number.Thousands(c.Conversations), number.Thousands(c.Planned()))
	if c.Errors > 0 {
		text += ", " + number.Plural(c.Errors, "error")
	}
	if c.Unfinished > 0 {
		text += ", " + number.Thousands(c.Unfinished) + " unfinished"
	}
	return text
}

// protocol says how the cells were played and graded.
func protocol(cells []*Cell, regraded bool) []string {
	sentences := []string{}
	add := func(of func(*Cell) string, format string) {
		if values := slices.DeleteFunc(distinct(cells, of), func(v string) bool { return v == "" }); len(values) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, strings.Join(values, "; ")))
		}
	}
	add(userInWords, "User: %s.")
	add(gradingInWords, "Grading: %s"+when(regraded, ", then regraded by rule")+".")
	add(func(c *Cell) string {
		if c.Temperature == nil {
			return ""
		}
		return decimal(c.Temperature)
	}, "Temperature: %s.")
	add(func(c *Cell) string {
		if c.condition().MaxTokens == 0 {
			return ""
		}
		return number.Thousands(c.condition().MaxTokens)
	}, "Output tokens a reply, at most: %s.")
	add(func(c *Cell) string { return strconv.Itoa(c.Runs) }, "Runs an instruction: %s.")
	add(func(c *Cell) string { return c.Stored.Data }, "Data: %s.")
	return sentences
}

func userInWords(c *Cell) string {
	switch {
	case c.setting().SingleTurn:
		return ""
	case c.User == transcript.ScriptedUser:
		return "scripted, one shard a turn, verbatim"
	case c.condition().Imported:
		return c.User + ", as logged"
	}
	return "played by " + c.User + ", checked every turn"
}

func gradingInWords(c *Cell) string {
	switch k := c.condition(); {
	case k.Imported:
		return "the log's verdicts, or by rule if the run was regraded"
	case k.JudgeAlways:
		return k.Judge + " reads every reply"
	case k.Judge != "":
		return "by rule, and by " + k.Judge + " where the rules are unsure"
	}
	return "by rule, with no judge"
}
