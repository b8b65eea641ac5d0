package report

import (
	"cmp"
	"encoding/csv"
	"io"
	"strconv"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// writeCSV writes a row for each cell. What is unknown is empty.
func writeCSV(w io.Writer, r *Report) error {
	rows := [][]string{recordOf(new(Cell), r.Paper).names}
	for _, c := range r.Cells {
		rows = append(rows, recordOf(c, r.Paper).values)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// A record is a row of CSV with its header.
type record struct{ names, values []string }

func recordOf(c *Cell, paper *Paper) (r record) {
	r.text("run", c.Run)
	r.text("model", c.Model)
	r.text("task", c.Task)
	r.text("setting", string(c.Setting))
	r.text("remedy", c.Remedy)
	r.text("user", c.User)
	r.number("temperature", optional(c.Temperature))
	r.number("user_temperature", optional(c.UserTemperature))
	r.number("shards", optional(c.Shards))
	r.text("variant", c.Variant)

	r.count("runs", c.Runs)
	r.count("instructions", c.Instructions)
	r.count("conversations", c.Conversations)
	r.count("errors", c.Errors)
	r.count("unfinished", c.Unfinished)
	r.count("unsure", c.Unsure)
	r.count("replies", c.Replies)
	r.count("cut_off", c.CutOff)
	r.count("refused_settings", c.Refused)
	r.count("replaced_user_turns", c.Replaced)

	r.interval("performance", c.Performance)
	r.interval("aptitude", c.Aptitude)
	r.interval("unreliability", c.Unreliability)
	r.count("k", c.Depth)
	r.interval("pass_k", c.Pass(c.Depth))

	none := stats.Exactly(float64(stats.Unknown))
	drop := cmp.Or(c.Drop, &Drop{Percent: none, Points: none, PointsBeyondDoubt: none})
	r.interval("drop_percent", drop.Percent)
	r.interval("drop_points", drop.Points)
	gain := cmp.Or(c.Gain, &Remedy{
		GapClosed: none, Points: none, PointsBeyondDoubt: none,
		ExtraCalls: stats.Unknown, ExtraTokens: stats.Unknown, ExtraSeconds: stats.Unknown,
	})
	r.interval("gap_closed", gain.GapClosed)
	r.interval("gain_points", gain.Points)
	r.number("extra_calls", gain.ExtraCalls)
	r.number("extra_tokens", gain.ExtraTokens)
	r.number("extra_seconds", gain.ExtraSeconds)

	r.usage("", c.Usage.Usage)
	r.usage("model_", c.Usage.Roles.Model)
	r.usage("user_", c.Usage.Roles.User)
	r.usage("judge_", c.Usage.Roles.Judge)

	r.count("doubtful", c.Doubtful)
	r.count("cut_off_conversations", c.CutOffConversations)
	r.count("right_early", c.RightEarly)
	r.interval("drop_points_beyond_doubt", drop.PointsBeyondDoubt)
	r.interval("gain_points_beyond_doubt", gain.PointsBeyondDoubt)
	r.count("void", c.Void)
	r.count("user_never_ended", c.NeverEnded)
	r.count("user_left_role", c.LeftRole)
	r.count("over_tool_limit", c.OverLimit)
	r.text("headline", c.Headline)
	if headline, ok := c.Metrics[c.Headline]; ok {
		r.interval("metric", headline)
	} else {
		r.interval("metric", none)
	}
	if paper != nil {
		r.number("paper_model", paper.ofModel(c))
		r.number("paper_mean", paper.mean(c.Task, c.Setting))
	}
	return r
}

func (r *record) add(name, value string) {
	r.names, r.values = append(r.names, name), append(r.values, value)
}

func (r *record) text(name, value string) { r.add(name, safetext.Cell(safetext.Terminal(value))) }

func (r *record) count(name string, n int) { r.add(name, strconv.Itoa(n)) }

func (r *record) number(name string, n stats.Number) {
	if n.Known() {
		r.add(name, strconv.FormatFloat(float64(n), 'f', -1, 64))
	} else {
		r.add(name, "")
	}
}

func (r *record) interval(name string, i stats.Interval) {
	r.number(name, i.Value)
	r.number(name+"_low", i.Low)
	r.number(name+"_high", i.High)
}

func (r *record) usage(prefix string, u Usage) {
	r.count(prefix+"calls", u.Calls)
	r.number(prefix+"input_tokens", optional(u.InputTokens))
	r.number(prefix+"output_tokens", optional(u.OutputTokens))
	r.number(prefix+"usd", optional(u.USD))
}

func optional[T int | float64](v *T) stats.Number {
	if v == nil {
		return stats.Unknown
	}
	return stats.Number(*v)
}
