package anthropic

import (
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/wire"
)

// A block is one of a reply's, as its State lists them. Thinking must come back
// unchanged and in its place. The text and the calls are in the message, so of
// those only the place is kept.
type block struct {
	Type      string `json:"type"`
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"`   // of redacted thinking
	Length    int    `json:"length,omitempty"` // of text, in bytes
}

// signed reports whether b is thinking that the API can verify. It takes no other.
func (b block) signed() bool {
	return b.Type == "thinking" && b.Signature != "" || b.Type == "redacted_thinking" && b.Data != ""
}

// A layout notes the blocks of a reply as they arrive.
type layout struct {
	blocks              []block
	thinking, signature strings.Builder // of the last of blocks
	thoughts            int             // how many of blocks are thinking
}

func (l *layout) begin(b sdk.ContentBlockUnion) {
	l.blocks = append(l.blocks, block{Type: b.Type, Data: b.Data})
	if b.Type == "thinking" || b.Type == "redacted_thinking" {
		l.thoughts++
	}
	l.thinking.Reset()
	l.signature.Reset()
}

// add adds to the last block.
func (l *layout) add(text, thinking, signature string) {
	if len(l.blocks) == 0 {
		return
	}
	l.thinking.WriteString(thinking)
	l.signature.WriteString(signature)
	b := &l.blocks[len(l.blocks)-1]
	b.Thinking, b.Signature, b.Length = l.thinking.String(), l.signature.String(), b.Length+len(text)
}

// state returns the blocks to keep, or nil if none is signed.
func (l *layout) state() []block {
	if !slices.ContainsFunc(l.blocks, block.signed) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.blocks), func(b block) bool {
		return !b.signed() && b.Type != "text" && b.Type != "tool_use"
	})
}

// restore returns the content of a reply, with its thinking where it was.
func restore(m chat.Message, blocks []block) ([]sdk.ContentBlockParamUnion, error) {
	calls, err := encodeCalls(m.ToolCalls)
	if err != nil {
		return nil, err
	}
	var lengths []int
	for _, b := range blocks {
		if b.Type == "text" {
			lengths = append(lengths, b.Length)
		}
	}
	if len(lengths) == 0 { // the message may have a placeholder
		blocks = append(blocks, block{Type: "text"})
	}
	texts := wire.Split(m.Content, lengths)
	var content []sdk.ContentBlockParamUnion
	for _, b := range blocks {
		switch {
		case b.Type == "thinking":
			content = append(content, sdk.NewThinkingBlock(b.Signature, b.Thinking))
		case b.Type == "redacted_thinking":
			content = append(content, sdk.NewRedactedThinkingBlock(b.Data))
		case b.Type == "tool_use" && len(calls) > 0:
			content, calls = append(content, calls[0]), calls[1:]
		case b.Type == "text":
			if strings.TrimSpace(texts[0]) != "" {
				content = append(content, sdk.NewTextBlock(texts[0]))
			}
			texts = texts[1:]
		}
	}
	content = append(content, calls...)
	// A message may not end in thinking, as one that was cut off can.
	for n := len(content); n > 0 && (content[n-1].OfThinking != nil || content[n-1].OfRedactedThinking != nil); n-- {
		content = content[:n-1]
	}
	return content, nil
}
