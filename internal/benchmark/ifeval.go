package benchmark

import (
	"context"
	"encoding/json"

	"github.com/astray-eval/astray/internal/task/ifeval"
	"github.com/astray-eval/astray/internal/transcript"
)

// ifEval is single prompts whose instructions a program checks. Accuracy is the share
// of replies that follow all of theirs, or of the instructions that are followed.
var ifEval = Benchmark{
	Name: "ifeval", About: "single prompts with instructions that a program checks", Dialogues: 541,
	Licence: "CC BY 4.0", Cite: `Zhou et al. 2023, "Instruction-Following Evaluation for Large Language Models"`,
	files: []source{{
		repository: "google-research/google-research", commit: "26d8ccdab6fec61b5c83ad6327ea8bda9e580288",
		at: "instruction_following_eval/data/input_data.jsonl",
	}},
	convert: func(c *converter) {
		eachRow(c, "input_data.jsonl", func(row struct {
			Key    label
			Prompt string
			IDs    []string `json:"instruction_id_list"`
			Kwargs []json.RawMessage
		}) error {
			rules, err := rules(row.IDs, row.Kwargs)
			if err != nil {
				return err
			}
			return c.add(record{ID: c.id(row.Key), Turns: []turn{{User: row.Prompt, Rules: rules}}})
		})
	},
	scoredBy:  []string{"rules"},
	parseRule: inDialect(ifeval.Original),
	score: func(_ context.Context, r reply) ([]transcript.Score, error) {
		strict, loose := r.followRules()
		return append(passAll(strict...), eachCheck(loosely, loose)...), nil
	},
	metrics: []metric{
		{"prompt_strict", percent, allStrictly},
		{"instruction_strict", percent, eachStrictly},
		{"prompt_loose", percent, allLoosely},
		{"instruction_loose", percent, eachLoosely},
	},
}
