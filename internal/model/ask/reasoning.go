package ask

import (
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// marker finds what opens (group 1) and closes (group 2) reasoning, in the
// formats of the common chat templates.
var marker = lazyre.New(`(?i)` +
	`(<(?:seed:|mm:)?think(?:ing)?>|<thought>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>` +
	`|(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>)` +
	`|(</(?:seed:|mm:)?think(?:ing)?>|</thought>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>` +
	`|(?:<\|end\|>\s*)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>|<\|end\|>\s*<\|start\|>assistant)`)

// SplitReasoning parts a reply from the reasoning in it, such as a <think> block.
// Text before an unopened closing marker, or after an unclosed opening one, is
// reasoning too. A marker that the reply only quotes stays in its text.
func SplitReasoning(reply string) (text, reasoning string) {
	// This is what is left of gpt-oss's channels where special tokens are dropped.
	if rest, ok := strings.CutPrefix(reply, "analysis"); ok {
		if thought, said, ok := strings.Cut(rest, "assistantfinal"); ok {
			return strings.TrimSpace(said), strings.TrimSpace(thought)
		}
	}
	if !mayHaveMarker(reply) {
		return reply, ""
	}
	var said, thought strings.Builder
	var code codeTracker
	inside, found, from := false, false, 0
	for _, m := range marker().FindAllStringSubmatchIndex(reply, -1) {
		start, end, closing := m[0], m[1], m[4] >= 0
		if isQuoted(reply, start, end) || !inside && (code.at(reply, start) || isWord(reply, start, end)) {
			continue
		}
		if inside || closing {
			thought.WriteString(reply[from:start])
		} else {
			said.WriteString(reply[from:start])
		}
		inside, found, from, code = !closing, true, end, codeTracker{read: end}
	}
	switch {
	case !found:
		return reply, ""
	case inside:
		thought.WriteString(reply[from:])
	default:
		said.WriteString(strings.TrimSuffix(strings.TrimSpace(reply[from:]), "<|return|>"))
	}
	return strings.TrimSpace(said.String()), strings.TrimSpace(thought.String())
}

// mayHaveMarker spares most replies the pattern.
func mayHaveMarker(reply string) bool {
	return strings.Contains(reply, "<") || strings.Contains(reply, "◁") ||
		strings.Contains(reply, "K]") || strings.Contains(reply, "k]")
}

// isQuoted reports whether text[start:end] stands between two like quotes.
func isQuoted(text string, start, end int) bool {
	for _, pair := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {`\"`, `\"`}} {
		if strings.HasSuffix(text[:start], pair[0]) && strings.HasPrefix(text[end:], pair[1]) {
			return true
		}
	}
	return false
}

// isWord reports whether text[start:end] stands inside a sentence as a word does:
// "the <think> tag", or "it ends with </think>."
func isWord(text string, start, end int) bool {
	if start < 2 || text[start-1] != ' ' || !unicode.IsLetter(rune(text[start-2])) && text[start-2] != ',' {
		return false
	}
	rest := text[end:]
	return rest == "" || strings.ContainsRune(".,;:)", rune(rest[0])) ||
		len(rest) > 1 && rest[0] == ' ' && unicode.IsLower(rune(rest[1]))
}

// A codeTracker tells whether places in a Markdown text, given in order, are in code.
type codeTracker struct {
	read           int
	fenced, inline bool
}

func (c *codeTracker) at(text string, offset int) bool {
	for ; c.read < offset; c.read++ {
		switch {
		case strings.HasPrefix(text[c.read:], "```"), strings.HasPrefix(text[c.read:], "~~~"):
			c.fenced, c.inline, c.read = !c.fenced, false, c.read+2
		case text[c.read] == '`':
			c.inline = !c.inline
		case text[c.read] == '\n':
			c.inline = false
		}
	}
	return c.fenced || c.inline
}

var endOfTurn = lazyre.New(`<\|(?:im_end|eot_id|endoftext|end_of_text|return)\|>|<end_of_turn>`)

// Said returns what is to be graded of a reply: neither its reasoning, nor the
// turns that a model made up after a token that should have ended its own.
func Said(reply string) string {
	text, _ := SplitReasoning(reply)
	if !strings.Contains(text, "<") {
		return text
	}
	var code codeTracker
	for _, m := range endOfTurn().FindAllStringIndex(text, -1) {
		if !isQuoted(text, m[0], m[1]) && !code.at(text, m[0]) && !isWord(text, m[0], m[1]) {
			return text[:m[0]]
		}
	}
	return text
}

// OrPlaceholder returns text, or a stand-in for an empty reply, which some
// providers refuse to find in a history.
func OrPlaceholder(text string) string {
	if strings.TrimSpace(text) == "" {
		return "(no reply)"
	}
	return text
}
