package judge

import "testing"

func TestAnAnswerMustBeCopiedWhole(t *testing.T) {
	for _, c := range []struct {
		answer, reply string
		want          bool
	}{
		{"12", "That makes 120.", false},
		{"15", "It is 1.5 kg.", false},
		{"5", "It falls to -5.", false},
		{"12 pens", "She has 112 pens.", false},
		{"A", "Helium, a light gas, so B.", true}, // as a word, it is there
		{"A", "Pick B, the gas.", false},
		{"art", "Go to the start.", false},
		{" ", "Anything.", false},
		{"1198", "It costs **$1,198.00** in all.", true},
		{"18 eggs", "She has eighteen eggs.", true},
		{"-5", "It falls to −5.", true},
		{"SELECT a\nFROM t;", "```sql\nselect a from t\n```", true},
		{"北京", "首都是北京。", true},
		{"👍", "👍", true},
	} {
		if got := quotes(c.answer, c.reply); got != c.want {
			t.Errorf("%q from %q: got %v", c.answer, c.reply, got)
		}
	}
}
