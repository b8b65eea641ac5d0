package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/benchmark"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// keepTurns keeps a copy of a conversation's summaries, for a benchmark's formulas.
func (s *Scores) keepTurns(r *store.Result) {
	turns := slices.Clone(r.Summaries)
	for i := range turns {
		turns[i].Others = slices.Clone(turns[i].Others)
	}
	if s.byRun == nil {
		s.byRun = make(map[int][]transcript.TurnSummary)
	}
	s.byRun[r.Number] = turns
}

// benchmark returns the one that the cell plays, or nil. A cell of controls has none.
func (c *Cell) benchmark() *benchmark.Benchmark {
	if b := benchmark.Find(c.Task); b != nil && b.Name == c.Task && c.Setting == sim.Benchmark {
		return b
	}
	return nil
}

// measureBenchmarks gives the cells of benchmarks their own figures.
func measureBenchmarks(ctx context.Context, st *store.Store, run int64, cells []*Cell) error {
	records := make(map[int64][]byte)
	for _, b := range distinct(cells, (*Cell).benchmark) {
		if b == nil {
			continue
		}
		err := st.EachRecordWith(ctx, run, b.Name, func(id int64, record []byte) error {
			records[id] = slices.Clone(record)
			return nil
		})
		if err != nil {
			return err
		}
	}
	played := func(c *Cell) (all []benchmark.Played) {
		for _, s := range c.Scores {
			all = append(all, benchmark.Played{Record: records[s.Instruction.ID], Runs: s.byRun})
		}
		return all
	}
	for _, c := range cells {
		b := c.benchmark()
		if b == nil {
			continue
		}
		var controls []benchmark.Played
		for _, other := range cells {
			if other.Task == b.Controls && other.Stored.ConditionID == c.Stored.ConditionID && other.Stored.Data == c.Stored.Data {
				controls = played(other)
			}
		}
		figures, err := b.Measure(played(c), controls)
		if err != nil {
			return err
		}
		c.Benchmark, c.Headline, c.Metrics = figures, figures.All[0].Name, make(map[string]stats.Interval)
		for _, f := range figures.All {
			c.Metrics[f.Name] = f.Interval
		}
		for _, t := range figures.Turns {
			c.Turns = append(c.Turns, TurnRate{t.Number, t.Dialogues, t.Score})
		}
	}
	return nil
}

// addBenchmarks adds a table of each benchmark's own figures.
func addBenchmarks(p *layout.Page, cells []*Cell) {
	for _, c := range cells {
		if c.Benchmark == nil {
			continue
		}
		t := layout.Table{Keys: 1, Head: []string{"metric", "dialogues", "value"}}
		for _, f := range c.Benchmark.All {
			if strings.Count(f.Name, "/turn/") == 0 { // each category's turns would be too many rows
				t.Add(strings.Replace(f.Name, "/", " ", 1), number.Thousands(f.Dialogues), f.Text())
			}
		}
		p.AddTable("The figures of "+c.BenchmarkLabel(), t)
	}
}

// BenchmarkLabel is the cell's label with the benchmark's name for the setting's.
func (c *Cell) BenchmarkLabel() string {
	return c.Task + strings.TrimPrefix(c.Label, string(sim.Benchmark))
}

// BenchmarksTable sets the models' headline figures side by side.
func (run *Run) BenchmarksTable() layout.Table {
	t := layout.Table{Keys: 3, Head: []string{"benchmark", "metric", "model", "dialogues", "value"}}
	for _, m := range run.Models {
		for _, c := range m.Cells {
			if c.Benchmark != nil {
				f := c.Benchmark.All[0]
				t.Add(c.BenchmarkLabel(), f.Name, m.Name, number.Thousands(f.Dialogues), f.Text())
			}
		}
	}
	slices.SortStableFunc(t.Rows, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	return t
}

// benchmarksInWords gives each benchmark's headline, and says if the figure cannot be
// set beside the published ones.
func benchmarksInWords(m *Model) (sentences []string) {
	judged := false
	for _, c := range m.Cells {
		if c.Benchmark == nil {
			continue
		}
		b, headline := c.benchmark(), c.Benchmark.All[0]
		text := fmt.Sprintf("On %s the model's %s is %s of %.4g", c.BenchmarkLabel(), headline.Name, headline.Text(), headline.Best)
		if !headline.Value.Known() {
			text = fmt.Sprintf("On %s the model has no %s", c.BenchmarkLabel(), headline.Name)
		}
		if n := c.Benchmark.Dialogues; n != b.Dialogues {
			text += fmt.Sprintf(", from %s where the original has %s", number.Plural(n, "dialogue"), number.Thousands(b.Dialogues))
		}
		text += when(strings.Contains(c.Stored.Data, ",changed"), ", on files that are not the original's")
		if b.Challenged {
			text += fmt.Sprintf("; it counts only the %s whose first answer was right", number.Plural(headline.Dialogues, "dialogue"))
			// A wrong first answer is scored after one call, and a right one after nine.
			text += when(c.Errors+c.Unfinished > 0,
				". Such dialogues are the likeliest to lack a score, so for now its accuracy may be too low")
		}
		if i := slices.IndexFunc(c.Benchmark.All, func(f benchmark.Figure) bool { return f.Name == benchmark.Loss }); i >= 0 {
			text += "; against its single-turn controls it loses " + c.Benchmark.All[i].Text()
		}
		sentences, judged = append(sentences, text), judged || b.Judged
	}
	if judged {
		sentences = append(sentences, "The judge's prompts are astray's own, so a judged score is not the published one")
	}
	if sentences == nil && slices.ContainsFunc(m.Cells, func(c *Cell) bool { return c.Setting == sim.Benchmark }) {
		return []string{"Only a benchmark's controls were played"}
	}
	return sentences
}
