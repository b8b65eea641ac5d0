// Package flat writes a run as JSON Lines with no nesting, one line a turn or a
// conversation, so that a data frame reads each field as a column.
package flat

import (
	"bytes"
	"context"
	"encoding/json"
	"io"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Format returns the lines of one conversation.
type Format func(identity, *store.Conversation) []line

// A line is a struct of the columns that every line has, and the scores that get
// a column each.
type line struct {
	columns any
	scores  []transcript.Score
}

// Export writes the conversations of the instructions that keep accepts, and
// returns the number of lines.
func Export(ctx context.Context, w io.Writer, st *store.Store, run store.Run, format Format, keep func(store.Instruction) bool) (n int, err error) {
	err = st.EachInstruction(ctx, run.ID, keep, func(in store.Instruction, plays []store.Play) error {
		for _, p := range plays {
			for _, l := range format(identify(in, p), p.Conversation) {
				if err := l.write(w); err != nil {
					return err
				}
				n++
			}
		}
		return nil
	})
	return n, err
}

// write adds a column score_NAME for each score that the columns do not have.
func (l line) write(w io.Writer) error {
	var b bytes.Buffer
	out := json.NewEncoder(&b)
	out.SetEscapeHTML(false)
	if err := out.Encode(l.columns); err != nil {
		return err
	}
	others := make(map[string]*float64)
	for _, s := range l.scores {
		if s.Name != transcript.AnswerScore && s.Name != transcript.ChecksScore {
			others["score_"+s.Name] = s.Value
		}
	}
	if len(others) > 0 {
		b.Truncate(b.Len() - len("}\n"))
		seam := b.Len()
		if err := out.Encode(others); err != nil {
			return err
		}
		b.Bytes()[seam] = ',' // in place of the second object's brace
	}
	_, err := b.WriteTo(w)
	return err
}

// An identity is the columns that both formats start with.
type identity struct {
	Run             string             `json:"run"`
	Conversation    int64              `json:"conversation"`
	Model           string             `json:"model"`
	Task            string             `json:"task"`
	TaskID          string             `json:"task_id"`
	Group           *string            `json:"group"`
	Number          int                `json:"number"`
	Setting         transcript.Setting `json:"setting"`
	Remedy          string             `json:"remedy"`
	User            string             `json:"user"`
	Persona         *string            `json:"persona"`
	Temperature     *float64           `json:"temperature"`
	UserTemperature *float64           `json:"user_temperature"`
	Shards          *int               `json:"shards"`
	MaxTokens       *int               `json:"max_tokens"`
	Seed            int64              `json:"seed"`
	Judge           *string            `json:"judge"`
	Data            *string            `json:"data"`
	Cell            int64              `json:"cell"`
	State           string             `json:"state"`

	scoring string // the hash of the cell's
}

var states = map[transcript.State]string{
	transcript.Unfinished: "unfinished", transcript.Scored: "scored", transcript.Failed: "error",
	transcript.Void: "void",
}

// identify goes by the newest cell that holds the conversation.
func identify(in store.Instruction, p store.Play) identity {
	cell := p.Cells[len(p.Cells)-1]
	k := cell.Condition
	id := identity{
		Run: cell.Run, Conversation: p.ID, Model: k.Model, Task: in.Task, TaskID: in.TaskID, Group: orNull(in.Group),
		Number: p.Number, Setting: k.Setting, Remedy: k.Remedy, User: cell.User(), Temperature: k.Temperature,
		Shards: orNull(k.Shards), MaxTokens: orNull(k.MaxTokens), Seed: k.Seed, Judge: orNull(k.Judge),
		Data: orNull(cell.Data), Cell: cell.ID, State: states[p.State], scoring: cell.Scoring().Hash(),
	}
	if id.User != transcript.ScriptedUser {
		id.UserTemperature, id.Persona = k.UserTemperature, orNull(k.Persona)
	}
	return id
}

// orNull returns nil for the zero value.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}
