package checkpoints

import (
	"context"
	"fmt"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/settle"
	"github.com/astray-eval/astray/internal/transcript"
)

// NoAnswerLine is the reason of a check whose reply did not answer in the form that was asked for.
const NoAnswerLine = "the reply has no answer line for it"

// A verdict is what the rules make of an answer.
type verdict struct{ passed, unsure, empty bool }

var (
	right       = verdict{passed: true}
	likelyRight = verdict{passed: true, unsure: true}
	unclear     = verdict{unsure: true}
	wrong       = verdict{}
	absent      = verdict{empty: true} // the text has no value at all, as in "see above"
)

// A matcher compares text with one checkpoint's gold.
type matcher interface {
	// match judges text that stands for the answer.
	match(answer string) verdict
	// mayHold reports whether the gold could be somewhere in the text, in any form.
	mayHold(text string) bool
}

// judge gives the verdict on what was found for the checkpoint in a reply.
func (c *checkpoint) judge(f found, reply string) verdict {
	if f.answers == nil {
		v := c.matcher.match(f.prose)
		if !v.passed && c.matcher.mayHold(reply) {
			return unclear
		}
		return v
	}
	// The last answer counts, since a model may correct itself. One that tries many has given none.
	const mostTries = 2
	v := c.matcher.match(f.answers[len(f.answers)-1])
	if v == absent && c.matcher.mayHold(reply) {
		return unclear
	}
	failed := map[string]bool{}
	for _, earlier := range f.answers[:len(f.answers)-1] {
		passed := c.matcher.match(earlier).passed
		if v.unsure = v.unsure || passed != v.passed; !passed {
			failed[earlier] = true
		}
	}
	if v.passed && len(failed) >= mostTries {
		return unclear
	}
	return v
}

// CheckTurn scores the share of the turn's checkpoints that pass. It leaves a
// conversation of one turn to CheckEnd, since that has no score by turn.
func (p *problem) CheckTurn(_ context.Context, _ task.Env, turns []transcript.Turn) (*transcript.Score, error) {
	turn := turns[len(turns)-1]
	if len(turns) == 1 && turn.Last || p.Questions(turn.Shards) == 0 {
		return nil, nil
	}
	return share(p.check(turn.Reply(), turn.Shards, len(turns))), nil
}

// CheckEnd scores the share of all checkpoints that pass.
func (p *problem) CheckEnd(_ context.Context, _ task.Env, turns []transcript.Turn, _ transcript.Ending) (*transcript.Score, error) {
	if len(turns) == 1 {
		return share(p.check(turns[0].Reply(), p.everyShard(), 0)), nil
	}
	var checks []transcript.Check
	sure := true
	for _, t := range turns {
		if score := t.Checked(); score != nil {
			checks, sure = append(checks, score.Checks...), sure && score.Sure
		}
	}
	if len(checks) != p.Questions(p.everyShard()) {
		return nil, fmt.Errorf("the record has %d shards, and the conversation %d turns; give one turn, or one a shard",
			len(p.at), len(turns))
	}
	score := share(checks)
	score.Sure = sure
	score.Checks = slices.DeleteFunc(checks, func(c transcript.Check) bool { return c.Passed })
	return score, nil
}

// check gives the verdict of each checkpoint among the shards that a reply answers.
func (p *problem) check(reply *transcript.Reply, shards []int, turn int) (checks []transcript.Check) {
	asked, text := p.checkpointsIn(shards), ask.Said(reply.Text)
	find := func(text string) []found {
		if len(shards) > 1 {
			return findEach(text, asked[0].number, len(asked))
		}
		return []found{findOne(text)}
	}
	answers := find(text)
	if own := settle.BeforeNextTurn(text); own != text { // the rest may answer questions that the model made up
		for i, f := range find(own) {
			if f.answers != nil {
				answers[i] = f
			}
		}
	}
	for i, c := range asked {
		v := c.judge(answers[i], text)
		check := transcript.Check{
			Name: fmt.Sprintf("checkpoint %d %q", c.number, c.gold), Turn: turn, Passed: v.passed, Unsure: v.unsure,
		}
		switch given := answers[i].answers; {
		case reply.Finish == chat.CutOff:
			check.Unsure, check.Why = true, "the reply was cut off by the token limit"
		case v == right:
		case given == nil:
			check.Why = NoAnswerLine
		default:
			check.Why = fmt.Sprintf("the answer is %.120q", given[len(given)-1])
		}
		checks = append(checks, check)
	}
	return checks
}

func share(checks []transcript.Check) *transcript.Score {
	passed, sure := 0, true
	var firstFailure string
	for _, c := range checks {
		sure = sure && !c.Unsure
		if c.Passed {
			passed++
		} else if firstFailure == "" {
			firstFailure = fmt.Sprintf("; the first to fail is %s (%s)", c.Name, c.Why)
		}
	}
	why := fmt.Sprintf("%d of %d checkpoints passed%s", passed, len(checks), firstFailure)
	return &transcript.Score{
		Name: transcript.ChecksScore, Value: new(float64(passed) / float64(len(checks))), Sure: sure, Why: why,
		Checks: checks,
	}
}
