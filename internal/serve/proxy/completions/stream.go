package completions

import (
	"encoding/json"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

const endMarker = "[DONE]"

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
	Refusal   string    `json:"refusal,omitempty"`
	Reasoning string    `json:"reasoning_content,omitempty"`
	ToolCalls []object  `json:"tool_calls,omitempty"`
}

func (e *encoder) Piece(d chat.Delta) {
	c := chunk{head: e.head}
	said := &c.Choices[0].Delta
	if said.Content, said.Reasoning = d.Text, d.Reasoning; d.Refusal {
		said.Content, said.Refusal = "", d.Text
	}
	if d.ToolCall != nil {
		call := encodeCall(*d.ToolCall)
		call["index"] = d.Index
		said.ToolCalls = []object{call}
	}
	if !e.out.Streaming() {
		said.Role = chat.Assistant
	}
	if len(d.Extra) == 0 {
		e.out.Event("", &c)
		return
	}
	e.out.Event("", struct {
		head
		Choices []object `json:"choices"`
	}{e.head, []object{said.choiceWith(d.Extra)}})
}

// choiceWith returns a choice that holds d, and the unknown fields of a [chat.Delta].
func (d delta) choiceWith(extra chat.Fields) object {
	var fields chat.Fields
	_ = json.Unmarshal(extra["delta"], &fields) // there need be none
	_ = json.Unmarshal(api.Raw(d), &fields)     // an object, by its type
	return withUnknown(object{"index": 0, "delta": fields, "finish_reason": nil}, extra)
}

func (e *encoder) Finish(reply chat.Reply) *api.Failure {
	if !e.out.Streaming() {
		e.Piece(chat.Delta{}) // which gives the role
	}
	e.out.Event("", e.ending(reply, object{"index": 0, "delta": object{}, "finish_reason": e.finishReason(reply)}))
	if e.withUsage && reply.Usage.Metered > 0 {
		e.out.Event("", struct {
			head
			Choices [0]object `json:"choices"`
			Usage   object    `json:"usage"`
		}{head: e.head, Usage: encodeUsage(reply)})
	}
	e.out.RawEvent("", []byte(endMarker))
	return nil
}

// Abort sends no end marker.
func (e *encoder) Abort(f *api.Failure) { e.out.Fail(Codec{}, f) }
