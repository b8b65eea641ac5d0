package responses

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	sdk "github.com/openai/openai-go/v3/responses"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

// A stream passes a reply on as its events arrive, and notes how much of it has
// gone. The reply itself is read from the response in the last event.
type stream struct {
	wire.Config
	early           wire.EarlyState
	emit            func(chat.Delta) error // may be nil
	text, reasoning passage
	calls           []*streamedCall
	added           int // how many items have begun
	done            []sdk.ResponseOutputItemUnion
	status          string // as the last event's name gives it
}

// An event has the fields of the SDK's that are read. There is one for each
// token, so no more is decoded.
type event struct {
	Type  string
	Delta string
	place
	Item     sdk.ResponseOutputItemUnion
	Response json.RawMessage
	Error    json.RawMessage
}

// A place names a message, or a piece of reasoning.
type place struct {
	ItemID  string `json:"item_id"`
	Summary int    `json:"summary_index"`
}

// A passage is the text or the reasoning of a reply so far.
type passage struct {
	strings.Builder
	last place
}

// add adds a delta, after a gap if it begins a new place, and returns what it added.
func (p *passage) add(e event) string {
	if e.Delta == "" {
		return ""
	}
	if p.Len() > 0 && e.place != p.last {
		e.Delta = gap + e.Delta
	}
	p.last = e.place
	p.WriteString(e.Delta)
	return e.Delta
}

type streamedCall struct {
	itemID, id, name string
	arguments        strings.Builder
}

// read reads events up to the last, and returns the response in that.
func (s *stream) read(resp *http.Response) ([]byte, error) {
	events := ssestream.NewDecoder(resp)
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if len(data) == 0 || string(data) == "[DONE]" {
			continue
		}
		var e event
		if err := wire.Decode(data, &e); err != nil {
			return nil, err
		}
		switch e.Type = strings.TrimPrefix(cmp.Or(e.Type, events.Event().Type), "response."); {
		case e.Type == "error" || wire.Present(e.Error):
			return nil, failure(data)
		case e.Type == "completed" || e.Type == "incomplete" || e.Type == "failed":
			if !wire.Present(e.Response) {
				return nil, fault.Garbled("the last event holds no response", data)
			}
			s.status = e.Type
			wire.Finish(resp)
			return e.Response, nil
		}
		if err := s.add(e); err != nil {
			return nil, err
		}
	}
	return nil, cmp.Or(events.Err(), wire.Unfinished())
}

// add takes an event, and passes on what is new in it.
func (s *stream) add(e event) error {
	switch e.Type {
	case "output_text.delta":
		return wire.Emit(s.emit, chat.Delta{Text: s.text.add(e)})
	case "refusal.delta":
		before := strings.TrimSuffix(s.text.add(e), e.Delta) // a gap is no part of the refusal
		return wire.Emit(s.emit, chat.Delta{Text: before}, chat.Delta{Text: e.Delta, Refusal: true})
	case "reasoning_text.delta", "reasoning_summary_text.delta":
		return wire.Emit(s.emit, chat.Delta{Reasoning: s.reasoning.add(e)})
	case "output_item.added":
		if s.added++; e.Item.Type == callItem {
			if s.emit != nil && len(s.done) == s.added-1 { // an item's reasoning is whole only when it is done
				_, items, _ := assemble(append(slices.Clip(s.done), e.Item)) // decode reports a malformed one
				s.tellState(keep(items))
			}
			call := &streamedCall{itemID: e.Item.ID, id: wire.CallID(e.Item.CallID), name: e.Item.Name}
			s.calls = append(s.calls, call)
			piece := chat.ToolCall{ID: call.id, Name: call.name}
			return wire.Emit(s.emit, chat.Delta{ToolCall: &piece, Index: len(s.calls) - 1})
		}
	case "function_call_arguments.delta":
		i := slices.IndexFunc(s.calls, func(c *streamedCall) bool { return c.itemID != "" && c.itemID == e.ItemID })
		if i < 0 {
			i = len(s.calls) - 1
		}
		if i >= 0 {
			s.calls[i].arguments.WriteString(e.Delta)
			return wire.Emit(s.emit, chat.Delta{ToolCall: &chat.ToolCall{Arguments: e.Delta}, Index: i})
		}
	case "output_item.done":
		s.done = append(s.done, e.Item)
	}
	return nil
}

func (s *stream) tellState(kept []item) {
	thoughts := 0
	for _, it := range kept {
		if it.isReasoning() {
			thoughts++
		}
	}
	s.early.Tell(thoughts, func() json.RawMessage { return stateOf(s.Config, kept, chat.Usage{}) })
}

// fill gives a reply what only the events held, and each of its calls an id.
func (s *stream) fill(reply *chat.Reply) {
	reply.Text, reply.Reasoning = cmp.Or(reply.Text, s.text.String()), cmp.Or(reply.Reasoning, s.reasoning.String())
	for i, c := range s.calls {
		if i == len(reply.ToolCalls) {
			reply.ToolCalls = append(reply.ToolCalls, chat.ToolCall{Name: c.name, Arguments: c.arguments.String()})
		}
		reply.ToolCalls[i].ID = c.id
	}
	for i, call := range reply.ToolCalls {
		reply.ToolCalls[i].ID = wire.CallID(call.ID)
	}
}

// emitRest passes on what no event has: all of a reply that came in one piece.
func (s *stream) emitRest(reply chat.Reply) error {
	if s.emit == nil {
		return nil
	}
	text := rest(reply.Text, s.text.String())
	refusalAt := max(len(text)-len(reply.Refusal), 0)
	deltas := []chat.Delta{
		{Reasoning: rest(reply.Reasoning, s.reasoning.String())},
		{Text: text[:refusalAt]}, {Text: text[refusalAt:], Refusal: true},
	}
	for i, call := range reply.ToolCalls {
		if i < len(s.calls) {
			call.ID, call.Name = "", rest(call.Name, s.calls[i].name)
			call.Arguments = rest(call.Arguments, s.calls[i].arguments.String())
		}
		if call.ID+call.Name+call.Arguments != "" {
			deltas = append(deltas, chat.Delta{ToolCall: &call, Index: i})
		}
	}
	return wire.Emit(s.emit, deltas...)
}

// rest returns what follows sent in whole, or "" if whole does not begin so.
func rest(whole, sent string) string {
	if after, ok := strings.CutPrefix(whole, sent); ok {
		return after
	}
	return ""
}
