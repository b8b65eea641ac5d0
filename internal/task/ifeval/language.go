package ifeval

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/RadhiFadlillah/whatlanggo"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// A language is one of whatlanggo's, or swahili.
type language whatlanggo.Lang

const swahili language = -2 // whatlanggo has -1 for none

func (l language) String() string {
	switch l {
	case swahili:
		return "Swahili"
	case language(whatlanggo.Cmn):
		return "Chinese"
	}
	return whatlanggo.Lang(l).String()
}

// languages has, by ISO 639-1 code, those that the original's detector knows too.
// To leave out the others keeps them from being guessed.
var languages = sync.OnceValue(func() map[string]language {
	const codes = "af ar bg bn cs da de el en es et fi fr gu he hi hr hu id it ja kn ko lt lv mk ml mr ne nl " +
		"pa pl pt ro ru sl so sv ta te th tl tr uk ur vi zh"
	chinese := language(whatlanggo.Cmn)
	m := map[string]language{
		"fa": language(whatlanggo.Pes), "no": language(whatlanggo.Nob), "sw": swahili, "zh-cn": chinese, "zh-tw": chinese,
	}
	for l := range whatlanggo.Langs {
		if code := l.Iso6391(); code != "" && strings.Contains(codes, code) {
			m[code] = language(l)
		}
	}
	return m
})

func (a *arguments) languageCode(name string) language {
	want := "one of " + strings.Join(slices.Sorted(maps.Keys(languages())), ", ")
	return languages()[read(a, name, want, func(code string) bool { _, ok := languages()[code]; return ok })]
}

func (a *arguments) languageName(name string) (found language) {
	read(a, name, `a language's English name, such as "Bulgarian"`, func(given string) bool {
		for _, found = range languages() {
			if found.String() == given {
				return true
			}
		}
		return false
	})
	return found
}

// inEnglish adds to a test that the text is in English.
func inEnglish(t test) test {
	return func(text string) Result {
		if r := t(text); !r.Passed {
			return r
		}
		return inLanguage(language(whatlanggo.Eng))(text)
	}
}

var address = lazyre.New(`https?://\S+|\S+@\S+`)

const (
	maxDetected = 10_000 // characters, as in the original
	fewLetters  = 80     // too few to rule out a language with the same script
	slightLead  = 0.25   // below this, the language that was asked for is the better guess
)

// inLanguage passes a text with no letters too, as the original does.
func inLanguage(want language) test {
	return func(text string) Result {
		runes := []rune(text)
		text = address().ReplaceAllString(string(runes[:min(len(runes), maxDetected)]), " ")
		all, latin := letters(text)
		if all == 0 {
			return Result{Passed: true}
		}
		known := slices.Collect(maps.Values(languages()))
		found, lead := detect(text, known...)
		wrong := Result{Why: "it is not in " + want.String()}
		switch {
		case 3*latin >= all && 5*latin <= 4*all: // from a third to four fifths
			return Result{Passed: found == want && lead > 0, Unsure: true, Why: "it mixes scripts"}
		case found == want && lead > 0:
			return Result{Passed: true}
		case want == swahili:
			if 2*latin < all {
				return wrong
			}
		case !inScriptOf(text, want):
			return wrong
		case lead > 0:
			lead = leadOver(want, text, found)
		default: // whatlanggo breaks a tie at random, so found must not matter
			lead = leadOver(want, text, known...)
		}
		if lead > whatlanggo.ReliableConfidenceThreshold && all > fewLetters {
			return wrong
		}
		return Result{Passed: lead < slightLead, Unsure: true, Why: "it may not be in " + want.String()}
	}
}

// leadOver returns the greatest lead that any of the rivals has over l.
func leadOver(l language, text string, rivals ...language) (most float64) {
	for _, rival := range rivals {
		if found, lead := detect(text, rival, l); found != l {
			most = max(most, lead)
		}
	}
	return most
}

// inScriptOf reports whether a text could be in l if there were no other language.
func inScriptOf(text string, l language) bool {
	found, _ := detect(text, l)
	return found == l
}

// letters counts vowel signs too.
func letters(text string) (all, latin int) {
	for _, r := range text {
		if unicode.Is(unicode.Latin, r) {
			latin++
		}
		if unicode.IsLetter(r) || unicode.IsMark(r) && !unicode.Is(unicode.Inherited, r) {
			all++
		}
	}
	return all, latin
}

// detect returns the likeliest of some languages, and its lead over the next, from 0 to 1.
func detect(text string, among ...language) (language, float64) {
	if isSwahili(text) {
		return swahili, 1
	}
	allowed := map[whatlanggo.Lang]bool{}
	for _, l := range among {
		allowed[whatlanggo.Lang(l)] = true
	}
	info := whatlanggo.DetectWithOptions(text, whatlanggo.Options{Whitelist: allowed})
	isKana := func(r rune) bool { return unicode.Is(unicode.Hiragana, r) }
	if info.Lang == whatlanggo.Cmn && strings.ContainsFunc(text, isKana) {
		info.Lang = whatlanggo.Jpn // it has more kanji than kana
	}
	return language(info.Lang), info.Confidence
}

// isSwahili knows the one language of IFEval's that whatlanggo lacks: nearly all its
// words end in a vowel, and a few small ones are frequent.
func isSwahili(text string) bool {
	var words, open, small int
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		words++
		if strings.IndexByte("aeiou", word[len(word)-1]) >= 0 {
			open++
		}
		switch word {
		case "na", "ya", "wa", "kwa", "ni", "za", "cha", "vya", "katika", "kwenye", "kama", "kuwa", "hii", "sana", "lakini":
			small++
		}
	}
	return small >= 2 && 20*small >= words && 5*open >= 4*words
}

// scriptOf returns the script of most of a text's letters, with Han for Japanese.
func scriptOf(text string) *unicode.RangeTable {
	script := whatlanggo.DetectScript(text)
	if script != nil && unicode.Is(script, 'あ') {
		return unicode.Han
	}
	return script
}
