package training

import (
	"context"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/sim/sofar"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// A conversation is a scored one, up to its ending.
type conversation struct {
	transcript.Condition
	system  string
	turns   []transcript.Turn
	results []sofar.Result // of each turn's reply
	allTold bool           // the user is known to have said everything by the last turn
}

// conversations returns the scored ones among the plays, with a verdict on each reply.
func conversations(
	ctx context.Context, env task.Env, in store.Instruction, plays []store.Play,
) (all []conversation, err error) {
	var problem task.Problem
	if in.Record != nil {
		if problem, err = catalog.LoadJSON(in.Record); err != nil {
			return nil, err
		}
	}
	for _, p := range plays {
		turns, condition := p.Counted(), p.Cells[0].Condition
		if p.State != transcript.Scored || len(turns) == 0 || slices.ContainsFunc(turns, ungraded) {
			continue
		}
		c := conversation{Condition: condition, system: in.SystemOf(condition, turns), turns: turns}
		c.allTold = c.tellsAll(in.Shards)
		for i := range turns {
			result := sofar.Result{Verdict: sofar.Unknown}
			if problem != nil {
				if result, err = sofar.Check(ctx, env, problem, turns[:i+1]); err != nil {
					return nil, err
				}
			} else if c.final(i) && !catalog.AnswersEveryTurn(in.Task) {
				result = logged(turns[i])
			}
			c.results = append(c.results, result)
		}
		all = append(all, c)
	}
	return all, nil
}

func ungraded(t transcript.Turn) bool { return t.Reply() == nil || t.Grade() == nil }

// logged returns the verdict on a reply to the whole request, for a log that came
// without its record. Its score is all there is to go by.
func logged(t transcript.Turn) sofar.Result {
	switch {
	case t.Grade().Value == nil || !t.Grade().Sure || t.Reply().Finish == chat.CutOff:
		return sofar.Result{Verdict: sofar.Unknown}
	case t.Solved():
		return sofar.Result{Verdict: sofar.Right, Reason: sofar.Answers}
	}
	return sofar.Result{Verdict: sofar.Wrong, Reason: sofar.Fails}
}

// tellsAll takes the instruction's number of shards, or 0 if that is unknown.
func (c conversation) tellsAll(shards int) bool {
	last := c.turns[c.last()]
	switch {
	case c.singleTurn():
		return true
	case shards == 0:
		return last.Last && !last.Solved() // a right answer may have ended it early
	}
	for _, t := range c.turns {
		shards -= len(t.Shards)
	}
	return last.Last && shards <= 0
}

// usesToolsOrChecks reports whether a conversation called a tool, which these formats
// do not hold, or has checks, which a reply that is put in its place might fail.
func usesToolsOrChecks(p store.Play) bool {
	return sim.SettingOf(p.Cells[0].Condition.Setting).Scripts || p.Checked() != nil ||
		slices.ContainsFunc(p.Turns, func(t transcript.Turn) bool { return t.Checked() != nil || len(t.Calls()) > 0 })
}

func (c conversation) singleTurn() bool   { return sim.SettingOf(c.Setting).SingleTurn }
func (c conversation) last() int          { return len(c.turns) - 1 }
func (c conversation) reply(i int) string { return c.turns[i].Reply().Text }
func (c conversation) right(i int) bool   { return c.results[i].Verdict == sofar.Right }
func (c conversation) wrong(i int) bool   { return c.results[i].Verdict == sofar.Wrong }

// final reports whether turn i ends the whole request, so that an answer from full fits it.
func (c conversation) final(i int) bool { return c.allTold && i == c.last() }

// kind names the sort of example that the right reply of turn i makes.
func (c conversation) kind(i int) string {
	if c.results[i].Reason == sofar.Asks {
		return "question"
	}
	return "answer"
}

// history returns what the model had been told when it gave its reply in turn i.
func (c conversation) history(i int) []message {
	all := messages(c.system, c.turns[:i+1])
	return all[:len(all)-1]
}

// fullAnswers returns the right replies in the setting full: those of the given
// model, or if it has none, those of the others.
func fullAnswers(all []conversation, model string) []string {
	var own, others []string
	for _, c := range all {
		switch {
		case c.Setting != sim.Full || !c.right(0):
		case c.Model == model:
			own = append(own, c.reply(0))
		default:
			others = append(others, c.reply(0))
		}
	}
	if len(own) > 0 {
		return own
	}
	return others
}

// pick chooses among replies by what they will follow, so that equal histories
// give equal examples, which are then dropped.
func pick(replies []string, after ...any) string {
	sum := 0
	for _, digit := range transcript.Hash(after...) {
		sum += int(digit)
	}
	return replies[sum%len(replies)]
}
