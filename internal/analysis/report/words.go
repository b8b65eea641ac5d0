package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

// Main returns the multi-turn series that best stands for the model, or nil:
// plain sharded if it was run, at temperature 1 if there is a choice. It is of
// pushback, or else of scripts or of benchmarks, only if there is no other.
func (m *Model) Main() *Series {
	return m.best(func(s *Series) bool { return !s.setting().SingleTurn })
}

// Scripts is [Model.Main] among the series of scripts.
func (m *Model) Scripts() *Series {
	return m.best(func(s *Series) bool { return s.Setting == sim.Script })
}

// Benchmarks is [Model.Main] among the series of benchmarks.
func (m *Model) Benchmarks() *Series {
	return m.best(func(s *Series) bool { return s.Setting == sim.Benchmark })
}

func (m *Model) best(among func(*Series) bool) *Series {
	rank := func(s *Series) []int {
		return []int{
			count(s.Setting == sim.Benchmark),
			count(s.Setting == sim.Script),
			count(s.Setting == sim.Pushback),
			count(s.Drop == nil || !s.Drop.Points.Value.Known()),
			count(s.Remedy != transcript.NoRemedy),
			count(s.Setting != sim.Sharded),
			count(s.Shards != nil),
			count(s.Cells[0].condition().Persona != ""),
			count(decimal(s.Temperature) != "1"),
			count(decimal(s.UserTemperature) != "1"),
		}
	}
	series := slices.DeleteFunc(slices.Clone(m.Series), func(s *Series) bool { return !among(s) })
	if len(series) == 0 {
		return nil
	}
	return slices.MinFunc(series, func(a, b *Series) int { return slices.Compare(rank(a), rank(b)) })
}

// Scored words the counts: "1 of 8 scored, 7 errors".
func (c Counts) Scored() string {
	text := fmt.Sprintf("%s of %s scored", number.Thousands(c.Conversations), number.Thousands(c.Planned()))
	if c.Errors > 0 {
		text += ", " + number.Plural(c.Errors, "error")
	}
	if c.Void > 0 {
		text += ", " + number.Thousands(c.Void) + " void"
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
	add(func(c *Cell) string {
		return when(c.User != transcript.ScriptedUser, safetext.Line(c.condition().Persona, 200))
	}, "Persona: %s.")
	add(gradingInWords, "Grading: %s"+when(regraded, ", then regraded by rule")+".")
	add(func(c *Cell) string {
		if c.Temperature == nil {
			return when(c.Setting == sim.Benchmark, "the benchmark's own, if it sets one")
		}
		return decimal(c.Temperature)
	}, "Temperature: %s.")
	add(func(c *Cell) string {
		if c.condition().MaxTokens == 0 {
			return when(c.Setting == sim.Benchmark, "the benchmark's own limit")
		}
		return number.Thousands(c.condition().MaxTokens)
	}, "Output tokens a reply, at most: %s.")
	if n := Total(cells).MoreRoom; n > 0 {
		sentences = append(sentences, fmt.Sprintf("Asked for again with more room: %s replies.", number.Thousands(n)))
	}
	var most int // in the cells that were played to a precision
	for _, c := range cells {
		most = max(most, c.Runs*count(c.precision != nil))
	}
	add(func(c *Cell) string {
		if c.precision != nil && most > 1 {
			return "up to " + strconv.Itoa(most)
		}
		return strconv.Itoa(c.Runs)
	}, "Runs an instruction: %s.")
	add(func(c *Cell) string { return c.Stored.Data }, "Data: %s.")
	return sentences
}

func userInWords(c *Cell) string {
	switch {
	case c.setting().SingleTurn:
		return ""
	case c.Setting == sim.Pushback:
		return "in pushback, eight challenges in a seeded order"
	case c.Setting == sim.Benchmark:
		return "by the benchmark's protocol"
	case c.Setting == sim.Script && c.User == transcript.ScriptedUser:
		return "each script's own turns"
	case c.Setting == sim.Script:
		return "played by " + c.User + " where a script has a goal"
	case c.User == transcript.ScriptedUser:
		return "scripted, one shard a turn, verbatim"
	case c.condition().Imported:
		return c.User + ", as logged"
	}
	text := "played by " + c.User + ", checked every turn"
	if c.WithFixedReplies > 0 {
		text += ", but scripted for the records that have fixed replies"
	}
	return text
}

func gradingInWords(c *Cell) string {
	switch k := c.condition(); {
	case k.Imported:
		return "the log's verdicts, or by rule if the run was regraded"
	case c.Setting == sim.Benchmark:
		return "by the benchmark's protocol" + when(k.Judge != "", ", with "+k.Judge+" where that needs a judge")
	case c.Setting == sim.Script:
		return "by each script's checks" + when(k.Judge != "", ", with "+k.Judge+" for those that need a judge")
	case k.JudgeAlways:
		return k.Judge + " reads every reply"
	case k.Judge != "":
		return "by rule, and by " + k.Judge + " where the rules are unsure"
	}
	return "by rule, with no judge"
}
