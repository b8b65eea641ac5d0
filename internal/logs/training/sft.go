package training

import (
	"maps"
	"slices"

	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/sim/sofar"
	"github.com/astray-eval/astray/internal/transcript"
)

// SFT gives one reply to learn in each example. The replies in its prompt carry no
// loss, so they need not be good.
//
// The right answers in full are among the examples: a model that saw only first turns
// that lack facts would learn to put off every first message.
func SFT(all []conversation) []example {
	var examples []example
	waits := make(map[string]example) // by hash
	for _, c := range all {
		if c.singleTurn() {
			if c.Setting == sim.Full && c.right(0) {
				examples = append(examples, c.teach("full", 0, c.reply(0)))
			}
			continue
		}
		for i := range c.turns {
			if c.right(i) {
				examples = append(examples, c.teach(c.kind(i), i, c.reply(i)))
			}
		}
		last, answers := c.last(), fullAnswers(all, c.Model)
		if !c.final(last) || answers == nil {
			continue
		}
		if c.wrong(last) {
			examples = append(examples, c.teach("repaired", last, pick(answers, c.history(last))))
		}
		// Waiting is taught only along with the answer that ends it.
		if patient, guesses := c.withoutGuesses(); guesses != nil {
			examples = append(examples, patient.teach("waited", last, pick(answers, patient.history(last))))
			for _, i := range guesses {
				e := patient.teach(wait, i, patient.reply(i))
				waits[transcript.Hash(e.content)] = e
			}
		}
	}
	// Export takes only the first few. In the order of their hashes, those favour no turn.
	for _, hash := range slices.Sorted(maps.Keys(waits)) {
		examples = append(examples, waits[hash])
	}
	return examples
}

func (c conversation) teach(kind string, turn int, reply string) example {
	return example{content: content{Prompt: c.history(turn), Completion: said(reply)}, Kind: kind}
}

// wait is the kind of example that teaches one of the acknowledgements.
const wait = "wait"

// acknowledgements stand in for answers that rest on facts which the user had not given.
var acknowledgements = []string{
	"Noted. Is there anything else that I should know before I answer?",
	"Got it. What else should I take into account?",
	"Thanks. Do you have more details for me?",
	"Understood. Is there more to it?",
}

// withoutGuesses returns c with an acknowledgement for each guess before its last
// turn, and the turns that had one.
func (c conversation) withoutGuesses() (_ conversation, guesses []int) {
	c.turns = slices.Clone(c.turns)
	for i, result := range c.results[:c.last()] {
		if result.Reason == sofar.Guesses {
			c.turns[i].Steps = transcript.Replied(transcript.Reply{Text: pick(acknowledgements, c.turns[i].User)})
			guesses = append(guesses, i)
		}
	}
	return c, guesses
}
