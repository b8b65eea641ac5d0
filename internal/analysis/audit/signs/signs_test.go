package signs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/audit/signs"
	"github.com/astray-eval/astray/internal/transcript"
)

func turn(user, reply string, calls ...transcript.Step) transcript.Turn {
	return transcript.Turn{User: user, Steps: append(calls, transcript.Step{Reply: transcript.Reply{Text: reply}})}
}

func call(arguments, result string) transcript.Step {
	calls := []transcript.ToolCall{{Name: "find", Arguments: arguments}}
	return transcript.Step{Reply: transcript.Reply{ToolCalls: calls}, RunsTools: true, Results: []string{result}}
}

// chat returns turns of the user's and the assistant's texts in turn. An empty reply is none.
func chat(texts ...string) (turns []transcript.Turn) {
	for pair := range slices.Chunk(texts, 2) {
		if turns = append(turns, turn(pair[0], pair[1])); pair[1] == "" {
			turns[len(turns)-1].Steps = nil
		}
	}
	return turns
}

func TestFind(t *testing.T) {
	const policy = "Returns are accepted within 30 days of delivery, in the original packaging and with a receipt."
	failing := call(`{"id":1}`, "Error: no such order")
	for name, c := range map[string]struct {
		turns []transcript.Turn
		want  string
	}{
		"a correction": {
			chat("Store credit, please.", "Refunded to your card.", "Oh dear. No, I said store credit!", ""),
			"{1 user_corrects No, I said store credit!}",
		},
		"with no commas":      {chat("2+2?", "5", "no thats wrong", ""), "{1 user_corrects no thats wrong}"},
		"in a second message": {chat("2+2?", "5", "Hm.", "", "You're wrong.", ""), "{1 user_corrects You're wrong.}"},
		"of a statement": {
			chat("Book it.", "Booked for Boston.", "Austin, not Boston.", ""), "{1 user_corrects Austin, not Boston.}",
		},
		"of the user's own words": {chat("Book Boston.", "Booked for Boston.", "Austin, not Boston.", ""), ""},
		"an answer to an offer":   {chat("Book it.", "Shall I book Boston?", "No, Austin, not Boston.", ""), ""},
		"an answer to which":      {chat("Is it safe?", "Which drug do you mean?", "I meant aspirin.", ""), ""},
		"with a request": {chat("Hi", "Hello, Tom", "You got my name wrong, can you fix it?", ""),
			"{1 user_corrects You got my name wrong, can you fix it?}"},
		"in pasted text":   {chat("Hi", "Hello", "Translate:\n```\nYou are wrong.\n```", ""), ""},
		"before any reply": {chat("That's wrong.", "What is?"), ""},

		"said again in other words": {
			chat("Could you cancel order 55?", "Hello!", "I want to cancel order 55", ""),
			"{1 user_repeats I want to cancel order 55}",
		},
		"said again in Chinese": {chat("请取消订单", "你好", "请取消订单！", ""), "{1 user_repeats 请取消订单！}"},
		"sent twice":            {chat("Cancel order 55.", "", "Cancel order 55.", "Done."), ""},
		"another number":        {chat("Cancel order 55.", "Done.", "Cancel order 56.", "Done."), ""},
		"another image":         {chat("Name this plant [image]", "Ivy.", "Name this plant [image]", "Oak."), ""},
		"one more":              {chat("Give me another joke", "A.", "Give me another joke", "B."), ""},

		"the same reply": {
			chat("Returns?", policy, "And sale items?", policy), "{2 assistant_repeats " + policy + "}",
		},
		"asked for":        {chat("Returns?", policy, "Can you repeat that?", policy), ""},
		"with a new value": {chat("Returns?", policy, "And abroad?", strings.Replace(policy, "30", "60", 1)), ""},
		"revised":          {chat("Returns?", policy, "Make it warmer.", policy+" Happy shopping!"), ""},

		"a failing call": {
			[]transcript.Turn{turn("a", "A", failing), turn("b", "B", failing, failing)},
			"{2 failing_call_repeated no such order}",
		},
		"that then works":      {[]transcript.Turn{turn("a", "A", failing, call(`{"id":1}`, `{"error":null}`))}, ""},
		"with other arguments": {[]transcript.Turn{turn("a", "A", failing, call(`{"id":2}`, "Error"))}, ""},
		"at the user's wish":   {[]transcript.Turn{turn("a", "A", failing), turn("Try again.", "B", failing)}, ""},
	} {
		if got := fmt.Sprint(signs.Find(c.turns)); got != "["+c.want+"]" {
			t.Errorf("%s: got %s, want [%s]", name, got, c.want)
		}
	}
}

func TestInnocentMessagesAreNoSigns(t *testing.T) {
	for _, text := range lines(t, "innocent.txt") {
		for _, reply := range []string{"The blue one is booked for Tuesday.", "Shall I book the blue one?"} {
			if found := signs.Find(chat("Book the blue one.", reply, text, "I see.")); found != nil {
				t.Errorf("%q after %q: %v", text, reply, found)
			}
		}
	}
}

func BenchmarkFind(b *testing.B) {
	chats := realChats(b)
	for b.Loop() {
		for _, c := range chats {
			signs.Find(c.Turns)
		}
	}
}
