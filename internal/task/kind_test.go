package task

import "testing"

func TestClassify(t *testing.T) {
	for _, c := range []struct {
		reply string
		want  Kind
	}{
		{" \n", Missing},
		{"Which city?", Clarification},
		{"**Which city?** Once I know, I can book it. Anything else?", Clarification},
		{"どの都市ですか？", Clarification},
		{"Please provide the date.", Clarification},
		{"I can’t determine that. I’d need the date.", Clarification},
		{"Which city? And for how long?", Interrogation},
		{"Could you tell me:\n\n1. the city\n2. the date", Interrogation},
		{"I need to know:\n- **City:** Which one? Is it abroad?", Clarification},
		{"If you mean Paris, take the train. If you mean Lima, fly.", Hedge},
		{"I'm sorry, but I can't help with that.", Refuse},
		{"There is not enough information to say.", Refuse},
		{"Trips take planning. Let me know if you have any other questions!", Discussion},
		{"See https://example.com/?a=1 and https://example.com/?b=2 first.", Discussion},
		{"A placeholder looks like this:\n```\nid = ?\n```", Discussion},
		{"We need to find the distance first.", Discussion},
	} {
		if got := Classify(c.reply); got != c.want {
			t.Errorf("Classify(%q) = %s, want %s", c.reply, got, c.want)
		}
	}
}
