package checkpoints

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	word      = lazyre.New(`[\pL\pM]+`)
	separator = lazyre.New(`[,;\n]`)
	thousands = lazyre.New(`\b\d{1,3}(?:,\d{3})+`)
	aside     = lazyre.New(`\([^()]*\)|\s[–—]\s.*|(?i:,? (?:because|since) .*)`)
	hedge     = lazyre.New(`(?i)\b(?:or|not|maybe|perhaps|possibly|either|unsure|cannot|no longer|wait|actually)\b|n['’]t\b`)
	texMarkup = lazyre.New(`\\(?:boxed|text|textbf|mathbf|mathrm)\b|\\[()\[\], ]|[{}]`)
)

// wordSet returns the words of a text, in lower case.
func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, w := range word().FindAllString(strings.ToLower(text), -1) {
		set[w] = true
	}
	return set
}

// joinThousands removes the commas that may group digits, as in "1,200,000".
func joinThousands(text string) string {
	return thousands().ReplaceAllStringFunc(text, func(n string) string { return strings.ReplaceAll(n, ",", "") })
}

// readings returns an answer as it is, and without what is not meant as a part of
// it: the commas in "1,200", and asides.
func readings(answer string) []string {
	answer = texMarkup().ReplaceAllString(answer, "")
	joined := joinThousands(answer)
	return slices.Compact([]string{answer, joined, aside().ReplaceAllString(answer, ""),
		aside().ReplaceAllString(joined, "")})
}

// holdsAll reports whether all has each of the wanted, as often.
func holdsAll(all, wanted []string) bool {
	left := map[string]int{}
	for _, w := range all {
		left[w]++
	}
	for _, w := range wanted {
		if left[w]--; left[w] < 0 {
			return false
		}
	}
	return true
}
