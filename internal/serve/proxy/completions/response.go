package completions

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

type object = api.Object

// An encoder sends one completion.
type encoder struct {
	out       *api.Output
	head      head
	functions bool // the client offers functions, as OpenAI's API did before tools
	withUsage bool // at the end of a stream
}

// A head is what every chunk of a completion repeats.
type head struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	Model   string `json:"model"`
}

// NewEncoder implements [api.Codec].
func (Codec) NewEncoder(out *api.Output, req *api.Request, model string) api.Encoder {
	return &encoder{
		out:       out,
		head:      head{"chatcmpl-" + rand.Text(), "chat.completion.chunk", time.Now().Unix(), model},
		functions: req.Body["functions"] != nil,
		withUsage: gjson.GetBytes(req.Body["stream_options"], "include_usage").Bool(),
	}
}

func (e *encoder) Whole(reply chat.Reply) *api.Failure {
	text, refusal := reply.SplitRefusal()
	message := object{"role": chat.Assistant, "content": text, "refusal": api.OrNull(refusal)}
	if len(reply.ToolCalls) > 0 || refusal != "" {
		message["content"] = api.OrNull(text)
	}
	if len(reply.ToolCalls) > 0 {
		message["tool_calls"] = encodeCalls(reply.ToolCalls)
	}
	if reply.Reasoning != "" {
		message["reasoning_content"] = reply.Reasoning
	}
	choice := object{"index": 0, "message": message, "finish_reason": e.finishReason(reply)}
	var upstream []chat.Fields
	if json.Unmarshal(reply.Extra["choices"], &upstream) == nil && len(upstream) > 0 {
		var said chat.Fields
		_ = json.Unmarshal(upstream[0]["message"], &said) // a choice need not have one
		withUnknown(message, said)
		withUnknown(choice, upstream[0])
	}
	body := e.ending(reply, withUnknown(choice, chat.Fields{"logprobs": nil}))
	body["object"] = "chat.completion"
	if reply.Usage.Metered > 0 {
		body["usage"] = encodeUsage(reply)
	}
	e.out.JSON(http.StatusOK, body)
	return nil
}

// ending returns the object that carries a reply's last choice, with the
// upstream's unknown fields and the proxy's own.
func (e *encoder) ending(reply chat.Reply, choice object) object {
	h := e.head
	body := object{"id": h.ID, "object": h.Object, "created": h.Created, "model": h.Model, "choices": []object{choice}}
	return api.WithNote(withUnknown(body, reply.Extra), reply)
}

func (e *encoder) finishReason(reply chat.Reply) chat.Finish {
	switch {
	case reply.Finish == chat.Refused && reply.Refusal != "": // the model's own, which it finished
		return chat.Stopped
	case reply.Finish == chat.Refused:
		return "content_filter"
	case reply.Finish == chat.CalledTools && len(reply.ToolCalls) == 0 && e.functions:
		return "function_call"
	case reply.Finish == "" && len(reply.ToolCalls) > 0:
		return chat.CalledTools
	}
	return cmp.Or(reply.Finish, chat.Stopped)
}

func encodeCalls(calls []chat.ToolCall) []object {
	encoded := make([]object, len(calls))
	for i, call := range calls {
		encoded[i] = encodeCall(call)
	}
	return encoded
}

// encodeCall encodes a call, or a piece of one.
func encodeCall(call chat.ToolCall) object {
	encoded, function := withUnknown(object{}, call.Extra), object{"arguments": call.Arguments}
	if call.Name != "" {
		function["name"] = call.Name
	}
	if call.Name != "" || call.Arguments != "" { // other kinds of call are all in Extra
		encoded["function"] = function
	}
	if call.ID != "" {
		encoded["id"] = call.ID
		withUnknown(encoded, chat.Fields{"type": json.RawMessage(`"function"`)})
	}
	return encoded
}

func encodeUsage(reply chat.Reply) object {
	u := reply.Usage
	usage := object{
		"prompt_tokens": u.InputTokens, "completion_tokens": u.OutputTokens,
		"total_tokens":          u.InputTokens + u.OutputTokens,
		"prompt_tokens_details": object{"cached_tokens": u.CachedTokens},
	}
	if reply.ReasoningTokens > 0 {
		usage["completion_tokens_details"] = object{"reasoning_tokens": reply.ReasoningTokens}
	}
	return usage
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
