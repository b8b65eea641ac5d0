package run

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// An edit turned a stored instruction into one of the plan's problems, and changed
// only how replies are scored. The stored conversations are copied and scored again.
type edit struct {
	problem     int
	sameReading bool // a judge is to extract the same thing from a reply
}

// findEdits returns the edits of a run's instructions, by the ids of those.
func (r *Results) findEdits(ctx context.Context, st *store.Store, stored map[int64]store.Instruction) (map[int64]*edit, error) {
	problems := make(map[[2]string]int)
	for i, in := range r.instructions {
		problems[[2]string{in.Task, in.TaskID}] = i
	}
	modelUser := slices.ContainsFunc(r.plan.Conditions, func(c transcript.Condition) bool {
		return c.User != transcript.ScriptedUser
	})
	edits := make(map[int64]*edit)
	for id, in := range stored {
		i, named := problems[[2]string{in.Task, in.TaskID}]
		if !named || in.Hash == r.instructions[i].Hash {
			continue
		}
		in, err := st.Instruction(ctx, id)
		if err != nil {
			return nil, err
		}
		now := r.plan.Problems[i]
		old, err := catalog.LoadJSON(in.Record)
		if err != nil || Instruction(old).Hash != in.Hash { // this astray cannot word it as it was played
			continue
		}
		if sameMessages(old, now) && (!modelUser || old.Traits().Scripted == now.Traits().Scripted) {
			edits[id] = &edit{i, old.Traits().Answer == now.Traits().Answer}
		}
	}
	return edits, nil
}

// apply readies a conversation from before the edit to be scored again. What it
// cost stays with the original, so that the run counts that once.
func (e *edit) apply(c *transcript.Conversation) {
	c.Spend = transcript.Spend{}
	for i := range c.Turns {
		if c.Turns[i].ScoredBy = ""; !e.sameReading {
			c.Turns[i].Judgments = nil
		}
	}
}

// sameMessages reports whether two versions of a record give a model the same messages and tools.
func sameMessages(a, b task.Problem) bool {
	s, t := a.Traits(), b.Traits()
	s.Tools.Checked, t.Tools.Checked = false, false
	return s.PlayAll == t.PlayAll && s.Tools == t.Tools && a.System() == b.System() && a.Full() == b.Full() &&
		reflect.DeepEqual(withoutScoring(a.Record()), withoutScoring(b.Record()))
}

// withoutScoring returns a record's fields but for those known to change no message.
// Only the tasks whose records people write by hand are known that well.
func withoutScoring(rec *data.Record) map[string]any {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(rec.Raw))
	decoder.UseNumber()
	_ = decoder.Decode(&fields) // a record is a JSON object
	delete(fields, "must_pass")
	delete(fields, "group")
	if isScript := rec.Script != nil && !rec.IsBenchmark(); !isScript && !rec.FitsTable() {
		return fields
	}
	for _, name := range []string{"answer", "check", "checks", "always"} {
		delete(fields, name)
	}
	shards := slices.Clone(rec.Shards)
	for i := range shards {
		shards[i].Checks = ""
	}
	fields["shards"] = shards
	if rec.Script != nil {
		turns := slices.Clone(rec.Script.Turns)
		for i := range turns {
			turns[i].Checks = ""
		}
		fields["turns"] = turns
	}
	return fields
}
