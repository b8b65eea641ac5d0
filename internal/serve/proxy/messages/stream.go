package messages

import (
	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// A deltaEvent is a struct as it is coded once a token.
type deltaEvent struct {
	Type  string `json:"type"`
	Index int    `json:"index"`
	Delta delta  `json:"delta"`
}

type delta struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
	JSON      string `json:"partial_json,omitempty"`
}

func (e *encoder) Piece(d chat.Delta) {
	if e.start(); e.thinks || d.Reasoning == "" {
		e.blocks.Write(e, d)
	} else {
		e.out.KeepAlive()
	}
}

func (e *encoder) Finish(reply chat.Reply) *api.Failure {
	e.start()
	if f := checkCalls(e.blocks.All, reply.Finish); f != nil {
		return f
	}
	e.blocks.Close(e)
	ending := object{"stop_reason": stopReason(reply), "stop_sequence": nil}
	e.event("message_delta", api.WithNote(object{"delta": ending, "usage": encodeUsage(reply)}, reply))
	e.event("message_stop", object{})
	return nil
}

func (e *encoder) Abort(f *api.Failure) { e.out.Fail(Codec{}, f) }

func (e *encoder) start() {
	if !e.out.Streaming() {
		e.event("message_start", object{"message": e.message([]object{}, nil, chat.Reply{})})
	}
}

func (e *encoder) Begin(b *api.Block) {
	block := encodeBlock(b, "")
	if b.Kind == api.ReasoningBlock {
		block["signature"] = "" // it comes last
	}
	e.event("content_block_start", object{"index": b.Index, "content_block": block})
}

func (e *encoder) Continue(b *api.Block, text string) {
	switch b.Kind {
	case api.CallBlock:
		e.delta(b, delta{Type: "input_json_delta", JSON: text})
	case api.ReasoningBlock:
		e.delta(b, delta{Type: "thinking_delta", Thinking: text})
	default:
		e.delta(b, delta{Type: "text_delta", Text: text})
	}
}

func (e *encoder) End(b *api.Block) {
	if b.Kind == api.ReasoningBlock {
		e.delta(b, delta{Type: "signature_delta", Signature: unsigned})
	}
	e.event("content_block_stop", object{"index": b.Index})
}

func (e *encoder) delta(b *api.Block, d delta) {
	const name = "content_block_delta"
	e.out.Event(name, &deltaEvent{name, b.Index, d})
}

func (e *encoder) event(name string, fields object) {
	fields["type"] = name
	e.out.Event(name, fields)
}
