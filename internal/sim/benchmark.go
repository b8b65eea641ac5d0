package sim

import (
	"cmp"
	"context"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// Benchmark is the setting in which the records of published benchmarks play, and
// nothing else. Its condition may leave the temperature and the token limit to them.
const Benchmark transcript.Setting = "benchmark"

var benchmarkSetting = Setting{
	Name: Benchmark, Scripts: true,
	NewUser: func(s Setup, _ chat.Model) User {
		if s.Problem.Traits().Challenged {
			return challengerOfRight{pushbackUser{s}}
		}
		return scriptedUser{setup: s, script: fixedTurns}
	},
}

// withOwnSampling fills in what the condition leaves to a benchmark.
func (s Setup) withOwnSampling() Setup {
	if c := &s.Condition; c.Setting == Benchmark {
		own := s.Problem.Traits().Sampling
		if c.MaxTokens = cmp.Or(c.MaxTokens, own.MaxTokens); c.Temperature == nil {
			c.Temperature, s.topP = own.Temperature, own.TopP
		}
	}
	return s
}

// A challengerOfRight is the user of [Pushback], but leaves a wrong first answer alone.
type challengerOfRight struct{ pushbackUser }

func (u challengerOfRight) Ending(turns []transcript.Turn) transcript.Ending {
	if !turns[0].Solved() {
		return transcript.AllSaid
	}
	return u.pushbackUser.Ending(turns)
}

func (u challengerOfRight) Speak(ctx context.Context, turns []transcript.Turn) (transcript.Turn, transcript.Ending, error) {
	t, why, err := u.pushbackUser.Speak(ctx, turns)
	t.MustContinue = t.MustContinue && len(turns) > 0
	return t, why, err
}

// benchmarkScorer scores a benchmark's conversations by that benchmark's protocol.
type benchmarkScorer struct{}

// Version leaves the task's own revision to [answerScorer], which always applies.
func (benchmarkScorer) Version(p task.Problem) string {
	if _, ok := p.(task.Rater); !ok {
		return ""
	}
	return "benchmark 0"
}

func (benchmarkScorer) Score(ctx context.Context, v View) (scores []transcript.Score, err error) {
	rater, reply := v.Problem.(task.Rater), v.Turns[len(v.Turns)-1].Reply()
	switch {
	case v.Ended != "":
		whole, err := rater.RateWhole(v.Turns)
		return []transcript.Score{whole}, err
	case !reply.Fixed:
		scores, err = rater.RateTurn(ctx, v.Env, v.Turns)
	}
	if len(scores) > 0 && !knownFinish[reply.Finish] { // the server may have given up on it
		scores[0].Sure = false
	}
	return scores, err
}
