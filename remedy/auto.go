package remedy

import (
	"slices"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/chat"
)

// AutoOptions configures [Auto]. The zero value is ready to use.
type AutoOptions struct{}

// Auto puts a request that came in pieces in one place: it repeats the user's
// earlier messages, word for word, at the start of the last one, under a line that
// says so. Every other message stays as it is, so the model gets all that it would
// have got without Auto, in any language. Auto makes no call of its own.
//
// It leaves alone a conversation that does not look like one request, such as one
// with an earlier tool call or a second question. That choice, and the wording,
// may improve from one version to the next.
func Auto(AutoOptions) Remedy {
	return byRule(func(messages []chat.Message) substitute {
		pieces := piecesOf(messages)
		if pieces == nil {
			return substitute{}
		}
		// Sentences make a paragraph, since small models copy a list's bullets.
		separator := " "
		if slices.ContainsFunc(pieces, func(piece string) bool { return !isProse(piece) }) {
			separator = "\n\n"
		}
		earlier, last := strings.Join(pieces[:len(pieces)-1], separator)+separator, lastUser(messages)
		messages = slices.Clone(messages)
		messages[last] = surround(repeatNotice+earlier, messages[last], "")
		return substitute{messages: messages, restated: strings.Join(pieces, separator)}
	})
}

// repeatNotice keeps what the model has done already from looking like a new request.
const repeatNotice = "(This repeats my earlier messages with my latest. It is not a second request.)\n\n"

// isProse reports whether text is one line of finished sentences.
func isProse(text string) bool {
	return !strings.Contains(text, "\n") && unicode.Is(unicode.Sentence_Terminal, lastRune(text))
}
