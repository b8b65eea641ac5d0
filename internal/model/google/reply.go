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
	wire.Config
	early           wire.EarlyState
	stream          func(chat.Delta) error
	reply           chat.Reply
	text, reasoning strings.Builder
	layout          layout
	reason          genai.FinishReason
	afterResult     bool // the request ended with a tool's result
}

func (a *assembly) add(resp *genai.GenerateContentResponse) error {
	if u := resp.UsageMetadata; u != nil {
		a.reply.Usage = wire.Metered(int(u.PromptTokenCount)+int(u.ToolUsePromptTokenCount), int(u.CachedContentTokenCount), 0,
			int(u.CandidatesTokenCount)+int(u.ThoughtsTokenCount))
		a.reply.ReasoningTokens = int(u.ThoughtsTokenCount)
	}
	a.reply.Model = cmp.Or(resp.ModelVersion, a.reply.Model)
	if len(resp.Candidates) == 0 || resp.Candidates[0] == nil {
		if resp.PromptFeedback != nil && (a.stream == nil || resp.PromptFeedback.BlockReason != "") {
			a.reason = genai.FinishReasonSafety
		}
		return nil
	}
	c := resp.Candidates[0]
	a.reason = cmp.Or(c.FinishReason, a.reason)
	if c.Content == nil {
		return nil
	}
	for _, p := range c.Content.Parts {
		if p == nil {
			continue
		}
		a.layout.add(p)
		var d chat.Delta
		switch {
		case p.FunctionCall != nil:
			d.ToolCall, d.Index = new(toolCall(p)), len(a.reply.ToolCalls)
			a.reply.ToolCalls = append(a.reply.ToolCalls, *d.ToolCall)
			a.tellState()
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

func (a *assembly) state() json.RawMessage {
	if a.layout.signatures() == 0 {
		return nil
	}
	return a.NewState(a.layout, a.reply.Usage)
}

func (a *assembly) tellState() { a.early.Tell(a.layout.signatures(), a.state) }

func (a *assembly) done() (chat.Reply, error) {
	r := a.reply
	r.Text, r.Reasoning, r.Usage.Calls = a.text.String(), a.reasoning.String(), 1
	if r.State = a.state(); len(r.ToolCalls) > 0 {
		a.tellState()
	}
	if a.reason == genai.FinishReasonStop && len(r.ToolCalls) > 0 {
		return wire.Conclude(r, string(chat.CalledTools))
	}
	if a.reason == genai.FinishReasonStop && a.afterResult && r.Usage.OutputTokens == 0 {
		r.Finish = chat.Stopped // it has nothing to add, and would have nothing if asked again
		return r, nil
	}
	return wire.Conclude(r, string(a.reason))
}
