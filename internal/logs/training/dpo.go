package training

import (
	"cmp"
	"slices"

	"github.com/astray-eval/astray/internal/transcript"
)

// DPO pairs each reply of a multi-turn conversation that is wrong for what had been
// said with one that is right after the same history. If the history of a wrong last
// reply never got a right one, an answer from full serves.
func DPO(all []conversation) []example {
	right, kinds := make(map[string][]string), make(map[[2]string]string) // by history, and by that and reply
	eachTurn(all, func(c conversation, i int, history string) {
		if c.right(i) {
			right[history] = append(right[history], c.reply(i))
			kinds[[2]string{history, c.reply(i)}] = c.kind(i)
		}
	})
	var examples []example
	eachTurn(all, func(c conversation, i int, history string) {
		if !c.wrong(i) {
			return
		}
		better := right[history]
		if better == nil && c.final(i) {
			better = fullAnswers(all, c.Model)
		}
		// A judge may have read one text in two ways.
		if better == nil || slices.Contains(better, c.reply(i)) {
			return
		}
		chosen := pick(better, history, c.reply(i))
		examples = append(examples, example{
			content: content{Prompt: c.history(i), Chosen: said(chosen), Rejected: said(c.reply(i))},
			Kind:    cmp.Or(kinds[[2]string{history, chosen}], "repaired"),
		})
	})
	return examples
}

// eachTurn visits the turns of the multi-turn conversations, each with a hash
// of its history.
func eachTurn(all []conversation, visit func(c conversation, i int, history string)) {
	for _, c := range all {
		if c.singleTurn() {
			continue
		}
		before := transcript.Hash(c.system)
		for i, t := range c.turns {
			history := transcript.Hash(before, t.User)
			visit(c, i, history)
			before = transcript.Hash(history, c.reply(i))
		}
	}
}
