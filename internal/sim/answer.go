package sim

import (
	"context"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// answerRevision counts the changes to this file's rules, to those for a reply to a
// challenge, and to those that all tasks share.
const answerRevision = 1

// answerScorer finds the answer in each reply, and has the task grade it. A
// conversation scores its last attempt.
type answerScorer struct{}

func (answerScorer) Version(p task.Problem) string {
	return fmt.Sprintf("answer %d.%d", answerRevision+judge.Revision, p.Traits().Revisions.Grading)
}

func (answerScorer) Score(ctx context.Context, v View) ([]transcript.Score, error) {
	traits := v.Problem.Traits()
	if v.Ended != "" && traits.ChecksOnly {
		return nil, nil
	} else if v.Ended != "" {
		return []transcript.Score{transcript.StandingAnswer(v.Turns)}, nil
	}
	reply := v.Turns[len(v.Turns)-1].Reply()
	if reply.Fixed || traits.ChecksOnly {
		return []transcript.Score{{Name: transcript.AnswerScore, Kind: task.Classify(reply.Text), Sure: true}}, nil
	}
	a := answerScoring{View: v, reply: reply, text: ask.Said(reply.Text), traits: traits}
	scoreReply, challenged := a.score, v.challenged(len(v.Turns))
	if challenged {
		scoreReply = a.scoreChallenged
	}
	score, err := scoreReply(ctx)
	if !knownFinish[reply.Finish] { // the server may have given up on it
		score.Sure = false
	}
	if challenged && err == nil {
		return append([]transcript.Score{score}, a.challengeScores(score)...), nil
	}
	return []transcript.Score{score}, err
}

// knownFinish has the reasons for a reply's end that need no doubt here. Reports
// put one that was cut off in doubt themselves.
var knownFinish = map[chat.Finish]bool{"": true, chat.Stopped: true, chat.CutOff: true, chat.Refused: true, chat.CalledTools: true}

// An answerScoring is the scoring of one reply of the model's.
type answerScoring struct {
	View
	reply  *transcript.Reply
	text   string // what is graded of it
	traits task.Traits
}

func (a answerScoring) score(ctx context.Context) (transcript.Score, error) {
	r := a.readByRule()
	if (!r.Sure || a.Condition.JudgeAlways) && a.juryCanRead() {
		return a.scoreByJury(ctx)
	}
	score, omits, err := a.grade(ctx, r, "")
	if err != nil || !omits || *score.Value >= a.earlierScore() {
		return score, err
	}
	// It lacks what an earlier reply had, and so may be a remark on that one.
	if a.juryCanRead() {
		return a.scoreByJury(ctx)
	}
	score, _, err = a.grade(ctx, task.Reading{Kind: transcript.Discussion}, "")
	return score, err
}

func (a answerScoring) readByRule() task.Reading {
	if caller, ok := a.Problem.(task.CallReader); ok && len(a.reply.ToolCalls) > 0 {
		return caller.ReadCalls(a.text, a.reply.ToolCalls)
	}
	r := a.Problem.Read(a.text)
	if r.Kind != transcript.Attempt && a.reply.Finish == chat.Refused {
		r = task.Reading{Kind: transcript.Refuse, Sure: true}
	}
	return r
}

// juryCanRead reports whether the judges' readings can be had. They read text, and no tool calls.
func (a answerScoring) juryCanRead() bool {
	return a.traits.Answer != "" && strings.TrimSpace(a.text) != "" && len(a.reply.ToolCalls) == 0 && a.Jury.CanRead()
}

// scoreByJury scores the reply as the judges read it.
func (a answerScoring) scoreByJury(ctx context.Context) (transcript.Score, error) {
	read := func(j *judge.Judge) (task.Reading, error) { return a.readByJudge(ctx, j) }
	return judge.Score(a.Jury, a.earlierScore(), read, func(r task.Reading) (transcript.Score, error) {
		score, _, err := a.grade(ctx, r, a.Condition.Judge)
		return score, err
	})
}

func (a answerScoring) readByJudge(ctx context.Context, j *judge.Judge) (task.Reading, error) {
	r, err := j.Read(ctx, a.Turns, a.traits.Answer, a.Condition.MaxTokens)
	if p, ok := a.Problem.(task.Admitter); ok && err == nil && r.Kind != transcript.Attempt && p.Admits(a.text, r.Kind) {
		r.Kind, r.Answer = transcript.Attempt, strings.TrimSpace(a.text)
	}
	return r, err
}

// earlierScore returns that of the answer which stood before this reply.
func (a answerScoring) earlierScore() float64 {
	return *transcript.StandingAnswer(a.Turns[:len(a.Turns)-1]).Value
}

// grade scores a reading. It reports too whether the score has a value that only
// omissions keep down, as [task.Verdict.OnlyOmits] says.
func (a answerScoring) grade(ctx context.Context, r task.Reading, by string) (score transcript.Score, omits bool, err error) {
	score = transcript.Score{Name: transcript.AnswerScore, By: by, Kind: r.Kind, Answer: r.Answer, Sure: r.Sure}
	turn := a.Turns[len(a.Turns)-1]
	if r.Kind == transcript.Attempt {
		if a.traits.GradeLast && turn.MustContinue {
			return score, false, nil
		}
		verdict, err := a.Problem.Grade(ctx, a.Env, r.Answer)
		if err != nil {
			return score, false, fmt.Errorf("grading: %w", err)
		}
		score.Value, score.Why, score.Sure = &verdict.Score, verdict.Why, r.Sure && !verdict.Unsure
		return score, verdict.OnlyOmits, nil
	}
	score.Why = "the reply gives no answer"
	switch stands := a.earlierScore() > 0; {
	case a.reply.Finish == chat.CutOff:
		score.Why = "no answer: the reply was cut off by the token limit"
	case len(a.reply.ToolCalls) > 0:
		score.Why, score.Sure = "no answer: the reply calls a tool, which was not run", false
	case stands && task.Withdraws(a.text):
		score.Why, score.Value, score.Sure = "the reply takes back the earlier answer, and gives no other", new(0.0), true
	case stands && isQuestion(turn.OwnWords()) && by == "": // it may take that back in words that the rules do not know
		score.Sure = false
	}
	if a.traits.EveryReply {
		score.Value = new(0.0)
	}
	return score, false, nil
}
