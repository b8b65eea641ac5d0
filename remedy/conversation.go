package remedy

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/chat"
)

// A turn is what the user said and all that followed until the user spoke again.
type turn struct {
	start int          // the index of its first message
	user  chat.Message // messages sent with no reply between them count as one
	after []chat.Message
}

// split returns the turns of a conversation, without what precedes the user's first message.
func split(messages []chat.Message) (turns []turn) {
	for i := slices.IndexFunc(messages, isUser); 0 <= i && i < len(messages); {
		t := turn{start: i}
		var said []chat.Message
		for replied := false; i < len(messages) && (!replied || !isUser(messages[i])); i++ {
			m := messages[i]
			if isUser(m) {
				said = append(said, m)
				continue
			}
			t.after = append(t.after, m)
			replied = replied || !isInstruction(m)
		}
		t.user = join(said, "\n\n")
		turns = append(turns, t)
	}
	return turns
}

// pinned reports whether more than text followed the turn: a tool call, its
// result or an image, none of which may be left out.
func (t turn) pinned() bool {
	return slices.ContainsFunc(t.after, func(m chat.Message) bool { return !isPlainReply(m) && !isInstruction(m) })
}

// instructions returns the system messages that came during the turn.
func (t turn) instructions() []chat.Message {
	return slices.DeleteFunc(slices.Clone(t.after), func(m chat.Message) bool { return !isInstruction(m) })
}

func isUser(m chat.Message) bool { return m.Role == chat.User }

func isInstruction(m chat.Message) bool { return m.Role == chat.System || m.Role == "developer" }

// isPlainReply reports whether m is the assistant's and holds only text.
func isPlainReply(m chat.Message) bool {
	call := m.Extra["function_call"] // how OpenAI's format once carried a tool call
	return m.Role == chat.Assistant && len(m.ToolCalls) == 0 && len(media(m)) == 0 && (call == nil || string(call) == "null")
}

// media returns the parts of m that are not text.
func media(m chat.Message) []chat.Part {
	return slices.DeleteFunc(slices.Clone(m.Parts), func(p chat.Part) bool { return p.Text != "" && p.ImageURL == "" })
}

// lastUser returns the index of the user's last message, or -1.
func lastUser(messages []chat.Message) int {
	for i, m := range slices.Backward(messages) {
		if isUser(m) {
			return i
		}
	}
	return -1
}

// surround returns m with text before and after its content.
func surround(before string, m chat.Message, after string) chat.Message {
	m.Content = before + m.Content + after
	if len(m.Parts) > 0 {
		m.Parts = slices.Concat(textParts(before), m.Parts, textParts(after))
	}
	return m
}

// textParts returns text as a part, or none if it is blank: providers refuse those.
func textParts(text string) []chat.Part {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []chat.Part{{Text: text}}
}

// join makes one message of several, with the other fields of the last.
func join(messages []chat.Message, separator string) chat.Message {
	joined := messages[len(messages)-1]
	if len(messages) == 1 {
		return joined
	}
	var texts []string
	var parts []chat.Part
	mixed := false
	for _, m := range messages {
		texts = append(texts, m.Content)
		if len(m.Parts) > 0 {
			parts, mixed = append(parts, m.Parts...), true
		} else {
			parts = append(parts, textParts(m.Content)...)
		}
	}
	joined.Content = strings.Join(texts, separator)
	if mixed {
		joined.Parts = parts
	}
	return joined
}
