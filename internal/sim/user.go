package sim

import (
	"context"
	"errors"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A User talks to the model under test, and decides when the conversation ends.
// It keeps no state: all that it knows is in the turns.
type User interface {
	// Ending says why the conversation ends with the given scored turns, or
	// returns "" if it goes on. It calls no model.
	Ending(turns []transcript.Turn) transcript.Ending
	// Speak returns the turn that follows the given ones. A user who must ask a
	// model whether to go on may return an ending instead, with a turn that holds
	// only its EndingNote.
	Speak(ctx context.Context, turns []transcript.Turn) (transcript.Turn, transcript.Ending, error)
}

var errNoMoreTurns = errors.New("the conversation has more turns than its instruction")

// untilSolved is the Ending of a user who leaves at the first right answer that
// it need not go on from, or else after its last turn.
type untilSolved struct{}

func (untilSolved) Ending(turns []transcript.Turn) transcript.Ending {
	switch t := turns[len(turns)-1]; {
	case t.Solved() && !t.MustContinue:
		return transcript.Solved
	case t.Last:
		return transcript.AllSaid
	}
	return ""
}

// A scriptedUser is one whose every turn is known beforehand.
type scriptedUser struct {
	untilSolved
	setup  Setup
	script func(Setup) []transcript.Turn
}

// scripted returns the NewUser of a setting whose turns come from a script.
func scripted(script func(Setup) []transcript.Turn) func(Setup, chat.Model) User {
	return func(s Setup, _ chat.Model) User { return scriptedUser{setup: s, script: script} }
}

func (u scriptedUser) Speak(_ context.Context, turns []transcript.Turn) (transcript.Turn, transcript.Ending, error) {
	script := u.script(u.setup)
	if len(turns) >= len(script) {
		return transcript.Turn{}, "", errNoMoreTurns
	}
	return script[len(turns)], "", nil
}

// Scripted reports whether a problem's turns are sent as they are written even
// when there is a model user.
func Scripted(p task.Problem) bool {
	return p.Traits().Scripted || p.Record().KeepOrder || HasFixedReplies(p)
}

// HasFixedReplies reports whether some of the problem's replies are not the model's.
func HasFixedReplies(p task.Problem) bool {
	if script := p.Record().Script; script != nil {
		return slices.ContainsFunc(script.Turns, func(t data.ScriptTurn) bool { return t.Reply != "" })
	}
	return slices.ContainsFunc(p.Record().Shards, func(s data.Shard) bool { return s.Assistant != "" })
}

// A questioner is a Problem that asks questions along the way, and only wants its
// other turns acknowledged.
type questioner interface {
	// Questions returns how many the shards ask.
	Questions(shards []int) int
}

// asksOneThing is the Fits of a setting that repeats or challenges a request, which
// a questioner does not have.
func asksOneThing(p task.Problem) bool {
	_, several := p.(questioner)
	return !several
}

// everyShard returns the index of each of the problem's shards.
func everyShard(p task.Problem) []int {
	all := make([]int, len(p.Record().Shards))
	for i := range all {
		all[i] = i
	}
	return all
}

// revealed returns the indexes of the shards that the turns revealed.
func revealed(turns []transcript.Turn) []int {
	var shards []int
	for _, t := range turns {
		shards = append(shards, t.Shards...)
	}
	return shards
}
