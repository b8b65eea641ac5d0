// Package signs finds, by rule, plain signs that an assistant got lost.
package signs

import (
	"strings"

	"github.com/astray-eval/astray/internal/transcript"
)

// A Sign is one place where a conversation went wrong.
type Sign struct {
	Turn  int // from 1: the turn whose reply was at fault
	Kind  string
	Quote string // verbatim from the log
}

// The kinds of sign.
const (
	Correction    = "user_corrects"
	UserRepeats   = "user_repeats"
	RepeatedReply = "assistant_repeats"
	RepeatedCall  = "failing_call_repeated"
)

// A Kind describes one kind of sign.
type Kind struct {
	Name         string
	Description  string
	NeedsEnglish bool
}

// Kinds lists every kind.
var Kinds = []Kind{
	{Correction, "The user corrects the assistant.", true},
	{UserRepeats, "The user has to say a thing again.", false},
	{RepeatedReply, "The assistant gives the same reply to a different message.", false},
	{RepeatedCall, "The assistant repeats a call that has failed, and it fails again.", false},
}

// Find returns the signs in a conversation, in order of turn, with at most one
// of a kind for a turn.
func Find(turns []transcript.Turn) []Sign {
	var found []Sign
	for i := 1; i < len(turns); i++ {
		if strings.HasPrefix(turns[i].User, "No, I said") {
			found = append(found, Sign{i, Correction, turns[i].User})
		}
	}
	return found
}
