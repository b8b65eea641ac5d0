// Package sim plays one conversation. [Driver.Play] decides what comes next and
// has no effects of its own; [Scene.Do] has them all.
package sim

import (
	"errors"
	"slices"

	"github.com/astray-eval/astray/internal/transcript"
)

// Protocol is the version of all wording that reaches a model: the tasks', the
// users', the judge's and the remedies', with their rules. Raise it when any of
// them changes, so that new conversations are not pooled with old ones.
const Protocol = 1

// A Step is one of the three parts of a turn.
type Step int

// The steps, in their order.
const (
	Speak  Step = iota // the user's message
	Answer             // the model's reply
	Assess             // the reply's grade
	Done
)

// Next returns the step that follows the given turns.
func Next(turns []transcript.Turn) Step {
	switch {
	case transcript.Ending(turns) > 0:
		return Done
	case len(turns) == 0:
		return Speak
	case turns[len(turns)-1].Reply == nil:
		return Answer
	case turns[len(turns)-1].Grade == nil:
		return Assess
	}
	return Speak
}

// An Outcome is what a step yields: the latest turn, filled one part further,
// and what that cost. Beside an error, only Spend is set.
type Outcome struct {
	Turn  transcript.Turn
	Spend transcript.Spend
}

// A Driver plays a conversation through the functions that it is given. It uses
// no I/O, clock or randomness, so a workflow engine can replay it.
type Driver struct {
	// Do carries out a step.
	Do func(Step, []transcript.Turn) (Outcome, error)
	// Save stores the conversation, whose turns have changed from that index on.
	// It is called after every step that was paid for, and at the end.
	Save func(from int) error
	// Stateful says that the model keeps the history itself. It cannot be asked
	// to go on from stored turns, since it may have seen the next one already.
	Stateful bool
}

// Play takes c from where it stands to its end. After an error c is unfinished,
// with all that was paid for saved, and may be played on.
func (d Driver) Play(c *transcript.Conversation) error {
	c.Settle()
	stale := d.Stateful && len(c.Turns) > 0
	unsaved := max(len(c.Turns)-1, 0)
	for step := Next(c.Turns); step != Done; step = Next(c.Turns) {
		if stale && step != Assess {
			c.Turns, step, stale, unsaved = nil, Speak, false, 0
		}
		out, err := d.Do(step, c.Turns)
		c.Spend = c.Spend.Add(out.Spend)
		if err == nil {
			if step != Speak {
				c.Turns = c.Turns[:len(c.Turns)-1]
			}
			c.Turns = append(c.Turns, out.Turn)
		}
		if out.Spend != (transcript.Spend{}) {
			err = errors.Join(err, d.Save(unsaved))
			unsaved = max(len(c.Turns)-1, 0)
		}
		if err != nil {
			return err
		}
	}
	c.Settle()
	return d.Save(unsaved)
}

// Extend returns the turns with which a recap conversation starts: those of the
// scored sharded one, reopened unless it was solved.
func Extend(sharded *transcript.Conversation) []transcript.Turn {
	turns := slices.Clone(sharded.Counted())
	if last := &turns[len(turns)-1]; sharded.Score < 1 || last.Solved() {
		last.Last = false
	}
	return turns
}
