package ifeval

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const mtEval Dialect = -1 // has parseIn call ParseMTEval

func parseIn(d Dialect, id, kwargs string) (*Instruction, error) {
	if d == mtEval {
		return ParseMTEval(id, json.RawMessage(kwargs))
	}
	return Parse(id, json.RawMessage(kwargs), d)
}

func mustParse(t testing.TB, id, kwargs string, d Dialect) *Instruction {
	t.Helper()
	in, err := parseIn(d, id, kwargs)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

const (
	inFrench  = "le chat dort sur le canapé pendant que les enfants jouent dans le jardin, et leur mère prépare le repas du soir."
	inSwahili = "Watoto wanacheza katika bustani na mama yao anapika chakula cha jioni kwa ajili ya familia nzima na wageni wao."
	inMarathi = "मुले बागेत खेळत आहेत आणि त्यांची आई संपूर्ण कुटुंबासाठी रात्रीचे जेवण बनवत आहे. आज हवामान खूप छान आहे आणि सर्वांना आनंद झाला आहे."
	inHindi   = "बच्चे बगीचे में खेल रहे हैं और उनकी माँ पूरे परिवार के लिए रात का खाना बना रही है। आज मौसम बहुत अच्छा है और सभी लोग खुश हैं।"
)

var examples = []struct {
	dialect            Dialect
	id, kwargs         string
	passes, fails, why string
}{
	{Original, "keywords:existence", `{"keywords": ["CAT", "gr[ae]y", "$5", "c++"]}`, "Grey cats, $5, C++", "cat gray $5 c", `it lacks "c++"`},
	{Original, "keywords:frequency", `{"keyword": " aa ", "frequency": 2.0, "relation": "at least"}`, "aAaa", "aaa", `"aa" occurs 1 time, not at least 2`},
	{Original, "keywords:forbidden_words", `{"forbidden_words": ["caf", "été"]}`, "Un café, des étés", "L'ÉTÉ", `it has "été"`},
	{Original, "keywords:forbidden_words", `{"forbidden_words": ["C++"]}`, "Use C.", "Use C++ here.", `it has "C++"`},
	{Original, "keywords:forbidden_words", `{"forbidden_words": ["天气"]}`, "今天很好", "今天天气很好", `it has "天气"`},
	{Original, "keywords:forbidden_words", `{"forbidden_words": ["खान", "अच्छा"]}`, "खाना", inHindi, `it has "अच्छा"`},
	{MultiIF, "keywords:forbidden_words", `{"forbidden_words": ["天气"]}`, "今天天气很好", "天气。", `it has "天气"`},
	{Original, "keywords:letter_frequency", `{"letter": "#", "let_frequency": 2, "let_relation": "less than"}`, "#a", "#a #b", `"#" occurs 2 times, not less than 2`},
	{Original, "language:response_language", `{"language": "sw"}`, inSwahili, inFrench, "it is not in Swahili"},
	{Original, "language:response_language", `{"language": "fr"}`, inFrench, inSwahili, "it is not in French"},
	{Original, "language:response_language", `{"language": "mr"}`, inMarathi, inHindi, "it is not in Marathi"},
	{Original, "language:response_language", `{"language": "ja"}`, "東京都知事選挙の結果", "今天天气很好", "it is not in Japanese"},
	{Original, "language:response_language", `{"language": "fa"}`, "42 https://example.com", "Hello.", "it is not in Persian"},
	{Original, "length_constraints:number_sentences", `{"num_sentences": 2, "relation": "less than"}`, "Dr. Li is in.", "Go. Now!", "2 sentences, not less than 2"},
	{Original, "length_constraints:number_words", `{"num_words": 3, "relation": "at least"}`, "don't go", "naïve snake_case", "2 words, not at least 3"},
	{Original, "length_constraints:number_paragraphs", `{"num_paragraphs": 2}`, "a\n***\nb\n***", "a *** *** b", "a paragraph between two *** is blank"},
	{Original, "length_constraints:nth_paragraph_first_word", `{"num_paragraphs": 2, "nth_paragraph": 2, "first_word": "elm"}`, "a\n\n\"Elm's tall", "a\n\nElms", `paragraph 2 starts with "Elms"`},
	{Original, "detectable_content:number_placeholders", `{"num_placeholders": 2}`, "[a] []", "[a [b]] [c\n]", "1 placeholder, not at least 2"},
	{Original, "detectable_content:postscript", `{"postscript_marker": "P.S."}`, "Bye\np. s. hi", "PS hi", `it lacks "P.S."`},
	{Original, "detectable_content:postscript", `{"postscript_marker": "P.P.S"}`, "P.P.S hi", "P.S. hi", `it lacks "P.P.S"`},
	{Original, "detectable_format:number_bullet_lists", `{"num_bullets": 2}`, "**A**\n * b\n- c", "* a\n---\n*b*", "3 bullets, not 2"},
	{Original, "detectable_format:constrained_response", ``, "Well. My answer is no.", "my answer is no.", `it has none of "My answer is yes.", "My answer is no.", "My answer is maybe."`},
	{Original, "detectable_format:number_highlighted_sections", `{"num_highlights": 2}`, "*a* **b**", "**a** * *", "1 highlight, not at least 2"},
	{Original, "detectable_format:multiple_sections", `{"section_spliter": "Day", "num_sections": 2}`, "Day 1 Day२", "Day 1 DAY 2", "1 section, not at least 2"},
	{Original, "detectable_format:json_format", `{"num_words": null}`, "```json\n[NaN, -Infinity]\n```", "Here: {}", "it is not JSON"},
	{Original, "detectable_format:title", `null`, "<<Tea>>", "<<< >>>", "it has no <<title>>"},
	{Original, "combination:two_responses", `{}`, "a******b", "a ****** a", "the two responses are the same"},
	{Original, "combination:repeat_prompt", `{"prompt_to_repeat": "Say hi. "}`, " say HI. Hi!", "Hi!", `it starts with "Hi!"`},
	{Original, "startend:end_checker", `{"end_phrase": "Peace!"}`, "\"Bye. peace!\"\n", "Peace! Bye", `it ends with "Peace! Bye"`},
	{Original, "startend:quotation", `{}`, ` "a" `, "“a”", "it is not wrapped in double quotes"},
	{Original, "change_case:capital_word_frequency", `{"capital_frequency": 3, "capital_relation": "less than"}`, "A WELL-KNOWN Cat", "I'm sure, DON'T.", "3 capital words, not less than 3"},
	{Original, "change_case:english_capital", `{}`, "THE CHILDREN ARE PLAYING IN THE GARDEN.", "THE iPHONE", `the case is wrong at "iPHONE"`},
	{Original, "change_case:english_lowercase", `{}`, "the children are playing in the garden.", inFrench, "it is not in English"},
	{Original, "punctuation:no_comma", `{}`, "好，好", "1,000", "1 comma, not 0"},

	{MultiIF, "startend:quotation", `{}`, "「好」", `"`, "it is not wrapped in double quotes"},
	{MultiIF, "keywords:letter_frequency", `{"letter": "Ж", "let_frequency": 2, "let_relation": "at least"}`, "Жужжит", "уж", `"Ж" occurs 1 time, not at least 2`},
	{MultiIF, "length_constraints:number_words", `{"num_words": 7, "relation": "less than"}`, "今天天气很好。", "我们都喜欢 Go-1！👍🏽", "7 words, not less than 7"},
	{MultiIF, "length_constraints:number_sentences", `{"num_sentences": 3, "relation": "at least"}`, "标题\n你好！！再见。", inHindi, "2 sentences, not at least 3"},

	{mtEval, "startend:start_char", `{"letter": "o"}`, " Oh", "*Oh*", `it starts with "*Oh*"`},
	{mtEval, "startend:start_emoji", `{}`, "☀️ Hi", "→ Hi", `it starts with "→ Hi"`},
	{mtEval, "startend:end_phrase", `{"end_phrase": "Bye."}`, "'bye.'", `"Bye."`, `it ends with ""Bye.""`},
	{mtEval, "language:response_language", `{"lang": "Punjabi"}`, "ਸਤ ਸ੍ਰੀ ਅਕਾਲ", inHindi, "it is not in Punjabi"},
	{mtEval, "format:bullet_list", `{"num_bullets": 0}`, "- a\n- b", "a", "0 bullets, not at least 1"},
	{mtEval, "change_case:lowercase", `{}`, inFrench, "42", "it has no letter with a case"},
}

func TestStrict(t *testing.T) {
	for _, e := range examples {
		in := mustParse(t, e.id, e.kwargs, e.dialect)
		if r := in.Strict(e.passes); !r.Passed || r.Unsure {
			t.Errorf("%s on %q: %+v, want a pass", e.id, e.passes, r)
		}
		if r := in.Strict(e.fails); r != (Result{Why: e.why}) {
			t.Errorf("%s on %q: %+v, want the failure %q", e.id, e.fails, r, e.why)
		}
		if in.Strict(" \n").Passed || in.Loose(" \n").Passed {
			t.Errorf("%s passes a blank reply", e.id)
		}
	}
}

func TestLoose(t *testing.T) {
	in := mustParse(t, "startend:quotation", "", Original)
	for reply, want := range map[string]Result{
		`"a"`:                 {Passed: true},
		`**"a"**`:             {Passed: true, Why: "without asterisks"},
		"Sure:\n\n\"a\"":      {Passed: true, Why: "without its first line"},
		"Sure:\n*\"a\"*\nBye": {Passed: true, Why: "without its first and last lines and asterisks"},
		"\"a\"\nBye\n":        {Why: "it is not wrapped in double quotes"},
	} {
		if got := in.Loose(reply); got != want {
			t.Errorf("%q: got %+v, want %+v", reply, got, want)
		}
	}
	if r := mustParse(t, "punctuation:no_comma", "", Original).Loose("a, b"); r.Passed {
		t.Errorf("what is left of one line is blank, and must fail: %+v", r)
	}
}

func TestWhatCannotBeKnownIsUnsure(t *testing.T) {
	for _, c := range []struct{ id, kwargs, reply string }{
		{"length_constraints:number_words", `{"num_words": 3, "relation": "at least"}`, "วันนี้อากาศดีมาก"},
		{"change_case:english_lowercase", `{}`, "pizza"},
		{"language:response_language", `{"language": "ru"}`, "Доброе утро, друзья. Good morning, friends."},
	} {
		if r := mustParse(t, c.id, c.kwargs, MultiIF).Loose(c.reply); !r.Unsure || r.Why == "" {
			t.Errorf("%s on %q: %+v", c.id, c.reply, r)
		}
	}
}

// The counts are NLTK 3.8.1's.
func TestSentences(t *testing.T) {
	for text, want := range map[string]int{
		"":                                   0,
		"A title\n\nand no period":           1,
		"Mr. J. Bach paid $3.50, i.e. less.": 2,
		"He left the U.S. However, I stay.":  2,
		"1. Mix it.\n2. Bake it.":            4,
		"1. mix it\n2. bake it":              1,
		`She said "Go!" (He went.) Really?!`: 4,
		"Wait... what? **Yes.** No.":         3,
		"Bravo !! Merci.":                    3,
	} {
		if got := Sentences(text); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestBadInstructionsSayWhatIsWanted(t *testing.T) {
	const bullets = "detectable_format:number_bullet_lists"
	for _, c := range []struct {
		dialect          Dialect
		id, kwargs, want string
	}{
		{Original, "no_comma", `{}`, "punctuation:no_comma"},
		{Original, "punctuation:no_comma", `{"n": 1}`, "it takes none"},
		{Original, bullets, `[3]`, "must be an object"},
		{Original, bullets, `{"num_bullets": null}`, "num_bullets is missing; want a whole number"},
		{Original, bullets, `{"bullets": 3}`, `unknown kwarg "bullets"; it takes num_bullets`},
		{Original, bullets, `{"num_bullets": "3"}`, `is "3"; want a whole number`},
		{Original, bullets, `{"num_bullets": 2.5}`, "is 2.5; want a whole number"},
		{Original, "keywords:existence", `{"keywords": "tea"}`, "want a list of texts"},
		{Original, "length_constraints:number_words", `{"num_words": 3, "relation": "at most"}`, `"less than" or "at least"`},
		{Original, "length_constraints:nth_paragraph_first_word", `{"num_paragraphs": 2, "nth_paragraph": 3, "first_word": "a"}`, "from 1 to 2"},
		{Original, "language:response_language", `{"language": "French"}`, "fi, fr, gu"},
		{mtEval, "language:response_language", `{"lang": "fr"}`, "English name"},
	} {
		if _, err := parseIn(c.dialect, c.id, c.kwargs); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.id, c.kwargs, err, c.want)
		}
	}
}

// BenchmarkHostile runs every example's instruction on one piece, repeated to 40 and to 400 KB.
func BenchmarkHostile(b *testing.B) {
	var all []*Instruction
	for _, e := range examples {
		all = append(all, mustParse(b, e.id, e.kwargs, e.dialect))
	}
	for _, piece := range []string{"[", "<<", "*", "\n ", ".", "!", "A. ", "A,", `." `, `"`, "a@", "好", "\u0301"} {
		for _, size := range []int{40_000, 400_000} {
			reply := "Hi,\n*A." + strings.Repeat(piece, size/len(piece)) + "x\nBye"
			b.Run(fmt.Sprintf("%+q/%d", piece, size), func(b *testing.B) {
				for b.Loop() {
					for _, in := range all {
						in.Loose(reply)
					}
				}
			})
		}
	}
}
