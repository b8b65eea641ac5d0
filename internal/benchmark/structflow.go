package benchmark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/transcript"
)

// structFlow sends each turn with the data set's own history, all in one message. A
// judge goes through the turn's constraints. Those that tie it to earlier turns weigh
// double in WCSR, the weighted share that a turn meets.
var structFlow = Benchmark{
	Name: "structflow", About: "constraints within a turn and between turns", Dialogues: 155, Judged: true,
	Licence: "MIT", Cite: `Li et al. 2025, "StructFlowBench: A Structured Flow Benchmark for Multi-turn Instruction Following"`,
	files: []source{{
		repository: "MLGroupJLU/StructFlowBench", commit: "5a65141d21285c2519d82380eeb828c2d70a593d", at: "StructFlowBench.json",
	}},
	convert:  convertStructFlow,
	scoredBy: []string{"checklist"},
	score: func(ctx context.Context, r reply) ([]transcript.Score, error) {
		c := r.inContext()
		c.Facts = []string{fmt.Sprintf("The criteria call the user's turns c1, c2 and so on. This reply is to c%d.", r.Earlier+1)}
		checks, err := r.askChecklist(ctx, c)
		if err != nil {
			return nil, err
		}
		scores := passAll(checks...)
		scores[0].Value = new(weightedShare(r.turn.Checklist, passed(checks)))
		return scores, nil
	},
	metrics: []metric{
		{"wcsr", fraction, meanScore},
		{"csr", fraction, meanOf(func(o outcome) float64 { return mean(o.strict...) })},
		{"isr", fraction, allStrictly},
		{"drfr", fraction, eachStrictly},
	},
}

func weightedShare(items []item, passed []float64) float64 {
	var sum, weights float64
	for i, item := range items {
		weight := 1 + oneIf(slices.Contains([]string{"follow-up", "refinement", "expansion", "summary", "recall"}, item.Kind))
		sum, weights = sum+weight*passed[i], weights+weight
	}
	return sum / weights
}

func convertStructFlow(c *converter) {
	dialogue := 0
	eachRow(c, "StructFlowBench.json", func(row struct {
		Task  string `json:"conv_task"`
		Turns []struct {
			User        string `json:"user prompt"`
			Reply       string `json:"assistant answer"`
			Constraints []struct{ Type, Content string }
		} `json:"whole_conv"`
	}) error {
		if dialogue++; len(row.Turns) == 0 {
			return errors.New(`it has no "whole_conv"`)
		}
		task, _, _ := strings.Cut(row.Task, ":")
		history := ""
		for i, e := range row.Turns {
			t := turn{User: history + "user:" + e.User + "\n"}
			for _, k := range e.Constraints {
				t.Checklist = append(t.Checklist, item{Question: k.Content, Kind: k.Type})
			}
			if e.User == "" || slices.ContainsFunc(t.Checklist, func(i item) bool { return i.Question == "" }) {
				return fmt.Errorf(`turn %d lacks its "user prompt", or a constraint its "content"`, i+1)
			}
			err := c.add(record{
				ID: c.id(dialogue, i+1), Group: c.id(dialogue), Category: task, Parts: len(row.Turns), Earlier: i, Turns: []turn{t},
			})
			if err != nil {
				return err
			}
			history = t.User + "assistant:" + e.Reply + "\n"
		}
		return nil
	})
}
