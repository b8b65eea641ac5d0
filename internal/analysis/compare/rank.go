package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/data"
)

// A Standing is the places that a model may hold, counting from 1: those that
// are left by the models clearly above it and clearly below it. Both are 0 if
// it has no multi-turn score.
type Standing struct {
	Model       *report.Model
	Best, Worst int
}

// Rank orders models by performance in their main multi-turn setting, in one
// task or in [report.AllTasks]. Each two are compared on the instructions that
// both have scored. Models with the same places are in the order of their names.
func Rank(models []*report.Model, task string) []Standing {
	var ranked, unranked []Standing
	var cells [][]*report.Cell
	for _, m := range models {
		var own []*report.Cell
		s := m.Main()
		if task == "script" {
			s = m.Scripts()
		} else if slices.Contains(data.BenchmarkTasks, task) {
			s = m.Benchmarks()
		}
		if s != nil {
			own = slices.DeleteFunc(slices.Clone(s.Cells), func(c *report.Cell) bool {
				return len(c.Scores) == 0 || task != report.AllTasks && c.Task != task
			})
		}
		if len(own) == 0 {
			unranked = append(unranked, Standing{Model: m})
			continue
		}
		ranked, cells = append(ranked, Standing{Model: m}), append(cells, own)
	}
	for i := range ranked {
		ranked[i].Best, ranked[i].Worst = 1, len(ranked)
	}
	for i := range ranked {
		for j := range i {
			switch lead(cells[i], cells[j]).Sign(len(ranked) - 1) {
			case 1:
				ranked[i].Worst--
				ranked[j].Best++
			case -1:
				ranked[i].Best++
				ranked[j].Worst--
			}
		}
	}
	slices.SortFunc(ranked, func(a, b Standing) int {
		return cmp.Or(cmp.Compare(a.Best+a.Worst, b.Best+b.Worst), cmp.Compare(a.Best, b.Best),
			strings.Compare(a.Model.Name, b.Model.Name))
	})
	return append(ranked, unranked...)
}

// lead estimates how far one series is ahead of another, over their common tasks.
func lead(ahead, behind []*report.Cell) stats.Estimate {
	var parts []stats.Estimate
	for _, a := range ahead {
		for _, b := range behind {
			if a.Task == b.Task && a.Setting == b.Setting {
				rows := report.Common(a, b)
				score := func(column int) stats.Estimate { return report.Column(rows, column, report.Scores.Performance) }
				parts = append(parts, score(0).Sub(score(1)))
			}
		}
	}
	return stats.Average(parts...)
}
