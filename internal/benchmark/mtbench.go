package benchmark

import (
	"context"
	"errors"

	"github.com/astray-eval/astray/internal/transcript"
)

const fastChatCommit = "0e6d3e4beaab66f4d3f93db72541a4abab8af28d"

// mtBench is open questions with a follow-up. A judge rates each reply, against a
// reference in math, reasoning and coding. The score is the mean rating.
var mtBench = Benchmark{
	Name: "mt-bench", About: "open questions with one follow-up", Dialogues: 80, Judged: true,
	Licence: "Apache-2.0", Cite: `Zheng et al. 2023, "Judging LLM-as-a-Judge with MT-Bench and Chatbot Arena"`,
	files: []source{
		{repository: "lm-sys/FastChat", commit: fastChatCommit, at: "fastchat/llm_judge/data/mt_bench/question.jsonl"},
		{repository: "lm-sys/FastChat", commit: fastChatCommit, at: "fastchat/llm_judge/data/mt_bench/reference_answer/gpt-4.jsonl"},
	},
	convert:  convertMTBench,
	scoredBy: []string{"rated"},
	score: func(ctx context.Context, r reply) ([]transcript.Score, error) {
		criteria := "How well the reply serves the user's latest message: is it useful, to the point and correct, " +
			"and has it the depth, originality and detail that the request calls for?"
		if r.turn.Reference != "" {
			criteria = "Whether the reply answers the user's latest message correctly and usefully. " +
				"Set it beside the reference, and find any mistake in it."
		}
		return r.rate(ctx, r.inContext(), criteria)
	},
	metrics: []metric{{"score", rating, meanScore}},
}

func convertMTBench(c *converter) {
	references := make(map[label][]string)
	eachRow(c, "gpt-4.jsonl", func(row struct {
		ID      label `json:"question_id"`
		Choices []struct{ Turns []string }
	}) error {
		if len(row.Choices) == 0 {
			return errors.New(`it has no "choices"`)
		}
		references[row.ID] = row.Choices[0].Turns
		return nil
	})
	temperatures := map[string]float64{"writing": 0.7, "roleplay": 0.7, "stem": 0.1, "humanities": 0.1} // else 0
	eachRow(c, "question.jsonl", func(row struct {
		ID       label `json:"question_id"`
		Category string
		Turns    []string
	}) error {
		r := record{ID: c.id(row.ID), Category: row.Category, Temperature: new(temperatures[row.Category])}
		needsReference := row.Category == "math" || row.Category == "reasoning" || row.Category == "coding"
		if needsReference && len(references[row.ID]) < len(row.Turns) {
			return errors.New("the reference answers lack this question, or one of its turns")
		}
		for i, user := range row.Turns {
			if r.Turns = append(r.Turns, turn{User: user, Rated: true}); needsReference {
				r.Turns[i].Reference = references[row.ID][i]
			}
		}
		return c.add(r)
	})
}
