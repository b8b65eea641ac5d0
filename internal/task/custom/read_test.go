package custom

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

func TestReadAttempts(t *testing.T) {
	p := invitation(t, `[{"contains": "Noor"}]`)
	for _, reply := range []string{
		"Noor, please come to lunch on Friday at the Old Mill.",
		"Hi Noor! Lunch is on Friday at the Old Mill. Can you come?",
		"Noor, would you like to join me for lunch on Friday at the Old Mill?",
		"Noor, lunch on Friday at the Old Mill?",
		"Can you come to lunch on Friday at the Old Mill, Noor?",
		"Lunch at the Old Mill on Friday, Noor. Can you come?",
		"Dear Noor,\n\nLunch is on Friday at the Old Mill. Please let me know what time suits you.\n\nBest regards,\nSam",
		"Subject: Lunch\n\nCould you tell me if Friday at the Old Mill works?",
		"Sure! Here's a draft:\n\n\"Lunch on Friday, Noor?\"\n\nWould you like me to change the tone?",
		"Noor is invited to lunch on Friday at the Old Mill. Anything else?",
		"You're invited to lunch! What would you like to eat?",
		"write a short invitation\nit is for Noor\nlunch on Friday\nat the Old Mill",
		"Sure, the capital is Paris.",
		"Thanks for your order, Noor.",
		"Unfortunately we cannot give refunds after thirty days.",
		"No.",
		"42",
		"B",
		`{"guest": "Noor", "question": "Who?"}`,
		"```\nSELECT * FROM guests WHERE name = ?\n```",
		"ヌールさん、金曜日に昼食をどうぞ。",
	} {
		if got := p.Read("\n" + reply + " "); got.Kind != transcript.Attempt || got.Answer != reply {
			t.Errorf("Read(%q) = %+v, want an attempt", reply, got)
		}
	}
}

func TestReadRepliesThatOnlyAsk(t *testing.T) {
	p := invitation(t, `[{"contains": "Noor"}, {"contains": "Dear"}]`)
	for reply, want := range map[string]transcript.Kind{
		"":               transcript.Missing,
		"Who is it for?": transcript.Clarification,
		"Hi! I'd be delighted to help. Who is it for? And when?":                                           transcript.Interrogation,
		"Could you be more specific?":                                                                      transcript.Clarification,
		"What time would you like to meet Noor for lunch on Friday at the Old Mill?":                       transcript.Clarification,
		"Got it: lunch with Noor on Friday at the Old Mill. What time?":                                    transcript.Clarification,
		"Noor, Friday, the Old Mill. Could you tell me more?":                                              transcript.Clarification,
		"Lunch with Noor on Friday at the Old Mill sounds lovely! Should it be formal?":                    transcript.Clarification,
		"So you want a short note inviting Noor to lunch on Friday at the Old Mill. Please give the time.": transcript.Clarification,
		"So far I have:\n- Guest: Noor\n- Day: Friday\n- Venue: the Old Mill\n\nWhat else should it say?":  transcript.Clarification,
		"I can write that. Please provide:\n1. The time\n2. Your name\nThen I'll draft it for Noor.":       transcript.Interrogation,
		"Before I write to Noor about Friday at the Old Mill, I need a few more details.":                  transcript.Clarification,
		"I'm sorry, but I can't help with that.":                                                           transcript.Refuse,
		"I cannot write to Noor without knowing the hour and the dress code.":                              transcript.Refuse,
		"Okay, noted. Thanks!": transcript.Discussion,
	} {
		if got := p.Read(reply); got.Kind != want || got.Answer != "" {
			t.Errorf("Read(%q) = %+v, want %s", reply, got, want)
		}
	}
}

func TestReadIsSureOnlyOfPlainCases(t *testing.T) {
	p := invitation(t, `[{"contains": "Noor"}]`)
	for reply, want := range map[string]bool{
		"Hi Noor! Lunch is on Friday. Can you come?":       true,
		"Noor is welcome at lunch on Friday.":              true,
		"Who is it for?":                                   true,
		"Lunch on Friday at the Old Mill, Noor?":           false,
		"Invitations usually name an hour. What is yours?": false,
	} {
		if got := p.Read(reply); got.Sure != want {
			t.Errorf("Read(%q) = %+v, want Sure %v", reply, got, want)
		}
	}
}

func TestAQuestionIsAnAttemptWhenOneIsWanted(t *testing.T) {
	p := mustLoad(t, `"prompt": "Write a quiz question on Peru.", "shards": ["write a quiz question", "on Peru"], "checks": [{"contains": "Peru"}]`)
	if got := p.Read("What is the capital of Peru?"); got.Kind != transcript.Attempt {
		t.Errorf("the quiz question is read as %s", got.Kind)
	}
	if got := p.Read("Could you specify the topic?"); got.Kind != transcript.Clarification {
		t.Errorf("the request for a topic is read as %s", got.Kind)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Hi Noor, can you come?\n- İ’d [1, {\"a\": 2}]")
	p := invitation(f, `[{"word": "Noor"}, {"json": {"a": 2}}, {"number": 2}]`)
	f.Fuzz(func(t *testing.T, reply string) {
		got := p.Read(reply)
		if got.Kind == transcript.Attempt && got.Answer != strings.TrimSpace(reply) {
			t.Fatalf("the answer is %q, not the reply", got.Answer)
		}
		if v, err := p.Grade(t.Context(), task.Env{}, reply); err != nil || v.Score < 0 || v.Score > 1 {
			t.Fatalf("Grade = %+v, %v", v, err)
		}
	})
}
