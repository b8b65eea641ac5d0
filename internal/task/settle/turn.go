package settle

import (
	"strings"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/transcript"
)

// OwnTurn reads a reply without any next turn that the model went on to invent.
// It is for replies with code, which may quote a template's tokens.
func OwnTurn(reply string, read func(string) task.Reading) task.Reading {
	end, certain := turnEnd(reply)
	if end == len(reply) {
		return read(reply)
	}
	own := read(reply[:end])
	if own.Kind == transcript.Attempt && certain {
		return own
	}
	whole := read(reply)
	switch {
	case whole.Answer == own.Answer:
		own.Sure = own.Sure && whole.Sure
		return own
	case own.Kind == transcript.Discussion: // it may have restated the request before answering it
		own = whole
	}
	own.Sure = false
	return own
}

// BeforeNextTurn returns a reply in prose up to the first sign of another turn: a
// chat template's token, or a line that starts with "User:".
func BeforeNextTurn(reply string) string {
	// Most replies have none of these, and are spared the regular expression.
	for _, hint := range [...]string{"<", "[INST]", "User", "USER", "Human", "HUMAN", "### Instruction"} {
		if !strings.Contains(reply, hint) {
			continue
		}
		if at := proseTurn().FindStringIndex(reply); at != nil {
			return reply[:at[0]]
		}
		break
	}
	return reply
}

// The tokens of chat templates. "</s>" ends a turn too, but also struck text in HTML.
const (
	endToken   = `<\|(?:im_end|eot_id|end|endoftext|end_of_text)\|>|<end_of_turn>|<｜end▁of▁sentence｜>`
	startToken = `<\|im_start\|>|<\|start_header_id\|>|<start_of_turn>|<\|start\|>|<\|turn>`
	userToken  = `(?:` + startToken + `)user|<\|user\|>|<｜User｜>|\[INST\]|<tool_response>`
)

var (
	proseTurn = lazyre.New(endToken + `|</s>(?:\n| ?<s>)|` + startToken + `|` + userToken +
		`|\n(?:#+ |\*\*)?(?:User|USER|Human|HUMAN)(?:\*\*)? ?:|\n### Instruction:`)
	// templateTurn matches where a chat template passes the turn to the user. Within
	// a line one token is not enough, since code may quote it.
	templateTurn = lazyre.New(`^(?:` + userToken + `)|` +
		`(?:` + endToken + `|</s>)\s*(?:$|(?:<s>)?(?:` + userToken + `|Human:|User:))`)
	userLabel  = lazyre.New(`(?i)^(?:##+ *|\*\*)?(?:user|human|question|q|instruction|observation)(?:\*\*)?(?::|\s*$)`)
	modelLabel = lazyre.New(`(?im)^(?:#+ *|\*\*)?(?:assistant|ai)(?:\*\*)?(?::|\s*$)`)
)

// turnEnd returns where another speaker takes over, outside any fence, or else
// the reply's length. A label such as "User:" may be a heading, so it is certain
// only if the assistant's own follows.
func turnEnd(reply string) (end int, certain bool) {
	const maxLabel = 24
	fences, begun := 0, false
	for line := range strings.Lines(reply) {
		inFence := fences%2 == 1
		fences += strings.Count(line, "```")
		if fences%2 == 0 && strings.ContainsAny(line, "<[") {
			if at := templateTurn().FindStringIndex(line); at != nil && (begun || at[0] > 0) {
				return end + at[0], true
			}
		}
		if begun && !inFence && userLabel().MatchString(line[:min(len(line), maxLabel)]) {
			return end, modelLabel().MatchString(reply[end:])
		}
		end, begun = end+len(line), begun || strings.TrimSpace(line) != ""
	}
	return end, false
}
