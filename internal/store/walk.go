package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/astray-eval/astray/internal/transcript"
)

// A Play is a conversation and the cells that hold it, which share a condition.
type Play struct {
	*Conversation
	Cells []Cell
}

// EachInstruction calls visit with each instruction of a run that keep accepts,
// whole, and with all its conversations. The order is that of task and id.
func (s *Store) EachInstruction(ctx context.Context, run int64, keep func(Instruction) bool, visit func(Instruction, []Play) error) error {
	cells, err := s.Cells(ctx, run)
	if err != nil {
		return err
	}
	ids := make(map[int64][]int64)    // by instruction
	holders := make(map[int64][]Cell) // by conversation
	for i, c := range cells {
		err := s.EachInCell(ctx, c, func(r *Result) {
			if holders[r.ID] != nil {
				holders[r.ID] = append(holders[r.ID], c)
				return
			}
			ids[r.Instruction], holders[r.ID] = append(ids[r.Instruction], r.ID), cells[i:i+1:i+1]
		})
		if err != nil {
			return err
		}
	}
	instructions, err := s.Instructions(ctx, run)
	if err != nil {
		return err
	}
	for _, in := range slices.SortedFunc(maps.Values(instructions), func(a, b Instruction) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.TaskID, b.TaskID), cmp.Compare(a.ID, b.ID))
	}) {
		if !keep(in) {
			continue
		}
		if in, err = s.Instruction(ctx, in.ID); err != nil {
			return err
		}
		plays := make([]Play, len(ids[in.ID]))
		for i, id := range ids[in.ID] {
			c, err := s.Conversation(ctx, id)
			if err != nil {
				return err
			}
			plays[i] = Play{c, holders[id]}
		}
		if err := visit(in, plays); err != nil {
			return err
		}
	}
	return nil
}

// SystemOf returns the system prompt of one of the instruction's conversations.
// An imported one has its own.
func (in Instruction) SystemOf(c transcript.Condition, turns []transcript.Turn) string {
	if c.Imported && len(turns) > 0 {
		return turns[0].System
	}
	return in.System
}
