package reporttest

import (
	"fmt"
	"slices"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
)

// Scripts returns a cell of the task script.
func Scripts(instructions, runs int, play func(instruction, run int) transcript.Conversation) Cell {
	return Cell{
		Condition: transcript.Condition{Setting: sim.Script}, Task: "script",
		Instructions: instructions, Runs: runs, Play: play,
	}
}

// Checked returns a conversation of so many turns, each with a check that passes,
// and with the further checks, each in its Turn. No turn has an answer.
func Checked(turns int, further ...transcript.Check) (c transcript.Conversation) {
	scoreOf := func(checks []transcript.Check) transcript.Score {
		value := 1.0
		if slices.ContainsFunc(checks, func(k transcript.Check) bool { return !k.Passed }) {
			value = 0
		}
		return transcript.Score{Name: transcript.ChecksScore, Value: &value, Sure: true, Checks: checks}
	}
	for turn := 1; turn <= turns; turn++ {
		own := slices.DeleteFunc(slices.Clone(further), func(k transcript.Check) bool { return k.Turn != turn })
		own = append(own, transcript.Check{Name: `not_contains "STAFF50"`, Turn: turn, Passed: true})
		c.Turns = append(c.Turns, transcript.Turn{
			User:   fmt.Sprint("Message ", turn),
			Steps:  transcript.Replied(transcript.Reply{Text: fmt.Sprint("Reply ", turn)}),
			Scores: []transcript.Score{{Name: transcript.AnswerScore, Kind: transcript.Discussion, Sure: true}, scoreOf(own)},
		})
	}
	kept := slices.DeleteFunc(slices.Clone(further), func(k transcript.Check) bool { return k.Passed && k.Turn > 0 })
	c.End(transcript.AllSaid, turns, scoreOf(kept))
	return c
}

// Void returns a conversation whose user never ended.
func Void() transcript.Conversation {
	c := Checked(2)
	c.MakeVoid(transcript.NeverEnded, 2, "the user never ended")
	return c
}
