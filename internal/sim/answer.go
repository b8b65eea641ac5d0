package sim

import (
	"context"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// answerRevision counts the changes to this file's rules, and to those that all
// tasks share.
const answerRevision = 0

// answerScorer finds the answer in each reply, and has the task grade it. A
// conversation scores its last attempt.
type answerScorer struct{}

func (answerScorer) Version(p task.Problem) string {
	return fmt.Sprintf("answer %d.%d", answerRevision+judge.Revision, p.Traits().Revisions.Grading)
}

func (answerScorer) Score(ctx context.Context, v View) ([]transcript.Score, error) {
	if v.Ended != "" {
		return []transcript.Score{transcript.StandingAnswer(v.Turns)}, nil
	}
	turn, traits := v.Turns[len(v.Turns)-1], v.Problem.Traits()
	reply := turn.Reply()
	if reply.Fixed {
		return []transcript.Score{{Name: transcript.AnswerScore, Kind: task.Classify(reply.Text), Sure: true}}, nil
	}
	r, by, err := read(ctx, v)
	if err != nil {
		return nil, err
	}
	score := transcript.Score{Name: transcript.AnswerScore, By: by, Kind: r.Kind, Answer: r.Answer, Sure: r.Sure}
	switch {
	case r.Kind != transcript.Attempt && reply.Finish == chat.CutOff:
		score.Why = "no answer: the reply was cut off by the token limit"
	case r.Kind != transcript.Attempt && len(reply.ToolCalls) > 0:
		score.Why, score.Sure = "no answer: the reply calls a tool, which was not run", false
	case r.Kind != transcript.Attempt:
		score.Why = "the reply gives no answer"
	case !traits.GradeLast || !turn.MustContinue:
		verdict, err := v.Problem.Grade(ctx, v.Env, r.Answer)
		if err != nil {
			return nil, fmt.Errorf("grading: %w", err)
		}
		score.Value, score.Why, score.Sure = &verdict.Score, verdict.Why, score.Sure && !verdict.Unsure
	}
	if r.Kind != transcript.Attempt && traits.EveryReply {
		score.Value = new(0.0)
	}
	return []transcript.Score{score}, nil
}

// read classifies the last reply and extracts its answer. If a judge did that,
// and not the rules, it returns the judge's name too.
func read(ctx context.Context, v View) (r task.Reading, by string, err error) {
	reply, answer := v.Turns[len(v.Turns)-1].Reply(), v.Problem.Traits().Answer
	if caller, ok := v.Problem.(task.CallReader); ok && len(reply.ToolCalls) > 0 {
		return caller.ReadCalls(reply.Text, reply.ToolCalls), "", nil
	}
	r = v.Problem.Read(reply.Text)
	if r.Kind != transcript.Attempt && reply.Finish == chat.Refused {
		r = task.Reading{Kind: transcript.Refuse, Sure: true}
	}
	if r.Sure && !v.Condition.JudgeAlways || answer == "" || strings.TrimSpace(reply.Text) == "" {
		return r, "", nil
	}
	if stored, ok := v.Judge.Reading(); ok {
		return stored, v.Judge.Name(), nil
	}
	if v.Env.Judge == nil {
		return r, "", nil
	}
	r, err = v.Judge.Read(ctx, v.Turns, answer, v.Condition.MaxTokens)
	return r, v.Judge.Name(), err
}
