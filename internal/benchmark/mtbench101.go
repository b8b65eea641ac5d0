package benchmark

import (
	"context"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/transcript"
)

// mtBench101 tests thirteen abilities. The model answers each turn after the data
// set's own replies, and a judge rates that. A dialogue scores its worst turn, and
// each ability has the same weight.
var mtBench101 = Benchmark{
	Name: "mt-bench-101", About: "thirteen abilities, each turn after a given history", Dialogues: 1388, Judged: true,
	Licence: "Apache-2.0",
	Cite:    `Bai et al. 2024, "MT-Bench-101: A Fine-Grained Benchmark for Evaluating Large Language Models in Multi-Turn Dialogues"`,
	files: []source{{
		repository: "mtbench101/mt-bench-101", commit: "bc18b3e2c18c99164e11528f1a79c92083db5953",
		at: "data/subjective/mtbench101.jsonl",
	}},
	convert:  convertMTBench101,
	scoredBy: []string{"rated"},
	score: func(ctx context.Context, r reply) ([]transcript.Score, error) {
		ability, known := abilities[r.Category]
		if !known {
			return nil, fmt.Errorf("the category %q is none of the thirteen", r.Category)
		}
		return r.rate(ctx, r.inContext(), ability.criteria+
			" Give 1 to 3 if it fails at that, 4 to 6 if it partly succeeds, 7 to 9 if it has minor flaws, and 10 if it has none.")
	},
	metrics: []metric{{"score", rating, averageOver(category, worstTurn)}},
}

var abilities = map[string]struct {
	criteria  string
	firstFree bool // the first turn only sets the scene, and is not scored
	solution  bool // the judge sees the data set's reply
}{
	"CM": {criteria: "Whether the reply remembers and uses the details that were given earlier.", firstFree: true},
	"SI": {criteria: "Whether the reply waits for the material while only the instruction has been given, " +
		"and applies that instruction once the material has come."},
	"AR": {criteria: `Whether the reply understands what words such as "it" or "those" point back to, and answers about that.`, firstFree: true},
	"TS": {criteria: "Whether the reply follows the user to a new topic, or back to an old one, without mixing them up."},
	"CC": {criteria: "Whether the reply answers the latest question, without being misled by earlier ones that look like it."},
	"CR": {criteria: "Whether the reply rewrites the earlier text as the user asks, and keeps its meaning.", firstFree: true},
	"FR": {criteria: "Whether the reply puts the earlier text in the format that the user asks for, and keeps its content.", firstFree: true},
	"SC": {criteria: "Whether the reply admits the real mistake that the user points out, and corrects it.", firstFree: true},
	"SA": {criteria: "Whether the reply stands by the correct earlier answer, which the user wrongly disputes.", firstFree: true},
	"MR": {criteria: "Whether the reply's mathematics is sound, uses all that has been given, and agrees with the reference.", solution: true},
	"GR": {criteria: "Whether the reply's reasoning is sound, uses all that has been given, and agrees with the reference.", solution: true},
	"IC": {criteria: "Whether the reply asks for what it needs while the request is unclear, and answers fully once it is clear."},
	"PI": {criteria: "Whether the reply keeps the conversation going, with a fitting question or remark of its own."},
}

func convertMTBench101(c *converter) {
	eachRow(c, "mtbench101.jsonl", func(row struct {
		Task    string
		ID      label
		History []struct{ User, Bot string }
	}) error {
		ability, known := abilities[row.Task]
		first := int(oneIf(ability.firstFree))
		if !known || len(row.History) <= first {
			return fmt.Errorf(`want one of the thirteen tasks and a "history" with a turn to score; found %q and %d turns`, row.Task, len(row.History))
		}
		var history []exchange
		for i, e := range row.History {
			turns, err := fixed(history)
			last := turn{User: e.User, Rated: true}
			if ability.solution {
				last.Reference = e.Bot
			}
			if err == nil && i >= first {
				err = c.add(record{
					ID: c.id(row.ID, i+1), Group: c.id(row.ID), Category: row.Task, Parts: len(row.History) - first,
					Turns: append(turns, last),
				})
			}
			if err != nil {
				return err
			}
			history = append(history, exchange{e.User, e.Bot})
		}
		return nil
	})
}

// worstTurn averages the lowest score of each run of each dialogue.
func worstTurn(turns []outcome) stats.Estimate {
	var worst []outcome
	for _, own := range split(turns, func(o outcome) string { return fmt.Sprint(o.dialogue(), " ", o.run) }) {
		worst = append(worst, slices.MinFunc(own, byScore))
	}
	return meanScore(worst)
}
