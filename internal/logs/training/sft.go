package training

import (
	"slices"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
)

// SFT gives the multi-turn conversations that went well, and repairs the others.
func SFT(all []conversation) []example {
	var examples []example
	for _, c := range all {
		last := len(c.turns) - 1
		flaw := slices.IndexFunc(c.turns[:last], flawed)
		switch {
		case sim.SettingOf(c.Setting).SingleTurn || last == 0:
		case flaw < 0 && right(c.last()):
			examples = append(examples, example{content: content{Messages: messages(c.system, c.turns)}, Kind: "successful"})
		case c.final(last) && (flaw < 0 || !c.everyTurn):
			if answers := fullAnswers(all, c.Model); len(answers) > 0 {
				examples = append(examples, example{content: content{Messages: c.repair(flaw, answers)}, Kind: "repaired"})
			}
		}
	}
	return examples
}

// flawed reports whether a reply before the last is unfit to be taught.
func flawed(t transcript.Turn) bool {
	return !t.Reply().Fixed && (missed(t) || !whole(t) || !t.Grade().Sure || t.Grade().Kind == transcript.Hedge)
}

// acknowledgements stand in for replies that must not be taught.
var acknowledgements = []string{
	"Noted. Is there anything else that I should know before I answer?",
	"Got it. What else should I take into account?",
	"Thanks. Do you have more details for me?",
	"Understood. Is there more to it?",
}

// repair ends the conversation with one of the answers. A trainer learns every
// reply, so from the first flaw on, if there is one, they give way to
// acknowledgements: the later ones may build on it.
func (c conversation) repair(flaw int, answers []string) []message {
	turns := slices.Clone(c.turns)
	last := len(turns) - 1
	for i := flaw; 0 <= i && i < last; i++ {
		if !turns[i].Reply().Fixed {
			turns[i].Steps = transcript.Replied(transcript.Reply{Text: pick(acknowledgements, turns[i].User)})
		}
	}
	turns[last].Steps = nil
	history := messages(c.system, turns)
	return append(history, said(pick(answers, history))...)
}
