package benchmark

import (
	"context"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A reply is what the model said in one turn, with all that it is scored by.
type reply struct {
	*problem
	env    task.Env
	number int // of the turn in its record, from 1
	turn   turn
	said   string
}

// bestRating is the top of the judge's scale, which starts at 1.
const bestRating = 10

// A turn keeps the verdict of each check as a score of 1 or 0, since reports read only those.
const (
	strictly = "check"
	loosely  = "loose"
)

// checkName names the score of a turn's check, given by its index.
func checkName(mode string, i int) string { return fmt.Sprint(mode, "_", i+1) }

func (r reply) text() string { return ask.Said(r.said) }

// inContext returns the reply as a judge sees it, after the whole conversation.
func (r reply) inContext() judge.Case {
	return judge.Case{Conversation: r.env.Conversation(), Reply: r.text(), Reference: r.turn.Reference}
}

// rate has the judge rate a case from 1 to 10. The score is a tenth of that.
func (r reply) rate(ctx context.Context, c judge.Case, criteria string) ([]transcript.Score, error) {
	rating, err := judge.Rate(ctx, r.env, c, judge.Scale{Criteria: criteria, Min: 1, Max: bestRating})
	return []transcript.Score{{
		Name: transcript.RatingScore, Value: new(rating.Value / bestRating), Sure: !rating.Unsure,
		Why: fmt.Sprintf("rated %.3g of %d: %s", rating.Value, bestRating, rating.Why),
	}}, err
}

// askChecklist has the judge answer the turn's checklist about a case.
func (r reply) askChecklist(ctx context.Context, c judge.Case) ([]transcript.Check, error) {
	var questions []string
	for _, item := range r.turn.Checklist {
		questions = append(questions, item.Question)
	}
	findings, err := judge.Checklist(ctx, r.env, c, questions)
	var checks []transcript.Check
	for i, f := range findings {
		passed := f.Met != r.turn.Checklist[i].WantNo
		checks = append(checks, transcript.Check{Name: questions[i], Turn: r.number, Passed: passed, Unsure: f.Unsure, Why: f.Why})
	}
	return checks, err
}

// followRules checks the turn's rules, strictly and loosely.
func (r reply) followRules() (strict, loose []transcript.Check) {
	instructions, _ := r.benchmark.instructions(r.turn) // Load has tried them
	for _, in := range instructions {
		s, l := in.Strict(r.text()), in.Loose(r.text())
		strict = append(strict, transcript.Check{Name: in.ID(), Turn: r.number, Passed: s.Passed, Unsure: s.Unsure, Why: s.Why})
		loose = append(loose, transcript.Check{Passed: l.Passed})
	}
	return strict, loose
}

// passAll scores a turn 1 if it passes every check, and else 0.
func passAll(checks ...transcript.Check) []transcript.Score {
	score := task.AllOrNothing(checks)
	score.Sure = !slices.ContainsFunc(checks, func(c transcript.Check) bool { return c.Unsure }) // each counts in some figure
	return append([]transcript.Score{*score}, eachCheck(strictly, checks)...)
}

func eachCheck(mode string, checks []transcript.Check) (scores []transcript.Score) {
	for i, c := range checks {
		scores = append(scores, transcript.Score{Name: checkName(mode, i), Value: new(oneIf(c.Passed)), Sure: !c.Unsure})
	}
	return scores
}

// passed returns 1 or 0 for each check.
func passed(checks []transcript.Check) (values []float64) {
	for _, c := range checks {
		values = append(values, oneIf(c.Passed))
	}
	return values
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
