// Package math is the task of word problems whose answer is one number.
package math

import (
	"cmp"
	"context"
	"encoding/json"
	"math/big"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/number"
)

// system is short, and asks for brevity, so that a small model can finish.
const system = "Solve the math problem step by step. Be brief, and end with the final answer."

// Extract is what a judge is told to take from a reply.
const Extract = "the one final number that the reply commits to, with its unit"

// Grading counts the changes to how a [Question] reads and grades.
const Grading = 1

type problem struct {
	task.Plain
	system, full string
	question     *Question
}

// Load is a [task.Loader].
func Load(rec *data.Record) (task.Problem, error) {
	var f struct {
		Question string          `json:"question"`
		Answer   json.RawMessage `json:"answer"`
		System   *string         `json:"system"`
	}
	if err := rec.Decode(&f); err != nil {
		return nil, err
	}
	if strings.TrimSpace(f.Question) == "" {
		return nil, rec.Errorf("question", "is missing or empty; give the whole problem as one message")
	}
	answer := string(f.Answer)
	_ = json.Unmarshal(f.Answer, &answer) // a JSON number stays as it is written
	gold, ok := parseGold(answer)
	if !ok {
		return nil, rec.Errorf("answer", `must end in "#### NUMBER", or be a number`)
	}
	return &problem{
		Plain:    task.Plain{Rec: rec},
		system:   *cmp.Or(f.System, new(system)),
		full:     f.Question,
		question: NewQuestion(f.Question, rec.Shards, gold),
	}, nil
}

// parseGold returns the number after the last "####" of a worked answer, or the
// answer itself if it is only a number.
func parseGold(answer string) (*big.Rat, bool) {
	if i := strings.LastIndex(answer, "####"); i >= 0 {
		answer = answer[i+len("####"):]
	}
	return number.Parse(answer)
}

func (p *problem) Traits() task.Traits {
	return task.Traits{Answer: Extract, Revisions: task.Revisions{Grading: Grading}}
}
func (p *problem) System() string { return p.system }
func (p *problem) Full() string   { return p.full }

func (p *problem) Read(reply string) task.Reading { return p.question.Read(reply) }

func (p *problem) Grade(_ context.Context, _ task.Env, answer string) (task.Verdict, error) {
	return p.question.Grade(answer), nil
}

func (p *problem) Check(context.Context, task.Env) ([]string, error) { return nil, nil }
