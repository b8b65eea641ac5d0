package responses

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/param"
	sdk "github.com/openai/openai-go/v3/responses"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// The types of output item that make up a reply.
const (
	messageItem   = "message"
	reasoningItem = "reasoning"
	callItem      = "function_call"
)

// An item is one of a reply's, as its State lists them. Reasoning must come back
// unchanged and in its place. The text and the calls are in the chat.Message, so
// of those only the place is kept, and a message's phase.
type item struct {
	Type string `json:"type"`
	ID   string `json:"id,omitempty"`

	Encrypted string   `json:"encrypted,omitempty"`
	Summary   []string `json:"summary,omitempty"`
	Content   []string `json:"content,omitempty"` // reasoning in plain text

	Phase  string `json:"phase,omitempty"`
	Length int    `json:"length,omitempty"` // of a message's text in bytes, with the gap before it
}

func (it item) isReasoning() bool { return it.Type == reasoningItem }

// onlyRefers reports whether it is reasoning that the server would have to look up by its id.
func (it item) onlyRefers() bool {
	return it.isReasoning() && it.Encrypted == "" && len(it.Content) == 0
}

// keep returns the items for a reply's State, or nil if the reply says it all.
func keep(items []item) []item {
	// The API refuses reasoning with nothing after it, as a reply that was cut off can have.
	for len(items) > 0 && items[len(items)-1].isReasoning() {
		items = items[:len(items)-1]
	}
	// An id ties a message or a call to its reasoning, and is refused without that.
	tied := slices.ContainsFunc(items, item.isReasoning) && !slices.ContainsFunc(items, item.onlyRefers)
	items = slices.DeleteFunc(items, item.onlyRefers)
	needed := false
	for i, it := range items {
		if !tied && !it.isReasoning() {
			items[i].ID = ""
		}
		needed = needed || it.isReasoning() || it.Phase != ""
	}
	if !needed {
		return nil
	}
	return items
}

// stateOf returns the State that lists what [keep] has kept.
func stateOf(c wire.Config, kept []item, u chat.Usage) json.RawMessage {
	if kept == nil {
		return nil
	}
	return c.NewState(kept, u)
}

// restore returns the input items that repeat a reply, in the order of its
// State's items, if it has any.
func restore(m chat.Message, items []item) (input []any) {
	if m.Content == "" && len(m.ToolCalls) == 0 {
		m.Content = wire.Placeholder
	}
	if !slices.ContainsFunc(items, func(it item) bool { return it.Type == messageItem }) {
		afterReasoning := slices.IndexFunc(items, func(it item) bool { return !it.isReasoning() })
		items = slices.Insert(items, max(afterReasoning, 0), item{Type: messageItem})
	}
	texts, calls := split(m.Content, items), m.ToolCalls
	for _, it := range items {
		switch {
		case it.isReasoning():
			input = append(input, it.reasoning())
		case it.Type == callItem && len(calls) > 0:
			input, calls = append(input, it.call(calls[0])), calls[1:]
		case it.Type == messageItem:
			if texts[0] != "" {
				input = append(input, it.message(texts[0]))
			}
			texts = texts[1:]
		}
	}
	for _, call := range calls {
		input = append(input, item{}.call(call))
	}
	return input
}

// split cuts a reply's text back into its messages. If the text has changed
// since, all of it goes to the last, which has the phase of the answer.
func split(text string, items []item) []string {
	var lengths []int
	for _, it := range items {
		if it.Type == messageItem {
			lengths = append(lengths, it.Length)
		}
	}
	texts := wire.Split(text, lengths)
	if texts[0] == text {
		slices.Reverse(texts)
		return texts
	}
	for i := 1; i < len(texts); i++ {
		texts[i] = strings.TrimPrefix(texts[i], gap)
	}
	return texts
}

func (it item) reasoning() sdk.ResponseReasoningItemParam {
	// The summary is required, even if it is empty.
	p := sdk.ResponseReasoningItemParam{ID: it.ID, Summary: []sdk.ResponseReasoningItemSummaryParam{}}
	if it.Encrypted != "" {
		p.EncryptedContent = param.NewOpt(it.Encrypted)
	}
	for _, text := range it.Summary {
		p.Summary = append(p.Summary, sdk.ResponseReasoningItemSummaryParam{Text: text})
	}
	for _, text := range it.Content {
		p.Content = append(p.Content, sdk.ResponseReasoningItemContentParam{Text: text})
	}
	return p
}

func (it item) message(text string) any {
	if it.ID == "" {
		p := textMessage(chat.Assistant, text)
		p.Phase = sdk.EasyInputMessagePhase(it.Phase)
		return p
	}
	part := sdk.ResponseOutputTextParam{Text: text, Annotations: []sdk.ResponseOutputTextAnnotationUnionParam{}}
	return sdk.ResponseOutputMessageParam{
		ID: it.ID, Status: sdk.ResponseOutputMessageStatusCompleted, Phase: sdk.ResponseOutputMessagePhase(it.Phase),
		Content: []sdk.ResponseOutputMessageContentUnionParam{{OfOutputText: &part}},
	}
}

func (it item) call(call chat.ToolCall) sdk.ResponseFunctionToolCallParam {
	p := sdk.ResponseFunctionToolCallParam{CallID: call.ID, Name: call.Name, Arguments: cmp.Or(call.Arguments, "{}")}
	if it.ID != "" {
		p.ID = param.NewOpt(it.ID)
	}
	return p
}
