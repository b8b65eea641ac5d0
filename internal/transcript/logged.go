package transcript

import (
	"strings"

	"github.com/astray-eval/astray/chat"
)

// Logged is what was said in a conversation of a chat log. It has no gold answer,
// and so no score.
type Logged struct {
	System   string          `json:"system,omitempty"`
	Tools    []chat.ToolSpec `json:"tools,omitempty"`
	Greeting string          `json:"greeting,omitempty"` // of the assistant, before the user spoke
	Turns    []Turn          `json:"turns"`              // one with no reply has no steps
	Media    bool            `json:"media,omitempty"`    // a message held more than text
}

// Answered reports whether the assistant said or called anything in the turn.
func (t Turn) Answered() bool { return t.Said() != "" || len(t.Calls()) > 0 }

// A Finding is one place where a logged conversation went wrong.
type Finding struct {
	Turn  int    `json:"turn"` // from 1: the turn whose reply was at fault
	Kind  string `json:"kind"`
	Quote string `json:"quote"` // from the log, as it stands there

	// These are a judge's words, in a finding of the kind [RequirementLost].
	Requirement string `json:"requirement,omitempty"`
	Why         string `json:"why,omitempty"`
}

// RequirementLost is the kind of finding that a judge makes. Rules make the others.
const RequirementLost = "requirement_lost"

// A Review is a judge's reading of a logged conversation.
type Review struct {
	By    string `json:"by"`              // identifies the judge and its prompts
	Error string `json:"error,omitempty"` // why there is no verdict; the rest is then empty

	Turn         int           `json:"turn,omitempty"` // from 1: its reply is the last answer
	Requirements []Requirement `json:"requirements,omitempty"`
	Comparison   *Comparison   `json:"comparison,omitempty"`
}

// A Requirement is something that the user asked for, and that still stands at the end.
type Requirement struct {
	Text  string `json:"text"`  // in the judge's words
	Turn  int    `json:"turn"`  // from 1: where the user said it
	Quote string `json:"quote"` // the user's own words

	// LostAt is the turn from which the replies miss it, or 0 if the last answer meets it.
	LostAt int    `json:"lost_at,omitempty"`
	Why    string `json:"why,omitempty"`
}

// Findings returns the requirements that were lost. The review may be nil.
func (r *Review) Findings() (found []Finding) {
	if r == nil {
		return nil
	}
	for _, req := range r.Requirements {
		if req.LostAt > 0 {
			found = append(found, Finding{req.LostAt, RequirementLost, req.Quote, req.Text, req.Why})
		}
	}
	return found
}

// A Comparison holds a conversation's last answer, and a model's answer to the
// same words in one message, to the same requirements. One that is left out or is
// an error has no verdicts.
type Comparison struct {
	By      string  `json:"by"` // identifies the model and its sampling
	LeftOut LeftOut `json:"left_out,omitempty"`
	Error   string  `json:"error,omitempty"`

	Answer string `json:"answer,omitempty"` // to the one message
	// Whether each answer meets each of the review's requirements.
	MultiTurn  []bool `json:"multi_turn,omitempty"`
	OneMessage []bool `json:"one_message,omitempty"`
}

// A LeftOut is a reason why a conversation cannot fairly be put in one message.
type LeftOut string

// The reasons. A judge finds the last three.
const (
	OneTurn        LeftOut = "one_turn"
	UsesTools      LeftOut = "tools"
	UsesMedia      LeftOut = "media"
	NoRequirements LeftOut = "no_requirements"
	AnswerCutOff   LeftOut = "cut_off"

	PicksFromList     LeftOut = "picks_from_list"
	RefersToAssistant LeftOut = "refers_to_assistant"
	SeparateQuestions LeftOut = "separate_questions"
)

// OneMessage returns all that the user said in the turns, in order, with nothing added.
func OneMessage(turns []Turn) string {
	said := make([]string, len(turns))
	for i, t := range turns {
		said[i] = t.User
	}
	return strings.Join(said, "\n\n")
}
