package math

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/prose"
)

// A passage is a text whose numbers are rewritten as English has them.
type passage struct {
	text      string
	sentences []prose.Sentence
	guesses   []number.Guess
	foreign   bool // it is not in English, so the cues tell nothing
}

// A locale is what a request leads one to expect of a text that shows little itself.
type locale struct {
	language prose.Language
	notation number.Notation
}

func localeOf(request string) locale {
	request = number.Fold(request)
	l := locale{language: prose.LanguageOf(prose.Split(request))}
	if l.language != prose.English && mayUseComma(request) {
		l.notation = number.Notation{Local: l.language == prose.Other, Hint: number.DecimalMark(request)}
		l.notation.Local = l.notation.Local || l.notation.Hint == ','
	}
	return l
}

// prepare makes a passage of a text from [number.Fold].
func (l locale) prepare(text string) passage {
	p := passage{sentences: prose.Split(text)}
	language, notation := prose.LanguageOf(p.sentences), l.notation
	if language != prose.Unclear {
		notation.Local = language == prose.Other && mayUseComma(text)
	}
	p.foreign = cmp.Or(language, l.language) == prose.Other
	if p.text, p.guesses = notation.Standardize(text); p.text != text {
		p.sentences = prose.Split(p.text)
	}
	return p
}

// mayUseComma reports whether text is in the scripts of Europe. Nearly all
// languages in other scripts mark decimals with a point.
func mayUseComma(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r >= 0x590 && unicode.In(r, unicode.Lo) && !unicode.Is(unicode.Georgian, r)
	})
}
