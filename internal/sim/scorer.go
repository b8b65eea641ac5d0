package sim

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// scorers lists every scorer. The first score that they give to a whole
// conversation is the one that reports use.
var scorers = []Scorer{
	benchmarkScorer{},
	checksScorer{},
	answerScorer{},
}

// A Scorer gives named scores to each turn of a conversation, and to the whole.
type Scorer interface {
	// Version names the scorer and its rules. It is the same for all problems of
	// a task, and empty if the scorer does not apply to them. When it changes,
	// the stored replies are scored again.
	Version(task.Problem) string
	// Score scores the last of the view's turns or, once it has Ended, all of
	// them together. A bad reply is a low score; an error means that scoring failed.
	Score(context.Context, View) ([]transcript.Score, error)
}

// A View is what a scorer sees.
type View struct {
	Setup
	Turns []transcript.Turn // each with its reply, and the earlier ones with their scores
	Ended transcript.Ending // empty while a turn is scored

	Jury judge.Jury
	Env  task.Env // whose Judges are the jury's models
}

func scorersOf(p task.Problem) (applying []Scorer) {
	for _, s := range scorers {
		if s.Version(p) != "" {
			applying = append(applying, s)
		}
	}
	return applying
}

// Scoring returns how this astray scores the setup's conversation.
func (s Setup) Scoring() transcript.Scoring {
	var versions []string
	for _, scorer := range scorersOf(s.Problem) {
		versions = append(versions, scorer.Version(s.Problem))
	}
	return s.Condition.Scoring(strings.Join(versions, ", "))
}

// Score scores the turns that have a reply, and ends the conversation if the
// user would end it after one of them. It calls no model but the judge.
func (e *Episode) Score(ctx context.Context) error {
	for c := e.c; !c.State.Over() && e.passed < len(c.Turns) && c.Turns[e.passed].Reply() != nil; e.passed++ {
		length := e.passed + 1
		if c.Turns[e.passed].ScoredBy != e.scoring {
			if err := e.scoreTurn(ctx, length); err != nil {
				return err
			}
		}
		if why := e.user(nil).Ending(c.Turns[:length]); why != "" {
			return e.end(ctx, why, length)
		}
	}
	return nil
}

// scoreTurn scores the turn with the given number, from 1.
func (e *Episode) scoreTurn(ctx context.Context, number int) error {
	if err := callHook(e.opts.BeforeScoring); err != nil {
		return err
	}
	scores, used, err := e.runScorers(ctx, number, "")
	if err == nil {
		turn := e.change(number - 1)
		turn.Scores, turn.ScoredBy = scores, e.scoring
	}
	return errors.Join(err, e.charge(&e.c.Spend.Judge, used))
}

// end scores the first so many turns as a whole, and saves the outcome.
func (e *Episode) end(ctx context.Context, why transcript.Ending, length int) error {
	if e.setup.Problem.Traits().ChecksOnly { // those at the end may be slow
		if err := callHook(e.opts.BeforeScoring); err != nil {
			return err
		}
	}
	scores, used, err := e.runScorers(ctx, length, why)
	unscored := len(scores) == 0 || scores[0].Value == nil
	if err == nil && unscored && !why.ByUserFault() {
		err = errors.New("no scorer gave the conversation a score")
	}
	if err != nil {
		return errors.Join(err, e.charge(&e.c.Spend.Judge, used))
	}
	e.c.Spend.Judge = e.c.Spend.Judge.Add(used)
	if unscored {
		e.c.MakeVoid(why, length, e.c.Turns[length-1].EndingNote)
	} else {
		e.c.End(why, length, scores...)
	}
	return e.save()
}

// runScorers shows every scorer the first so many turns. What the judge says is
// kept with the last of them.
func (e *Episode) runScorers(ctx context.Context, length int, ended transcript.Ending) (scores []transcript.Score, used chat.Usage, err error) {
	v := View{Setup: e.setup, Turns: e.c.Turns[:length], Ended: ended, Env: e.opts.Env}
	meter, judges := e.meter(&used), slices.Clone(v.Env.Judges)
	for i, j := range judges {
		judges[i].Model = meter(j.Model)
	}
	v.Jury = judge.NewJury(v.Condition, judges, &v.Turns[length-1])
	v.Env.Judges = v.Jury.Models()
	v.Env.Conversation = func() []chat.Message {
		messages := Messages(v.Problem.System(), v.Turns)
		return messages[:len(messages)-1]
	}
	for i := 0; i < len(e.scorers) && err == nil; i++ {
		var more []transcript.Score
		more, err = e.scorers[i].Score(ctx, v)
		scores = append(scores, more...)
	}
	if errors.Is(err, ask.ErrUnusable) {
		v.Jury.Forget(err)
	}
	if err != nil || used.Calls > 0 {
		e.change(length - 1)
	}
	return scores, used, err
}
