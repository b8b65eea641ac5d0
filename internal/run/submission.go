package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/file"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Submission is a reply, or a whole conversation, that astray did not play.
type Submission struct {
	TaskID string
	Reply  string
	Turns  []transcript.Turn // in place of Reply
}

// ReadSubmissions reads a file, in any form, of objects with task_id, and reply
// or messages.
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
		TaskID              json.RawMessage `json:"task_id"`
		ID, Reply, Messages json.RawMessage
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
	if !data.IsBlank(f.Messages) && data.IsBlank(f.Reply) {
		if sub.Turns, err = TurnsOfMessages(f.Messages); err != nil {
			return sub, &data.Error{Pos: o.Pos, ID: sub.TaskID, Field: "messages", Err: err}
		}
		return sub, nil
	}
	var ok bool
	if sub.Reply, ok = textOrNumber(f.Reply); !ok {
		return sub, &data.Error{Pos: o.Pos, ID: sub.TaskID, Field: "reply", Err: errors.New("want the model's reply as a string, or the conversation as \"messages\"")}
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

// turnsFor returns the submission as a conversation of a problem's.
func (sub Submission) turnsFor(p task.Problem) ([]transcript.Turn, error) {
	turns, rec, traits := sub.ownTurns(p), p.Record(), p.Traits()
	if traits.Challenged {
		return nil, fmt.Errorf(`%s challenges the answers of a model that it plays; use "astray run"`, rec.Task)
	}
	if rec.Script != nil && rec.Script.Turns != nil && len(turns) != len(rec.Script.Turns) {
		return nil, fmt.Errorf("the script has %d turns, and the conversation %d", len(rec.Script.Turns), len(turns))
	}
	shardChecks := slices.ContainsFunc(rec.Shards, func(s data.Shard) bool { return s.Checks != "" })
	if shardChecks && len(turns) != 1 && len(turns) != len(rec.Shards) {
		return nil, fmt.Errorf("the record has checks on its %d shards, and the conversation %d turns", len(rec.Shards), len(turns))
	}
	for i := range turns {
		t, last := &turns[i], i == len(turns)-1
		if t.Last, t.MustContinue = last, !last; last {
			t.Ending = transcript.AllSaid
		}
		if len(turns) == len(rec.Shards) {
			t.Shards = []int{i}
		}
		if rec.Script != nil && rec.Script.Turns != nil && t.Said() == rec.Script.Turns[i].Reply && t.Said() != "" && t.Calls() == nil {
			t.Reply().Fixed = true
		}
		if limit := traits.Tools.MaxCalls; limit > 0 && len(t.Calls()) > limit {
			t.Steps[len(t.Steps)-1].OverLimit = limit
		}
		markCalls(p, t)
	}
	return turns, nil
}

// ownTurns returns the submitted turns. A reply alone answers the full request, or
// a script's last turn. The earlier replies are then unknown, and are not checked.
func (sub Submission) ownTurns(p task.Problem) []transcript.Turn {
	if sub.Turns != nil {
		return transcript.CloneTurns(sub.Turns)
	}
	turns := []transcript.Turn{{User: p.Full()}}
	if script := p.Record().Script; script != nil && script.Turns != nil {
		turns = nil
		for _, t := range script.Turns {
			turns = append(turns, transcript.Turn{User: t.User, Steps: transcript.Replied(transcript.Reply{Text: t.Reply, Fixed: true})})
		}
	}
	text, _ := ask.SplitReasoning(strings.ToValidUTF8(sub.Reply, "\uFFFD"))
	turns[len(turns)-1].Steps = transcript.Replied(transcript.Reply{Text: text})
	return turns
}

// markCalls has a turn's calls count as they would have in a run.
func markCalls(p task.Problem, t *transcript.Turn) {
	if _, ok := p.(task.CallReader); ok { // its calls are the answer, and are not run
		reply := transcript.Reply{Text: t.Said()}
		for _, step := range t.Steps {
			reply.ToolCalls = append(reply.ToolCalls, step.ToolCalls...)
		}
		t.Steps = transcript.Replied(reply)
	}
	user, ok := p.(task.ToolUser)
	for i := 0; ok && i < len(t.Steps); i++ {
		for j, call := range t.Steps[i].ToolCalls {
			if user.Rejects(chat.ToolCall(call)) {
				t.Steps[i].Rejected = append(t.Steps[i].Rejected, j)
			}
		}
	}
}
