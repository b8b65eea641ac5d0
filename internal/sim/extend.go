package sim

import (
	"slices"

	"github.com/astray-eval/astray/internal/transcript"
)

// Extend returns the turns from which a conversation goes on, in a setting that
// extends another: those of the scored base, then any further ones of its own.
//
// The two share their first turns, and so pay for them once, also when a new
// scoring has made the base longer. Turns of its own that differ from the base's
// were paid for, and are returned as they are.
func Extend(base *transcript.Conversation, own []transcript.Turn) []transcript.Turn {
	for i := range min(len(own), len(base.Turns)) {
		if !sameWords(own[i], base.Turns[i]) {
			return own
		}
	}
	turns := transcript.CloneTurns(base.Turns)
	for i := range turns {
		turns[i].Last = false
	}
	return append(turns, own[min(len(own), len(turns)):]...)
}

func sameWords(a, b transcript.Turn) bool {
	return a.User == b.User && slices.EqualFunc(a.Steps, b.Steps, func(x, y transcript.Step) bool { return x.Text == y.Text })
}
