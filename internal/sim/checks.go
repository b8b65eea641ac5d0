package sim

import (
	"context"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// checksScorer applies a record's checks on turns and on tool calls. Where there
// are any, its score is the conversation's.
type checksScorer struct{}

// Version leaves the task's own revision to [answerScorer], which always applies.
func (checksScorer) Version(p task.Problem) string {
	if _, ok := p.(task.Checker); !ok {
		return ""
	}
	return "checks 0"
}

func (checksScorer) Score(ctx context.Context, v View) ([]transcript.Score, error) {
	checker, reply := v.Problem.(task.Checker), v.Turns[len(v.Turns)-1].Reply()
	var score *transcript.Score
	var err error
	switch {
	case v.Ended != "":
		score, err = checker.CheckEnd(ctx, v.Env, v.Turns, v.Ended)
	case !reply.Fixed:
		score, err = checker.CheckTurn(ctx, v.Env, v.Turns)
	}
	if score == nil || err != nil {
		return nil, err
	}
	if !knownFinish[reply.Finish] { // the server may have given up on it
		score.Sure = false
	}
	return []transcript.Score{*score}, nil
}
