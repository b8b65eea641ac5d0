package redact

import (
	"encoding/json"
	"strings"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// A stream holds back what may turn out to begin a secret, until the same part
// of the reply goes on or another begins. Unknown fields are cleaned one by one.
type stream struct {
	secrets set
	next    func(chat.Delta) error
	held    string
	in      part
	refusal bool // the held text ends in a piece of a refusal
	changed bool // a secret has been removed
}

// A part is the reply's text, its reasoning, or from 0 up one of its tool calls.
type part int

const (
	inText part = -1 - iota
	inReasoning
)

func (s *stream) write(d chat.Delta) error {
	s.secrets.fields(d.Extra)
	in, piece := inText, &d.Text
	switch {
	case d.ToolCall != nil:
		d.ToolCall = new(s.secrets.call(*d.ToolCall))
		in, piece = part(d.Index), &d.ToolCall.Arguments
	case d.Reasoning != "":
		in, piece = inReasoning, &d.Reasoning
	case d.Text == "":
		return wire.Emit(s.next, d)
	}
	if in != s.in {
		if err := s.flush(); err != nil {
			return err
		}
	}
	whole := s.held + *piece
	*piece, s.held = s.secrets.cut(whole)
	s.changed = s.changed || *piece+s.held != whole
	s.in, s.refusal = in, d.Refusal
	return wire.Emit(s.next, d)
}

// allows reports whether the reply's State so far holds no secret, whole or in pieces.
func (s *stream) allows(state json.RawMessage) bool {
	return !s.changed && s.secrets.text(string(state)) == string(state)
}

// flush sends what is held.
func (s *stream) flush() error {
	held := s.held
	switch s.held = ""; {
	case held == "":
		return nil
	case s.in == inText:
		return s.next(chat.Delta{Text: held, Refusal: s.refusal})
	case s.in == inReasoning:
		return s.next(chat.Delta{Reasoning: held})
	}
	return s.next(chat.Delta{ToolCall: &chat.ToolCall{Arguments: held}, Index: int(s.in)})
}

// cut cleans text, and splits off its longest ending that a secret begins with.
func (s set) cut(text string) (safe, doubtful string) {
	text = s.text(text)
	keep := 0
	for _, secret := range s {
		for n := min(len(secret)-1, len(text)); n > keep; n-- {
			if strings.HasSuffix(text, secret[:n]) {
				keep = n
			}
		}
	}
	return text[:len(text)-keep], text[len(text)-keep:]
}
