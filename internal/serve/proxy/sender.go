package proxy

import (
	"encoding/json"
	"slices"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// A sender gives a reply to an encoder, with what must come back in the ids of its calls.
//
// A call's id is in its first piece. So the calls of a reply that may have state wait
// for its end, unless the model's client says beforehand what that state is.
type sender struct {
	enc api.Encoder
	out *api.Output
	packer

	holding bool
	held    []chat.Delta

	state   json.RawMessage // for the id of the next call
	told    bool            // the model's client has said what the state is
	carried bool            // an id has had a state

	text, refusal, reasoning bool // whether any has been streamed
	calls                    int  // how many have begun
}

func (s *sender) whole(reply chat.Reply) *api.Failure {
	s.state, reply.ToolCalls = reply.State, slices.Clone(reply.ToolCalls)
	for i, call := range reply.ToolCalls {
		reply.ToolCalls[i].ID = s.nextID(call)
	}
	return s.enc.Whole(reply)
}

// nextID returns the id of the next call, with any state that no id has had.
func (s *sender) nextID(call chat.ToolCall) string {
	state := s.state
	s.state, s.carried = nil, s.carried || s.needs(state)
	return s.pack(call, state)
}

// takeState takes the reply's state so far.
func (s *sender) takeState(state json.RawMessage) {
	if len(s.held) == 0 {
		s.state, s.told = state, true
	}
}

// missed reports whether some of a reply's state came after the ids had gone.
func (s *sender) missed(reply chat.Reply) bool {
	return s.calls > 0 && (s.needs(s.state) || !s.carried && s.needs(reply.State))
}

// write takes a piece from the model.
func (s *sender) write(d chat.Delta) error {
	s.holding = s.calls == 0 && !s.told && (s.holding || s.announcesState(d))
	if d.ToolCall != nil && s.holding {
		d.ToolCall = new(*d.ToolCall)
		s.held = append(s.held, d)
		if !s.out.Streaming() {
			s.enc.Piece(chat.Delta{}) // which opens the stream
		}
		s.out.KeepAlive()
	} else {
		s.send(d)
	}
	return s.out.Flush()
}

func (s *sender) send(d chat.Delta) {
	s.text, s.refusal = s.text || d.Text != "", s.refusal || d.Refusal
	s.reasoning = s.reasoning || d.Reasoning != ""
	if d.Refusal = s.refusal; d.ToolCall != nil {
		call := *d.ToolCall
		if call.ID = ""; d.Index >= s.calls {
			call.ID, s.calls = s.nextID(*d.ToolCall), d.Index+1
		}
		d.ToolCall = &call
	}
	s.enc.Piece(d)
}

// finish sends what was held or not streamed, and ends the stream.
func (s *sender) finish(reply chat.Reply) *api.Failure {
	if s.calls == 0 {
		s.state = reply.State
	}
	for _, d := range s.held {
		s.send(d)
	}
	hadText, hadReasoning := s.text, s.reasoning
	for _, d := range api.Pieces(reply) {
		if d.Text != "" && !hadText || d.Reasoning != "" && !hadReasoning || d.ToolCall != nil && d.Index >= s.calls {
			s.send(d)
		}
	}
	return s.enc.Finish(reply)
}
