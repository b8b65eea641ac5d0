package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

const (
	maxRequirements = 30
	maxSentence     = 500 // characters of a judge's own that are kept
)

// A request is what the user wants in the end.
type request struct {
	last         int // the turn, from 1, of the last message that asks for something
	requirements []transcript.Requirement
	leftOut      transcript.LeftOut // empty if it can be put in one message
}

// A listing is the judge's reply to [listQuestion].
type listing struct {
	LastRequest  int `json:"last_request"`
	Requirements []struct {
		Turn        int    `json:"turn"`
		Quote       string `json:"quote"`
		Requirement string `json:"requirement"`
	} `json:"requirements"`
	Form string `json:"form"`
}

// readRequest has the judge list the requirements. It is shown no reply, so that
// the list favours no answer.
func readRequest(ctx context.Context, m chat.Model, turns []transcript.Turn) (r request, err error) {
	_, err = judge.Ask(ctx, m, listQuestion(turns), ask.Tries, func(l listing) (err error) {
		r, err = l.request(turns)
		return err
	})
	return r, err
}

// request checks the listing against the log.
func (l listing) request(turns []transcript.Turn) (request, error) {
	r := request{last: l.LastRequest}
	switch {
	case l.Requirements == nil || len(l.Requirements) > maxRequirements:
		return r, fmt.Errorf(`"requirements" must be a list of at most %d`, maxRequirements)
	case len(l.Requirements) == 0:
		return request{}, nil
	case r.last < 1 || r.last > len(turns):
		return r, fmt.Errorf(`"last_request" must be a turn from 1 to %d`, len(turns))
	case !slices.Contains(forms, l.Form):
		return r, fmt.Errorf(`"form" must be one of %s`, strings.Join(forms, ", "))
	case l.Form != oneRequest:
		r.leftOut = transcript.LeftOut(l.Form)
	}
	for i, listed := range l.Requirements {
		req := transcript.Requirement{Text: safetext.Line(listed.Requirement, maxSentence)}
		req.Turn, req.Quote = locate(listed.Quote, turns, listed.Turn)
		switch {
		case req.Text == "":
			return r, fmt.Errorf("requirement %d is empty", i+1)
		case req.Turn == 0:
			return r, fmt.Errorf("the quote of requirement %d is in none of the user's messages; copy it exactly", i+1)
		}
		if !slices.ContainsFunc(r.requirements, func(q transcript.Requirement) bool { return q.Text == req.Text }) {
			r.last, r.requirements = max(r.last, req.Turn), append(r.requirements, req)
		}
	}
	return r, nil
}

// A ruling is the judge's word on one requirement.
type ruling struct {
	Reason string   `json:"reason"`
	Met    *verdict `json:"met"`
	Since  int      `json:"since"`
}

// A verdict is yes or no, which models also give as a truth value.
type verdict bool

func (v *verdict) UnmarshalJSON(text []byte) error {
	yes, ok := judge.ParseYesNo(strings.Trim(string(text), `". `))
	if !ok {
		return errors.New(`"met" must be "yes" or "no"`)
	}
	*v = verdict(yes)
	return nil
}

// rule asks for a ruling on each of n requirements, which check may refuse.
func rule(ctx context.Context, m chat.Model, q chat.Request, n int, check func(int, ruling) error) ([]ruling, error) {
	type reply struct {
		Verdicts []ruling `json:"verdicts"`
	}
	got, err := judge.Ask(ctx, m, q, ask.Tries, func(r reply) error {
		if len(r.Verdicts) != n {
			return fmt.Errorf(`"verdicts" must have one entry for each of the %d requirements`, n)
		}
		for i, v := range r.Verdicts {
			if v.Met == nil {
				return fmt.Errorf(`requirement %d has no "met" of "yes" or "no"`, i+1)
			}
			if err := check(i, v); err != nil {
				return err
			}
		}
		return nil
	})
	return got.Verdicts, err
}

// findLosses has the judge read a conversation that ends with its last answer. It
// returns the requirements with the turns at which they were lost.
func findLosses(
	ctx context.Context, m chat.Model, c transcript.Logged, list []transcript.Requirement,
) ([]transcript.Requirement, error) {
	rulings, err := rule(ctx, m, lossQuestion(c, list), len(list), func(i int, v ruling) error {
		if first, last := list[i].Turn, len(c.Turns); !bool(*v.Met) && (v.Since < first || v.Since > last) {
			return fmt.Errorf(`requirement %d is not met, so its "since" must be a turn from %d to %d`, i+1, first, last)
		}
		return nil
	})
	list = slices.Clone(list)
	for i, v := range rulings {
		if list[i].Why = safetext.Line(v.Reason, maxSentence); !*v.Met {
			list[i].LostAt = answeredAt(c.Turns, v.Since)
		}
	}
	return list, err
}

// answeredAt returns the turn that holds the reply to a turn: a later one if the
// user went on before any reply. The last of the turns must have one.
func answeredAt(turns []transcript.Turn, turn int) int {
	return turn + slices.IndexFunc(turns[turn-1:], transcript.Turn.Answered)
}

// grade has the judge hold one answer to the requirements. Each answer gets the
// same question in a call of its own, so nothing but its words says where it is from.
func grade(ctx context.Context, m chat.Model, message, answer string, list []transcript.Requirement) ([]bool, error) {
	rulings, err := rule(ctx, m, gradeQuestion(message, answer, list), len(list), func(int, ruling) error { return nil })
	met := make([]bool, len(rulings))
	for i, v := range rulings {
		met[i] = bool(*v.Met)
	}
	return met, err
}

func question(prompt, schema, material string) chat.Request {
	return chat.Request{
		Messages: []chat.Message{{Role: chat.System, Content: prompt}, {Role: chat.User, Content: material}},
		Schema:   json.RawMessage(schema), Temperature: new(0.0), MaxTokens: ask.MaxTokens,
	}
}
