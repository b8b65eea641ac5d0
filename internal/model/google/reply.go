package google

import (
	"cmp"
	"encoding/json"
	"strings"

	"google.golang.org/genai"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// An assembly builds a reply from one response or from a stream of them.
type assembly struct {
	stream          func(chat.Delta) error
	reply           chat.Reply
	text, reasoning strings.Builder
}

var finishes = map[genai.FinishReason]chat.Finish{
	genai.FinishReasonStop: chat.Stopped, genai.FinishReasonMaxTokens: chat.CutOff,
	"SAFETY": chat.Refused, "RECITATION": chat.Refused, "BLOCKLIST": chat.Refused, "PROHIBITED_CONTENT": chat.Refused,
	"SPII": chat.Refused, "IMAGE_SAFETY": chat.Refused, "IMAGE_PROHIBITED_CONTENT": chat.Refused, "MODEL_ARMOR": chat.Refused,
}

func (a *assembly) add(resp *genai.GenerateContentResponse) error {
	if u := resp.UsageMetadata; u != nil {
		a.reply.Usage = wire.Metered(int(u.PromptTokenCount)+int(u.ToolUsePromptTokenCount), int(u.CachedContentTokenCount), 0,
			int(u.CandidatesTokenCount)+int(u.ThoughtsTokenCount))
	}
	if len(resp.Candidates) == 0 || resp.Candidates[0] == nil {
		if resp.PromptFeedback != nil && (a.stream == nil || resp.PromptFeedback.BlockReason != "") {
			a.reply.Finish = chat.Refused
		}
		return nil
	}
	c := resp.Candidates[0]
	a.reply.Finish = cmp.Or(finishes[c.FinishReason], chat.Finish(c.FinishReason), a.reply.Finish)
	if c.Content == nil {
		return nil
	}
	for _, p := range c.Content.Parts {
		var d chat.Delta
		switch {
		case p == nil:
		case p.FunctionCall != nil:
			d.ToolCall, d.Index = new(toolCall(p)), len(a.reply.ToolCalls)
			a.reply.ToolCalls = append(a.reply.ToolCalls, *d.ToolCall)
		case p.Thought:
			d.Reasoning = p.Text
		default:
			d.Text = p.Text
		}
		a.reasoning.WriteString(d.Reasoning)
		a.text.WriteString(d.Text)
		if err := wire.Emit(a.stream, d); err != nil {
			return err
		}
	}
	return nil
}

func toolCall(p *genai.Part) chat.ToolCall {
	call := chat.ToolCall{ID: wire.CallID(p.FunctionCall.ID), Name: p.FunctionCall.Name, Arguments: "{}"}
	if len(p.FunctionCall.Args) > 0 {
		arguments, _ := json.Marshal(p.FunctionCall.Args) // they came from JSON
		call.Arguments = string(arguments)
	}
	if len(p.ThoughtSignature) > 0 {
		var signed signature
		signed.Google.Signature = p.ThoughtSignature
		encoded, _ := json.Marshal(signed) // bytes always encode
		call.Extra = chat.Fields{signatureField: encoded}
	}
	return call
}

func (a *assembly) done() chat.Reply {
	r := a.reply
	r.Text, r.Reasoning, r.Usage.Calls = a.text.String(), a.reasoning.String(), 1
	if r.Finish = cmp.Or(r.Finish, chat.Stopped); r.Finish == chat.Stopped && len(r.ToolCalls) > 0 {
		r.Finish = chat.CalledTools
	}
	return r
}
