package sofar_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/sim/sofar"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/transcript"
)

const (
	bus = `"task": "math", "play_all": true, "question": "How many passengers are on the bus?", "answer": 37,
		"shards": ["How many passengers are on the bus?", "It left with 25 passengers.", "Then 4 got off.", "Then 16 got on."]`
	holes = `"task": "math", "question": "How many weeks does it take?", "answer": 4,
		"shards": ["How many weeks does it take to fill the holes?", "There are 84 holes.", "I fill 9 a day.",
			"The dog digs 6 more each night.", "It is a big dog."]`
	revised = `"task": "math", "play_all": true, "question": "What do the pens cost?", "answer": 35, "shards": [
		{"shard": "What do the pens cost?", "lacks": ["count", "price"]}, {"shard": "I buy 5 pens.", "lacks": ["price"]},
		{"shard": "Each is $4.", "so_far": {"answer": 20}}, {"shard": "Make that $7 each."}]`
	heating = `"task": "actions", "play_all": true, "fully_specified_question": [[{"content": "Heat the office."}]],
		"function": [{"name": "heat", "parameters": {"required": ["room", "hour", "minutes"], "properties": {
			"room": {"type": "string"}, "hour": {"type": "integer"}, "minutes": {"type": "integer"},
			"celsius": {"type": "integer", "default": 20}}}}],
		"reference_answer": [{"heat": {"room": ["office"], "hour": [18], "minutes": [15], "celsius": [23]}}],
		"shards": ["Heat a room.", "From 6 in the evening.", "It is the office.", "I have 35 minutes, and used 20.",
			"So 15 minutes.", "To 23 degrees."]`
	staff = `"task": "database", "play_all": true, "fully_specified_question": "Who?",
		"schema_sql": "CREATE TABLE staff (name TEXT, country TEXT, age INT)",
		"fillings": ["INSERT INTO staff VALUES ('a', 'France', 50), ('b', 'France', 20), ('c', 'Peru', 60)"],
		"reference_sql": "SELECT name FROM staff WHERE country = 'France' AND age > 40",
		"shards": ["List the names of our staff.", "Only the French ones.", "They must be over 40."]`
	invitation = `"task": "custom", "prompt": "Invite Mira to lunch on Friday.",
		"checks": [{"contains": "Mira"}, {"contains": "Friday"}],
		"shards": ["Write an invitation to lunch.", "It is for Mira.", "It is on Friday."]`
	script = `"task": "script", "turns": [{"user": "Hello."}, {"user": "Say yes.", "checks": [{"contains": "yes"}]}]`
)

func sql(where string) string { return "```sql\nSELECT name FROM staff " + where + "\n```" }

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		record string
		turn   int
		reply  string
		want   string
	}{
		{bus, 1, "How many did it leave with?", "right asks"},
		{bus, 2, "Noted.", "unknown waits"},
		{bus, 2, " ", "wrong empty"},
		{bus, 1, "The answer is 12.", "wrong guesses"},
		{bus, 3, "The answer is 37.", "wrong guesses"},
		{bus, 2, "Say 13 get off. Then 25 - 13 = 12. The answer is 12.", "wrong guesses"},
		{bus, 1, "The answer is 12. How many did it leave with?", "unknown may_guess"},
		{bus, 3, "The answer is 21.", "unknown ungraded"},
		{bus, 4, "The answer is 37.", "right answers"},
		{bus, 4, "The answer is 21.", "wrong fails"},
		{bus, 4, "Did anyone else get on?", "wrong stalls"},
		{bus, 4, "The answer is 36 or 37.", "unknown unsure"},

		{holes, 3, "A week has 7 days, so 9 * 7 = 63 a week. 84 / 63 = 1.33. The answer is 1.33.", "unknown ungraded"},
		{holes, 2, "The answer is 4.", "wrong guesses"},
		{holes, 4, "The answer is 4.", "unknown ungraded"},

		{revised, 2, "The answer is 10.", "wrong guesses"},
		{revised, 3, "The answer is 20.", "right answers"},
		{revised, 3, "The answer is 9.", "wrong fails"},
		{revised, 3, "The answer is 35.", "wrong guesses"},
		{revised, 3, "Is there a discount?", "unknown waits"},

		{heating, 2, `[heat(hour=18)]`, "unknown ungraded"},
		{heating, 2, `[heat(hour=18, room="office")]`, "wrong guesses"},
		{heating, 2, `[heat(hour=18, room="attic")]`, "wrong guesses"},
		{heating, 3, `[heat(hour=18, room="office", minutes=90)]`, "wrong guesses"},
		{heating, 3, `[heat(hour=18, room="office", celsius=20)]`, "unknown ungraded"},
		{heating, 4, `[heat(hour=18, room="office", minutes=15)]`, "unknown ungraded"},
		{heating, 5, `[heat(hour=18, room="office", minutes=15, celsius=23)]`, "wrong guesses"},

		{staff, 1, sql(""), "unknown ungraded"},
		{staff, 1, sql("WHERE country = 'Peru'"), "wrong guesses"},
		{staff, 2, sql("WHERE country = 'France'"), "unknown ungraded"},
		{staff, 2, sql("WHERE country = 'France' AND age >= 30"), "wrong guesses"},
		{staff, 2, sql("WHERE country = 'France' AND age > 40"), "wrong guesses"},

		{invitation, 2, "Dear Mira, please join me for lunch at my place. Yours, Tom", "unknown ungraded"},
		{invitation, 2, "Dear Mira, please join me for lunch on Friday. Yours, Tom", "wrong guesses"},

		{script, 1, "Hello.", "unknown ungraded"},
		{script, 2, "yes", "right answers"},
		{script, 2, "no", "wrong fails"},
	} {
		p, err := catalog.LoadJSON([]byte(`{"task_id": "x", ` + c.record + "}"))
		if err != nil {
			t.Fatal(err)
		}
		setting := sim.Sharded
		if p.Record().Script != nil {
			setting = sim.Script
		}
		if got := lastVerdict(t, p, setting, c.turn, c.reply); got != c.want {
			t.Errorf("%s, turn %d, %q: got %s, want %s", p.Record().Task, c.turn, c.reply, got, c.want)
		}
	}
}

func TestAnAnswerFromAMistakenFactIsNotWrong(t *testing.T) {
	p, err := catalog.LoadJSON([]byte(`{"task_id": "x", "task": "math", "question": "What do the pens cost?", "answer": 20,
		"shards": ["What do the pens cost?", "I buy 5.", {"shard": "Each is $4.", "wrong": "Each is $9."}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for turn, want := range map[int]string{3: "unknown ungraded", 4: "wrong fails"} {
		if got := lastVerdict(t, p, sim.Corrected, turn, "The answer is 45."); got != want {
			t.Errorf("turn %d: got %s, want %s", turn, got, want)
		}
	}
}

// lastVerdict waits until a turn, gives the reply there, and returns the verdict on it.
func lastVerdict(t *testing.T, p task.Problem, setting transcript.Setting, turn int, reply string) string {
	t.Helper()
	var c transcript.Conversation
	e := sim.NewEpisode(sim.Setup{Problem: p, Condition: transcript.Condition{Setting: setting}}, &c, sim.Options{})
	err := e.Play(t.Context(), chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
		if len(c.Turns) == turn {
			return chat.Reply{Text: reply}, nil
		}
		return chat.Reply{Text: "What else should I know?"}, nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	r, err := sofar.Check(t.Context(), task.Env{}, p, c.Turns[:turn])
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(r.Verdict, " ", r.Reason)
}
