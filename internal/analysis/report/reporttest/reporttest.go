// Package reporttest fills stores with made-up scores, for tests of what reads them.
package reporttest

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// Scores that stand for a conversation with none.
const (
	Failed   = -1
	NotBegun = -2
)

// A Cell describes the conversations to store. Its zero fields mean run "r",
// model "m", task "math", data "d", a scripted user, no remedy and temperature 1.
type Cell struct {
	transcript.Condition
	Run, Task, Data    string
	Instructions, Runs int
	Score              func(instruction, run int) float64 // from 0 to 1; both count from 0

	Describe func(i int, in *store.Instruction) // may change an instruction's group or hash
	Edit     func(*transcript.Conversation)     // may change a conversation before it is stored

	// Play, if not nil, gives each conversation whole, in place of Score.
	Play func(instruction, run int) transcript.Conversation
}

// Always scores every conversation the same.
func Always(score float64) func(int, int) float64 { return func(int, int) float64 { return score } }

// Passes makes the first passes(i) runs of instruction i right, and the rest wrong.
func Passes(passes func(instruction int) int) func(int, int) float64 {
	return func(i, run int) float64 {
		if run < passes(i) {
			return 1
		}
		return 0
	}
}

// Open returns a new store that holds the cells, until the test ends.
func Open(t testing.TB, cells ...Cell) *store.Store {
	t.Helper()
	path := filepath.Join(t.TempDir(), "astray.db")
	Write(t, path, cells...)
	st, err := store.Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { must(t, st.Close()) })
	return st
}

// Write adds the cells to the store at path.
func Write(t testing.TB, path string, cells ...Cell) {
	t.Helper()
	w, err := store.Create(t.Context(), path)
	must(t, err)
	saved := make(map[store.Key]bool)
	for _, c := range cells {
		err = errors.Join(err, c.write(w, saved))
	}
	must(t, errors.Join(err, w.Close()))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c Cell) write(w *store.Writer, saved map[store.Key]bool) error {
	run, err := w.StartRun(cmp.Or(c.Run, "r"), store.Notes{})
	if err != nil {
		return err
	}
	cell := store.Cell{Condition: c.Condition, Task: cmp.Or(c.Task, "math"), Data: cmp.Or(c.Data, "d")}
	k := &cell.Condition
	k.Model, k.Remedy, k.User = cmp.Or(k.Model, "m"), cmp.Or(k.Remedy, transcript.NoRemedy), cmp.Or(k.User, transcript.ScriptedUser)
	k.Temperature = cmp.Or(k.Temperature, new(1.0))
	members, err := c.members(w, cell.Task)
	if err == nil {
		err = w.AddCell(run, &cell, members)
	}
	if err != nil {
		return err
	}
	var g errgroup.Group
	g.SetLimit(512) // concurrent saves share a commit
	for i, m := range members {
		for n := range c.Runs {
			key := store.Key{ConditionID: cell.ConditionID, Instruction: m.Instruction, Number: n + 1}
			next := &store.Conversation{Key: key}
			if c.Play != nil {
				next.Conversation = c.Play(i, n)
			} else if score := c.Score(i, n); score != NotBegun {
				next.Conversation = c.conversation(score)
			} else {
				continue
			}
			if !saved[key] {
				saved[key] = true
				g.Go(func() error { return w.Save(next, 0) })
			}
		}
	}
	return g.Wait()
}

func (c Cell) members(w *store.Writer, taskName string) ([]store.Member, error) {
	instructions := make([]*store.Instruction, c.Instructions)
	for i := range instructions {
		id := fmt.Sprintf("q%05d", i)
		instructions[i] = &store.Instruction{Hash: taskName + id, Task: taskName, TaskID: id, Shards: 3}
		if c.Describe != nil {
			c.Describe(i, instructions[i])
		}
	}
	err := w.AddInstructions(instructions...)
	members := make([]store.Member, len(instructions))
	for i, in := range instructions {
		members[i] = store.Member{Instruction: in.ID, Runs: c.Runs}
	}
	return members, err
}

// conversation has one turn, or three in a multi-turn setting. Each is a call
// of 100 ms, with 10 tokens in and 5 out, and no known price.
func (c Cell) conversation(score float64) (v transcript.Conversation) {
	turns := 3
	if sim.SettingOf(c.Setting).SingleTurn {
		turns = 1
	}
	for range turns {
		v.Turns = append(v.Turns, transcript.Turn{
			Steps:  transcript.Replied(transcript.Reply{Millis: 100}),
			Scores: []transcript.Score{{Name: transcript.AnswerScore, Kind: transcript.Clarification, Sure: true}},
		})
		v.Spend.Model = v.Spend.Model.Add(chat.Usage{Calls: 1, Metered: 1, InputTokens: 10, OutputTokens: 5})
	}
	last := &v.Turns[turns-1]
	last.Last, last.Grade().Kind, last.Grade().Value = true, transcript.Attempt, &score
	v.End(transcript.AllSaid, turns, transcript.StandingAnswer(v.Turns))
	if score == Failed {
		v.Fail(errors.New("status 500"))
	}
	if c.Edit != nil {
		c.Edit(&v)
	}
	return v
}
