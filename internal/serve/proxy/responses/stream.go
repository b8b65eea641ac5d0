package responses

import (
	"cmp"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// eventNames holds, for each kind of block, how the names of its events begin.
var eventNames = map[api.Kind]struct{ part, text string }{
	api.TextBlock:      {"response.content_part", "response.output_text"},
	api.RefusalBlock:   {"response.content_part", "response.refusal"},
	api.ReasoningBlock: {"response.reasoning_summary_part", "response.reasoning_summary_text"},
	api.CallBlock:      {"", "response.function_call_arguments"},
}

// An itemEvent is about the text of an item. It is a struct as it is coded once a token.
type itemEvent struct {
	Type     string `json:"type"`
	Sequence int    `json:"sequence_number"`
	ItemID   string `json:"item_id"`
	Output   int    `json:"output_index"`
	Content  *int   `json:"content_index,omitempty"`
	Summary  *int   `json:"summary_index,omitempty"`

	Delta     string   `json:"delta,omitempty"`
	Part      object   `json:"part,omitempty"`
	Text      string   `json:"text,omitempty"`
	Refusal   string   `json:"refusal,omitempty"`
	Name      string   `json:"name,omitempty"`
	Arguments *string  `json:"arguments,omitempty"`
	Logprobs  []object `json:"logprobs,omitzero"`
}

func (e *encoder) Piece(d chat.Delta) {
	e.start()
	e.blocks.Write(e, d)
}

func (e *encoder) Finish(reply chat.Reply) *api.Failure {
	e.start()
	e.lastStatus = statusOf(reply)
	e.blocks.Close(e)
	e.event("response."+e.lastStatus, object{"response": e.finished(reply)})
	return nil
}

func (e *encoder) Abort(f *api.Failure) {
	e.event(Codec{}.ErrorEvent(f))
	r := e.response(failed)
	r["error"] = object{"code": cmp.Or(f.Code, "server_error"), "message": f.Message}
	e.event("response.failed", object{"response": r})
}

func (e *encoder) start() {
	if !e.out.Streaming() {
		r := api.Raw(e.response(inProgress))
		e.event("response.created", object{"response": r})
		e.event("response.in_progress", object{"response": r})
	}
}

func (e *encoder) Begin(b *api.Block) {
	e.event("response.output_item.added", object{"output_index": b.Index, "item": e.emptyItem(b)})
	if name := eventNames[b.Kind].part; name != "" {
		e.itemEvent(b, itemEvent{Type: name + ".added", Part: encodePart(b.Kind, "")})
	}
}

func (e *encoder) Continue(b *api.Block, text string) {
	e.itemEvent(b, itemEvent{Type: eventNames[b.Kind].text + ".delta", Delta: text})
}

func (e *encoder) End(b *api.Block) {
	names, text := eventNames[b.Kind], string(b.Text)
	done := itemEvent{Type: names.text + ".done"}
	switch b.Kind {
	case api.CallBlock:
		done.Name, done.Arguments = b.Name, &text
	case api.RefusalBlock:
		done.Refusal = text
	default:
		done.Text = text
	}
	if e.itemEvent(b, done); names.part != "" {
		e.itemEvent(b, itemEvent{Type: names.part + ".done", Part: encodePart(b.Kind, text)})
	}
	e.event("response.output_item.done", object{"output_index": b.Index, "item": e.item(b)})
}

func (e *encoder) itemEvent(b *api.Block, event itemEvent) {
	event.Sequence, event.ItemID, event.Output = e.next(), e.itemID(b), b.Index
	if b.Kind == api.ReasoningBlock {
		event.Summary = new(0)
	} else if b.Kind != api.CallBlock {
		event.Content = new(0)
	}
	if b.Kind == api.TextBlock && event.Part == nil {
		event.Logprobs = []object{}
	}
	e.out.Event(event.Type, &event)
}

func (e *encoder) event(name string, fields object) {
	fields["type"], fields["sequence_number"] = name, e.next()
	e.out.Event(name, fields)
}

func (e *encoder) next() int {
	e.sequence++
	return e.sequence - 1
}
