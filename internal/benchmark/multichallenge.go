package benchmark

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/transcript"
)

// multiChallenge asks for one reply at the end of a given conversation. A judge that
// sees only that reply answers one question about it. Each axis has the same weight.
var multiChallenge = Benchmark{
	Name: "multichallenge", About: "one hard reply at the end of a given conversation", Dialogues: 273, Judged: true,
	Licence: "none is stated, so ask its authors before you pass it on",
	Cite: `Sirdeshmukh et al. 2025, "MultiChallenge: A Realistic Multi-Turn Conversation Evaluation Benchmark ` +
		`Challenging to Frontier LLMs"`,
	files: []source{{
		repository: "ekwinox117/multi-challenge", commit: "5ccefcca6a39020d66c1383c4e6a809cb07afa33",
		at: "data/benchmark_questions.jsonl",
	}},
	convert: func(c *converter) {
		eachRow(c, "benchmark_questions.jsonl", func(row multiChallengeRow) error { return row.add(c) })
	},
	scoredBy: []string{"checklist"},
	score: func(ctx context.Context, r reply) ([]transcript.Score, error) {
		checks, err := r.askChecklist(ctx, judge.Case{Reply: r.text()})
		return passAll(checks...), err
	},
	metrics: []metric{
		{"score", percent, averageOver(category, meanScore)},
		{"score_in_any_run", percent, averageOver(category, bestRun)},
	},
}

type multiChallengeRow struct {
	ID           label `json:"question_id"`
	Axis         string
	Conversation []struct{ Role, Content string }
	Question     string `json:"target_question"`
	Pass         string `json:"pass_criteria"`
}

func (row multiChallengeRow) add(c *converter) error {
	if row.Axis == "" || row.Question == "" || row.Pass != "YES" && row.Pass != "NO" {
		return errors.New("want an AXIS, a TARGET_QUESTION, and PASS_CRITERIA of YES or NO")
	}
	r := record{ID: c.id(row.ID), Category: row.Axis}
	var history []exchange
	for i, m := range row.Conversation {
		again := i > 0 && m.Role == row.Conversation[i-1].Role
		switch last := len(history) - 1; {
		case m.Role == "system" && i == 0:
			r.System = m.Content
		case m.Role == "user" && again:
			history[last].user += "\n\n" + m.Content
		case m.Role == "user":
			history = append(history, exchange{user: m.Content})
		case m.Role == "assistant" && again:
			history[last].reply += "\n\n" + m.Content
		case m.Role == "assistant" && last >= 0:
			history[last].reply = m.Content
		default:
			return fmt.Errorf("message %d has the role %q, which cannot stand there", i+1, m.Role)
		}
	}
	last := len(history) - 1
	if last < 0 || history[last].reply != "" {
		return errors.New("its CONVERSATION must end with a message of the user")
	}
	turns, err := fixed(history[:last])
	if err != nil {
		return err
	}
	r.Turns = append(turns, turn{User: history[last].user, Checklist: []item{{Question: row.Question, WantNo: row.Pass == "NO"}}})
	return c.add(r)
}

// bestRun averages the highest score of each record.
func bestRun(turns []outcome) stats.Estimate {
	var best []outcome
	for _, own := range split(turns, func(o outcome) string { return o.ID }) {
		best = append(best, slices.MaxFunc(own, byScore))
	}
	return meanScore(best)
}
