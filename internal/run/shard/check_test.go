package shard

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// wantFault wants an error that holds the text, or none if that is empty.
func wantFault(t *testing.T, name string, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("%s: got %v, want %q", name, err, text)
	}
}

func TestCheck(t *testing.T) {
	o := newOriginal("Order AB-1042 for Noor has 10 candles at $10, and twice as many cards. The label says \"Happy days\". How many things are in it?", "You work at Brightwick.", "30", "thirty things")
	good := []string{"how many things are in order AB-1042?", "it is for Noor", "there are ten candles", "a candle is $10.00", "there are 2 times as many cards", "the label is “happy days”"}
	for _, c := range []struct {
		name  string
		place int
		shard string
		fault string
	}{
		{"reworded", 1, "it is for Noor", ""},
		{"a name from the system prompt", 1, "it is from Brightwick to Noor", ""},
		{"a name lost", 1, "it is for a friend", `lose "Noor"`},
		{"a name added", 1, "it is for Noor and Idris", `add "Idris"`},
		{"one of two equal numbers lost", 3, "candles are dear", `lose "10"`},
		{"a number in a word lost", 4, "there are cards too", `lose "2"`},
		{"an ordinal is no quantity", 4, "cards are the second thing", `lose "2"`},
		{"a number worked out", 4, "there are twice as many cards, so 20", `add "20"`},
		{"a code changed", 0, "how many things are in order AC-1042?", `lose "AB-1042"`},
		{"a quotation changed", 5, `the label says "Happy, days"`, `lose "happy days"`},
		{"the answer", 1, "Noor gets thirty", `give away the answer, "30"`},
		{"a shard twice", 1, "It is for Noor|it is for  noor", "the same"},
		{"no cut at all", 1, o.prompt, "the whole prompt"},
	} {
		wantFault(t, c.name, o.check(slices.Replace(slices.Clone(good), c.place, c.place+1, strings.Split(c.shard, "|")...)), c.fault)
	}
	wantFault(t, "two shards", o.check([]string{good[0], strings.Join(good[1:], ", ")}), "fewer than 3")

	accents := newOriginal("Write to Zoe\u0308. Be brief. Be kind.", "")
	wantFault(t, "accents", accents.check([]string{"write to Zo\u00eb", "be brief", "be kind"}), "")

	city := newOriginal("Name the capital. The country is in the north. It has fjords.", "", "Oslo", "north")
	wantFault(t, "a word of the answer", city.check([]string{"name the capital", "it is oslo's country, in the north", "it has fjords"}), "give away")
	wantFault(t, "an answer that the prompt holds", city.check([]string{"name the capital", "the country is in the north", "it has fjords"}), "")
}

func TestCheckSegments(t *testing.T) {
	o := newOriginal("Hi! A van holds 8 crates, and a crate holds 5 jars. Keep the glass away from direct sunlight during loading. How many jars fit?", "")
	const glass = "|Keep the glass away from direct sunlight during loading"
	for segments, fault := range map[string]string{
		"How many jars fit?|a van  holds 8 crates.|a crate holds 5 jars" + glass:          "",
		"How many jars fit?|A van holds 8 crates, and a crate holds 5 jars":               "fewer than 3",
		"How many jars fit?|A van takes 8 crates|a crate holds 5 jars" + glass:            "word for word",
		"How many jars fit?|A van holds 8 crates, and a|and a crate holds 5 jars" + glass: "overlaps",
		"How many jars fit?|A van holds 8 crates" + glass:                                 `leave out "5"`,
		"How many jars fit?|A van holds 8 crates|a crate holds 5 jars":                    "sunlight",
		"|A van holds 8 crates|a crate holds 5 jars" + glass:                              "empty",
	} {
		wantFault(t, segments, o.checkSegments(strings.Split(segments, "|")), fault)
	}
}

func TestSegmentsLeaveOutNoSentence(t *testing.T) {
	segments := []string{"Which shop should I go to?", "Your Leeds shop is 2 miles from me", "Your York shop is 25 miles away"}
	for sentence, fault := range map[string]string{"I have to walk.": "walk", "Thanks for your help!": ""} {
		wantFault(t, sentence, newOriginal(segments[1]+". "+segments[2]+". "+segments[0]+" "+sentence, "").checkSegments(segments), fault)
	}
}

func TestCheckRewording(t *testing.T) {
	o := newOriginal(examplePrompt, "", "11")
	wantFault(t, "the example's segments", o.checkSegments(exampleSegments), "")
	for last, fault := range map[string]string{
		exampleShards[3]:   "",
		"":                 "shard 4 is missing",
		"It has 69 pages.": `shard 4 loses "96"`,
		"The handbook has 96 pages of glossy paper, bound with red ribbon, gold leaf, silk thread plus leather.": "says what the request does not",
	} {
		wantFault(t, last, o.checkRewording(exampleSegments, append(exampleShards[:3:3], last)), fault)
	}
	wantFault(t, "another goal", o.checkRewording(exampleSegments, append([]string{"Sing a song."}, exampleShards[1:]...)), "shard 1 does not say")
}

func TestSplit(t *testing.T) {
	for prompt, want := range map[string]string{
		"Mr. Okoro has 30 lbs. of rice.\u00a0 A bag holds 2.5 lbs. How many bags can he fill?":                       "How many bags can he fill?|Mr. Okoro has 30 lbs. of rice.|A bag holds 2.5 lbs.",
		"I have $9. If a pen costs $3, how many can I buy?":                                                          "How many can I buy?|I have $9.|A pen costs $3.",
		"I have $9. How many pens can I buy if one costs $3?":                                                        "How many pens can I buy?|I have $9.|One costs $3.",
		"It is odd. It is small. Can you check if 7 is prime?":                                                       "Can you check if 7 is prime?|It is odd.|It is small.",
		"Hi! my order is late. it was due on friday. can you find it? Thanks.":                                       "can you find it? Thanks.|Hi! my order is late.|it was due on friday.",
		"Write a function that:\n1. takes a list\n2. drops repeats\n3) keeps the order":                              "Write a function that:|takes a list|drops repeats|keeps the order",
		"Write a note. Is Friday fine? Ask that.\nRules:\n- short\n- kind":                                           "Write a note.|Is Friday fine?|Ask that.\nRules:\n- short|kind",
		`The app says "No disk. Try again?" at noon. It is version 2. Explain why it fails.`:                         `Explain why it fails.|The app says "No disk. Try again?" at noon.|It is version 2.`,
		"Fix my function. The code is here:\n```py\nx = 1. if a else 2\n\ny = x\n```\nKeep it very short.":           "Fix my function.|The code is here:\n```py\nx = 1. if a else 2\n\ny = x\n```|Keep it very short.",
		"Fix my function.\ndef f(a):\n    b = a\n    return b\nKeep it very short.":                                  "Fix my function.|def f(a):\n    b = a\n    return b|Keep it very short.",
		"Sales are as in the table.\n|a|b|\n|1|2|\nWhich sold more?":                                                 "Which sold more?|Sales are as in the table.||a|b|\n|1|2|",
		"The parcel that you sent to my office at the start of last week has\nnot come. I paid for it. Where is it?": "Where is it?|The parcel that you sent to my office at the start of last week has\nnot come.|I paid for it.",
		"我有三个苹果。我吃了一个苹果。还剩几个？":                                                                                       "还剩几个？|我有三个苹果。|我吃了一个苹果。",
	} {
		if got := strings.Join(split(prompt), "|"); got != want {
			t.Errorf("split(%q)\n got %q\nwant %q", prompt, got, want)
		}
	}
}

func TestSplitKeepsEveryWordOnce(t *testing.T) {
	parts := []string{"Ann ", "pays ", "how many ", "Write ", "é", "。", ". ", "? ", ": ", ", ", "\n", "\n\n", "\n- ", "\n    ", "\n|", `"`, "'", "`", "\u00a0", "“", "”"}
	letters := func(text string) string {
		kept := slices.DeleteFunc([]rune(text), func(r rune) bool { return len(words(string(r))) == 0 })
		slices.Sort(kept)
		return string(kept)
	}
	rapid.Check(t, func(t *rapid.T) {
		prompt := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 40).Draw(t, "parts"), "")
		shards := split(prompt)
		if letters(strings.Join(shards, "")) != letters(prompt) || slices.Contains(shards, "") {
			t.Fatalf("split(%q) = %q", prompt, shards)
		}
		_ = newOriginal(prompt, "").check(shards) // it must not panic
	})
}

func TestADraftKeepsNegationsAndWhatNumbersCount(t *testing.T) {
	o := newOriginal("Write a list. Buy 5 pears and 3 plums. Don’t mention the price.", "")
	segments := []string{"Write a list", "Buy 5 pears and 3 plums", "Don’t mention the price"}
	wantFault(t, "segments", o.checkSegments(segments), "")
	wantFault(t, "a segment cut short", o.checkSegments(append(segments[:2:2], "mention the price")), `leave out "don't"`)
	for shards, fault := range map[string]string{
		"Buy 3 plums and 5 pears.|Avoid any mention of the price.": "",
		"Buy 3 pears and 5 plums.|Do not mention the price.":       `shard 2 swaps "3", "5"`,
		"Buy 5 pears and 3 plums.|Mention the price.":              `shard 3 loses "don't"`,
	} {
		wantFault(t, shards, o.checkRewording(segments, strings.Split("Write a list.|"+shards, "|")), fault)
	}
}
