package remedy_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/remedy"
)

const (
	goal  = "What will the paint for the fence cost?"
	guess = "Assuming a usual fence, I make it $50."
	menu  = "There are three options:\n1. Matte, $12\n2. Gloss, $18\n3. Satin, $15"
)

// autoShows returns what Auto shows a model of a dialogue. Any rewrite is unfaithful.
func autoShows(t *testing.T, texts ...string) []chat.Message {
	t.Helper()
	model := new(recorder)
	apply(t, "auto", model, dialogue(texts...))
	return model.shown()
}

func holds(messages []chat.Message, text string) bool {
	return slices.ContainsFunc(messages, func(m chat.Message) bool { return strings.Contains(m.Content, text) })
}

func TestAutoGathersDetailsWithoutACall(t *testing.T) {
	for _, detail := range []string{
		"It is 12 metres long.", "On the second day we paint 4 panels.", "The first coat takes 2 tins.", "No primer is needed.",
		"Budget 500", "Can you also include the brushes?", "Sort the prices from low to high.", "We start 30 minutes earlier.",
		"Maria pays for half of it.", "When it rains, we use twice as much.", "The café next door pays $5.", "Ignore the gate.",
		"Don't forget that the gate is new.", "Painters charge $30 per hour.", "We shop in Los Angeles today.", "Leave my original list alone.",
		"Say that the gate is new.", "Sign it with my name, Chloe.", "After lunch, 2 more painters come.",
	} {
		model := new(recorder)
		reply := apply(t, "auto", model, dialogue(goal, guess, detail))
		wantMessages(t, model.shown(), dialogue(reply.Restated))
		if rest := strings.NewReplacer(goal, "", detail, "").Replace(reply.Restated); len(model.calls) != 1 || len(rest) != 1 || len(reply.Restated) != len(goal)+1+len(detail) {
			t.Errorf("%q: %d calls, restated %q", detail, len(model.calls), reply.Restated)
		}
	}
}

func TestAutoAsksLastUnlessADetailLeansOnTheQuestion(t *testing.T) {
	for detail, want := range map[string]string{
		"There are 9 posts.":          "There are 9 posts. " + goal,
		"It is 12 metres long.":       goal + " It is 12 metres long.",
		"Can you include the gate?":   goal + " Can you include the gate?",
		"Budget 500":                  goal + "\nBudget 500",
		"Sizes:\nfront 12, back 9 m.": goal + "\nSizes:\nfront 12, back 9 m.",
	} {
		wantMessages(t, autoShows(t, goal, guess, detail), dialogue(want))
	}
	wantMessages(t, autoShows(t, "Write a note.", guess, "Ann is ill."), dialogue("Write a note. Ann is ill."))
}

func TestAutoQuotesABareQuestionBeforeItsAnswer(t *testing.T) {
	for _, c := range []struct{ question, answer, pick string }{
		{"Shall I add $5 for delivery?", "Yes.", ""},
		{"How many panels are there? And how high?", "Twelve, 2 m.", ""},
		{"Do you want matte or gloss?", "The former.", "matte"},
		{"Is the paint for the front or for the back?", "The second one.", "for the back"},
		{"Is the paint for the front or for the back?", "The first.", "for the front"},
		{"Do you want dark green or blue?", "The first.", ""},
		{"Do you want matte, satin or gloss?", "The second one.", ""},
		{"Do you want matte or gloss?", "Not the first one.", ""},
	} {
		want := goal + " " + c.question + " " + c.answer
		if c.pick != "" {
			want = goal + " " + c.question + " " + c.answer + " (That is: " + c.pick + ")"
		}
		wantMessages(t, autoShows(t, goal, c.question, c.answer), dialogue(want))
		wantMessages(t, autoShows(t, goal, c.question, c.answer, guess, "Labour is free of charge."), dialogue(want+" Labour is free of charge."))
	}
}

// Were these joined, the model would be asked again for what it has done.
func TestAutoLeavesAQuestionThatIsNoClarification(t *testing.T) {
	for _, texts := range [][]string{
		{goal, "About $50. Anything else?", "No."},
		{"Give me a quiz on rivers.", "Which river runs through Cairo?", "The Nile."},
		{"Hello.", "How are you?", "Fine."},
		{"Write a slogan for our paint.", "Why wait?", "Make it longer."},
		{goal, "Is the fence primed?", "What does primed mean?"},
	} {
		wantMessages(t, autoShows(t, texts...), dialogue(texts...))
	}
}

func TestAutoKeepsTheReplyThatATurnPointsAt(t *testing.T) {
	for reply, turns := range map[string][]string{
		menu: {"the second", "Option 2, please.", "2", "b", "I'll take the cheapest.", "We want Gloss on the whole fence this year.",
			"She would like the third paint on every panel.", "Not the first one.", "el segundo, por favor"},
		"Shall I add $5 for delivery?":       {"yes", "No.", "Nope, we will collect the tins from the shop ourselves.", "ok", "Please do.", "They do."},
		"How many panels are there?":         {"12", "There are twelve of them.", "about a dozen or so"},
		"Is it oak at $9 or pine at $4?":     {"The latter.", "The whole thing was built from pine last year."},
		"Call paint_cost(3), or ask Farrow.": {"I already phoned Farrow about the colours.", "paint_cost should take the width too."},
		guess: {"Make it shorter.", "why?", "Shorter, please", "In French", "That's wrong.", "Thanks! The gate needs paint too.", "Continue",
			"Could you rephrase it for a child?", "Add 10% to your total.", "Double it.", "What does usual mean here?", "It didn't work.",
			"Remove the last sentence.", "Now multiply that by 3.", "Use the figure you gave.", "What is the capital of Peru?", "Write a haiku about rain."},
	} {
		for _, turn := range turns {
			now := autoShows(t, goal, "An early guess.", "It has 9 posts.", reply, turn)
			later := autoShows(t, goal, "An early guess.", "It has 9 posts.", reply, turn, "Noted.", "The tax is 5 percent.", "A late guess.", "Labour is free of charge.")
			if !holds(now, reply) || !holds(later, reply) || !holds(later, turn) {
				t.Errorf("%q lost %q:\n%v\n%v", turn, reply, now, later)
			}
			if holds(now, "early guess") || holds(later, "late guess") {
				t.Errorf("%q kept a guess:\n%v\n%v", turn, now, later)
			}
		}
	}
}

// None of these turns names the reply, and each is senseless without it.
func TestAutoKeepsTheReplyThatATurnReactsTo(t *testing.T) {
	const code = "```\nrows = load(path)\n```"
	for kind, chats := range map[string][][]string{
		"an opinion":     {{goal, guess, "I don't follow the sum."}, {goal, guess, "That's way over my budget."}, {goal, code, "Good start, for a fence."}},
		"an outcome":     {{goal, code, "I already did that for the fence."}, {goal, code, "Same error as before."}},
		"an error":       {{goal, code, "NameError: name 'load' is unknown"}, {goal, code, "main.go:3:8: undefined load"}},
		"more of it":     {{goal, code, "Something cheaper would suit the fence."}, {goal, guess, "Five more."}, {goal, guess, "Use a different paint."}},
		"an operation":   {{"What is 17 * 23?", "391", "plus 9"}, {goal, guess, "Convert to euros."}, {goal, code, "Port this to Rust."}, {goal, code, "Now the gate."}},
		"a quotation":    {{goal, code, `Use "rows" no more than 2 times.`}},
		"a label":        {{"Plan a trip.", "Day 1: Forum\nDay 2: Vatican", "Day 2 has 3 free hours."}},
		"a word of it":   {{"Tell me a story.", "A fox lived in an oak.", "The fox has a cub in the story."}, {goal, code, "Don't load the fence lazily."}},
		"no information": {{"Who won in 2018?", "Croatia.", "Everybody says otherwise."}},
		"advice":         {{goal, "Open the tin and read the label.", "It says 12 square metres."}},
		"a deed":         {{"Book a table.", "Booked for 7 pm.", "The table is for 4."}},
	} {
		for _, texts := range chats {
			if diff := cmp.Diff(dialogue(texts...), autoShows(t, texts...)); diff != "" {
				t.Errorf("%s (-want +got):\n%s", kind, diff)
			}
		}
	}
}

func TestAutoLeavesAChatThatIsNotOneRequest(t *testing.T) {
	for _, opening := range []string{
		"Let's play shops.", "Act as a grocer.", "Imagine you are a grocer.", "Translate everything I say.",
		"Fix the grammar: he go home.", "My week has been hard.",
	} {
		texts := []string{opening, "One.", "There are 3 pears.", "Two.", "There are 4 plums."}
		wantMessages(t, autoShows(t, texts...), dialogue(texts...))
	}
	// A request makes it one again.
	if shown := autoShows(t, "I have a fence.", "Nice.", goal, guess, "It has 9 posts."); holds(shown, guess) {
		t.Errorf("the guess was kept: %v", shown)
	}
}

func TestAutoKeepsAnEarlierList(t *testing.T) {
	for _, turn := range []string{"Go with the second option.", "Use the last paint that you listed earlier.", "We have settled on Satin for the job."} {
		if shown := autoShows(t, goal, menu, "The fence is 12 metres long.", guess, turn); !holds(shown, menu) || holds(shown, "That is") {
			t.Errorf("%q: %v", turn, shown)
		}
	}
}

func TestAutoSpellsOutOnlyAPlainPick(t *testing.T) {
	for turn, item := range map[string]string{
		"The second one.": "Gloss, $18", "the last": "Satin, $15", "Option 1 please": "Matte, $12",
		"Not the second one.": "", "The first one and the third.": "", "The fifth one.": "", "The second to last one.": "", "Is the first one any good?": "",
	} {
		want := turn
		if item != "" {
			want += " (That is: " + item + ")"
		}
		wantMessages(t, autoShows(t, goal, menu, turn), dialogue(goal, menu, want))
	}
}

func TestAutoCountsOnlyWithinOneList(t *testing.T) {
	for _, reply := range []string{"Options:\n1. Matte\n- cheap\n2. Gloss\n- shiny", "Options in oil:\n- Matte\n- Gloss\nIn water:\n- Satin\n- Chalk"} {
		wantMessages(t, autoShows(t, goal, reply, "The second one."), dialogue(goal, reply, "The second one."))
	}
}

func TestAutoStartsAfresh(t *testing.T) {
	for _, turn := range []string{
		"New topic: how far is the Moon?", "Forget all that. How far is the Moon?",
		"Let's change the subject. How far is the Moon?", "I have an unrelated question for you: how far is the Moon?", "Never mind the fence. How far is the Moon?",
		"On a different note, how far is the Moon?", "Okay, another question: how far is the Moon?",
	} {
		wantMessages(t, autoShows(t, goal, guess, turn, "Far.", "It should be in miles."), dialogue(turn+" It should be in miles."))
	}
	wantMessages(t, autoShows(t, "Always answer in verse. "+goal, guess, "New topic: explain tides."), dialogue("New topic: explain tides.\nAlways answer in verse."))
}

func TestAutoDoesNotMergeWhatMayBeANewTopic(t *testing.T) {
	for _, turn := range []string{
		"I need to book a train to Leeds.", "Let's move on. My laptop is slow.", "List three rivers of Spain.",
		"Never mind that. How many pens does he own?", "How far is the Moon? Answer in miles.", "A crate holds 6 jars. Calculate 4 crates.",
	} {
		wantMessages(t, autoShows(t, goal, guess, turn, "Maybe 9.", "It is Monday."), dialogue(goal, guess, turn+" It is Monday."))
	}
}

func TestAutoKeepsATopicThatMayStillMatter(t *testing.T) {
	for _, turns := range [][]string{
		{"Another question: how long will it take to dry?"},
		{"Never mind the gate."},
		{"New question: the same, for a shed."},
		{"Change the subject to 'Invoice overdue'."},
		{"New subject: Invoice overdue"},
		{"Give me a different question."},
		{"Mention that the bike can switch gears. Write two lines."},
		{"Put the price on a separate note."},
		{"Write something completely different."},
		{"That's a separate matter, leave the gate out."},
		{"Unrelated charges should be left out."},
		{"Start over."},
		{"New topic: tides."}, // the same task may be meant
		{"Please start over, and use a formal tone."},
		{"Forget everything. Write it as a short poem."},
		{"New topic: how far is the Moon?", "Far.", "Back to my first question."},
		{"New topic: how far is the Moon?", "Far.", "The fence needs blue paint."},
	} {
		if shown := autoShows(t, append([]string{goal, guess}, turns...)...); !holds(shown, goal) {
			t.Errorf("%q: %v", turns, shown)
		}
	}
}

func TestAutoKeepsWhatANewQuestionMayBeAbout(t *testing.T) {
	lease := "What is the rent?\n" + strings.Repeat("The tenant shall keep the garden tidy. ", 30)
	for first, turn := range map[string]string{
		lease: "Another question: how long is the notice period?",
		"Here is my schema: users(id, name). Count them.":  "Different question: which column is the primary key?",
		"Why does this fail?\n```\nx := y[0]\n```":         "New question: which language is faster?",
		"Rent is 900 and notice is 3 months. What is due?": "Separate question: how long is the notice?",
	} {
		if shown := autoShows(t, first, guess, turn); !holds(shown, first) {
			t.Errorf("%q: %v", turn, shown)
		}
	}
}

func TestAutoNamesNoItemForADoubtfulPick(t *testing.T) {
	for _, turns := range [][]string{
		{"Options:\n1. Rome\n2. Paris", "We leave on the second."},
		{"Options:\n3. Rome\n2. Paris\n1. Oslo", "Option 1."},
		{"More options:\n4. Rome\n5. Paris\n6. Oslo", "Option 2."},
	} {
		wantMessages(t, autoShows(t, goal, turns[0], turns[1]), dialogue(goal, turns[0], turns[1]))
	}
}

func TestAutoLeavesWhatItCannotRead(t *testing.T) {
	long := []string{goal}
	for i := range 30 {
		long = append(long, guess, fmt.Sprintf("Panel %d is green.", i))
	}
	for _, texts := range [][]string{
		long,
		{"¿Cuánto cuesta la pintura para la valla?", "Unos 50.", "Hazlo más corto."}, //nolint:misspell // Spanish
		{"Was kostet die Farbe für den Zaun?", "Etwa 50.", "Der Zaun ist 12 Meter lang."},
		{"フェンスの塗料はいくらですか", "50です", "もっと短く"},
	} {
		wantMessages(t, autoShows(t, texts...), dialogue(texts...))
	}
}

func TestAutoAppliesAPlainCorrection(t *testing.T) {
	const order = "Write an order. A tin costs $18. The paint is matte. It is for Harlow."
	for turn, change := range map[string][2]string{
		"Sorry, a tin costs $20.":                                 {"$18", "$20"},
		"Actually, a tin costs $20.50":                            {"$18", "$20.50"},
		"I got the finish wrong. The paint is glossy.":            {"matte", "glossy"},
		"Change of plan: it is for Farrow instead.":               {"Harlow", "Farrow"},
		`I was wrong to say "A tin costs $18.". A tin costs $20.`: {"$18", "$20"},
	} {
		model := new(recorder)
		apply(t, "auto", model, dialogue(order, guess, "We need 3 tins.", guess, turn, guess, "Tax is 5%."))
		wantMessages(t, model.calls[0].Messages, dialogue(strings.Replace(order, change[0], change[1], 1)+" We need 3 tins. Tax is 5%."))
	}
	wantMessages(t, autoShows(t, goal, guess, "It takes 3 tins.", guess, "Oops, it takes 4 tins.", guess, "Oops, it takes 5 tins."), dialogue(goal+" It takes 5 tins."))
}

func TestAutoOnlyMarksADoubtfulCorrection(t *testing.T) {
	const order = "Write an order. A tin costs $18. The paint is matte. Ann has 2 brushes. Ann has 3 brushes. Then buy 6 cloths. Wash all 6 first."
	for _, turn := range []string{
		"Actually, the paint is waterproof.",           // it may only add
		"Sorry, the paint is 5.",                       // not a value of that kind
		"Sorry, a roller costs $20.",                   // another fact
		"Sorry, Ann has 4 brushes.",                    // which one?
		"Sorry, send it to Leeds. A tin costs $20.",    // it says more
		"Sorry, a tin costs $20. Send it by post.",     // and so does this
		`I was wrong to say "matte". A tin costs $20.`, // it takes back something else
		"I was wrong, a tin never costs $18.",          // no new value
		"Sorry, then buy 7 cloths.",                    // the old value is used twice
	} {
		if shown := autoShows(t, order, guess, turn); !holds(shown, order) || !holds(shown, turn) {
			t.Errorf("%q: %v", turn, shown)
		}
	}
}

func TestAutoKeepsAFactAboutAnotherThing(t *testing.T) {
	for fact, turn := range map[string]string{
		"Box 1 weighs 5 kg.":        "Wait, box 2 weighs 5 kg.",
		"Day 8 is dry.":             "Wait, day 9 is dry.",
		"Buy 6 cloths.":             "Sorry, buy 7 cloths.", // a count, but in a label's place
		"Truck 1 is red.":           "Actually, truck 2 is red.",
		"We sold 40 cars in 2019.":  "Wait, we sold 40 cars in 2020.",
		"Nobody sleeps in room 14.": "Wait, nobody sleeps in room 15.",
	} {
		if shown := autoShows(t, goal, guess, fact, guess, turn); !holds(shown, fact) || !holds(shown, turn) {
			t.Errorf("%q: %v", turn, shown)
		}
	}
}

var corrected = dialogue(goal, guess, "It takes 3 tins from Harlow.", "Then $75.", "A tin costs $18.", "Then $54.", "Sorry, $20 is what a tin costs.")

func TestAutoUsesOnlyAFaithfulRewrite(t *testing.T) {
	const marked = goal + "\nIt takes 3 tins from Harlow.\nA tin costs $18.\nCorrection (this wins over anything above that differs): Sorry, $20 is what a tin costs."
	const good = goal + " It takes 3 tins from Harlow, and a tin costs $20."
	for rewrite, want := range map[string]string{
		good:                                     good,
		good + " So $60.":                        marked,
		good + " It was $18.":                    marked,
		strings.Replace(good, "20", "18", 1):     marked,
		strings.Replace(good, "3 ", "", 1):       marked,
		strings.Replace(good, "Harlow", "us", 1): marked,
		strings.TrimPrefix(good, goal):           marked,
	} {
		model := &recorder{replies: []chat.Reply{{Text: rewrite}}}
		if reply := apply(t, "auto", model, corrected); reply.Usage.Calls != 2 || reply.Restated != want {
			t.Errorf("after the rewrite %q: %+v", rewrite, reply)
		}
		wantMessages(t, model.shown(), dialogue(want))
	}
}

func TestAutoWantsTheNewValueOfACorrection(t *testing.T) {
	for _, turn := range []string{"Actually it is 4, not 3.", "It takes 4 tins instead of 3.", "It takes not 3 but 4 tins."} {
		for rewrite, used := range map[string]bool{goal + " It takes 4 tins.": true, goal + " It takes 3 tins.": false, goal + " It takes tins.": false} {
			reply := apply(t, "auto", &recorder{replies: []chat.Reply{{Text: rewrite}}}, dialogue(goal, guess, "It takes 3 tins.", guess, turn))
			if (reply.Restated == rewrite) != used {
				t.Errorf("%q, rewritten as %q: restated %q", turn, rewrite, reply.Restated)
			}
		}
	}
}

func TestAutoMakesNoCallThatItCouldNotCheck(t *testing.T) {
	for _, turn := range []string{"Actually, each tin covers 8 metres.", "Sorry, tins cost $20.", "Oops, I meant 5."} {
		model := new(recorder)
		reply := apply(t, "auto", model, dialogue(goal, guess, "The 3 tins cost $18.", guess, turn))
		if len(model.calls) != 1 || !strings.Contains(reply.Restated, "$18.\nCorrection") {
			t.Errorf("%q: %d calls, restated %q", turn, len(model.calls), reply.Restated)
		}
	}
}

func TestAutoWantsAWithdrawnFactGone(t *testing.T) {
	for rewrite, used := range map[string]bool{goal: true, goal + " There is a coupon from Harlow.": false, goal + " Take off $5.": false} {
		reply := apply(t, "auto", &recorder{replies: []chat.Reply{{Text: rewrite}}}, dialogue(goal, guess, "I have a $5 coupon from Harlow.", guess, "Forget about the coupon."))
		if (reply.Restated == rewrite) != used {
			t.Errorf("rewritten as %q: restated %q", rewrite, reply.Restated)
		}
	}
}

func TestAutoFallsBackWhenItsCallFails(t *testing.T) {
	model := &recorder{errs: []error{errors.New("down")}}
	if reply := apply(t, "auto", model, corrected); reply.Text != "done" || reply.Usage.Calls != 2 {
		t.Errorf("got %+v", reply)
	}
	wantMessages(t, model.shown(), corrected)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	model = &recorder{errs: []error{ctx.Err()}}
	if _, err := remedy.Auto(remedy.AutoOptions{})(model).Complete(ctx, chat.Request{Messages: corrected}); !errors.Is(err, context.Canceled) || len(model.calls) != 1 {
		t.Errorf("after cancelling: %d calls, %v", len(model.calls), err)
	}
}
