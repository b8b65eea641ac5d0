// Package training turns stored conversations into data for fine-tuning, in
// the conversational formats of Hugging Face's TRL.
package training

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

// A Format makes the examples of one instruction.
type Format func([]conversation) []example

// An example is one line of training data.
type example struct {
	content
	Kind   string `json:"kind"`
	Task   string `json:"task"`
	TaskID string `json:"task_id"`
	Group  string `json:"group"`
}

// content is what a trainer reads: Prompt, with Completion or with the other two.
type content struct {
	Prompt     []message `json:"prompt"`
	Completion []message `json:"completion,omitempty"`
	Chosen     []message `json:"chosen,omitempty"`
	Rejected   []message `json:"rejected,omitempty"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func messages(system string, turns []transcript.Turn) []message {
	var list []message
	for _, m := range sim.Messages(system, turns) {
		list = append(list, message{string(m.Role), m.Content})
	}
	return list
}

func said(text string) []message { return []message{{"assistant", text}} }

// A Summary counts the examples that were written.
type Summary struct {
	Total      int
	LeftOut    int // conversations of the instructions that have tool calls or checks on turns
	Pushback   int // conversations of that setting, which are left out too: they teach nothing about shards
	Kinds      map[string]int
	Benchmarks map[string]int // those made from a benchmark's items, by its name
}

// Export writes the run's distinct examples of the instructions that keep accepts.
// It needs env to grade early replies against the request so far.
func Export(
	ctx context.Context, w io.Writer, st *store.Store, run store.Run, env task.Env,
	format Format, keep func(store.Instruction) bool,
) (Summary, error) {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	n := Summary{Kinds: make(map[string]int), Benchmarks: make(map[string]int)}
	seen := make(map[string]bool) // in either split, so that no example is in both
	all := func(store.Instruction) bool { return true }
	err := st.EachInstruction(ctx, run.ID, all, func(in store.Instruction, plays []store.Play) error {
		// Even those of its runs that called no tool had tools in their prompt.
		if slices.ContainsFunc(plays, usesToolsOrChecks) {
			if keep(in) {
				n.LeftOut += len(plays)
			}
			return nil
		}
		played := len(plays)
		plays = slices.DeleteFunc(plays, func(p store.Play) bool { return p.Cells[0].Condition.Setting == sim.Pushback })
		checked, err := conversations(ctx, env, in, plays)
		if err != nil {
			return fmt.Errorf("checking the replies to %q: %w", in.TaskID, err)
		}
		examples := choose(format(checked), seen)
		if !keep(in) {
			return nil
		}
		n.Pushback += played - len(plays)
		for _, e := range examples {
			e.Task, e.TaskID, e.Group = in.Task, in.TaskID, cmp.Or(in.Group, in.TaskID)
			if err := out.Encode(e); err != nil {
				return err
			}
			n.Total++
			n.Kinds[e.Kind]++
			if name := benchmarkOf(in.TaskID); name != "" {
				n.Benchmarks[name]++
			}
		}
		return nil
	})
	return n, err
}

// choose returns the examples that have not been seen, and adds them to seen. At most
// a third of them teach an acknowledgement, so that a few sentences cannot be the
// main thing that a model learns.
func choose(examples []example, seen map[string]bool) (chosen []example) {
	waits := 0
	for _, e := range examples {
		key := transcript.Hash(e.content)
		if seen[key] || e.Kind == wait && 3*(waits+1) > len(chosen)+1 {
			continue
		}
		if e.Kind == wait {
			waits++
		}
		seen[key], chosen = true, append(chosen, e)
	}
	return chosen
}
