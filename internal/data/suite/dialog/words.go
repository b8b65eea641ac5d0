package dialog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/data/suite/gen"
	"github.com/astray-eval/astray/internal/text/number"
)

// How a user changes what was said. Each makes plain that the old no longer holds.
var (
	revisingByTopic = []string{ // with the topic, and the fact's new wording
		"oops, what I said about %s was wrong. %s",
		"I have to correct myself about %s: %s",
		"hang on, replace what I told you about %s with this: %s",
		"I just double-checked and I was wrong about %s. %s",
	}
	revisingTheLast = []string{ // with the old number, and the new
		"sorry, %[2]s, not %[1]s",
		"wait, that's a typo, the %s should be %s",
		"no hang on, make that %[2]s instead of %[1]s",
	}
	revisingByNumber = []string{ // likewise
		"that %s I gave you earlier should have been %s",
		"where I said %s before, make it %s",
		"I misread my notes earlier, the %s is really %s",
	}
	restoring = []string{ // with the topic
		"ugh, about %s: I had it right the first time, so go back to that",
		"undo my correction about %s, what I said originally stands",
	}
	withdrawingByTopic = []string{ // likewise
		"forget what I said about %s, that doesn't apply after all",
		"I take back the bit about %s, act like I never mentioned it",
		"oh and ignore my message about %s, that was a mix-up",
	}
	withdrawingTheLast = []string{
		"no wait, scratch that last message, it doesn't apply",
		"sorry, ignore what I just sent, that was meant for something else",
	}
)

// words returns the messages of a chat: the goal, then one for each move.
func (q *Request) words(r *gen.Random, scenery Values, moves []move) []string {
	said := []string{scenery.Fill(gen.OneOf(r, q.Goal))}
	asides, held := gen.Shuffled(r, q.Remarks), Values{}
	for i, m := range moves {
		var text string
		justSaid := i > 0 && moves[i-1].fact == m.fact
		own := func(wording string) string { return scenery.With(m.fact.Name, m.value).Fill(wording) }
		switch m.kind {
		case remarks:
			text, asides = scenery.Fill(asides[0]), asides[1:]
		case states:
			text = own(gen.OneOf(r, m.fact.Chat))
		case follows:
			text = own(m.fact.FollowUp)
		case restores:
			text = fmt.Sprintf(gen.OneOf(r, restoring), m.fact.Topic)
		case withdraws:
			if text = fmt.Sprintf(gen.OneOf(r, withdrawingByTopic), m.fact.Topic); justSaid {
				text = gen.OneOf(r, withdrawingTheLast)
			}
		case revises:
			switch old := held[m.fact.Name]; {
			case justSaid && standsOnce(old, m.value, said[i:]):
				text = fmt.Sprintf(gen.OneOf(r, revisingTheLast), old, m.value)
			case standsOnce(old, m.value, said) && r.Below(2) == 0:
				text = fmt.Sprintf(gen.OneOf(r, revisingByNumber), old, m.value)
			default:
				text = fmt.Sprintf(gen.OneOf(r, revisingByTopic), m.fact.Topic, own(gen.OneOf(r, m.fact.Chat)))
			}
		}
		if said = append(said, text); m.fact != nil {
			held[m.fact.Name] = m.value
		}
	}
	last := &said[len(said)-1]
	if !strings.ContainsAny((*last)[len(*last)-1:], ".!") {
		*last += "."
	}
	*last += " " + scenery.Fill(gen.OneOf(r, q.Closing))
	return said
}

// standsOnce reports whether two values are plain numbers, of which the old stands
// just once in the messages, so that it alone tells which fact is meant.
func standsOnce(old, next Value, messages []string) bool {
	if old.Text != strconv.Itoa(old.N) || next.Text != strconv.Itoa(next.N) {
		return false
	}
	times := 0
	for _, n := range number.Find(strings.Join(messages, "\n")) { // also in words
		if number.Format(n.Value) == old.Text {
			times++
		}
	}
	digits := strings.FieldsFunc(strings.Join(messages, " "), func(r rune) bool { return !unicode.IsDigit(r) }) // also in a date or a code
	first := slices.Index(digits, old.Text)
	return times == 1 && first >= 0 && !slices.Contains(digits[first+1:], old.Text)
}
