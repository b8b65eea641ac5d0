package proxy

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/astray-eval/astray/chat"
)

// A chunk is an event of a stream. It is a struct as it is coded once a token.
type chunk struct {
	head
	Choices [1]struct {
		Index        int     `json:"index"`
		Delta        delta   `json:"delta"`
		FinishReason *string `json:"finish_reason"`
	} `json:"choices"`
}

type delta struct {
	Role      chat.Role `json:"role,omitempty"`
	Content   string    `json:"content,omitempty"`
	Reasoning string    `json:"reasoning_content,omitempty"`
	ToolCalls []object  `json:"tool_calls,omitempty"`
}

// piece streams a piece of the reply.
func (r *response) piece(d chat.Delta) error {
	r.delta(d)
	r.flush()
	return r.err
}

// finish streams what the model did not, and what is known only at the end.
func (r *response) finish(reply chat.Reply, withUsage bool) {
	if !r.sentReasoning && reply.Reasoning != "" {
		r.delta(chat.Delta{Reasoning: reply.Reasoning})
	}
	if !r.sentText && reply.Text != "" || !r.streaming() {
		r.delta(chat.Delta{Text: reply.Text})
	}
	for i := r.sentCalls; i < len(reply.ToolCalls); i++ {
		r.delta(chat.Delta{ToolCall: &reply.ToolCalls[i], Index: i})
	}
	r.event(r.ending(reply, object{"index": 0, "delta": object{}, "finish_reason": r.finishReason(reply)}))
	if withUsage && reply.Usage.Metered > 0 {
		r.event(struct {
			head
			Choices [0]object `json:"choices"`
			Usage   object    `json:"usage"`
		}{head: r.head, Usage: encodeUsage(reply.Usage)})
	}
	r.write([]byte("[DONE]"))
}

func (r *response) delta(d chat.Delta) {
	c := chunk{head: r.head}
	said := &c.Choices[0].Delta
	said.Content, said.Reasoning = d.Text, d.Reasoning
	r.sentText, r.sentReasoning = r.sentText || d.Text != "", r.sentReasoning || d.Reasoning != ""
	if d.ToolCall != nil {
		call := encodeCall(*d.ToolCall, d.Index >= r.sentCalls)
		call["index"], r.sentCalls = d.Index, max(r.sentCalls, d.Index+1)
		said.ToolCalls = []object{call}
	}
	if !r.streaming() {
		r.opened, said.Role = time.Now(), chat.Assistant
		h := r.w.Header()
		h.Set("Content-Type", "text/event-stream")
		h.Set("Cache-Control", "no-cache")
		h.Set("X-Accel-Buffering", "no") // or nginx would hold the stream back
	}
	if len(d.Extra) == 0 {
		r.event(&c)
		return
	}
	r.event(struct {
		head
		Choices []object `json:"choices"`
	}{r.head, []object{said.choiceWith(d.Extra)}})
}

// choiceWith returns a choice that holds d, and the unknown fields of a [chat.Delta].
func (d delta) choiceWith(extra chat.Fields) object {
	var fields chat.Fields
	_ = json.Unmarshal(extra["delta"], &fields) // there need be none
	own, _ := json.Marshal(d)                   // its raw parts came from JSON
	_ = json.Unmarshal(own, &fields)
	return withUnknown(object{"index": 0, "delta": fields, "finish_reason": nil}, extra)
}

func (r *response) event(v any) {
	data, err := json.Marshal(v)
	r.err = cmp.Or(r.err, err)
	r.write(data)
}

var eventStart, eventEnd = []byte("data: "), []byte("\n\n")

func (r *response) write(data []byte) {
	_ = r.control.SetWriteDeadline(time.Now().Add(clientPatience)) // not every writer has deadlines
	for _, piece := range [...][]byte{eventStart, data, eventEnd} {
		if r.err == nil {
			_, r.err = r.w.Write(piece)
		}
	}
}

func (r *response) flush() {
	if r.err == nil {
		r.err = r.control.Flush()
	}
}
