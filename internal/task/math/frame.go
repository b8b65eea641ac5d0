package math

import (
	"encoding/json"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// turnEnd matches a chat template's end of turn, or the label of a user's turn.
var turnEnd = lazyre.New(`<\|(?:im_end|im_start|endoftext|end_of_text|eot_id|end|user|start_header_id)\|>|` +
	`<(?:end|start)_of_turn>|<｜(?:end▁of▁sentence|User)｜>|</s>|\[INST\]|` +
	`\n(?:#+ |\*\*)?(?:User|USER|Human|HUMAN|Instruction)(?:\*\*)?:`)

// ownTurn returns a reply without the later turns that the model made up, if
// it gave a number before them.
func ownTurn(reply string) string {
	if !containsAny(reply, "<", "[INST]", "User", "USER", "Human", "HUMAN", "Instruction") {
		return reply
	}
	first := strings.IndexAny(reply, "0123456789")
	if first < 0 {
		return reply
	}
	if at := turnEnd().FindStringIndex(reply[first:]); at != nil {
		return reply[:first+at[0]]
	}
	return reply
}

// answerKey matches what opens a JSON field or a tag that holds the answer.
var answerKey = lazyre.New(`(?i)"(?:final[_ ]?)?answer"\s*:\s*|<(?:final_)?answer>`)

// answerField returns the text of the last answer field, if no number follows
// the object or tag. The object need not be valid: models break JSON with LaTeX.
func answerField(reply string) (field string, ok bool) {
	if !containsAny(reply, `nswer"`, `NSWER"`, "nswer>", "NSWER>") {
		return "", false
	}
	keys := answerKey().FindAllStringIndex(reply, -1)
	if keys == nil {
		return "", false
	}
	key := keys[len(keys)-1]
	rest := reply[key[1]:]
	if reply[key[0]] == '<' {
		field, rest, ok = strings.Cut(rest, "</")
	} else {
		field, ok = jsonValue(rest)
		rest = rest[strings.LastIndexByte(rest, '}')+1:]
	}
	return field, ok && !strings.ContainsAny(strings.TrimPrefix(rest, field), "0123456789")
}

// jsonValue returns the string, number or array with which s starts.
func jsonValue(s string) (string, bool) {
	switch {
	case strings.HasPrefix(s, `"`):
		text, _, closed := strings.Cut(strings.ReplaceAll(s[1:], `\"`, "'"), `"`)
		// Decoding would turn the \f of a bare \frac, or the \t of \times, into white space.
		if strings.Contains(text, `\\`) || strings.Contains(text, `\u`) {
			_ = json.Unmarshal([]byte(`"`+text+`"`), &text) // else it stays as written
		}
		return text, closed
	case strings.HasPrefix(s, "["):
		text, _, closed := strings.Cut(s[1:], "]")
		return text, closed
	}
	text := s[:max(0, strings.IndexAny(s, "\"}\n"))]
	return strings.TrimRight(text, ", \r"), text != "" && s[0] != '{'
}

func containsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}
