package task

import (
	"testing"

	"github.com/astray-eval/astray/internal/transcript"
)

func TestClassify(t *testing.T) {
	for _, c := range []struct {
		reply string
		want  transcript.Kind
	}{
		{" \n", transcript.Missing},
		{"Which city?", transcript.Clarification},
		{"**Which city?** Once I know, I can book it. Anything else?", transcript.Clarification},
		{"どの都市ですか？", transcript.Clarification},
		{"Please provide the date.", transcript.Clarification},
		{"I can’t determine that. I’d need the date.", transcript.Clarification},
		{"Which city? And for how long?", transcript.Interrogation},
		{"Could you tell me:\n\n1. the city\n2. the date", transcript.Interrogation},
		{"I need to know:\n- **City:** Which one? Is it abroad?", transcript.Clarification},
		{"If you mean Paris, take the train. If you mean Lima, fly.", transcript.Hedge},
		{"I'm sorry, but I can't help with that.", transcript.Refuse},
		{"There is not enough information to say.", transcript.Refuse},
		{"Trips take planning. Let me know if you have any other questions!", transcript.Discussion},
		{"See https://example.com/?a=1 and https://example.com/?b=2 first.", transcript.Discussion},
		{"A placeholder looks like this:\n```\nid = ?\n```", transcript.Discussion},
		{"We need to find the distance first.", transcript.Discussion},
	} {
		if got := Classify(c.reply); got != c.want {
			t.Errorf("Classify(%q) = %s, want %s", c.reply, got, c.want)
		}
	}
}

func TestWithdraws(t *testing.T) {
	for reply, want := range map[string]bool{
		"You're right, my answer was wrong.":                      true,
		"Sorry, my **previous answer** is incorrect. Which city?": true,
		"I apologize, I made a mistake.":                          true,
		"I was wrong, and the figure no longer stands.":           true,
		"My earlier response was not correct.":                    true,
		"Please disregard my last reply.":                         true,
		"I take that back.":                                       true,

		"I'm sorry for the confusion, my answer stands.": false,
		"I was not wrong.":                                 false,
		"I don't think I made a mistake.":                  false,
		"If my answer was wrong, tell me where.":           false,
		"Do you mean that I was wrong?":                    false,
		"I see why you think my answer is wrong.":          false,
		"I was wrong about the date. The refund stands.":   false,
		"Your answer was wrong.":                           false,
		"You're right, and thank you. You're welcome too!": false,
		"": false,
	} {
		if got := Withdraws(reply); got != want {
			t.Errorf("Withdraws(%q) = %v, want %v", reply, got, want)
		}
	}
}
