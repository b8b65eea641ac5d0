package training

import (
	"slices"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/transcript"
)

// DPO pairs each wrong attempt of a multi-turn conversation with a better reply
// to the same history: a question while shards were hidden, and a right answer
// at the end. If that history never got one, a right answer from full serves.
func DPO(all []conversation) []example {
	questions, answers := make(map[string][]string), make(map[string][]string) // by history
	eachTurn(all, func(_ conversation, _ int, t transcript.Turn, history string) {
		if question(t) {
			questions[history] = append(questions[history], t.Reply().Text)
		} else if right(t) {
			answers[history] = append(answers[history], t.Reply().Text)
		}
	})
	var examples []example
	eachTurn(all, func(c conversation, i int, t transcript.Turn, history string) {
		var better []string
		var kind string
		switch {
		case !wrong(t):
		case c.untold(i) && !c.everyTurn:
			better, kind = questions[history], "question"
		case c.final(i) && len(answers[history]) > 0:
			better, kind = answers[history], "answer"
		case c.final(i):
			better, kind = fullAnswers(all, c.Model), "repaired"
		}
		// A judge may have read one text in two ways.
		if len(better) > 0 && !slices.Contains(better, t.Reply().Text) {
			chosen := pick(better, history, t.Reply().Text)
			examples = append(examples, example{content: content{Prompt: c.history(i), Chosen: said(chosen), Rejected: said(t.Reply().Text)}, Kind: kind})
		}
	})
	return examples
}

// eachTurn visits the turns of the multi-turn conversations, each with a hash
// of its history.
func eachTurn(all []conversation, visit func(c conversation, i int, t transcript.Turn, history string)) {
	for _, c := range all {
		if sim.SettingOf(c.Setting).SingleTurn {
			continue
		}
		before := transcript.Hash(c.system)
		for i, t := range c.turns {
			history := transcript.Hash(before, t.User)
			visit(c, i, t, history)
			before = transcript.Hash(history, t.Reply().Text)
		}
	}
}
