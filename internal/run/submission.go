package run

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/file"
)

// A Submission is a reply to be graded outside any conversation.
type Submission struct {
	TaskID string
	Reply  string
}

// ReadSubmissions reads a file, in any form, of objects with task_id and reply.
func ReadSubmissions(path string) ([]Submission, error) {
	objects, err := file.ReadObjects(path)
	if bad, _ := file.Invalid(err); len(bad) > 1 {
		return nil, fmt.Errorf("%w (the first of %d bad lines)", bad[0], len(bad))
	}
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 {
		return nil, fmt.Errorf("%s holds no replies", path)
	}
	all := make([]Submission, len(objects))
	for i, o := range objects {
		if all[i], err = readSubmission(o); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func readSubmission(o data.Object) (sub Submission, err error) {
	var f struct {
		TaskID    json.RawMessage `json:"task_id"`
		ID, Reply json.RawMessage
	}
	if err := json.Unmarshal(o.Raw, &f); err != nil {
		return sub, &data.Error{Pos: o.Pos, Err: err}
	}
	if f.TaskID == nil {
		f.TaskID = f.ID
	}
	if sub.TaskID, _ = textOrNumber(f.TaskID); sub.TaskID == "" {
		return sub, &data.Error{Pos: o.Pos, Field: "task_id", Err: errors.New("want the id of a record")}
	}
	var ok bool
	if sub.Reply, ok = textOrNumber(f.Reply); !ok {
		return sub, &data.Error{Pos: o.Pos, ID: sub.TaskID, Field: "reply", Err: errors.New("want the model's reply, as a string")}
	}
	return sub, nil
}

// textOrNumber reads a JSON string, a number as it is written, or null as "".
func textOrNumber(raw json.RawMessage) (text string, ok bool) {
	if json.Unmarshal(raw, &text) == nil {
		return text, true
	}
	var number json.Number
	ok = json.Unmarshal(raw, &number) == nil
	return number.String(), ok
}
