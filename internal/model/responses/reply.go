package responses

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	sdk "github.com/openai/openai-go/v3/responses"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/fault"
	"github.com/astray-eval/astray/internal/model/wire"
)

// gap parts the messages of one reply, and the pieces of its reasoning.
const gap = "\n\n"

// A response has the fields of the SDK's that hold the reply. The others repeat
// the request.
type response struct {
	Model, Status     string
	Output            []sdk.ResponseOutputItemUnion
	Usage             sdk.ResponseUsage
	IncompleteDetails sdk.ResponseIncompleteDetails `json:"incomplete_details"`
	Error             json.RawMessage
}

// decode reads the reply to a request with the given output limit, from its
// response and the events that came before that, if any.
func (c *client) decode(data []byte, s *stream, limit int) (chat.Reply, error) {
	var r response
	if err := wire.Decode(data, &r); err != nil {
		return chat.Reply{}, err
	}
	if len(s.done) >= len(r.Output) { // some gateways do not repeat them
		r.Output = s.done
	}
	r.Status = cmp.Or(r.Status, s.status)

	var usage chat.Usage
	if u := r.Usage; u.JSON.OutputTokens.Valid() {
		cache := u.InputTokensDetails
		output := max(u.OutputTokens, u.TotalTokens-u.InputTokens) // some servers count reasoning in the total alone
		usage = wire.Metered(int(u.InputTokens), int(cache.CachedTokens), int(cache.CacheWriteTokens), int(output))
	}
	if wire.Present(r.Error) {
		return chat.Reply{Usage: usage}, failure(r.Error)
	}
	if len(r.Output) == 0 && r.Status == "" && usage.Calls == 0 {
		return chat.Reply{}, fault.Garbled("the response holds no output", data)
	}
	usage.Calls = 1
	if r.Status == "queued" || r.Status == "in_progress" {
		return chat.Reply{Usage: usage}, fault.Garbled("the response is not finished ("+r.Status+")", data)
	}

	reply, items, ok := assemble(r.Output)
	if !ok {
		return chat.Reply{Usage: usage}, fault.Garbled("a message holds no text", data)
	}
	s.fill(&reply)
	reply.Model, reply.Usage = r.Model, usage
	reply.ReasoningTokens = int(r.Usage.OutputTokensDetails.ReasoningTokens)
	items = keep(items)
	if reply.State = stateOf(c.Config, items, usage); len(reply.ToolCalls) > 0 {
		s.tellState(items)
	}
	return wire.Conclude(reply, c.reason(r, reply, limit))
}

// reason says why a reply ended.
func (c *client) reason(r response, reply chat.Reply, limit int) string {
	switch completed := r.Status == "completed" || r.Status == ""; {
	case r.Status == "incomplete":
		return cmp.Or(r.IncompleteDetails.Reason, string(chat.CutOff))
	case !completed:
		return r.Status
	case reply.Refusal != "":
		return string(chat.Refused)
	case !c.Official && limit > 0 && reply.Usage.OutputTokens == limit:
		return string(chat.CutOff) // llama-server and Ollama call every reply completed
	case len(reply.ToolCalls) > 0:
		return string(chat.CalledTools)
	}
	return r.Status
}

// failure describes the error of a failed response. It has a code but no
// status, so the codes that blame the request get one here.
func failure(data []byte) error {
	e := fault.FromBody(data)
	switch {
	case e.Status != http.StatusBadGateway: // the code is one that all APIs share
	case strings.Contains(e.Code, "_policy"):
		e.Status, e.Class = http.StatusBadRequest, fault.Filtered
		e.Advice = "a content filter blocked this conversation"
	case strings.Contains(e.Code, "image"), e.Code == string(sdk.ResponseErrorCodeDataResidencyMismatch):
		e.Status, e.Class = http.StatusBadRequest, fault.Rejected
	}
	return e
}

// assemble returns the reply that some output items make up, and a list of them
// for its State. It skips items of other types. It is not ok if one is malformed.
func assemble(output []sdk.ResponseOutputItemUnion) (reply chat.Reply, items []item, ok bool) {
	var text strings.Builder
	var thoughts []string
	refusalAt := -1
	for _, out := range output {
		it := item{Type: out.Type, ID: out.ID}
		switch out.Type {
		case messageItem:
			before := text.Len()
			for _, part := range out.Content {
				if part.Type == "output_text" && !strings.HasPrefix(part.JSON.Text.Raw(), `"`) {
					return chat.Reply{}, nil, false // the SDK would let it pass
				}
				if before > 0 && text.Len() == before && part.Text+part.Refusal != "" {
					text.WriteString(gap)
				}
				if part.Refusal != "" && refusalAt < 0 {
					refusalAt = text.Len()
				}
				text.WriteString(part.Text + part.Refusal)
			}
			if it.Phase, it.Length = string(out.Phase), text.Len()-before; it.Length == 0 {
				continue
			}
		case reasoningItem:
			it = reasoningOf(out)
			if thoughts = append(thoughts, it.Content...); len(it.Content) == 0 {
				thoughts = append(thoughts, it.Summary...)
			}
		case callItem:
			call := chat.ToolCall{ID: out.CallID, Name: out.Name, Arguments: out.Arguments.OfString}
			if raw := out.JSON.Arguments.Raw(); strings.HasPrefix(raw, "{") {
				call.Arguments = raw
			}
			reply.ToolCalls = append(reply.ToolCalls, call)
		default:
			continue
		}
		items = append(items, it)
	}
	reply.Text, reply.Reasoning = text.String(), strings.Join(thoughts, gap)
	if refusalAt >= 0 {
		reply.Refusal = reply.Text[refusalAt:]
	}
	return reply, items, true
}

func reasoningOf(out sdk.ResponseOutputItemUnion) item {
	it := item{Type: out.Type, ID: out.ID, Encrypted: out.EncryptedContent}
	for _, part := range out.Summary {
		if part.Text != "" {
			it.Summary = append(it.Summary, part.Text)
		}
	}
	for _, part := range out.Content {
		if part.Text != "" {
			it.Content = append(it.Content, part.Text)
		}
	}
	return it
}
