package messages

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/serve/proxy/api"
)

// unsigned is the signature of another model's thinking. Clients insist on one.
const unsigned = "astray"

// An encoder sends one message.
type encoder struct {
	out       *api.Output
	id, model string
	thinks    bool // the client asked to see thinking; others take the first block for the text
	blocks    api.Blocks
}

// NewEncoder implements [api.Codec].
func (Codec) NewEncoder(out *api.Output, req *api.Request, model string) api.Encoder {
	thinking := gjson.ParseBytes(req.Body["thinking"])
	thinks := thinking.IsObject() && thinking.Get("type").Str != "disabled" && thinking.Get("display").Str != "omitted"
	return &encoder{out: out, id: "msg_" + rand.Text(), model: model, thinks: thinks}
}

func (e *encoder) Whole(reply chat.Reply) *api.Failure {
	if !e.thinks {
		reply.Reasoning = ""
	}
	blocks, content := api.BlocksOf(reply), []object{}
	if f := checkCalls(blocks, reply.Finish); f != nil {
		return f
	}
	for _, b := range blocks {
		block := encodeBlock(b, string(b.Text))
		if isBrokenCall(b) {
			reply.Dropped = append(reply.Dropped, "content.input")
		} else if b.Kind == api.CallBlock && b.HoldsObject() {
			block["input"] = json.RawMessage(b.Text)
		}
		content = append(content, block)
	}
	e.out.JSON(http.StatusOK, api.WithNote(e.message(content, stopReason(reply), reply), reply))
	return nil
}

// checkCalls fails a reply with a broken call, unless it says that it was cut off.
// Clients parse a streamed input leniently, and would run the tool with a part of it.
func checkCalls(blocks []*api.Block, finish chat.Finish) *api.Failure {
	if i := slices.IndexFunc(blocks, isBrokenCall); i >= 0 && finish != chat.CutOff {
		return api.UpstreamFailure(fmt.Errorf("the model called %q with no valid JSON object", blocks[i].Name))
	}
	return nil
}

func isBrokenCall(b *api.Block) bool {
	return b.Kind == api.CallBlock && len(bytes.TrimSpace(b.Text)) > 0 && !b.HoldsObject()
}

func (e *encoder) message(content []object, stopReason any, reply chat.Reply) object {
	return object{
		"id": e.id, "type": "message", "role": chat.Assistant, "model": e.model, "content": content,
		"stop_reason": stopReason, "stop_sequence": nil, "usage": encodeUsage(reply),
	}
}

// encodeBlock encodes b with the given text, and a call with no input.
func encodeBlock(b *api.Block, text string) object {
	switch b.Kind {
	case api.CallBlock:
		return object{"type": "tool_use", "id": b.CallID, "name": b.Name, "input": object{}}
	case api.ReasoningBlock:
		return object{"type": "thinking", "thinking": text, "signature": unsigned}
	default:
		return object{"type": "text", "text": text}
	}
}

func stopReason(reply chat.Reply) string {
	switch {
	case reply.Finish == chat.CutOff:
		return "max_tokens"
	case reply.Finish == chat.Refused:
		return "refusal"
	case len(reply.ToolCalls) > 0:
		return "tool_use"
	case reply.Finish == chat.Stopped || reply.Finish == chat.CalledTools || reply.Finish == "":
		return "end_turn"
	}
	return string(reply.Finish)
}

// encodeUsage gives unknown counts as 0, since the API has no way to leave them out.
func encodeUsage(reply chat.Reply) object {
	u := reply.Usage
	usage := object{
		"input_tokens": u.InputTokens - u.CachedTokens - u.CacheWriteTokens, "output_tokens": u.OutputTokens,
		"cache_read_input_tokens": u.CachedTokens, "cache_creation_input_tokens": u.CacheWriteTokens,
	}
	if reply.ReasoningTokens > 0 {
		usage["output_tokens_details"] = object{"thinking_tokens": reply.ReasoningTokens}
	}
	return usage
}
