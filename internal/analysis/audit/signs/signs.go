// Package signs finds, by rule, plain signs that an assistant got lost.
// docs/audit.md lists them, and docs/figures.md says how often they are right.
package signs

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/transcript"
)

// A Sign is one place where a conversation went wrong.
type Sign struct {
	Turn int // from 1: the turn whose reply was at fault
	Kind string
	// Quote is verbatim from the log: from the user's next message for the first
	// two kinds, and else the start of the reply, or of the call's error.
	Quote string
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
	Name        string
	Description string
	// NeedsEnglish says that the kind is never found in another language.
	// The others are found less often there.
	NeedsEnglish bool
}

// Kinds lists every kind.
var Kinds = []Kind{
	{Correction, "The user corrects the assistant.", true},
	{UserRepeats, "The user has to say a thing again.", false},
	{RepeatedReply, "The assistant gives an earlier reply again.", false},
	{RepeatedCall, "The assistant repeats a call that has failed, and it fails again.", false},
}

// lookBack is how many earlier turns a message is compared with. It keeps time linear.
const lookBack = 12

// Find returns the signs in a conversation, in order of turn, with at most one
// of a kind for a turn.
func Find(turns []transcript.Turn) []Sign {
	var found []Sign
	add := func(turn int, kind, quote string) {
		again := slices.ContainsFunc(found[max(0, len(found)-len(Kinds)):], func(s Sign) bool {
			return s.Turn == turn && s.Kind == kind
		})
		if quote != "" && !again {
			found = append(found, Sign{turn, kind, shorten(quote)})
		}
	}
	var earlier []*exchange
	failed := failedCalls{}
	answered := 0 // the last turn, from 1, in which the assistant did anything
	for i, t := range turns {
		now := &exchange{user: passage{text: t.User}, reply: passage{text: t.Said()}}
		var m message
		if answered > 0 {
			m = readMessage(t.User)
			kind, quote := m.complaint(earlier)
			if kind == "" && answered == i && repeatsUser(now, m, earlier) {
				kind, quote = UserRepeats, t.User
			}
			add(answered, kind, quote)
			if repeatsReply(now, m, earlier) {
				longest := slices.MaxFunc(t.Steps, func(a, b transcript.Step) int { return len(a.Text) - len(b.Text) })
				add(i+1, RepeatedReply, longest.Text)
			}
		}
		if m.has(asksRetry) {
			failed = failedCalls{}
		}
		add(i+1, RepeatedCall, failed.repeatedIn(t))
		if len(t.Steps) > 0 {
			answered = i + 1
		}
		earlier = append(earlier[max(0, len(earlier)+1-lookBack):], now)
	}
	return found
}

// shorten returns the start of a quote, cut between words if it can be.
func shorten(quote string) string {
	const limit = 200 // bytes
	if quote = strings.TrimSpace(quote); len(quote) <= limit {
		return quote
	}
	if space := strings.LastIndexAny(quote[:limit], " \n"); space > limit/2 {
		return strings.TrimSpace(quote[:space])
	}
	return strings.ToValidUTF8(quote[:limit], "")
}
