package benchmark

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
)

// A record is one conversation to play. It holds only what the original's files say,
// so a new judge's prompt or formula leaves the stored replies in use.
//
// Where the history is the data set's and not the model's own, each scored turn of a
// dialogue is a record, whose earlier replies are fixed.
type record struct {
	ID       string `json:"task_id"`
	Task     string `json:"task"`
	Group    string `json:"group,omitempty"` // shared by the records of a dialogue, or about one document
	Category string `json:"category,omitempty"`

	Parts   int `json:"parts,omitempty"`   // the records of its dialogue, if it is one of several
	Earlier int `json:"earlier,omitempty"` // turns of the dialogue that are folded into its first message

	Temperature *float64 `json:"temperature,omitempty"` // in place of the benchmark's
	System      string   `json:"system,omitempty"`
	Document    string   `json:"document,omitempty"` // that the turns are about, for the judge
	Turns       []turn   `json:"turns"`
}

// A turn is a message of the user, with a fixed reply or with what the model's is held to.
type turn struct {
	User  string `json:"user"`
	Reply string `json:"reply,omitempty"`

	Rules     []rule   `json:"rules,omitempty"`
	Checklist []item   `json:"checklist,omitempty"`
	Answer    string   `json:"answer,omitempty"`    // a number, a label or an option
	Rated     bool     `json:"rated,omitempty"`     // by the judge, from 1 to 10
	Reference string   `json:"reference,omitempty"` // a good reply, for the judge
	Requests  []string `json:"requests,omitempty"`  // about the document, which the reply must meet
	Control   string   `json:"control,omitempty"`   // the id of the record that asks the same in one turn
}

// A rule is an instruction that a program can check.
type rule struct {
	ID     string          `json:"id"`
	Kwargs json.RawMessage `json:"kwargs"`
}

// An item is a question about a reply, which the judge answers with yes or no.
type item struct {
	Question string `json:"question"`
	Kind     string `json:"kind,omitempty"`
	WantNo   bool   `json:"want_no,omitempty"`
}

// sampling is how a benchmark's authors drew the replies.
type sampling = task.Sampling

// usualLimit is the tokens of a reply, where a benchmark states no other limit.
const usualLimit = 1024

func (t turn) judged() bool { return t.Rated || len(t.Checklist) > 0 }

func (t turn) scored() bool { return t.scoredBy() != nil }

// scoredBy names the turn's fields that a reply is held to.
func (t turn) scoredBy() (fields []string) {
	if len(t.Rules) > 0 {
		fields = append(fields, "rules")
	}
	if len(t.Checklist) > 0 {
		fields = append(fields, "checklist")
	}
	if t.Answer != "" {
		fields = append(fields, "answer")
	}
	if t.Rated {
		fields = append(fields, "rated")
	}
	return fields
}

// dialogue names the dialogue of which the record is all or a part.
func (r *record) dialogue() string {
	if r.Parts > 0 {
		return r.Group
	}
	return r.ID
}

// decode reads a record that has been parsed as a script.
func decode(rec *data.Record) (*record, error) {
	var r record
	dec := json.NewDecoder(bytes.NewReader(rec.Raw))
	dec.DisallowUnknownFields()
	if err := dec.Decode(&r); err != nil {
		return nil, rec.Errorf("", `%w; records of the task %s are as "astray data generate" prints them`, err, rec.Task)
	}
	return &r, nil
}

// An exchange is a message of the user, and the data set's reply.
type exchange struct{ user, reply string }

// fixed returns exchanges as the turns that come before a scored one.
func fixed(history []exchange) (turns []turn, err error) {
	for i, e := range history {
		if strings.TrimSpace(e.reply) == "" {
			err = errors.Join(err, fmt.Errorf("turn %d has no reply", i+1))
		}
		turns = append(turns, turn{User: e.user, Reply: e.reply})
	}
	return turns, err
}
