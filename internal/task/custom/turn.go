package custom

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A scope is what a list of checks looks at: a conversation from one turn on.
type scope struct {
	turns []transcript.Turn
	// The numbers, from 1, of the first turns whose calls and whose text count.
	callsFrom, textFrom int
	whole               bool // the checks are on the conversation, and not on its last turn
}

// checkTurn applies the given checks, and those on every reply, to the last turn.
func (a *agent) checkTurn(ctx context.Context, env task.Env, turns []transcript.Turn, own []check) (*transcript.Score, error) {
	n := len(turns)
	list := slices.Concat(own, a.always)
	if len(list) == 0 { // to score it only when it passes the limit would make its pass rate 0
		return nil, nil
	}
	results, err := a.apply(ctx, env, list, scope{turns: turns, callsFrom: n, textFrom: n})
	if err != nil {
		return nil, err
	}
	for i, c := range list {
		// What is never allowed is no matter of timing, and nor is a wrong call in the turn that asks for one.
		if i >= len(own) || c.calls != nil && !c.calls.forbids && results[i].early == n {
			results[i].early = 0
		}
	}
	return task.AllOrNothing(append(task.OverLimit(turns[n-1], n), verdictsOf(list, results, n)...)), nil
}

// checkWhole applies checks to a conversation that has ended.
func (a *agent) checkWhole(ctx context.Context, env task.Env, list []check, turns []transcript.Turn, textFrom int) ([]result, error) {
	results, err := a.apply(ctx, env, list, scope{turns: turns, callsFrom: 1, textFrom: textFrom, whole: true})
	for i, r := range results {
		if c := list[i].calls; r.early > 0 && (c.forbids || len(c.with) > 0 && c.with.IsGivenIn(userText(turns[:r.early]))) {
			results[i].early = 0
		}
	}
	return results, err
}

func userText(turns []transcript.Turn) string {
	var b strings.Builder
	for _, t := range turns {
		b.WriteString(t.User + "\n")
	}
	return b.String()
}

// apply returns the result of each check. The rubrics share one question to the judge.
func (a *agent) apply(ctx context.Context, env task.Env, list []check, s scope) ([]result, error) {
	if len(list) == 0 {
		return nil, nil
	}
	var texts []string
	for _, t := range s.turns[s.textFrom-1:] {
		texts = append(texts, t.Said())
	}
	said, calls := newSample(strings.Join(texts, "\n\n")), callsIn(s.turns)
	results := make([]result, len(list))
	for i, c := range list {
		err := c.permitted(env)
		switch {
		case err != nil, c.needsJudge():
		case c.calls != nil:
			results[i] = c.calls.test(calls, s.callsFrom, list)
		case c.findsText():
			results[i] = c.test(said)
		default:
			results[i], err = c.testLatest(ctx, s.turns[s.textFrom-1:])
		}
		if err != nil {
			return nil, fmt.Errorf("check %s: %w", c.name, err)
		}
	}
	if err := a.judgeConduct(ctx, env, list, results, s); err != nil {
		return nil, err
	}
	if err := applyRated(ctx, env, list, results, func() judge.Case { return judge.CaseOf(a.system, s.turns) }); err != nil {
		return nil, err
	}
	for i, c := range list {
		from := s.textFrom
		if c.calls != nil || c.needsJudge() {
			from = s.callsFrom
		}
		if r := &results[i]; !r.pass && !c.brokenBy(*r) && anyCutOff(s.turns[from-1:]) {
			r.unsure, r.note = true, "the reply was cut off by the token limit"
		}
	}
	return results, nil
}

func anyCutOff(turns []transcript.Turn) bool {
	return slices.ContainsFunc(turns, func(t transcript.Turn) bool { return t.Reply().Finish == chat.CutOff })
}

// findsText reports whether the check looks for text anywhere, and not for an answer.
func (c check) findsText() bool {
	return c.kind == kindContains || c.kind == kindNotContains || c.kind == kindWord || c.kind == kindRegex
}

// brokenBy reports whether a result fails the check by something that the model
// did, which nothing said or done later could mend.
func (c check) brokenBy(r result) bool {
	return !r.pass && r.rival && (c.calls != nil || c.kind == kindNotContains)
}

// testLatest tests the latest reply that passes or gives another answer. If there
// is none, the result is that of the last.
func (c check) testLatest(ctx context.Context, turns []transcript.Turn) (last result, err error) {
	for i, t := range slices.Backward(turns) {
		var r result
		if text := cmp.Or(strings.TrimSpace(t.Reply().Text), t.Said()); c.kind == kindCommand {
			r, err = runCommand(ctx, c.command, text, commandTimeout)
		} else {
			r = c.test(newSample(text))
		}
		if err != nil || r.pass || r.rival {
			return r, err
		}
		if i == len(turns)-1 {
			last = r
		}
	}
	return last, nil
}

// verdictsOf returns results as they are stored. The turn is 0 for checks at the end.
func verdictsOf(list []check, results []result, turn int) (verdicts []transcript.Check) {
	for i, r := range results {
		verdicts = append(verdicts, transcript.Check{
			Name: list[i].name, Turn: turn, Passed: r.pass, Unsure: r.unsure, Why: r.note, Early: r.early,
		})
	}
	return verdicts
}

// failedInTurns returns the verdicts that fail a conversation's turns, and whether
// one that passes is unsure.
func failedInTurns(turns []transcript.Turn) (failed []transcript.Check, unsure bool) {
	for i, t := range turns {
		score := t.Checked()
		if score == nil {
			failed = append(failed, task.OverLimit(t, i+1)...)
			continue
		}
		unsure = unsure || !score.Sure
		for _, c := range score.Checks {
			if !c.Passed {
				c.Unsure = c.Unsure || !score.Sure
				failed = append(failed, c)
			}
		}
	}
	return failed, unsure
}
