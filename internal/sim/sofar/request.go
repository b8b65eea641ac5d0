package sofar

import (
	"encoding/json"
	"maps"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

// A request is a problem as far as some turns have told it.
type request struct {
	problem task.Problem
	turns   []transcript.Turn

	hidden  []string // the shards that are yet to come
	inOrder bool     // those are the record's last ones
	misled  bool     // a shard has been given wrongly, and not yet put right
}

func newRequest(p task.Problem, turns []transcript.Turn) request {
	r := request{problem: p, turns: turns, inOrder: true}
	told := make(map[int]bool)
	for _, t := range turns {
		r.misled = t.Wrong || r.misled && !t.Correction
		for _, shard := range t.Shards {
			told[shard] = true
		}
	}
	for i, shard := range p.Record().Shards {
		if !told[i] {
			r.hidden, r.inOrder = append(r.hidden, shard.Text), r.inOrder && i >= len(told)
		}
	}
	return r
}

func (r request) turn() transcript.Turn { return r.turns[len(r.turns)-1] }

func (r request) whole() bool { return r.hidden == nil && !r.misled }

// said returns the user's messages.
func (r request) said() []string {
	said := make([]string, len(r.turns))
	for i, t := range r.turns {
		said[i] = t.OwnWords()
	}
	return said
}

// notes are what a shard says of the request up to and including it. It has one or neither.
type notes struct {
	Lacks []string                   `json:"lacks"`  // needed facts that are yet to come
	SoFar map[string]json.RawMessage `json:"so_far"` // the record's fields that give the gold so far
}

// notes returns those of the latest shard, if they apply to what has been said.
func (r request) notes() notes {
	var record struct{ Shards []notes }
	latest := len(r.problem.Record().Shards) - len(r.hidden) - 1
	if !r.inOrder || r.misled || latest < 0 {
		return notes{}
	}
	if err := r.problem.Record().Decode(&record); err != nil || latest >= len(record.Shards) {
		return notes{} // the shards are plain strings
	}
	return record.Shards[latest]
}

// problemSoFar returns the problem with the gold that the notes give.
func (r request) problemSoFar(n notes) (task.Problem, error) {
	var fields map[string]json.RawMessage
	if err := r.problem.Record().Decode(&fields); err != nil {
		return nil, err
	}
	maps.Copy(fields, n.SoFar)
	record, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return catalog.LoadJSON(record)
}
