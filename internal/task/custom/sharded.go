package custom

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// parseShardChecks reads the checks on each shard.
func (p *problem) parseShardChecks() error {
	for i, shard := range p.Rec.Shards {
		if shard.Checks == "" {
			continue
		}
		list, err := p.parseList(json.RawMessage(shard.Checks), shard.Text)
		if err == nil && i+1 < len(p.Rec.Shards) && p.Rec.Shards[i+1].Assistant != "" {
			err = fmt.Errorf(`its checks would read shard %d's "assistant", and not the model's reply; keep one of the two`, i+2)
		}
		if err != nil {
			return p.Rec.Errorf("shards", "shard %d: %w", i+1, err)
		}
		if p.onTurn == nil {
			p.onTurn = make([][]check, len(p.Rec.Shards))
		}
		p.onTurn[i] = list
	}
	return nil
}

// CheckTurn applies a shard's checks only where the turn is that shard alone, and
// no fact has been given wrongly. Anywhere else the model knows something other
// than their author had in mind.
func (p *problem) CheckTurn(ctx context.Context, env task.Env, turns []transcript.Turn) (*transcript.Score, error) {
	var own []check
	misled := slices.ContainsFunc(turns, func(t transcript.Turn) bool { return t.Wrong })
	if shards := turns[len(turns)-1].Shards; p.onTurn != nil && len(shards) == 1 && !misled {
		own = p.onTurn[shards[0]]
	}
	return p.checkTurn(ctx, env, turns, own)
}

// CheckEnd scores the share of the record's checks that pass: those on text by the
// answer that stands, and those on calls by the whole conversation. A failed turn
// makes it 0.
func (p *problem) CheckEnd(ctx context.Context, env task.Env, turns []transcript.Turn, _ transcript.Ending) (*transcript.Score, error) {
	failed, unsure := failedInTurns(turns)
	if p.atEnd == nil && failed == nil && !slices.ContainsFunc(turns, func(t transcript.Turn) bool { return t.Checked() != nil }) {
		return nil, nil
	}
	results, err := p.checkWhole(ctx, env, p.atEnd, turns, len(turns))
	if err != nil {
		return nil, err
	}
	verdicts, passed := verdictsOf(p.atEnd, results, 0), 0.0
	for _, r := range results {
		if r.pass {
			passed++
		}
	}
	if p.checks != nil {
		answer := transcript.StandingAnswer(turns)
		passed += *answer.Value * float64(len(p.checks))
		verdicts = append(verdicts, answerVerdict(answer, turns))
	}
	if failed != nil {
		return task.AllOrNothing(append(failed, verdicts...)), nil
	}
	score := task.AllOrNothing(verdicts)
	if !p.allOrNothing {
		score.Value = new(passed / float64(len(p.atEnd)+len(p.checks)))
		score.Sure = !slices.ContainsFunc(verdicts, func(c transcript.Check) bool { return c.Unsure })
	}
	score.Sure = score.Sure && (!unsure || *score.Value == 0)
	return score, nil
}

// answerVerdict words the answer that stands as one check.
func answerVerdict(answer transcript.Score, turns []transcript.Turn) transcript.Check {
	verdict := transcript.Check{Name: "the checks on the answer", Passed: *answer.Value == 1, Unsure: !answer.Sure}
	for _, t := range turns {
		if g := t.Grade(); g != nil && g.Value != nil {
			verdict.Why = g.Why
		}
	}
	if verdict.Why == "" {
		verdict.Why, verdict.Unsure = "no reply gives one", verdict.Unsure || anyCutOff(turns)
	}
	return verdict
}
