package remedy

import (
	"strings"
	"sync"
	"unicode"
)

type wordSet map[string]bool

// shared counts the words that both sets hold.
func (s wordSet) shared(other wordSet) int {
	n := 0
	for w := range other {
		if s[w] {
			n++
		}
	}
	return n
}

func listOf(words string) func() wordSet {
	return sync.OnceValue(func() wordSet {
		set := wordSet{}
		for w := range strings.FieldsSeq(words) {
			set[w] = true
		}
		return set
	})
}

var (
	// plainlyEnglish holds function words that other languages seldom share.
	plainlyEnglish = listOf(`the and that with for you your this what how are it its of to is my has have had
		she they her his their each from be by at not there which who when should would can could if than many much`)
	// plainlyForeign holds function words of other languages in Latin script.
	plainlyForeign = listOf(`el la los las una uno que por para con del es y pero cuántos más sí
		le les des une est et je vous pour avec dans du pas oui il au sur de en un
		der das und ist ich nicht ein eine einen mit für bitte den dem ja nein wie zu
		os um uma não sim em di che sono della gli het een ik niet voor
		och att är jag og det nie się jest bir ve için yang dan saya untuk ini`)
	// otherFunctionWords, with plainlyEnglish, are the words that name no subject.
	otherFunctionWords = listOf(`a an i me we us our he him them these those in on as or but so no yes do does did am was were been
		will may might must shall about into over up out off all any some also too just only very then now here more most
		please ok okay oh well where why s t d m ll re ve don doesn isn let get got need want like make one ones
		around roughly exactly actually sorry thanks thank two three four five six seven eight nine ten`)
)

func isFunctionWord(w string) bool { return plainlyEnglish()[w] || otherFunctionWords()[w] }

// words cuts text at all but letters, digits and underscores.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}

// contentWords returns the stems of the words that say what text is about.
func contentWords(text string) wordSet {
	set := wordSet{}
	for _, w := range words(strings.ToLower(text)) {
		if !isFunctionWord(w) && !unicode.IsDigit(rune(w[0])) {
			set[stem(w)] = true
		}
	}
	return set
}

// stem makes the common forms of a lower-case word alike.
func stem(w string) string {
	for _, suffix := range []string{"ing", "ed", "es", "s", "e"} {
		if rest, ok := strings.CutSuffix(w, suffix); ok && len(rest) >= 3 {
			return rest
		}
	}
	return w
}

// names returns the stems of the identifiers in text, and of the capitalised
// words that do not open a sentence.
func names(text string) wordSet {
	set := wordSet{}
	for _, sentence := range sentences(text) {
		for i, w := range words(sentence) {
			if strings.Contains(w, "_") || i > 0 && strings.ToLower(w) != w {
				for name := range contentWords(w) {
					set[name] = true
				}
			}
		}
	}
	return set
}

var sentenceEnd = pattern(`[.!?]+(\s+|$)|\n+`)

// sentences cuts text after each full stop, question mark and line.
func sentences(text string) []string {
	var all []string
	from := 0
	for _, end := range append(sentenceEnd().FindAllStringIndex(text, -1), []int{0, len(text)}) {
		if s := strings.TrimSpace(text[from:end[1]]); s != "" {
			all = append(all, s)
		}
		from = end[1]
	}
	return all
}

// foreign reports whether lower-case text seems not to be English. Terse text
// with no sign either way counts as English.
func foreign(text string) bool {
	var english, other, accented int
	all := words(text)
	for _, w := range all {
		switch {
		case plainlyEnglish()[w]:
			english++
		case plainlyForeign()[w]:
			other++
		case strings.ContainsFunc(w, func(r rune) bool { return r > unicode.MaxASCII }):
			accented++
		}
	}
	signs := other + accented
	return signs > english && (signs > 1 || len(all) <= 4) || len(all) >= 25 && english*20 < len(all)
}
