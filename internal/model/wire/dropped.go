package wire

import (
	"slices"

	"github.com/astray-eval/astray/chat"
)

// AnthropicFields names the fields of req that are in Anthropic's format. A client
// of either of OpenAI's APIs sends none of them, and adds these to [chat.Reply.Dropped].
func AnthropicFields(req chat.Request) []string {
	var names []string
	add := func(prefix string, fields chat.Fields) {
		for name, value := range fields {
			if Present(value) {
				names = append(names, prefix+name)
			}
		}
	}
	add("", req.Anthropic)
	for _, t := range req.Tools {
		add("tools.", t.Anthropic)
	}
	for _, m := range req.Messages {
		add("messages.", m.Anthropic)
		for _, p := range m.Parts {
			add("messages.content.", p.Anthropic)
		}
		for _, call := range m.ToolCalls {
			add("messages.tool_calls.", call.Anthropic)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
