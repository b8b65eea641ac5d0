package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/file"
	"github.com/astray-eval/astray/internal/data/source"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Submission is a reply to be graded outside any conversation.
type Submission struct {
	TaskID string
	Reply  string
}

// ReadSubmissions reads a file, in any form, of objects with task_id and reply.
func ReadSubmissions(path string) ([]Submission, error) {
	objects, err := file.ReadObjects(path)
	if bad, _ := file.Invalid(err); len(bad) > 1 {
		return nil, fmt.Errorf("%w (the first of %d bad lines)", bad[0], len(bad))
	}
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("%s holds no replies", path)
	}
	all := make([]Submission, len(objects))
	for i, o := range objects {
		if all[i], err = readSubmission(o); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func readSubmission(o data.Object) (sub Submission, err error) {
	var f struct {
		TaskID    json.RawMessage `json:"task_id"`
		ID, Reply json.RawMessage
	}
	if err := json.Unmarshal(o.Raw, &f); err != nil {
		return sub, &data.Error{Pos: o.Pos, Err: err}
	}
	if f.TaskID == nil {
		f.TaskID = f.ID
	}
	if sub.TaskID, _ = textOrNumber(f.TaskID); sub.TaskID == "" {
		return sub, &data.Error{Pos: o.Pos, Field: "task_id", Err: errors.New("want the id of a record")}
	}
	var ok bool
	if sub.Reply, ok = textOrNumber(f.Reply); !ok {
		return sub, &data.Error{Pos: o.Pos, ID: sub.TaskID, Field: "reply", Err: errors.New("want the model's reply, as a string")}
	}
	return sub, nil
}

// textOrNumber reads a JSON string, a number as it is written, or null as "".
func textOrNumber(raw json.RawMessage) (text string, ok bool) {
	if json.Unmarshal(raw, &text) == nil {
		return text, true
	}
	var number json.Number
	ok = json.Unmarshal(raw, &number) == nil
	return number.String(), ok
}

// Graded is the verdict on a submission.
type Graded struct {
	TaskID string           `json:"task_id"`
	Kind   *transcript.Kind `json:"kind"`
	Answer *string          `json:"answer"`
	Sure   bool             `json:"sure"`
	Score  *float64         `json:"score"` // nil beside an Error
	Why    string           `json:"why"`
	Error  string           `json:"error,omitempty"`
}

// A Grader grades submissions against a set of records.
type Grader struct {
	condition transcript.Condition
	env       task.Env
	problems  map[string]task.Problem
	faults    map[string]error
}

// Grader opens the judge, which may be empty, and returns a grader for the set.
func (l *Local) Grader(ctx context.Context, set *source.Set, judge string, always bool) (g *Grader, err error) {
	g = &Grader{
		condition: transcript.Condition{Setting: sim.Full, Judge: judge, JudgeAlways: always},
		env:       l.Env,
		problems:  make(map[string]task.Problem),
		faults:    make(map[string]error),
	}
	for _, p := range set.Problems {
		g.problems[p.Record().ID] = p
	}
	for _, err := range set.Invalid {
		g.faults[err.ID] = err
	}
	if judge != "" {
		g.env.Judge, err = l.Models.Open(ctx, judge)
	}
	return g, err
}

// Grade grades a reply as if it answered the full request. A reply that is no
// attempt scores 0.
func (g *Grader) Grade(ctx context.Context, sub Submission) Graded {
	graded := Graded{TaskID: sub.TaskID}
	grade, err := g.score(ctx, sub)
	if err != nil {
		graded.Error = err.Error()
		return graded
	}
	graded.Kind, graded.Sure, graded.Score, graded.Why = &grade.Kind, grade.Sure, grade.Value, grade.Why
	if grade.Kind == transcript.Attempt {
		graded.Answer = &grade.Answer
	} else {
		graded.Score = new(0.0)
	}
	return graded
}

func (g *Grader) score(ctx context.Context, sub Submission) (*transcript.Score, error) {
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
	text, _ := ask.SplitReasoning(strings.ToValidUTF8(sub.Reply, "\uFFFD"))
	c := &transcript.Conversation{
		Turns: []transcript.Turn{{User: problem.Full(), Last: true, Steps: transcript.Replied(transcript.Reply{Text: text})}},
	}
	err := sim.NewEpisode(sim.Setup{Problem: problem, Condition: g.condition}, c, sim.Options{Env: g.env}).Score(ctx)
	return c.Turns[0].Grade(), err
}
