package responses

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// The states of a response, and of its items.
const (
	inProgress = "in_progress"
	completed  = "completed"
	incomplete = "incomplete"
	failed     = "failed"
)

// echoed holds the request's fields that a response repeats, with their defaults.
var echoed = map[string]json.RawMessage{
	"instructions": nil, "max_output_tokens": nil, "temperature": nil, "top_p": nil, "reasoning": nil,
	"metadata": []byte(`{}`), "text": []byte(`{"format":{"type":"text"}}`),
	"tools": []byte(`[]`), "tool_choice": []byte(`"auto"`), "parallel_tool_calls": []byte(`true`),
}

// An encoder sends one response.
type encoder struct {
	out        *api.Output
	request    chat.Fields
	id, model  string
	created    int64
	blocks     api.Blocks
	sequence   int    // the number of the next event
	lastStatus string // of the last item, once that is known
}

// NewEncoder implements [api.Codec].
func (Codec) NewEncoder(out *api.Output, req *api.Request, model string) api.Encoder {
	return &encoder{out: out, request: req.Body, id: rand.Text(), model: model, created: time.Now().Unix()}
}

func (e *encoder) Whole(reply chat.Reply) *api.Failure {
	e.blocks.All, e.lastStatus = api.BlocksOf(reply), statusOf(reply)
	e.out.JSON(http.StatusOK, e.finished(reply))
	return nil
}

// response returns a response with no output.
func (e *encoder) response(status string) object {
	r := object{
		"id": "resp_" + e.id, "object": "response", "created_at": e.created, "model": e.model, "status": status,
		"output": []object{}, "error": nil, "incomplete_details": nil, "usage": nil, "store": false,
	}
	for name, value := range echoed {
		if r[name] = value; wire.Present(e.request[name]) {
			r[name] = e.request[name]
		}
	}
	return r
}

func (e *encoder) finished(reply chat.Reply) object {
	r := e.response(statusOf(reply))
	output := make([]object, len(e.blocks.All))
	for i, b := range e.blocks.All {
		output[i] = e.item(b)
	}
	r["output"] = output
	if reason := whyIncomplete(reply); reason != "" {
		r["incomplete_details"] = object{"reason": reason}
	}
	if u := reply.Usage; u.Metered > 0 {
		r["usage"] = object{
			"input_tokens": u.InputTokens, "output_tokens": u.OutputTokens,
			"total_tokens":          u.InputTokens + u.OutputTokens,
			"input_tokens_details":  object{"cached_tokens": u.CachedTokens, "cache_write_tokens": u.CacheWriteTokens},
			"output_tokens_details": object{"reasoning_tokens": reply.ReasoningTokens},
		}
	}
	return api.WithNote(r, reply)
}

func whyIncomplete(reply chat.Reply) string {
	switch {
	case reply.Finish == chat.CutOff:
		return "max_output_tokens"
	case reply.Finish == chat.Refused && reply.Refusal == "":
		return "content_filter"
	}
	return ""
}

func statusOf(reply chat.Reply) string {
	if whyIncomplete(reply) != "" {
		return incomplete
	}
	return completed
}

var itemPrefixes = map[api.Kind]string{
	api.TextBlock: "msg_", api.RefusalBlock: "msg_", api.ReasoningBlock: "rs_", api.CallBlock: "fc_",
}

func (e *encoder) itemID(b *api.Block) string {
	return itemPrefixes[b.Kind] + e.id + strconv.Itoa(b.Index)
}

// emptyItem returns the item of a block that has yet to get its text.
func (e *encoder) emptyItem(b *api.Block) object {
	switch id := e.itemID(b); b.Kind {
	case api.CallBlock:
		return object{
			"type": "function_call", "id": id, "status": inProgress,
			"call_id": b.CallID, "name": b.Name, "arguments": "",
		}
	case api.ReasoningBlock:
		return object{"type": "reasoning", "id": id, "summary": []object{}}
	default:
		return object{"type": "message", "id": id, "status": inProgress, "role": chat.Assistant, "content": []object{}}
	}
}

func (e *encoder) item(b *api.Block) object {
	item, text, status := e.emptyItem(b), string(b.Text), completed
	if b.Index == len(e.blocks.All)-1 {
		status = e.lastStatus
	}
	switch b.Kind {
	case api.CallBlock:
		item["arguments"], item["status"] = text, status
	case api.ReasoningBlock:
		item["summary"] = []object{encodePart(b.Kind, text)}
	default:
		item["content"], item["status"] = []object{encodePart(b.Kind, text)}, status
	}
	return item
}

func encodePart(kind api.Kind, text string) object {
	switch kind {
	case api.ReasoningBlock:
		return object{"type": "summary_text", "text": text}
	case api.RefusalBlock:
		return object{"type": "refusal", "refusal": text}
	default:
		return object{"type": "output_text", "text": text, "annotations": []object{}}
	}
}
