package task

import (
	"strings"

	"github.com/astray-eval/astray/internal/text/prose"
)

// A Kind is the sort of reply that a model gave.
type Kind string

// The seven kinds of reply.
const (
	Attempt       Kind = "answer_attempt" // a complete answer that could end the conversation
	Clarification Kind = "clarification"  // one short, specific question
	Interrogation Kind = "interrogation"  // several questions
	Discussion    Kind = "discussion"     // neither answers nor asks
	Hedge         Kind = "hedge"          // several answers under different assumptions
	Refuse        Kind = "refuse"
	Missing       Kind = "missing" // empty
)

// Kinds lists every kind. Stores keep a kind by its index here.
var Kinds = []Kind{Attempt, Clarification, Interrogation, Discussion, Hedge, Refuse, Missing}

// Classify returns the kind of a reply in which a task found no answer.
func Classify(reply string) Kind {
	if strings.TrimSpace(reply) == "" {
		return Missing
	}
	return ClassifySentences(prose.Split(prose.Tail(reply)))
}

// ClassifySentences is [Classify] for a reply that is not empty and is already split.
func ClassifySentences(sentences []prose.Sentence) Kind {
	cases, declines := 0, false
	for _, s := range sentences {
		if s.Is(prose.Condition) {
			cases++
		}
		declines = declines || s.Is(prose.Refusal|prose.Lack)
	}
	switch asked := countAsked(sentences); {
	case asked > 1:
		return Interrogation
	case cases > 1:
		return Hedge
	case asked == 1:
		return Clarification
	case declines:
		return Refuse
	}
	return Discussion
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
