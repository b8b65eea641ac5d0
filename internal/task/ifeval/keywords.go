package ifeval

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// space matches any of Unicode's white space, as \s does in Python.
const space = `[\s\v\x85\pZ]`

// matchCounter returns a function that counts a keyword in any case. The original takes
// a keyword for a regular expression. So does this, but "$5" and "C++" also match themselves.
func matchCounter(keyword string) func(string) int {
	if literal := regexp.QuoteMeta(keyword); literal != keyword {
		if re, err := regexp.Compile("(?i)" + literal + "|" + keyword); err == nil {
			return func(text string) int { return len(re.FindAllStringIndex(text, -1)) }
		}
	}
	keyword = strings.ToLower(keyword)
	return func(text string) int { return strings.Count(strings.ToLower(text), keyword) }
}

func occurs(what string, count func(string) int, b bound) test {
	return func(text string) Result {
		r := b.check(count(text), "time")
		r.Why = quote(what) + " occurs " + r.Why
		return r
	}
}

func hasKeywords(keywords []string) test {
	var counters []func(string) int
	for _, keyword := range keywords {
		counters = append(counters, matchCounter(keyword))
	}
	return func(text string) Result {
		for i, count := range counters {
			if count(text) == 0 {
				return Result{Why: "it lacks " + quote(keywords[i])}
			}
		}
		return Result{Passed: true}
	}
}

func lacksWords(words []string, isBoundary boundary) test {
	return func(text string) Result {
		text = strings.ToLower(text)
		for _, word := range words {
			if hasWord(text, strings.ToLower(word), isBoundary) {
				return Result{Why: "it has " + quote(word)}
			}
		}
		return Result{Passed: true}
	}
}

// hasWord reports whether word occurs between two word boundaries.
func hasWord(text, word string, isBoundary boundary) bool {
	for from := 0; ; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return false
		}
		if from += i; isBoundary.at(text, from) && isBoundary.at(text, from+len(word)) {
			return true
		}
	}
}

// A boundary reports whether a word may start or end between two characters.
type boundary func(before, after rune) bool

func (b boundary) at(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	return b(before, after)
}

// pythonBoundary is Python's \b.
func pythonBoundary(before, after rune) bool { return isWordRune(before) != isWordRune(after) }

// wordBoundary is the same for a word of English. It also fits "C++", words with
// vowel signs, and scripts with no spaces.
func wordBoundary(before, after rune) bool {
	joins := func(r rune) bool {
		return (isWordRune(r) || unicode.IsMark(r) && !unicode.Is(unicode.Inherited, r)) &&
			!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}
	return !joins(before) || !joins(after)
}

// isWordRune is Python's \w, which leaves out combining marks.
func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' }

var (
	postscript     = lazyre.New(`p\.` + space + `?s\.`)
	postPostscript = lazyre.New(`p\.` + space + `?p\.` + space + `?s`)
)

func hasPostscript(marker string) test {
	has := hasKeywords([]string{marker})
	return func(text string) Result {
		switch marker {
		case "P.S.":
			return require(postscript().MatchString(strings.ToLower(text)), `it lacks "P.S."`)
		case "P.P.S":
			return require(postPostscript().MatchString(strings.ToLower(text)), `it lacks "P.P.S"`)
		}
		return has(text)
	}
}

func hasOneOf(options ...string) test {
	var quoted []string
	for _, option := range options {
		quoted = append(quoted, quote(option))
	}
	why := "it has none of " + strings.Join(quoted, ", ")
	return func(text string) Result {
		return require(slices.ContainsFunc(options, func(option string) bool { return strings.Contains(text, option) }), why)
	}
}

func startsWith(start string) test {
	return func(text string) Result {
		text = strings.TrimSpace(text)
		return require(strings.HasPrefix(strings.ToLower(text), strings.ToLower(start)), "it starts with "+quote(text))
	}
}

// endsWith allows the given quotation mark after the phrase.
func endsWith(phrase, mark string) test {
	return func(text string) Result {
		text = strings.Trim(strings.TrimSpace(text), mark)
		if strings.HasSuffix(strings.ToLower(text), strings.ToLower(phrase)) {
			return Result{Passed: true}
		}
		runes := []rune(text)
		return Result{Why: "it ends with " + quote(string(runes[max(0, len(runes)-40):]))}
	}
}

func hasNoComma(text string) Result {
	return bound{exactly, 0}.check(strings.Count(text, ","), "comma")
}

// The letters of each case, as Python's isupper and islower see them.
func isUpper(r rune) bool { return unicode.IsUpper(r) || unicode.Is(unicode.Other_Uppercase, r) }
func isLower(r rune) bool { return unicode.IsLower(r) || unicode.Is(unicode.Other_Lowercase, r) }

func inCapitals(text string) Result  { return inCase(text, isUpper, isLower) }
func inLowercase(text string) Result { return inCase(text, isLower, isUpper) }

func inCase(text string, wanted, other func(rune) bool) Result {
	if i := strings.IndexFunc(text, other); i >= 0 {
		return Result{Why: "the case is wrong at " + quote(text[i:])}
	}
	return require(strings.ContainsFunc(text, wanted), "it has no letter with a case")
}
