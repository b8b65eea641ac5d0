package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// ErrNoJudge is returned for a question that has no judge to answer it.
var ErrNoJudge = errors.New("this needs a judge; name one with --judge-model")

// A jurorError is the failure of one of several judges.
type jurorError struct {
	name string
	err  error
}

func (e jurorError) Error() string { return e.name + ": " + e.err.Error() }
func (e jurorError) Unwrap() error { return e.err }

// Each puts a question to every judge of env, and returns their answers in order. No
// verdict rests on fewer than all, so the first error ends it.
func Each[T any](env task.Env, question func(chat.Model) (T, error)) ([]T, error) {
	if len(env.Judges) == 0 {
		return nil, ErrNoJudge
	}
	answers := make([]T, len(env.Judges))
	for i, j := range env.Judges {
		var err error
		if answers[i], err = question(j.Model); err != nil {
			return nil, blame(j.Name, len(env.Judges), err)
		}
	}
	return answers, nil
}

// blame names the judge that failed, if it is one of several.
func blame(name string, judges int, err error) error {
	if judges == 1 {
		return err
	}
	return jurorError{name, err}
}

// Mean returns a jury's rating, from that of each judge of env. They disagree if two
// are more than a quarter of the scale's span apart: 3 points from 1 to 10.
func Mean(env task.Env, ratings []Rating, span float64) Rating {
	if len(ratings) == 1 {
		return ratings[0]
	}
	var values []float64
	var sum float64
	var reasons []string
	for i, r := range ratings {
		values, sum = append(values, r.Value), sum+r.Value
		reasons = append(reasons, fmt.Sprintf("%s gives %.4g: %s", env.Judges[i].Name, r.Value, r.Why))
	}
	mean := Rating{Value: sum / float64(len(values)), Low: slices.Min(values), High: slices.Max(values)}
	mean.Unsure = mean.High-mean.Low > span/4
	mean.Why = disagreement(mean.Unsure) + strings.Join(reasons, "; ")
	return mean
}

// Majority returns a jury's finding, from that of each judge of env. A tie is not met.
func Majority(env task.Env, findings []Finding) Finding {
	met := 0
	var votes []string
	for i, f := range findings {
		vote := "no"
		if f.Met {
			met, vote = met+1, "yes"
		}
		votes = append(votes, fmt.Sprintf("%s says %s: %s", env.Judges[i].Name, vote, f.Why))
	}
	if met == 0 || met == len(findings) {
		return findings[0]
	}
	return Finding{Met: 2*met > len(findings), Why: disagreement(true) + strings.Join(votes, "; "), Unsure: true}
}

func disagreement(disagree bool) string {
	if disagree {
		return "the judges disagree; "
	}
	return ""
}

// Score has each judge read a reply, grades the readings, and returns the middle
// score, or the lower of the two. Readings differ only if their scores do. A score
// with no value counts as the one that then stands.
func Score[R comparable](
	jury Jury, standing float64, read func(*Judge) (R, error), grade func(R) (transcript.Score, error),
) (transcript.Score, error) {
	graded := make(map[R]transcript.Score)
	var scores []transcript.Score
	for _, j := range jury {
		r, err := read(j)
		if err != nil {
			return transcript.Score{}, blame(j.id.Name, len(jury), err)
		}
		if _, known := graded[r]; !known {
			if graded[r], err = grade(r); err != nil {
				return transcript.Score{}, err
			}
		}
		scores = append(scores, graded[r])
	}
	value := func(s transcript.Score) float64 { return *cmp.Or(s.Value, &standing) }
	slices.SortStableFunc(scores, func(a, b transcript.Score) int { return cmp.Compare(value(a), value(b)) })
	middle, disagree := scores[(len(scores)-1)/2], value(scores[0]) != value(scores[len(scores)-1])
	middle.Sure = !disagree && !slices.ContainsFunc(scores, func(s transcript.Score) bool { return !s.Sure })
	middle.Why = disagreement(disagree) + middle.Why
	return middle, nil
}
