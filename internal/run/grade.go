package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// Graded is the verdict on a submission.
type Graded struct {
	TaskID string           `json:"task_id"`
	Kind   *transcript.Kind `json:"kind"`
	Answer *string          `json:"answer"`
	Sure   bool             `json:"sure"`
	Score  *float64         `json:"score"` // nil beside an Error
	Why    string           `json:"why"`
	Error  string           `json:"error,omitempty"`

	Checks []transcript.Check `json:"checks,omitempty"` // on turns and calls, if the record has any
}

// A Grader grades submissions against a set of records.
type Grader struct {
	condition transcript.Condition
	env       task.Env
	problems  map[string]task.Problem
	faults    map[string]error
	w         *store.Writer // keeps what the judge says; may be nil
	locks     sync.Map      // of *sync.Mutex, by submission
}

// GradeOptions say how submissions are graded.
type GradeOptions struct {
	Judges      []string
	JudgeAlways bool
	// Store, if not nil, keeps the judge's replies, so that none is paid for twice.
	Store *store.Writer
}

// Grader opens the judges, and returns a grader of the submissions. A budget covers
// what they were paid for them before.
func (l *Local) Grader(ctx context.Context, set *source.Set, submissions []Submission, o GradeOptions) (*Grader, error) {
	g := &Grader{
		condition: transcript.Condition{Setting: sim.Full, JudgeAlways: o.JudgeAlways},
		env:       l.Env,
		problems:  make(map[string]task.Problem),
		faults:    make(map[string]error),
		w:         o.Store,
	}
	for _, p := range set.Problems {
		g.problems[p.Record().ID] = p
	}
	for _, err := range set.Invalid {
		g.faults[err.ID] = err
	}
	judges, err := l.Models.DescribeJudges(o.Judges)
	if err != nil {
		return nil, err
	}
	if g.condition = g.condition.WithJudges(judges...); g.w != nil {
		spent, err := g.spent(ctx, submissions)
		if err == nil {
			err = l.Models.Start(ctx, g.w, spent)
		}
		if err != nil {
			return nil, err
		}
	}
	g.env.Judges, err = l.Models.OpenJudges(ctx, g.condition)
	return g, err
}

const gradeKind = "grade"

// A gradeMemo is what one judge has been paid for about one submission.
type gradeMemo struct {
	Judgments [][]transcript.Judgment `json:"judgments_by_turn,omitempty"`
	Usage     chat.Usage              `json:"usage"`
}

func memoKey(j transcript.JudgeID, p task.Problem, sub Submission) string {
	return transcript.Hash(j.Name, j.Config, p.Record().Raw, sub.Reply, sub.Turns)
}

func (g *Grader) recall(ctx context.Context, key string) (m gradeMemo, err error) {
	if g.w != nil {
		_, err = g.w.Memo(ctx, gradeKind, key, &m)
	}
	return m, err
}

func (g *Grader) spent(ctx context.Context, submissions []Submission) (Spending, error) {
	judges := make(map[string]string) // by the key of a memo
	for _, sub := range submissions {
		for _, j := range g.condition.Judges() {
			if p := g.problems[sub.TaskID]; p != nil {
				judges[memoKey(j, p, sub)] = j.Name
			}
		}
	}
	keys := slices.Sorted(maps.Keys(judges))
	spent := Spending{Work: "grade " + transcript.Hash(keys)}
	for _, key := range keys {
		m, err := g.recall(ctx, key)
		if err != nil {
			return spent, err
		}
		spent.AddCalls(judges[key], m.Usage, Default().MaxTokens)
	}
	return spent, nil
}

// Grade grades a submission. A reply that is no attempt scores 0.
func (g *Grader) Grade(ctx context.Context, sub Submission) Graded {
	graded := Graded{TaskID: sub.TaskID}
	c, err := g.score(ctx, sub)
	if err != nil {
		graded.Error = err.Error()
		return graded
	}
	grade := c.Turns[len(c.Turns)-1].Grade()
	for _, t := range c.Turns { // the answer that stands
		if t.Grade().Value != nil {
			grade = t.Grade()
		}
		if checked := t.Checked(); checked != nil {
			graded.Checks = append(graded.Checks, checked.Checks...)
		}
	}
	graded.Kind, graded.Sure, graded.Score, graded.Why = &grade.Kind, !c.Unsure, &c.Score, grade.Why
	if grade.Kind == transcript.Attempt {
		graded.Answer = &grade.Answer
	}
	if whole := c.OfBenchmark(); whole != nil {
		graded.Why = whole.Why
	}
	if whole := c.Checked(); whole != nil {
		atEnd := slices.DeleteFunc(whole.Checks, func(c transcript.Check) bool { return c.Turn > 0 })
		graded.Why, graded.Checks = whole.Why, append(graded.Checks, atEnd...)
	}
	if sub.Turns == nil && g.problems[sub.TaskID].Traits().Tools.Checked {
		graded.Sure, graded.Why = false, graded.Why+`; a reply shows no tool calls, which "messages" would`
	}
	return graded
}

func (g *Grader) score(ctx context.Context, sub Submission) (*transcript.Conversation, error) {
	if err := g.faults[sub.TaskID]; err != nil {
		return nil, err
	}
	problem := g.problems[sub.TaskID]
	if problem == nil {
		if unnamed := g.faults[""]; unnamed != nil {
			return nil, fmt.Errorf("the data has no record %q, unless it is this one: %w", sub.TaskID, unnamed)
		}
		return nil, fmt.Errorf("the data has no record %q", sub.TaskID)
	}
	defer g.lock(memoKey(transcript.JudgeID{}, problem, sub))()
	turns, err := sub.turnsFor(problem)
	if err != nil {
		return nil, err
	}
	env, judges := g.env, g.condition.Judges()
	env.Judges = slices.Clone(env.Judges)
	before, used := make([]chat.Usage, len(judges)), make([]chat.Usage, len(judges))
	for i, j := range judges {
		known, err := g.recall(ctx, memoKey(j, problem, sub))
		if err != nil {
			return nil, err
		}
		for turn, judgments := range known.Judgments {
			turns[turn].Judgments = append(turns[turn].Judgments, judgments...)
		}
		before[i], env.Judges[i].Model = known.Usage, sim.Metered(env.Judges[i].Model, &used[i])
	}
	c, setup := &transcript.Conversation{Turns: turns}, sim.Setup{Problem: problem, Condition: g.condition}
	if problem.Record().IsBenchmark() {
		setup.Condition.Setting = sim.Benchmark
	} else if problem.Record().Script != nil {
		setup.Condition.Setting = sim.Script
	}
	err = sim.NewEpisode(setup, c, sim.Options{Env: env}).Score(ctx)
	for i, j := range judges {
		if g.w == nil || used[i] == (chat.Usage{}) {
			continue
		}
		paid := gradeMemo{Usage: before[i].Add(used[i])}
		for _, t := range c.Turns {
			others := func(k transcript.Judgment) bool { return !j.Gave(k) }
			paid.Judgments = append(paid.Judgments, slices.DeleteFunc(slices.Clone(t.Judgments), others))
		}
		err = errors.Join(err, g.w.PutMemo(gradeKind, memoKey(j, problem, sub), paid))
	}
	return c, err
}

// lock has equal submissions take turns, so that the judge is asked about the first alone.
func (g *Grader) lock(key string) (unlock func()) {
	mu, _ := g.locks.LoadOrStore(key, new(sync.Mutex))
	mu.(*sync.Mutex).Lock()
	return mu.(*sync.Mutex).Unlock
}
