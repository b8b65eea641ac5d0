package custom

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A script is a conversation with checks on its turns and at its end. No reply is
// searched for an answer: each is checked as it is.
type script struct {
	task.Plain
	*agent
}

// LoadScript is the [task.Loader] of scripts.
func LoadScript(rec *data.Record) (task.Problem, error) {
	a, err := newAgent(rec)
	if err != nil {
		return nil, err
	}
	lastMessage := rec.Script.Goal
	for i, t := range rec.Script.Turns {
		list, err := a.parseList(json.RawMessage(t.Checks), t.User)
		if err != nil {
			return nil, rec.Errorf("turns", "turn %d: %w", i+1, err)
		}
		a.onTurn, lastMessage = append(a.onTurn, list), t.User
	}
	var f struct{ Checks json.RawMessage }
	if err := rec.Decode(&f); err != nil {
		return nil, err
	}
	if a.atEnd, err = a.parseList(f.Checks, lastMessage); err != nil {
		return nil, rec.Errorf("checks", "%w", err)
	}
	if len(a.always)+len(slices.Concat(a.onTurn...))+len(a.atEnd) == 0 {
		return nil, rec.Errorf("checks", `a script with none would always pass; give "checks" on a turn or on the record, or "always"`)
	}
	return script{task.Plain{Rec: rec}, a}, a.finish()
}

func (s script) Traits() task.Traits {
	t := s.traits
	t.Scripted, t.PlayAll, t.ChecksOnly = s.Rec.Script.Goal == "", true, true
	t.Revisions.Grading = grading
	return t
}

// Full returns what the user opens with, or its goal.
func (s script) Full() string {
	if turns := s.Rec.Script.Turns; turns != nil {
		return turns[0].User
	}
	return s.Rec.Script.Goal
}

func (script) Read(reply string) task.Reading {
	return task.Reading{Kind: task.Classify(reply), Sure: true}
}

func (script) Grade(context.Context, task.Env, string) (task.Verdict, error) {
	return task.Verdict{}, errors.New("a script has no one answer to grade")
}

func (s script) CheckTurn(ctx context.Context, env task.Env, turns []transcript.Turn) (*transcript.Score, error) {
	var own []check
	if len(turns) <= len(s.onTurn) {
		own = s.onTurn[len(turns)-1]
	}
	return s.checkTurn(ctx, env, turns, own)
}

func (s script) CheckEnd(ctx context.Context, env task.Env, turns []transcript.Turn, why transcript.Ending) (*transcript.Score, error) {
	list, textFrom := s.atEnd, len(turns)
	if s.Rec.Script.Goal != "" {
		textFrom = 1 // the last reply may be a goodbye
	}
	if why == transcript.LeftRole { // only what the model has broken can count, so no judge is paid
		list = slices.DeleteFunc(slices.Clone(list), func(c check) bool { return c.calls == nil && c.kind != kindNotContains })
	}
	results, err := s.checkWhole(ctx, env, list, turns, textFrom)
	if err != nil {
		return nil, err
	}
	failed, unsure := failedInTurns(turns)
	score := task.AllOrNothing(append(failed, verdictsOf(list, results, 0)...))
	passed, broken := *score.Value == 1, failed != nil
	for i, r := range results {
		broken = broken || list[i].brokenBy(r)
	}
	if passed && unsure {
		score.Sure = false
	}
	// A user that never ends has given the model every chance to pass, but may not
	// have said what it needs.
	if !broken && (why == transcript.LeftRole || why == transcript.NeverEnded && !passed) {
		score.Value = nil
	}
	return score, nil
}
