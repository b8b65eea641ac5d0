package proxy

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"

	"github.com/astray-eval/astray/chat"
)

type object = map[string]any

// A response sends one completion, whole or as server-sent events. A stream's
// status is held back until there is something to send, so that a failure
// before then keeps its own.
type response struct {
	w       http.ResponseWriter
	control *http.ResponseController
	head    head
	opened  time.Time // when the stream began
	sent    bool      // whether any text was streamed
	err     error     // the first failure to write
}

// A head is what every chunk of a completion repeats.
type head struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	Model   string `json:"model"`
}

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

func newResponse(w http.ResponseWriter, model string) *response {
	return &response{w: w, control: http.NewResponseController(w),
		head: head{ID: "chatcmpl-" + rand.Text(), Object: "chat.completion.chunk", Created: time.Now().Unix(), Model: model}}
}

func (r *response) streaming() bool { return !r.opened.IsZero() }

// whole sends a reply in one piece.
func (r *response) whole(reply chat.Reply) {
	message := object{"role": chat.Assistant, "content": reply.Text, "refusal": nil}
	if len(reply.ToolCalls) > 0 {
		message["content"], message["tool_calls"] = orNull(reply.Text), encodeCalls(reply.ToolCalls)
	}
	if reply.Reasoning != "" {
		message["reasoning_content"] = reply.Reasoning
	}
	choice := object{"index": 0, "message": message, "finish_reason": finishReason(reply)}
	var upstream []chat.Fields
	if json.Unmarshal(reply.Extra["choices"], &upstream) == nil && len(upstream) > 0 {
		var said chat.Fields
		_ = json.Unmarshal(upstream[0]["message"], &said) // a choice need not have one
		withUnknown(message, said)
		withUnknown(choice, upstream[0])
	}
	body := r.ending(reply, withUnknown(choice, chat.Fields{"logprobs": nil}))
	body["object"] = "chat.completion"
	if reply.Usage.Metered > 0 {
		body["usage"] = encodeUsage(reply.Usage)
	}
	writeJSON(r.w, http.StatusOK, body)
}

// text streams a piece of the reply.
func (r *response) text(piece string) error {
	if piece != "" {
		r.sent = true
		r.delta(delta{Content: piece})
		r.flush()
	}
	return r.err
}

// finish streams what is known only once the reply is whole.
func (r *response) finish(reply chat.Reply, withUsage bool) {
	rest := delta{Reasoning: reply.Reasoning}
	if !r.sent {
		rest.Content = reply.Text
	}
	if !r.streaming() || rest.Reasoning != "" {
		r.delta(rest)
	}
	for i, call := range encodeCalls(reply.ToolCalls) {
		call["index"] = i
		r.delta(delta{ToolCalls: []object{call}})
	}
	r.event(r.ending(reply, object{"index": 0, "delta": object{}, "finish_reason": finishReason(reply)}))
	if withUsage && reply.Usage.Metered > 0 {
		r.event(struct {
			head
			Choices [0]object `json:"choices"`
			Usage   object    `json:"usage"`
		}{head: r.head, Usage: encodeUsage(reply.Usage)})
	}
	r.write([]byte("[DONE]"))
}

// fail reports f. A stream that has begun ends in it, with no end marker.
func (r *response) fail(f *failure) {
	if r.streaming() {
		r.event(f.body())
	} else {
		f.write(r.w)
	}
}

// ending returns the object that carries a reply's last choice, with the
// upstream's unknown fields and the proxy's own.
func (r *response) ending(reply chat.Reply, choice object) object {
	body := withUnknown(object{"id": r.head.ID, "object": r.head.Object, "created": r.head.Created, "model": r.head.Model, "choices": []object{choice}}, reply.Extra)
	if reply.Restated != "" || reply.Conversation != "" || len(reply.Dropped) > 0 {
		body["astray"] = struct {
			Restated     string   `json:"restated,omitempty"`
			Conversation string   `json:"conversation,omitempty"`
			Dropped      []string `json:"dropped,omitempty"`
		}{reply.Restated, reply.Conversation, reply.Dropped}
	}
	return body
}

func (r *response) delta(d delta) {
	if !r.streaming() {
		r.opened, d.Role = time.Now(), chat.Assistant
		h := r.w.Header()
		h.Set("Content-Type", "text/event-stream")
		h.Set("Cache-Control", "no-cache")
		h.Set("X-Accel-Buffering", "no") // or nginx would hold the stream back
	}
	c := chunk{head: r.head}
	c.Choices[0].Delta = d
	r.event(&c)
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

func finishReason(reply chat.Reply) chat.Finish {
	switch {
	case reply.Finish == chat.Refused:
		return "content_filter"
	case reply.Finish == "" && len(reply.ToolCalls) > 0:
		return chat.CalledTools
	}
	return cmp.Or(reply.Finish, chat.Stopped)
}

func encodeCalls(calls []chat.ToolCall) []object {
	encoded := make([]object, len(calls))
	for i, call := range calls {
		encoded[i] = object{"id": call.ID}
		if call.ID == "" { // clients need one to send the result back under
			encoded[i]["id"] = "call_" + rand.Text()
		}
		if call.Name != "" { // other kinds of call are all in Extra
			encoded[i]["type"], encoded[i]["function"] = "function", object{"name": call.Name, "arguments": call.Arguments}
		}
		withUnknown(encoded[i], call.Extra)
	}
	return encoded
}

func encodeUsage(u chat.Usage) object {
	return object{
		"prompt_tokens": u.InputTokens, "completion_tokens": u.OutputTokens, "total_tokens": u.InputTokens + u.OutputTokens,
		"prompt_tokens_details": object{"cached_tokens": u.CachedTokens},
	}
}

// withUnknown adds to o the fields that it lacks.
func withUnknown(o object, extra chat.Fields) object {
	for key, value := range extra {
		if _, ok := o[key]; !ok {
			o[key] = value
		}
	}
	return o
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(clientPatience)) // not every writer has deadlines
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}
