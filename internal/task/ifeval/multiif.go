package ifeval

import (
	"maps"
	"strings"
	"sync"
	"unicode"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

var multiIFKinds = sync.OnceValue(func() map[string]kind {
	k := maps.Clone(originalKinds())
	k["startend:quotation"] = plain(isQuoted(`""`, "“”", "「」"))
	k["keywords:forbidden_words"] = forbiddenWords(pythonBoundary) // as its published scores have it
	// A translated letter may be several characters, as Hindi's are with a vowel sign.
	k["keywords:letter_frequency"] = func(a *arguments) test { return letterFrequency(a, a.text("letter")) }
	k["length_constraints:number_words"] = func(a *arguments) test {
		return byScript(a.bound("num_words", "relation"), "word", Words, Words, chineseWords)
	}
	k["length_constraints:number_sentences"] = func(a *arguments) test {
		return byScript(a.bound("num_sentences", "relation"), "sentence", Sentences, hindiSentences, chineseSentences)
	}
	return k
})

// byScript counts by the rule for the script that most of a text is in.
func byScript(b bound, noun string, usual, hindi, chinese func(string) int) test {
	return func(text string) Result {
		switch scriptOf(text) {
		case unicode.Han:
			return b.check(chinese(text), noun)
		case unicode.Devanagari:
			return b.check(hindi(text), noun)
		case unicode.Thai:
			r := b.check(usual(text), noun)
			r.Unsure, r.Why = true, r.Why+", but Thai "+noun+"s cannot be counted without a dictionary"
			return r
		}
		return b.check(usual(text), noun)
	}
}

// chineseWords counts each character of Chinese, Japanese or Korean, each emoji, and
// each run of anything else between those and spaces.
func chineseWords(text string) (n int) {
	const ignored = "\\.!?/_,{}<>:;$%^&*()[]+\"'`~@#-．—！，。？、￥…（）：；《》“”»〔〕「」" // Multi-IF's choice
	inRun := false
	for clusters := graphemes.FromString(text); clusters.Next(); {
		switch r := []rune(clusters.Value())[0]; {
		case strings.ContainsRune(ignored, r):
		case unicode.IsSpace(r):
			inRun = false
		case unicode.In(r, unicode.Ideographic, unicode.Hangul), r >= 0x3040 && r <= 0x30ff: // the range is kana
			n, inRun = n+1, false
		case r > unicode.MaxASCII && isEmoji(r):
			n++
		case !inRun:
			n, inRun = n+1, true
		}
	}
	return n
}

func chineseSentences(text string) (n int) {
	ends := func(r rune) bool { return strings.ContainsRune(".!?。！？．", r) }
	for line := range strings.Lines(text) {
		n += len(strings.FieldsFunc(strings.TrimSpace(line), ends))
	}
	return n
}

// hindiSentences counts each closing mark, and any text after the last.
func hindiSentences(text string) int {
	n := strings.Count(text, "।") + strings.Count(text, "!") + strings.Count(text, "?")
	if text = strings.TrimSpace(text); strings.TrimRight(text, "।!?") == text {
		n++
	}
	return n
}
