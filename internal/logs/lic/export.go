package lic

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/transcript/format1"
)

// Exported counts the lines that were written.
type Exported struct {
	Total    int
	Unscored int // errors and unfinished conversations
	LeftOut  int // not written: the format cannot hold them
	Pushback int // not written either: the format cannot say that a reply gives up an answer
}

// Export writes each conversation of the instructions that keep accepts, but for
// scripts and others that checks have scored. The format has a score only as that
// of an answer, so other tools, and a regrade, would misread those.
func Export(ctx context.Context, w io.Writer, st *store.Store, run store.Run, keep func(store.Instruction) bool) (n Exported, err error) {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	err = st.EachInstruction(ctx, run.ID, keep, func(in store.Instruction, plays []store.Play) error {
		var rec *data.Record
		if in.Record != nil {
			if rec, err = data.Parse(in.Record, data.Position{}); err != nil {
				return err
			}
		}
		// All of an instruction's are left out, or its passes would stand alone.
		if slices.ContainsFunc(plays, scoredByChecks) {
			n.LeftOut += len(plays)
			return nil
		}
		for _, p := range plays {
			if p.Cells[0].Condition.Setting == sim.Pushback {
				n.Pushback++
				continue
			}
			if n.Total++; p.State != transcript.Scored {
				n.Unscored++
			}
			if err := out.Encode(encode(run, in, rec, p)); err != nil {
				return err
			}
		}
		return nil
	})
	return n, err
}

func scoredByChecks(p store.Play) bool {
	return sim.SettingOf(p.Cells[0].Condition.Setting).Scripts || p.Checked() != nil ||
		slices.ContainsFunc(p.Turns, func(t transcript.Turn) bool { return t.Checked() != nil })
}

func encode(run store.Run, in store.Instruction, rec *data.Record, p store.Play) record {
	cell := p.Cells[0]
	k := cell.Condition
	x := &extra{Condition: k, Scripted: cell.Scripted, Version: in.Hash, Group: in.Group, Shards: in.Shards}
	x.Conversation = format1.Conversation{Spend: p.Spend, State: p.State, Score: p.Score, Unsure: p.Unsure, Error: p.Error}
	x.More = moreOf(&p.Conversation.Conversation)
	if k.Imported {
		_, x.Version, _ = strings.Cut(in.Hash, versionMark)
	}
	for _, c := range p.Cells {
		x.Data = append(x.Data, c.Data)
	}
	r := record{
		ID:   name(cmp.Or(p.Origin, transcript.Hash(run.Name, run.Created.UnixMilli(), k, in.Hash, p.Number))),
		Type: formatType(k), Task: in.Task, TaskID: name(in.TaskID), Dataset: cell.Data,
		Model: k.Model, SystemModel: cmp.Or(k.Judge, noModel), UserModel: cell.User(),
		GitVersion: run.Notes.Versions["astray"], Astray: x,
	}
	if r.UserModel == transcript.ScriptedUser {
		r.UserModel = noModel
	}
	// Other tools read a null verdict as 0, so what has none gets its own type.
	switch p.State {
	case transcript.Scored:
		r.verdict = verdictOf(p.Score)
	case transcript.Failed:
		r.Type += "-error"
	case transcript.Unfinished:
		r.Type += "-unfinished"
	}

	r.Trace, x.Turns = []message{}, []format1.Turn{}
	if system := in.SystemOf(k, p.Turns); system != "" {
		r.Trace = append(r.Trace, message{Role: "system", Content: data.Encode(system)})
	}
	for _, t := range p.Counted() {
		r.Trace, x.Turns = append(r.Trace, messages(t, rec, k.Setting)...), append(x.Turns, bare(t))
	}
	if p.State == transcript.Scored && p.Score >= 1 && !sim.SettingOf(k.Setting).SingleTurn {
		r.Trace = append(r.Trace, event(map[string]any{"type": completed, "is_correct": true}))
	}
	return r
}

func event(content any) message { return message{Role: "log", Content: data.Encode(content)} }

// messages returns a turn as a trace has it. The record may be nil.
func messages(t transcript.Turn, rec *data.Record, setting transcript.Setting) []message {
	list := []message{{Role: "user", Content: data.Encode(t.User)}}
	for _, index := range t.Shards {
		id := index + 1
		if rec != nil && index >= 0 && index < len(rec.Shards) {
			id = rec.Shards[index].ID
		}
		if !sim.SettingOf(setting).SingleTurn {
			list = append(list, event(map[string]any{"type": shardRevealed, "shard_id": id}))
		}
	}
	if reply := t.Reply(); reply != nil {
		list = append(list, message{Role: "assistant", Content: data.Encode(reply.Text)})
	}
	if g := t.Grade(); g != nil {
		e := verificationEvent{Type: verification}
		e.Response.Kind = g.Kind
		list = append(list, event(e))
		if g.Value != nil {
			result := map[string]any{"score": *g.Value}
			if !t.Solved() && g.Why != "" {
				result["error"] = g.Why
			}
			list = append(list, event(evaluationEvent{evaluation, data.Encode(g.Answer), verdictOf(*g.Value), data.Encode(result)}))
		}
	}
	for _, raw := range t.Logs {
		var m message
		if json.Unmarshal(raw, &m) == nil {
			list = append(list, m)
		}
	}
	return list
}

// bare returns a turn without the text that its messages hold.
func bare(t transcript.Turn) format1.Turn {
	b := format1.Turn{
		Shards: t.Shards, NewText: t.NewText, Wrong: t.Wrong, Correction: t.Correction,
		Last: t.Last, MustContinue: t.MustContinue, UserFault: t.UserFault,
	}
	if reply := t.Reply(); reply != nil {
		b.Reply = new(*reply)
		b.Reply.Text = ""
	}
	if g := t.Grade(); g != nil {
		b.Grade = &format1.Grade{Kind: g.Kind, Sure: g.Sure, Judged: g.By != "", Why: g.Why}
	}
	return b
}

// moreOf returns nil for a conversation that format 1 can hold.
func moreOf(c *transcript.Conversation) *more {
	others := func(scores []transcript.Score) []transcript.Score {
		return slices.DeleteFunc(slices.Clone(scores), func(s transcript.Score) bool { return s.Name == transcript.AnswerScore })
	}
	m := &more{make(map[int][]transcript.Step), make(map[int][]transcript.Score), others(c.Scores)}
	for i, t := range c.Counted() {
		steps := t.Steps
		if t.Reply() != nil {
			steps = steps[:len(steps)-1]
		}
		if len(steps) > 0 {
			m.Steps[i] = steps
		}
		if scores := others(t.Scores); len(scores) > 0 {
			m.TurnScores[i] = scores
		}
	}
	if len(m.Steps)+len(m.TurnScores)+len(m.Scores) == 0 {
		return nil
	}
	return m
}
