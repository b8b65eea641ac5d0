package summary

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

const maxWords = 300

// bullets returns the lines of a summary that are not empty. Past maxWords it
// cuts each by the same share, to one word at least, so that length buys nothing.
func bullets(summary string) (lines []string, cut bool) {
	total := len(strings.Fields(summary))
	for line := range strings.Lines(summary) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		if total > maxWords {
			words = words[:max(1, len(words)*maxWords/total)]
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines, total > maxWords
}

var citation = lazyre.New(`\[[\d,; ]+\]`)

// citations returns the distinct numbers in [3][14] or [3, 14], sorted.
func citations(bullet string) []int {
	var cited []int
	for _, group := range citation().FindAllString(bullet, -1) {
		for digits := range strings.FieldsFuncSeq(group, func(r rune) bool { return !unicode.IsDigit(r) }) {
			n, _ := strconv.Atoi(digits) // too large a number is still a wrong citation
			cited = append(cited, n)
		}
	}
	return distinct(cited)
}

func distinct(numbers []int) []int { return slices.Compact(slices.Sorted(slices.Values(numbers))) }

// keywords are groups of alternatives. A bullet that makes a point holds one of each.
type keywords [][]string

func (k keywords) valid() bool {
	return !slices.ContainsFunc(k, func(group []string) bool {
		return len(group) == 0 || slices.ContainsFunc(group, func(word string) bool { return plain(word) == "" })
	})
}

// cover finds the first of the bullets that hold the most groups.
func (k keywords) cover(bullets []string) coverage {
	best, most := 0, 0
	for i, bullet := range bullets {
		text, held := plain(citation().ReplaceAllString(bullet, " ")), 0
		for _, group := range k {
			if slices.ContainsFunc(group, func(word string) bool { return holdsWord(text, plain(word)) }) {
				held++
			}
		}
		if held > most {
			best, most = i, held
		}
	}
	switch {
	case most == len(k):
		return coverage{1, best}
	case 2*most >= len(k):
		return coverage{0.5, best}
	}
	return coverage{}
}

// plain drops case, Markdown's asterisks and the differences between spaces and
// between apostrophes.
func plain(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "*", ""), "’", "'")
	return strings.ToLower(strings.Join(strings.Fields(s), " "))
}

// holdsWord reports whether word stands whole in text: "5" is not in "15" or "2.5".
func holdsWord(text, word string) bool {
	for from := 0; ; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return false
		}
		from += i
		if isBoundary(text, from) && isBoundary(text, from+len(word)) {
			return true
		}
	}
}

func isBoundary(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return (!inWord(before) || !inWord(after)) && !joinsDigits(text, at-1) && !joinsDigits(text, at)
}

// joinsDigits reports whether text[i] is a point or comma within a number.
func joinsDigits(text string, i int) bool {
	return 0 < i && i < len(text)-1 && (text[i] == '.' || text[i] == ',') &&
		unicode.IsDigit(rune(text[i-1])) && unicode.IsDigit(rune(text[i+1]))
}
