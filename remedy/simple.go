package remedy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
)

// HintOptions configures [Hint]. The zero value is ready to use.
type HintOptions struct {
	Text string // replaces the built-in hint
}

// Hint tells the model, in the system message, that facts may come in pieces
// and that it may ask for them.
func Hint(opts HintOptions) Remedy {
	hint := cmp.Or(opts.Text, "The user may give the details of a request over several messages. "+
		"If something that you need is missing, ask for it and do not guess. "+
		"When you answer, use everything that the user has said; later messages overrule earlier ones.")
	return byRule(func(messages []chat.Message) substitute {
		// Some chat templates accept only one system message.
		if len(messages) > 0 && messages[0].Role == chat.System {
			messages = slices.Clone(messages)
			messages[0] = surround("", messages[0], "\n\n"+hint)
			return substitute{messages: messages, stable: true}
		}
		system := []chat.Message{{Role: chat.System, Content: hint}}
		return substitute{messages: slices.Concat(system, messages), stable: true}
	})
}

// RemindOptions configures [Remind]. The zero value is ready to use.
type RemindOptions struct {
	Intro string // replaces the line above the repeated turns
}

// Remind repeats the user's earlier turns at the start of the latest one.
func Remind(opts RemindOptions) Remedy {
	intro := cmp.Or(opts.Intro, "What I have told you so far:")
	return byRule(func(messages []chat.Message) substitute {
		turns := split(messages)
		if len(turns) < 2 {
			return substitute{}
		}
		lines := []string{intro}
		for _, t := range turns[:len(turns)-1] {
			if text := t.user.Content; text != "" {
				lines = append(lines, "- "+text)
			}
		}
		last := lastUser(messages)
		messages = slices.Clone(messages)
		messages[last] = surround(strings.Join(lines, "\n")+"\n\nAnd now:\n", messages[last], "")
		return substitute{messages: messages, restated: messages[last].Content}
	})
}

// UserOnlyOptions configures [UserOnly]. The zero value is ready to use.
type UserOnlyOptions struct {
	Placeholder string // replaces the built-in stand-in for a reply
}

// UserOnly replaces the model's earlier replies by a fixed placeholder, so that
// it cannot build on its own guesses. A turn that points back at a reply, such
// as "the second one", loses its meaning.
func UserOnly(opts UserOnlyOptions) Remedy {
	placeholder := chat.Message{Role: chat.Assistant, Content: cmp.Or(opts.Placeholder, "(Earlier reply omitted.)")}
	return byRule(func(messages []chat.Message) substitute {
		messages = slices.Clone(messages)
		for i, last := slices.IndexFunc(messages, isUser)+1, lastUser(messages); i < last; i++ {
			if isPlainReply(messages[i]) {
				messages[i] = placeholder
			}
		}
		return substitute{messages: messages}
	})
}
