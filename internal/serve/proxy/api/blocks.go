package api

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/astray-eval/astray/chat"
)

// A Kind says what a [Block] holds.
type Kind int

// The kinds of block.
const (
	TextBlock Kind = iota
	RefusalBlock
	ReasoningBlock
	CallBlock
)

// A Block is a stretch of a reply that is all of one kind.
type Block struct {
	Kind         Kind
	Index        int    // among the reply's blocks
	Text         []byte // of a call, its arguments
	CallID, Name string

	begun bool
	sent  int // bytes of Text
}

// A BlockWriter streams blocks, one after the other.
type BlockWriter interface {
	Begin(*Block)
	Continue(b *Block, text string)
	End(*Block)
}

// Blocks puts the pieces of a reply in blocks, for the APIs that end one before
// they begin the next. Servers may interleave the pieces of several calls, so
// what comes while a call is incomplete waits for it.
type Blocks struct {
	All []*Block

	ended int            // how many of All
	calls map[int]*Block // by the index of their call
}

// BlocksOf returns the blocks of a whole reply.
func BlocksOf(reply chat.Reply) []*Block {
	var bs Blocks
	for _, d := range Pieces(reply) {
		bs.add(d)
	}
	return bs.All
}

// Pieces returns a reply in the fewest pieces that a stream could have.
func Pieces(reply chat.Reply) (pieces []chat.Delta) {
	text, refusal := reply.SplitRefusal()
	for _, d := range []chat.Delta{{Reasoning: reply.Reasoning}, {Text: text}, {Text: refusal, Refusal: true}} {
		if d.Text != "" || d.Reasoning != "" {
			pieces = append(pieces, d)
		}
	}
	for i := range reply.ToolCalls {
		pieces = append(pieces, chat.Delta{ToolCall: &reply.ToolCalls[i], Index: i})
	}
	return pieces
}

// Write takes a piece, and gives w what need not wait.
func (bs *Blocks) Write(w BlockWriter, d chat.Delta) {
	bs.add(d)
	bs.advance(w, false)
}

// Close gives w the rest.
func (bs *Blocks) Close(w BlockWriter) { bs.advance(w, true) }

func (bs *Blocks) add(d chat.Delta) {
	switch {
	case d.ToolCall != nil:
		b := bs.calls[d.Index]
		if b == nil {
			if b = bs.push(CallBlock); bs.calls == nil {
				bs.calls = map[int]*Block{}
			}
			bs.calls[d.Index] = b
		}
		b.CallID, b.Name = cmp.Or(b.CallID, d.ToolCall.ID), cmp.Or(b.Name, d.ToolCall.Name)
		b.Text = append(b.Text, d.ToolCall.Arguments...)
	case d.Reasoning != "":
		bs.extend(ReasoningBlock, d.Reasoning)
	case d.Text != "" && d.Refusal:
		bs.extend(RefusalBlock, d.Text)
	case d.Text != "":
		bs.extend(TextBlock, d.Text)
	}
}

func (bs *Blocks) push(kind Kind) *Block {
	b := &Block{Kind: kind, Index: len(bs.All)}
	bs.All = append(bs.All, b)
	return b
}

func (bs *Blocks) extend(kind Kind, text string) {
	if len(bs.All) == 0 || bs.All[len(bs.All)-1].Kind != kind {
		bs.push(kind)
	}
	last := bs.All[len(bs.All)-1]
	last.Text = append(last.Text, text...)
}

func (bs *Blocks) advance(w BlockWriter, closing bool) {
	for ; bs.ended < len(bs.All); bs.ended++ {
		b := bs.All[bs.ended]
		if b.Kind == CallBlock && b.Name == "" && !closing {
			return
		}
		if !b.begun {
			b.begun = true
			w.Begin(b)
		}
		if b.sent < len(b.Text) {
			w.Continue(b, string(b.Text[b.sent:]))
			b.sent = len(b.Text)
		}
		if !closing && (b.Index == len(bs.All)-1 || b.Kind == CallBlock && !b.HoldsObject()) {
			return
		}
		w.End(b)
	}
}

// HoldsObject reports whether the arguments of a call are a whole JSON object.
func (b *Block) HoldsObject() bool {
	return bytes.HasSuffix(bytes.TrimSpace(b.Text), []byte("}")) && json.Valid(b.Text)
}
