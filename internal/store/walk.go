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
	type entry struct {
		id      int64
		number  int
		holders []int
	}
	entries := make(map[int64][]entry) // by instruction
	err = s.EachInCells(ctx, cells, func(r *Result, holders []int) {
		entries[r.Instruction] = append(entries[r.Instruction], entry{r.ID, r.Number, slices.Clone(holders)})
	})
	if err != nil {
		return err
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
		own := entries[in.ID]
		slices.SortFunc(own, func(a, b entry) int {
			return cmp.Or(cmp.Compare(a.holders[0], b.holders[0]), cmp.Compare(a.number, b.number))
		})
		plays := make([]Play, len(own))
		for i, e := range own {
			if plays[i].Conversation, err = s.Conversation(ctx, e.id); err != nil {
				return err
			}
			for _, h := range e.holders {
				plays[i].Cells = append(plays[i].Cells, cells[h])
			}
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
