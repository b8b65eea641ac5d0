// Package checkpoints is the task of answering questions at several points of a long
// conversation. Its score is the share of them that are answered rightly.
package checkpoints

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
)

const (
	brevity = "When a message asks no question, acknowledge it in a few words. " +
		"When it asks one, you may work it out first, and then give the answer in the form that is asked for."

	askOne = "\n\n(End your reply with a line that starts with \"Answer:\" and holds only the answer.)"

	several = "Here are several messages from me, in order. " +
		"Answer each question as things stand at its place, before any message that comes after it.\n"
	askEach = "\nEnd your reply with one line for each question, which starts with \"Answer\", the question's number " +
		"and a colon, as in \"Answer %d:\", and holds only the answer."
)

type problem struct {
	task.Plain
	system string
	at     []*checkpoint // by shard; nil where it asks nothing
}

// A checkpoint is a shard that asks a question.
type checkpoint struct {
	number   int // among the checkpoints, from 1
	shard    int // its index
	question string
	gold     string
	matcher  matcher
}

// Load is a [task.Loader].
func Load(rec *data.Record) (task.Problem, error) {
	var f struct {
		System  string            `json:"system"`
		Match   string            `json:"match"`
		Options []string          `json:"options"`
		Shards  []json.RawMessage `json:"shards"`
	}
	if err := rec.Decode(&f); err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"", "values", "text", "exact"}, f.Match) {
		return nil, rec.Errorf("match", "is %q; want values, text or exact", f.Match)
	}
	if len(f.Shards) != len(rec.Shards) {
		return nil, rec.Errorf("shards", "want a list with no empty item")
	}
	options := wordSet(strings.Join(f.Options, " "))
	p := &problem{Plain: task.Plain{Rec: rec}, system: strings.TrimSpace(f.System + "\n\n" + brevity)}
	p.at = make([]*checkpoint, len(rec.Shards))
	count := 0
	for i, s := range rec.Shards {
		if s.Assistant != "" || s.Wrong != "" {
			return nil, rec.Errorf("shards", `shard %d: this task reads no "assistant" or "wrong"; remove it`, i+1)
		}
		var shard struct{ Answer json.RawMessage }
		_ = json.Unmarshal(f.Shards[i], &shard) // one that is no object has no answer
		answer := gjson.ParseBytes(shard.Answer)
		if answer.Type == gjson.Null {
			continue
		}
		count++
		c := &checkpoint{number: count, shard: i, question: s.Text, gold: answer.String()}
		var err error
		switch {
		case answer.Type != gjson.String && answer.Type != gjson.Number:
			err = errors.New(`want text or a number; write a list as "3; 5"`)
		case f.Match == "text" || f.Match == "exact":
			c.matcher, err = newTextMatcher(c.gold, options, f.Match == "exact")
		default:
			c.matcher, err = newValueMatcher(c.gold, s.Text, options)
		}
		if err != nil {
			return nil, rec.Errorf("shards", `shard %d: "answer": %w`, i+1, err)
		}
		p.at[i] = c
	}
	if count == 0 {
		return nil, rec.Errorf("shards", `none is a checkpoint; give an "answer" to each shard that asks a question`)
	}
	return p, nil
}

func (p *problem) Traits() task.Traits {
	return task.Traits{Scripted: true, PlayAll: true, ChecksOnly: true}
}

func (p *problem) System() string { return p.system }

func (p *problem) Full() string { return p.Turn(p.everyShard()) }

// Concat keeps the record's order whatever that of shards, since the answers depend on it.
func (p *problem) Concat(shards []int) string { return p.Turn(slices.Sorted(slices.Values(shards))) }

// Turn numbers the questions if it has several shards.
func (p *problem) Turn(shards []int) string {
	asked := p.checkpointsIn(shards)
	switch {
	case len(asked) == 0:
		return p.Plain.Turn(shards)
	case len(shards) == 1:
		return asked[0].question + askOne
	}
	var b strings.Builder
	b.WriteString(several + "\n")
	for _, i := range shards {
		b.WriteString("- ")
		if c := p.at[i]; c != nil {
			fmt.Fprintf(&b, "Question %d: ", c.number)
		}
		b.WriteString(p.Rec.Shards[i].Text + "\n")
	}
	fmt.Fprintf(&b, askEach, asked[0].number)
	return b.String()
}

// Questions returns how many of the shards are checkpoints.
func (p *problem) Questions(shards []int) int { return len(p.checkpointsIn(shards)) }

func (p *problem) checkpointsIn(shards []int) (found []*checkpoint) {
	for _, i := range shards {
		if p.at[i] != nil {
			found = append(found, p.at[i])
		}
	}
	return found
}

func (p *problem) everyShard() []int {
	all := make([]int, len(p.at))
	for i := range all {
		all[i] = i
	}
	return all
}

func (*problem) Read(reply string) task.Reading {
	return task.Reading{Kind: task.Classify(reply), Sure: true}
}

func (*problem) Grade(context.Context, task.Env, string) (task.Verdict, error) {
	return task.Verdict{}, errors.New("a record with checkpoints has no one answer to grade")
}

func (p *problem) Check(context.Context, task.Env) (warnings []string, err error) {
	for _, c := range p.checkpointsIn(p.everyShard()) {
		if reply := "Answer: " + c.gold; c.judge(findOne(reply), reply) != right {
			warnings = append(warnings, fmt.Sprintf("shard %d: its own answer %q does not pass", c.shard+1, c.gold))
		}
	}
	return warnings, nil
}
