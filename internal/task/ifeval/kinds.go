package ifeval

import (
	"strings"
	"sync"
)

var originalKinds = sync.OnceValue(func() map[string]kind {
	return map[string]kind{
		"keywords:existence":       func(a *arguments) test { return hasKeywords(a.texts("keywords")) },
		"keywords:forbidden_words": forbiddenWords(wordBoundary),
		"keywords:frequency": func(a *arguments) test {
			keyword := a.text("keyword")
			return occurs(keyword, matchCounter(keyword), a.bound("frequency", "relation"))
		},
		"keywords:letter_frequency": func(a *arguments) test { return letterFrequency(a, a.character("letter")) },

		"language:response_language": func(a *arguments) test { return inLanguage(a.languageCode("language")) },

		"length_constraints:number_sentences": numberSentences,
		"length_constraints:number_words": func(a *arguments) test {
			return a.bound("num_words", "relation").on(Words, "word")
		},
		"length_constraints:number_paragraphs": func(a *arguments) test { return hasParagraphs(a.count("num_paragraphs")) },
		"length_constraints:nth_paragraph_first_word": func(a *arguments) test {
			n := a.number("num_paragraphs", 1, maxCount)
			return paragraphStartsWith(n, a.number("nth_paragraph", 1, n), a.text("first_word"))
		},

		"detectable_content:number_placeholders": func(a *arguments) test {
			return bound{atLeast, a.count("num_placeholders")}.on(placeholders, "placeholder")
		},
		"detectable_content:postscript": func(a *arguments) test { return hasPostscript(a.text("postscript_marker")) },

		"detectable_format:number_bullet_lists": func(a *arguments) test {
			return bound{exactly, a.count("num_bullets")}.on(bullets, "bullet")
		},
		"detectable_format:constrained_response": plain(hasOneOf("My answer is yes.", "My answer is no.", "My answer is maybe.")),
		"detectable_format:number_highlighted_sections": func(a *arguments) test {
			return bound{atLeast, a.count("num_highlights")}.on(highlights, "highlight")
		},
		"detectable_format:multiple_sections": func(a *arguments) test {
			return bound{atLeast, a.count("num_sections")}.on(sectionCounter(a.text("section_spliter")), "section")
		},
		"detectable_format:json_format": plain(isJSON),
		"detectable_format:title":       plain(hasTitle),

		"combination:two_responses": plain(hasTwoResponses),
		"combination:repeat_prompt": func(a *arguments) test { return startsWith(a.text("prompt_to_repeat")) },

		"startend:end_checker": func(a *arguments) test { return endsWith(a.text("end_phrase"), `"`) },
		"startend:quotation":   plain(isQuoted(`""`)),

		"change_case:capital_word_frequency": func(a *arguments) test {
			return a.bound("capital_frequency", "capital_relation").on(capitalWords, "capital word")
		},
		"change_case:english_capital":   plain(inEnglish(inCapitals)),
		"change_case:english_lowercase": plain(inEnglish(inLowercase)),

		"punctuation:no_comma": plain(hasNoComma),
	}
})

var mtEvalKinds = sync.OnceValue(func() map[string]kind {
	return map[string]kind{
		"startend:start_char":        func(a *arguments) test { return startsWith(a.character("letter")) },
		"startend:start_emoji":       plain(startsWithEmoji),
		"startend:end_phrase":        func(a *arguments) test { return endsWith(a.text("end_phrase"), "'") },
		"language:response_language": func(a *arguments) test { return inLanguage(a.languageName("lang")) },
		"format:json_format":         plain(isJSON),
		"format:bullet_list": func(a *arguments) test {
			if n := a.count("num_bullets"); n > 0 {
				return bound{exactly, n}.on(bullets, "bullet")
			}
			return bound{atLeast, 1}.on(bullets, "bullet")
		},
		"format:constrained_response":         func(a *arguments) test { return hasOneOf(a.texts("response_options")...) },
		"length_constraints:number_sentences": numberSentences,
		"keywords:existence":                  func(a *arguments) test { return hasKeywords(a.texts("keywords")) },
		"change_case:capital_letter":          plain(inCapitals),
		"change_case:lowercase":               plain(inLowercase),
		"punctuation:no_comma":                plain(hasNoComma),
		"combination:two_responses":           plain(hasTwoResponses),
		"content:placeholder": func(a *arguments) test {
			return bound{atLeast, a.count("num_placeholder")}.on(placeholders, "placeholder")
		},
	}
})

// plain is the kind of a test that takes no arguments.
func plain(t test) kind { return func(*arguments) test { return t } }

func forbiddenWords(b boundary) kind {
	return func(a *arguments) test { return lacksWords(a.texts("forbidden_words"), b) }
}

func numberSentences(a *arguments) test {
	return a.bound("num_sentences", "relation").on(Sentences, "sentence")
}

// letterFrequency counts the character that it is given. The original counts a
// random letter in place of any that is not from a to z.
func letterFrequency(a *arguments, letter string) test {
	lower := strings.ToLower(letter)
	count := func(text string) int { return strings.Count(strings.ToLower(text), lower) }
	return occurs(letter, count, a.bound("let_frequency", "let_relation"))
}
