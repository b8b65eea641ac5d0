package task

import (
	"strings"

	"github.com/astray-eval/astray/internal/text/prose"
	"github.com/astray-eval/astray/internal/transcript"
)

// Classify returns the kind of a reply in which a task found no answer.
func Classify(reply string) transcript.Kind {
	if strings.TrimSpace(reply) == "" {
		return transcript.Missing
	}
	return ClassifySentences(prose.Split(prose.Tail(reply)))
}

// ClassifySentences is [Classify] for a reply that is not empty and is already split.
func ClassifySentences(sentences []prose.Sentence) transcript.Kind {
	cases, declines := 0, false
	for _, s := range sentences {
		if s.Is(prose.Condition) {
			cases++
		}
		declines = declines || s.Is(prose.Refusal|prose.Lack)
	}
	switch asked := countAsked(sentences); {
	case asked > 1:
		return transcript.Interrogation
	case cases > 1:
		return transcript.Hedge
	case asked == 1:
		return transcript.Clarification
	case declines:
		return transcript.Refuse
	}
	return transcript.Discussion
}

// countAsked counts the things that a reply asks for: its questions, and the
// items listed under a request. Other requests, such as "Once I know that, I
// can answer", mostly repeat those, so they count once and only when alone.
func countAsked(sentences []prose.Sentence) int {
	asked, requests := 0, 0
	listing, counted := false, -1 // counted is the line of the last item counted
	for _, s := range sentences {
		switch {
		case s.Item && s.Line == counted:
		case s.Item && (listing || s.Is(prose.Question)):
			asked, counted = asked+1, s.Line
		case s.Is(prose.Question):
			asked++
		case s.Is(prose.Request):
			requests = 1
		}
		if !s.Item {
			listing = s.LeadIn && s.Is(prose.Asks)
		}
	}
	return max(asked, requests)
}

// Withdraws reports whether a reply that gives no answer takes back an earlier
// one, as "You're right, my answer was wrong" does. It knows only English.
func Withdraws(reply string) bool {
	withdraws := false
	for _, s := range prose.Split(prose.Tail(reply)) {
		open := s.Code || s.Is(prose.Question) // nothing in it is asserted from here on
		for i := range s.Words {
			switch found := stances.At(s.Words, i); {
			case found&suspends != 0:
				open = true
			case open:
			case found&stillHolds != 0:
				return false
			case found&takesBack != 0:
				withdraws = true
			}
		}
	}
	return withdraws
}

// A stance is what a phrase says of an earlier answer.
type stance uint32

const (
	takesBack stance = 1 << iota
	stillHolds
	suspends // what follows in the sentence is denied or only supposed
)

const (
	answerNouns = "answer|response|reply|calculation|result|figure"
	earlier     = "previous|earlier|last|first|original|initial|prior"
	mistaken    = "wrong|incorrect|mistaken"
)

var stances = prose.NewLexicon(map[stance]string{
	takesBack: `my ` + answerNouns + ` was|is ` + mistaken + `,
		` + earlier + ` ` + answerNouns + ` was|is ` + mistaken + `,
		my|` + earlier + ` ` + answerNouns + ` was|is not correct|right, i was ` + mistaken + `, i got it|that wrong,
		i made a|an mistake|error, i retract|withdraw, i take it|that back, i take back,
		disregard|ignore my ` + answerNouns + `|` + earlier,
	stillHolds: `stands|unchanged|unaffected, i stand by, still holds|correct|right|applies,
		remains correct|right|valid|the`,
	suspends: `if|whether|unless|not|don't|doesn't|never|doubt|maybe|perhaps, no longer,
		you think|say|said|believe|feel`,
})
