package proxy

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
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
	err     error     // the first failure to write

	functions bool // the client offers functions, as OpenAI's API did before tools

	sentText, sentReasoning bool
	sentCalls               int
}

// A head is what every chunk of a completion repeats.
type head struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	Model   string `json:"model"`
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
	choice := object{"index": 0, "message": message, "finish_reason": r.finishReason(reply)}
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

func (r *response) finishReason(reply chat.Reply) chat.Finish {
	switch {
	case reply.Finish == chat.Refused:
		return "content_filter"
	case reply.Finish == chat.CalledTools && len(reply.ToolCalls) == 0 && r.functions:
		return "function_call"
	case reply.Finish == "" && len(reply.ToolCalls) > 0:
		return chat.CalledTools
	}
	return cmp.Or(reply.Finish, chat.Stopped)
}

func encodeCalls(calls []chat.ToolCall) []object {
	encoded := make([]object, len(calls))
	for i, call := range calls {
		encoded[i] = encodeCall(call, true)
	}
	return encoded
}

// encodeCall encodes a piece of a call: the first, which may be all of it, or a later one.
func encodeCall(call chat.ToolCall, first bool) object {
	encoded, function := withUnknown(object{}, call.Extra), object{"arguments": call.Arguments}
	if call.Name != "" {
		function["name"] = call.Name
	}
	if call.Name != "" || call.Arguments != "" { // other kinds of call are all in Extra
		encoded["function"] = function
	}
	if first {
		encoded["id"] = wire.CallID(call.ID) // clients need one to send the result back under
		withUnknown(encoded, chat.Fields{"type": json.RawMessage(`"function"`)})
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
