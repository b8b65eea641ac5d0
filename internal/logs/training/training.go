// Package training turns stored conversations into data for fine-tuning, in
// the conversational formats of Hugging Face's TRL.
package training

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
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

// content is what a trainer reads: Messages, or the other three.
type content struct {
	Messages []message `json:"messages,omitempty"`
	Prompt   []message `json:"prompt,omitempty"`
	Chosen   []message `json:"chosen,omitempty"`
	Rejected []message `json:"rejected,omitempty"`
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
func Export(ctx context.Context, w io.Writer, st *store.Store, run store.Run, format Format, keep func(store.Instruction) bool) (Summary, error) {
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
		if keep(in) {
			n.Pushback += played - len(plays)
		}
		for _, e := range format(conversations(in, plays)) {
			key := transcript.Hash(e.content)
			if seen[key] {
				continue
			}
			if seen[key] = true; !keep(in) {
				continue
			}
			e.Task, e.TaskID, e.Group = in.Task, in.TaskID, groupOf(in)
			if err := out.Encode(e); err != nil {
				return err
			}
			n.Total++
			n.Kinds[e.Kind]++
			if name := benchmarkOf(in, plays[0].Cells[0]); name != "" {
				n.Benchmarks[name]++
			}
		}
		return nil
	})
	return n, err
}
