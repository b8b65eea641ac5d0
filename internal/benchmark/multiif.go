package benchmark

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/task/ifeval"
	"github.com/astray-eval/astray/internal/transcript"
)

// multiIF extends IFEval to three turns, whose instructions add up, and to eight
// languages. A turn scores the mean of IFEval's four accuracies.
var multiIF = Benchmark{
	Name: "multi-if", About: "IFEval over three turns, in eight languages", Dialogues: 4501,
	Licence: "CC BY-NC 2.0, which forbids commercial use",
	Cite:    `He et al. 2024, "Multi-IF: Benchmarking LLMs on Multi-Turn and Multilingual Instructions Following"`,
	files: []source{{
		onHub: true, repository: "facebook/Multi-IF", commit: "0ab97ce0b45c7f57772e8ba2ac1616f4b00bd3aa",
		at: "multiIF_20241018.csv", columns: []string{"key", "language", "turn_1_prompt"},
	}},
	sampling: sampling{Temperature: new(0.6), TopP: new(0.9), MaxTokens: 1024},
	convert: func(c *converter) {
		eachRow(c, "multiIF_20241018.csv", func(row map[string]string) error {
			r := record{ID: c.id(row["key"]), Category: row["language"]}
			for n := 1; n <= 3; n++ {
				column := fmt.Sprint("turn_", n, "_")
				if prompt := row[column+"prompt"]; n > 1 && (prompt == "" || prompt == "None") {
					break
				}
				t, err := multiIFTurn(row, column)
				if err != nil {
					return fmt.Errorf("turn %d: %w", n, err)
				}
				r.Turns = append(r.Turns, t)
			}
			return c.add(r)
		})
	},
	scoredBy:  []string{"rules"},
	parseRule: inDialect(ifeval.MultiIF),
	score: func(_ context.Context, r reply) ([]transcript.Score, error) {
		strict, loose := r.followRules()
		scores, s, l := append(passAll(strict...), eachCheck(loosely, loose)...), passed(strict), passed(loose)
		scores[0].Value = new(mean(allOf(s), mean(s...), allOf(l), mean(l...)))
		return scores, nil
	},
	metrics: []metric{{"score", fraction, averageOver(turnNumber, fourAccuracies)}},
	byTurn:  fourAccuracies,

	turnsByCategory: true,
}

func fourAccuracies(turns []outcome) stats.Estimate {
	return stats.Average(allStrictly(turns), eachStrictly(turns), allLoosely(turns), eachLoosely(turns))
}

// multiIFTurn reads the columns that start with a prefix. Each holds JSON, and each
// of the kwargs is JSON again, inside a string.
func multiIFTurn(row map[string]string, prefix string) (t turn, err error) {
	var prompt struct{ Content string }
	var ids []string
	var kwargs []json.RawMessage
	read := func(column string, v any) error {
		if err := json.Unmarshal([]byte(row[prefix+column]), v); err != nil {
			return fmt.Errorf("the column %s is missing, or is not the JSON that it should be: %w", prefix+column, err)
		}
		return nil
	}
	if err := cmp.Or(read("prompt", &prompt), read("instruction_id_list", &ids), read("kwargs", &kwargs)); err != nil {
		return t, err
	}
	for i := range kwargs {
		var inner string
		if json.Unmarshal(kwargs[i], &inner) == nil {
			kwargs[i] = json.RawMessage(inner)
		}
		if !json.Valid(kwargs[i]) {
			return t, fmt.Errorf("item %d of the column %skwargs is not JSON", i+1, prefix)
		}
	}
	t.User = prompt.Content
	t.Rules, err = rules(ids, kwargs)
	return t, err
}
