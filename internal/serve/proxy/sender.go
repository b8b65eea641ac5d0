package proxy

import (
	"encoding/json"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// A sender gives a reply to an encoder, with what must come back in the ids of its calls.
//
// A call's id is in its first piece, but a reply's state is known only at its
// end. So the calls of a reply that may have state wait until then.
type sender struct {
	enc api.Encoder
	out *api.Output
	packer

	holding bool
	held    []chat.Delta

	text, refusal, reasoning bool // whether any has been streamed
	calls                    int  // how many have begun
}

func (s *sender) whole(reply chat.Reply) *api.Failure {
	reply.ToolCalls = slices.Clone(reply.ToolCalls)
	for i, call := range reply.ToolCalls {
		reply.ToolCalls[i].ID = s.pack(call, i, reply.State)
	}
	return s.enc.Whole(reply)
}

// write takes a piece from the model.
func (s *sender) write(d chat.Delta) error {
	s.holding = s.calls == 0 && (s.holding || s.announcesState(d))
	if d.ToolCall != nil && s.holding {
		d.ToolCall = new(*d.ToolCall)
		s.held = append(s.held, d)
		if !s.out.Streaming() {
			s.enc.Piece(chat.Delta{}) // which opens the stream
		}
		s.out.KeepAlive()
	} else {
		s.send(d, nil)
	}
	return s.out.Flush()
}

func (s *sender) send(d chat.Delta, state json.RawMessage) {
	s.text, s.refusal = s.text || d.Text != "", s.refusal || d.Refusal
	s.reasoning = s.reasoning || d.Reasoning != ""
	if d.Refusal = s.refusal; d.ToolCall != nil {
		call := *d.ToolCall
		if call.ID = ""; d.Index >= s.calls {
			call.ID, s.calls = s.pack(*d.ToolCall, d.Index, state), d.Index+1
		}
		d.ToolCall = &call
	}
	s.enc.Piece(d)
}

// finish sends what was held or not streamed, and ends the stream.
func (s *sender) finish(reply chat.Reply) {
	if s.calls > 0 && s.needs(reply.State) {
		reply.Dropped = append(reply.Dropped, "reasoning") // it came unannounced, after the ids had gone
	}
	for _, d := range s.held {
		s.send(d, reply.State)
	}
	hadText, hadReasoning := s.text, s.reasoning
	for _, d := range api.Pieces(reply) {
		if d.Text != "" && !hadText || d.Reasoning != "" && !hadReasoning || d.ToolCall != nil && d.Index >= s.calls {
			s.send(d, reply.State)
		}
	}
	s.enc.Finish(reply)
}
